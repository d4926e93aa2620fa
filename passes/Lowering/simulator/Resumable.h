//===- Resumable.h - Kernels that return at barriers ----------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_RESUMABLE_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_RESUMABLE_H

#include "passes/Lowering/RuntimeInterface.h"
#include "llvm/IR/Function.h"

namespace mlir::gpulsp {

/// Turns the hooked `kernel` into the runtime's `KernelCode`, which it returns,
/// and sets the sizes of the private memory in `info`.
llvm::Function *makeResumable(llvm::Function &kernel, KernelInfo &info);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_RESUMABLE_H
