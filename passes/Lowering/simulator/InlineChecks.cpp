//===- InlineChecks.cpp - Checking an access with few or no calls ---------===//
//
// Most loads of a tiled kernel read a buffer that nothing writes, or workgroup
// memory that nothing writes until the next barrier. Such a load leaves the
// shadow as it is, and only has to be logged for its traffic. Most stores to
// workgroup memory are the first access to their place since a barrier.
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
  void requireQuietShadow();
  void log(llvm::Value *address, llvm::Value *round);

  void stampStore();

  BasicBlock *otherwise = nullptr;

private:
  llvm::Value *getField(size_t offset) {
    return builder.CreatePtrAdd(builder.getLaneState(),
                                builder.getInt64(offset));
  }
  llvm::Value *read(llvm::Type *type, size_t offset) {
    return builder.CreateLoad(type, getField(offset));
  }

  llvm::Value *getFlags();
  llvm::Value *getAllWritten() {
    return builder.getInt(
        llvm::APInt::getSplat(8 * info.bytes, llvm::APInt(8, 1)));
  }
  /// The lower and upper halves of the access's cells.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> getCells();

  HookBuilder &builder;
  const AccessInfo &info;
  BasicBlock *done;
  /// From the start of the window.
  llvm::Value *steps = nullptr;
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
  steps = builder.CreateIntrinsic(
      llvm::Intrinsic::fshr, word,
      {offset, offset, builder.getInt64(llvm::Log2_32(info.getStep()))});
  require(builder.CreateICmpULT(
      steps, read(word, window + offsetof(Window, numSteps))));
}

llvm::Value *InlineCheck::getFlags() {
  return builder.CreateGEP(
      llvm::ArrayType::get(builder.getInt8Ty(), info.getStep()),
      read(pointer, window + offsetof(Window, writtenFlags)), steps);
}

llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>>
InlineCheck::getCells() {
  llvm::Value *first = builder.CreateGEP(
      llvm::ArrayType::get(word, info.getStep() / info.getCellBytes()),
      read(pointer, window + offsetof(Window, cells)), steps);
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> cells;
  for (uint32_t i = 0; i < info.bytes / info.getCellBytes(); ++i)
    cells.emplace_back(builder.CreateConstGEP1_32(half, first, 2 * i),
                       builder.CreateConstGEP1_32(half, first, 2 * i + 1));
  return cells;
}

void InlineCheck::requireQuietShadow() {
  if (info.shadow == AccessInfo::WrittenFlags)
    require(builder.CreateICmpEQ(
        builder.CreateAlignedLoad(getAllWritten()->getType(), getFlags(),
                                  llvm::Align(1)),
        getAllWritten()));
  if (info.shadow != AccessInfo::Cells)
    return;
  for (auto [lower, upper] : getCells()) {
    llvm::Value *seen = builder.CreateLoad(half, upper);
    require(info.flags & Writes
                ? builder.CreateICmpULT(
                      seen, read(half, offsetof(LaneState, atBarrier)))
                : builder.CreateICmpEQ(
                      seen, read(half, offsetof(LaneState, settled))));
  }
}

/// No thread has looked at the cells, so none can be waiting for this store.
void InlineCheck::stampStore() {
  llvm::Value *who =
      builder.CreateOr(read(half, window + offsetof(Window, lowerHalf)),
                       read(half, offsetof(LaneState, threadBits)));
  llvm::Value *when = read(half, offsetof(LaneState, present));
  for (auto [lower, upper] : getCells()) {
    builder.CreateStore(who, lower);
    builder.CreateStore(when, upper);
  }
  builder.CreateAlignedStore(getAllWritten(), getFlags(), llvm::Align(1));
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
  if (loads || info.shadow == AccessInfo::Cells) {
    check.otherwise = check.addBlock();
    check.requireInWindow(address);
    check.requireQuietShadow();
    check.log(address, arguments[2]);
    if (!loads) {
      check.stampStore();
      builder.Insert(access.clone());
    }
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
