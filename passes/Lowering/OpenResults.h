//===- OpenResults.h - Results that only a GPU defines --------------------===//
//
// To LLVM, a float that no integer holds, a shift by the width or more, and a
// division by zero have no result. PTX's instructions give one.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_LOWERING_OPENRESULTS_H
#define GPULSP_PASSES_LOWERING_OPENRESULTS_H

#include "llvm/IR/Module.h"

namespace mlir::gpulsp {

/// If LLVM leaves the result of `instruction` open for some operands, replaces
/// it by code that gives what its PTX would.
void defineResult(llvm::Instruction &instruction);

/// Does so where an operand is a constant, which LLVM would fold to nothing.
void defineConstantResults(llvm::Module &module);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_OPENRESULTS_H
