//===- WarpCall.cpp - What the lanes of a warp do together ----------------===//

#include "passes/Lowering/simulator/WarpCall.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir::gpulsp;

std::optional<WarpCall> WarpCall::match(llvm::CallInst &call) {
  StringRef name = call.getCalledOperand()->getName();
  if (!name.consume_front("llvm.nvvm."))
    return std::nullopt;
  using enum WarpOp;
  auto op = llvm::StringSwitch<std::optional<WarpOp>>(name)
                .Case("bar.warp.sync", Sync)
                .StartsWith("shfl.sync.idx.", ShuffleIndex)
                .StartsWith("shfl.sync.up.", ShuffleUp)
                .StartsWith("shfl.sync.down.", ShuffleDown)
                .StartsWith("shfl.sync.bfly.", ShuffleXor)
                .Case("vote.ballot.sync", Ballot)
                .Case("vote.all.sync", All)
                .Case("vote.any.sync", Any)
                .Case("vote.uni.sync", Uniform)
                .Case("match.any.sync.i32", MatchAny)
                .Case("redux.sync.add", Add)
                .Case("redux.sync.min", Min)
                .Case("redux.sync.max", Max)
                .Case("redux.sync.umin", UnsignedMin)
                .Case("redux.sync.umax", UnsignedMax)
                .Case("redux.sync.and", And)
                .Case("redux.sync.or", Or)
                .Case("redux.sync.xor", Xor)
                .Default(std::nullopt);
  if (!op)
    return std::nullopt;
  SmallVector<llvm::Value *> operands(call.args());
  // Only `redux` takes its value before its lanes.
  if (name.starts_with("redux."))
    std::swap(operands[0], operands[1]);
  return WarpCall{*op, call.getType(), operands};
}

WarpCall::Lowered WarpCall::lower(HookBuilder &builder,
                                  llvm::Value *taintedBits,
                                  llvm::Value *origin) const {
  llvm::Type *word = builder.getInt32Ty(), *wide = builder.getInt64Ty();
  SmallVector<llvm::Value *> arguments = {builder.getSite(),
                                          builder.getInt32(uint32_t(op))};
  for (llvm::Value *operand : operands)
    arguments.push_back(builder.CreateZExtOrBitCast(operand, word));
  arguments.resize(6, builder.getInt32(0));
  arguments.append({taintedBits, origin});
  // A `WarpResult`, as it comes back in two registers.
  llvm::Value *result = builder.callHook(
      "gpulspWarpOp", llvm::StructType::get(wide, wide), arguments);
  auto getWord = [&](uint64_t index) {
    return builder.CreateTrunc(
        builder.CreateLShr(builder.CreateExtractValue(result, index / 2),
                           index % 2 * 32),
        word);
  };

  llvm::Value *value = getWord(0);
  if (auto *pair = dyn_cast<llvm::StructType>(resultType)) {
    value = builder.CreateInsertValue(
        llvm::PoisonValue::get(pair),
        builder.CreateBitCast(value, pair->getElementType(0)), 0);
    value = builder.CreateInsertValue(
        value, builder.CreateTrunc(getWord(1), builder.getInt1Ty()), 1);
  } else if (!resultType->isVoidTy()) {
    value = builder.CreateTruncOrBitCast(value, resultType);
  }
  return {value, getWord(2), getWord(3)};
}
