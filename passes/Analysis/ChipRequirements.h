//===- ChipRequirements.h - Ops that only some NVIDIA chips have ----------===//

#ifndef GPULSP_PASSES_ANALYSIS_CHIPREQUIREMENTS_H
#define GPULSP_PASSES_ANALYSIS_CHIPREQUIREMENTS_H

#include "mlir/IR/Operation.h"
#include "passes/Analysis/Target.h"

namespace mlir::gpulsp {

/// The chips and the PTX version that some code needs.
class Requirement {
public:
  /// One that every target meets.
  Requirement() = default;
  /// The instructions of any one of `chips`.
  Requirement(ArrayRef<StringRef> chips, unsigned ptxVersion);

  bool isMetBy(const Target &chip) const;
  /// The oldest chip that meets it, if any does.
  const Target *findOldestChip() const;
  /// Times ten, or zero if any will do.
  unsigned getPtxVersion() const { return ptxVersion; }
  /// `sm_90 or newer`, `sm_100a or sm_103a`.
  std::string describeChips() const;

  Requirement &operator&=(Requirement other);
  Requirement operator&(Requirement other) const { return other &= *this; }
  bool operator==(const Requirement &) const = default;

private:
  /// A bit for each of `Target::getAll`.
  uint64_t lackingChips = 0;
  unsigned ptxVersion = 0;
};

/// What `op` itself needs, given its types and attributes.
Requirement getRequirement(Operation *op);

/// What `root` and all the ops in it need, but for nested `gpu.module`s.
Requirement findRequirement(Operation *root);

/// The chip of the `gpu.module` around `op` for which MLIR's verifier rejects
/// `op`, if any. It goes by what an op declares, and most declare nothing.
std::optional<StringRef> findRejectingChip(Operation *op);

/// Reports that. MLIR does so only while it verifies the whole module.
LogicalResult verifyTargetsHave(Operation *op);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_CHIPREQUIREMENTS_H
