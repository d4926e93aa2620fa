//===- Simulate.h - Kernels as code for the simulator ---------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_SIMULATE_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_SIMULATE_H

#include "passes/Lowering/Sites.h"
#include "llvm/IR/Module.h"

namespace mlir::gpulsp {

/// The size of the private arrays of `function`.
int64_t getFrameBytes(llvm::Function &function);

/// Moves the code of the translated `gpu.module`s into `host`, with every
/// access and every NVVM intrinsic handed to the simulator, and adds the tables
/// by which the simulator finds it. Completes `kernels`.
LogicalResult
addSimulatedKernels(llvm::Module &host,
                    MutableArrayRef<std::unique_ptr<llvm::Module>> modules,
                    MutableArrayRef<KernelInfo> kernels, SiteTable &sites);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_SIMULATE_H
