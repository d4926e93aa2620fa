//===- StackSlots.h - Following and placing allocas -----------------------===//

#ifndef GPULSP_PASSES_LOWERING_STACKSLOTS_H
#define GPULSP_PASSES_LOWERING_STACKSLOTS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace mlir::gpulsp {

/// `slot`, and all values that may hold an address in it without its having
/// gone through memory, even in the functions that it is passed to.
llvm::SetVector<llvm::Value *> findAddressesIn(llvm::AllocaInst &slot);

/// An `alloca` in a loop takes more of the stack in each round. These are the
/// ones outside the entry block whose memory no later round can reach.
llvm::SmallVector<llvm::AllocaInst *>
findReusableSlots(llvm::Function &function);
/// Moves each to the start of its function.
void hoistSlots(llvm::ArrayRef<llvm::AllocaInst *> slots);
void hoistReusableSlots(llvm::Module &module);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_STACKSLOTS_H
