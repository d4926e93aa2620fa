//===- Tracking.h - Following undefined values ----------------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_TRACKING_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_TRACKING_H

#include "passes/Lowering/simulator/Hooks.h"

namespace mlir::gpulsp {

struct TaintCheck {
  llvm::CallInst *report;
  llvm::Value *isTainted;
};

/// Computes the taint of each value that may come of one of the kernel's own
/// shuffles or of its private memory, and checks its uses. Adds nothing to a
/// function without those.
[[nodiscard]] SmallVector<TaintCheck>
trackUndefinedValues(HookBuilder &builder);

/// Lets each check report only if its value is tainted. This comes last, since
/// it splits the blocks by which accesses and loops are recognized.
void guardChecks(ArrayRef<TaintCheck> checks);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_TRACKING_H
