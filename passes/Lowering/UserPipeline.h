//===- UserPipeline.h - Pipelines that users write ------------------------===//

#ifndef GPULSP_PASSES_LOWERING_USERPIPELINE_H
#define GPULSP_PASSES_LOWERING_USERPIPELINE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::gpulsp {

/// Runs a textual pipeline, whose outermost passes nest by themselves as
/// mlir-opt's flags do. Passes that start programs or use files are skipped,
/// with a warning, since the module or the pipeline could steer them. What the
/// passes print is a remark.
LogicalResult runUserPipeline(ModuleOp module, StringRef pipeline);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_USERPIPELINE_H
