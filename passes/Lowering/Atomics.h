//===- Atomics.h - Keeping the ordering of atomics ------------------------===//

#ifndef GPULSP_PASSES_LOWERING_ATOMICS_H
#define GPULSP_PASSES_LOWERING_ATOMICS_H

#include "llvm/IR/Function.h"

namespace mlir::gpulsp {

/// LLVM's PTX back end makes each `atomicrmw` that PTX has an instruction for a
/// relaxed one. This spells out the ordering and the scope of those that are
/// not.
void keepAtomicOrderings(llvm::Function &function);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_ATOMICS_H
