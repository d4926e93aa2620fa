//===- Threads.h - Where a thread stands in its block ---------------------===//

#ifndef GPULSP_PASSES_LOWERING_THREADS_H
#define GPULSP_PASSES_LOWERING_THREADS_H

#include "mlir/IR/Builders.h"
#include "passes/Analysis/Target.h"

namespace mlir::gpulsp {

/// The chip of the code that `builder` adds to. On the host, the default one.
const Target &getChipAt(const OpBuilder &builder);

/// The thread's number in its block, which counts through x first.
Value createThreadNumber(ImplicitLocOpBuilder &builder);
Value createThreadCount(ImplicitLocOpBuilder &builder);
/// The lanes of the thread's warp. The last warp of a block may have fewer.
Value createWarpWidth(ImplicitLocOpBuilder &builder);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_THREADS_H
