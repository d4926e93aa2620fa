//===- Values.h - A GPU's arithmetic on a CPU -----------------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_VALUES_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_VALUES_H

#include "llvm/IR/Function.h"

namespace mlir::gpulsp {

/// Rewrites the instructions to which a CPU would give another result than
/// their PTX, or on which it would trap.
void computeAsGpu(llvm::Function &function);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_VALUES_H
