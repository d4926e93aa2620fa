//===- Pipeline.h - From what people write to NVVM ------------------------===//
//
// The phases of the one pipeline, in order. Each reports what it cannot do as
// an error on the source op.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_LOWERING_PIPELINE_H
#define GPULSP_PASSES_LOWERING_PIPELINE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Lowering/Step.h"

namespace mlir::gpulsp {

bool hasTransformScript(ModuleOp module);

/// Applies and removes the module's transform script, if it has one.
LogicalResult applyTransformScript(ModuleOp module);

/// Erases the symbols that `root` does not need, other than transform scripts,
/// and verifies the rest.
LogicalResult keepOnlyNeededBy(Operation *root, ModuleOp module);

/// Leaves all device code in `gpu.module`s.
LogicalResult separateKernels(ModuleOp module, SinkPolicy sink);

/// Lowers the `gpu.module`s to the LLVM and NVVM dialects, each for the one
/// `#nvvm.target` that it must have. If `isSimulated`, it keeps what the
/// simulator's checks need.
LogicalResult lowerKernels(ModuleOp module, bool isSimulated, SiteTable &sites);

/// Lowers the rest to the LLVM dialect and calls of the runtime. Adds each
/// kernel that is launched to `kernels`.
LogicalResult lowerHost(ModuleOp module, bool isChecked, SiteTable &sites,
                        std::vector<KernelInfo> &kernels);

/// The steps of `separateKernels`.
ArrayRef<Step> getSeparationSteps();

/// The steps that lower code for any of `audience`, a set of `Step::Audience`.
SmallVector<Step> getLoweringSteps(unsigned audience);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_PIPELINE_H
