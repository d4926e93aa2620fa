//===- ModuleTarget.h - The one target of a module ------------------------===//
//
// Checks, previews and runs all ask `resolveTarget`; docs/targets.md has its
// rules in words.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_MODULETARGET_H
#define GPULSP_PASSES_ANALYSIS_MODULETARGET_H

#include "mlir/IR/BuiltinAttributes.h"
#include "passes/Analysis/ChipRequirements.h"

namespace mlir::gpulsp {

/// What is known of the chip, apart from the IR.
struct TargetChoice {
  enum class Kind {
    /// `chip` serves unless the module names one, or its ops need another.
    Assumed,
    /// The code is to run on as many GPUs as it can.
    Portable,
    /// The code is to run on a GPU that is this `chip`.
    Gpu,
    /// The user has named `chip`, which overrides the module's.
    Chosen
  };

  /// Neither overrides what the user has named.
  void preferPortable();
  void preferGpu(unsigned capability);

  Kind kind = Kind::Assumed;
  const Target *chip = &Target::getDefault();
};

struct ModuleTarget {
  /// Why `op` cannot be compiled for this target, to follow the op's name.
  std::optional<std::string> whyLacks(Operation *op) const;
  /// As an `#nvvm.target` that resolves to this again.
  Attribute toAttribute(MLIRContext *context) const;

  /// Never null.
  const Target *chip;
  /// Times ten.
  unsigned ptxVersion;
  /// The user or the module names the chip, so it does not depend on the ops.
  bool isChipNamed = false;
  /// Only other vendors' targets are named, so the limits of `chip` do not
  /// apply.
  bool isForeign = false;
  /// Cleared by `verifyTarget = false`.
  bool checksOps = true;
  bool usesFastMath = false, flushesToZero = false;
  /// The entries of `link`, which may define any function.
  ArrayRef<Attribute> libraries;
  /// Why the module cannot be compiled for it, apart from single ops.
  std::string error;
};

/// The target of code that has the requirement `needed`. `scope` is the
/// `gpu.module` or `gpu.binary` that has the code, or else an op around it.
ModuleTarget resolveTarget(Operation *scope, TargetChoice choice,
                           Requirement needed);

/// The target of a `gpu.module` that has been given `toAttribute`.
inline ModuleTarget getAssignedTarget(Operation *kernels) {
  return resolveTarget(kernels, {}, {});
}

/// Whether any target of a `gpu.module` has a `link`, whichever is taken.
bool linksLibraries(Operation *kernels);

/// `8.3`, for 83.
std::string spellPtxVersion(unsigned version);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_MODULETARGET_H
