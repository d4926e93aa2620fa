//===- Step.h - One named step of the lowering ----------------------------===//

#ifndef GPULSP_PASSES_LOWERING_STEP_H
#define GPULSP_PASSES_LOWERING_STEP_H

#include "passes/Analysis/Captures.h"
#include "passes/Lowering/Sites.h"

namespace mlir::gpulsp {

/// What steps need and leave, besides the IR.
struct StepContext {
  SinkPolicy sink = SinkPolicy::Arithmetic;
  /// Null while kernels are separated.
  SiteTable *sites = nullptr;
  bool isSimulated = false;
  /// Those that the host launches.
  std::vector<KernelInfo> kernels;
};

struct Step {
  /// Whose code a step is for.
  enum Audience : unsigned {
    Host = 1,
    Nvidia = 2,
    /// Kernels that the simulator is going to check.
    Simulator = 4,
    /// Any family of GPUs.
    Device = Nvidia,
  };

  StringRef name;
  /// Takes the module for the host, and a `gpu.module` for a device. If it is
  /// null, `name` is that of an MLIR pass.
  LogicalResult (*run)(Operation *root, StepContext &context) = nullptr;
  unsigned audience = Host | Device;
  /// If set, the step is skipped where no op is of this dialect.
  StringRef dialect;
};

/// Fails if there was any error, and reports at most one on each op.
LogicalResult runStep(const Step &step, Operation *root, StepContext &context);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_STEP_H
