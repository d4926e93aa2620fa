//===- InlineChecks.cpp - Checking an access with few or no calls ---------===//
//
// Most loads of a tiled kernel read a buffer that nothing writes, or workgroup
// memory that nothing writes until the next barrier. Such a load leaves the
// shadow as it is, and only has to be logged for its traffic.
//
//===----------------------------------------------------------------------===//

#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/IR/MDBuilder.h"

using namespace mlir::gpulsp;

using llvm::ArrayRef;
using llvm::BasicBlock;

namespace {
class InlineCheck {
public:
  InlineCheck(HookBuilder &builder, const AccessInfo &info, BasicBlock *done)
      : builder(builder), info(info), done(done) {}

  BasicBlock *addBlock() {
    return BasicBlock::Create(builder.getContext(), "", &builder.function,
                              done);
  }
  /// Goes on in a new block if `condition` holds, and else at `otherwise`.
  void require(llvm::Value *condition);
  void requireInBounds(ArrayRef<llvm::WeakTrackingVH> subscript);
  void requireInWindow(llvm::Value *address);
  void log(llvm::Value *address, llvm::Value *round);

  BasicBlock *otherwise = nullptr;

private:
  llvm::Value *getField(size_t offset) {
    return builder.CreatePtrAdd(builder.getLaneState(),
                                builder.getInt64(offset));
  }
  llvm::Value *read(llvm::Type *type, size_t offset) {
    return builder.CreateLoad(type, getField(offset));
  }

  HookBuilder &builder;
  const AccessInfo &info;
  BasicBlock *done;
  llvm::Type *word = builder.getInt64Ty(), *half = builder.getInt32Ty(),
             *pointer = builder.getPtrTy();
  size_t window = offsetof(LaneState, windows) + info.window * sizeof(Window);
};
} // namespace

void InlineCheck::require(llvm::Value *condition) {
  BasicBlock *next = addBlock();
  builder.CreateCondBr(
      condition, next, otherwise,
      llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(next);
}

/// As the runtime's `isInBounds`.
void InlineCheck::requireInBounds(ArrayRef<llvm::WeakTrackingVH> subscript) {
  constexpr size_t firstAxis = sizeof(Subscript) / sizeof(int64_t);
  for (size_t i = firstAxis; i < subscript.size(); i += 2)
    require(builder.CreateICmpULT(subscript[i], subscript[i + 1]));
  if (subscript.size() > firstAxis && subscript[1] != builder.getInt64(1))
    require(builder.CreateICmpSLE(
        builder.CreateAdd(subscript.end()[-2], subscript[1]),
        subscript.back()));
}

void InlineCheck::requireInWindow(llvm::Value *address) {
  // Rotating makes a misaligned offset too large.
  llvm::Value *offset =
      builder.CreateSub(builder.CreatePtrToInt(address, word),
                        read(word, window + offsetof(Window, begin)));
  llvm::Value *steps = builder.CreateIntrinsic(
      llvm::Intrinsic::fshr, word,
      {offset, offset, builder.getInt64(llvm::Log2_32(info.getStep()))});
  require(builder.CreateICmpULT(
      steps, read(word, window + offsetof(Window, numSteps))));
  if (info.shadow == AccessInfo::NoShadow)
    return;

  auto getShadow = [&](uint32_t bytesPerStep) {
    return builder.CreateGEP(
        llvm::ArrayType::get(builder.getInt8Ty(), bytesPerStep),
        read(pointer, window + offsetof(Window, shadow)), steps);
  };
  if (info.shadow == AccessInfo::WrittenFlags) {
    llvm::Value *allSet = builder.getInt(
        llvm::APInt::getSplat(8 * info.bytes, llvm::APInt(8, 1)));
    return require(builder.CreateICmpEQ(
        builder.CreateAlignedLoad(allSet->getType(), getShadow(info.getStep()),
                                  llvm::Align(1)),
        allSet));
  }
  llvm::Value *cell =
      getShadow(info.getStep() / info.getCellBytes() * sizeof(uint64_t));
  llvm::Value *settled = read(half, offsetof(LaneState, settled));
  for (uint32_t i = 0; i < info.bytes / info.getCellBytes(); ++i)
    require(builder.CreateICmpEQ(
        builder.CreateLoad(half, builder.CreateConstGEP1_32(word, cell, i)),
        settled));
}

/// As the runtime's `Block::log`, if there is room.
void InlineCheck::log(llvm::Value *address, llvm::Value *round) {
  llvm::Value *entry = read(pointer, offsetof(LaneState, nextEntry));
  require(builder.CreateICmpULT(entry,
                                read(pointer, offsetof(LaneState, endOfLog))));
  llvm::Value *key =
      builder.CreateOr(builder.CreateShl(round, LaneState::roundShift),
                       read(half, window + offsetof(Window, key)));
  builder.CreateStore(builder.CreatePtrToInt(address, half), entry);
  builder.CreateStore(key, builder.CreateConstGEP1_32(half, entry, 1));
  builder.CreateStore(
      builder.CreateConstGEP1_32(word, entry, LaneState::entryStride),
      getField(offsetof(LaneState, nextEntry)));
}

llvm::Value *
mlir::gpulsp::checkInline(HookBuilder &builder, llvm::Instruction &access,
                          const AccessInfo &info,
                          ArrayRef<llvm::Value *> arguments,
                          function_ref<llvm::Value *()> callSimulator) {
  BasicBlock *head = access.getParent(), *done = head->splitBasicBlock(&access);
  head->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(head);
  InlineCheck check(builder, info, done);
  BasicBlock *slow = check.otherwise = check.addBlock();
  llvm::Value *address =
      builder.CreateAddrSpaceCast(arguments[1], builder.getPtrTy());
  check.requireInBounds(builder.subscripts.lookup(&access));

  bool loads = info.flags == Reads;
  if (loads) {
    check.otherwise = check.addBlock();
    check.requireInWindow(address);
    check.log(address, arguments[2]);
    builder.CreateBr(done);
    builder.SetInsertPoint(std::exchange(check.otherwise, slow));
  }
  check.require(builder.callHook(loads ? "gpulspTryLoad" : "gpulspTryStore",
                                 builder.getInt1Ty(), arguments));
  builder.CreateBr(done);
  builder.SetInsertPoint(slow);
  llvm::Value *checked = callSimulator();
  builder.CreateBr(done);
  builder.SetInsertPoint(&access);
  if (!loads)
    return nullptr;
  llvm::PHINode *place = builder.CreatePHI(builder.getPtrTy(), 3);
  for (BasicBlock *from : llvm::predecessors(done))
    place->addIncoming(from == slow ? checked : address, from);
  return place;
}
