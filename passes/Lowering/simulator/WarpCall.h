//===- WarpCall.h - What the lanes of a warp do together ------------------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_WARPCALL_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_WARPCALL_H

#include "passes/Lowering/simulator/Hooks.h"

namespace mlir::gpulsp {

/// The call of an NVVM intrinsic that the simulator has a `WarpOp` for.
struct WarpCall {
  static std::optional<WarpCall> match(llvm::CallInst &call);

  bool isShuffle() const {
    return op >= WarpOp::ShuffleIndex && op <= WarpOp::ShuffleXor;
  }

  struct Lowered {
    /// What replaces the call.
    llvm::Value *value;
    /// Its taint, in two words.
    llvm::Value *taintedBits, *origin;
  };
  /// Calls the simulator. The two words are the taint of the lane's value.
  Lowered lower(HookBuilder &builder, llvm::Value *taintedBits,
                llvm::Value *origin) const;

  WarpOp op;
  llvm::Type *resultType;
  /// The mask, and what it has of the value, the offset and the clamp.
  SmallVector<llvm::Value *> operands;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_WARPCALL_H
