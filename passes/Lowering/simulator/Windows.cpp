//===- Windows.cpp - Checking a load without a call -----------------------===//
//
// Most loads of a tiled kernel read a buffer that nothing writes, or workgroup
// memory that other threads have read since the last barrier. Such a load
// leaves the shadow as it is, and only has to be logged for its traffic.
//
//===----------------------------------------------------------------------===//

#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/IR/MDBuilder.h"

using namespace mlir::gpulsp;

using llvm::ArrayRef;

/// As `isInBounds` of the runtime, given the fields of a `Subscript`.
static void addBoundsChecks(HookBuilder &builder,
                            ArrayRef<llvm::WeakTrackingVH> fields,
                            llvm::function_ref<void(llvm::Value *)> require) {
  constexpr size_t firstAxis = sizeof(Subscript) / sizeof(int64_t);
  for (size_t i = firstAxis; i < fields.size(); i += 2)
    require(builder.CreateICmpULT(fields[i], fields[i + 1]));
  if (fields.size() > firstAxis && fields[1] != builder.getInt64(1))
    require(builder.CreateICmpSLE(
        builder.CreateAdd(fields.end()[-2], fields[1]), fields.back()));
}

llvm::Value *
mlir::gpulsp::checkThroughWindow(HookBuilder &builder, llvm::LoadInst &load,
                                 const AccessInfo &info, llvm::Value *round,
                                 function_ref<llvm::Value *()> callSimulator) {
  llvm::Type *word = builder.getInt64Ty(), *half = builder.getInt32Ty(),
             *pointer = builder.getPtrTy();
  llvm::BasicBlock *head = load.getParent(),
                   *tail = head->splitBasicBlock(&load);
  head->getTerminator()->eraseFromParent();
  auto addBlock = [&] {
    return llvm::BasicBlock::Create(builder.getContext(), "", &builder.function,
                                    tail);
  };
  llvm::BasicBlock *slow = addBlock();
  auto require = [&](llvm::Value *condition) {
    llvm::BasicBlock *next = addBlock();
    builder.CreateCondBr(
        condition, next, slow,
        llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
    builder.SetInsertPoint(next);
  };
  llvm::Value *lane = builder.getLaneState();
  auto getField = [&](size_t offset) {
    return builder.CreatePtrAdd(lane, builder.getInt64(offset));
  };
  auto read = [&](llvm::Type *type, size_t offset) {
    return builder.CreateLoad(type, getField(offset));
  };
  size_t window = offsetof(LaneState, windows) + info.window * sizeof(Window);

  builder.SetInsertPoint(head);
  llvm::Value *address =
      builder.CreateAddrSpaceCast(load.getPointerOperand(), pointer);
  llvm::Value *bits = builder.CreatePtrToInt(address, word);
  addBoundsChecks(builder, builder.subscripts.lookup(&load), require);
  // Rotating makes a misaligned offset too large.
  llvm::Value *offset =
      builder.CreateSub(bits, read(word, window + offsetof(Window, begin)));
  llvm::Value *steps = builder.CreateIntrinsic(
      llvm::Intrinsic::fshr, word,
      {offset, offset, builder.getInt64(llvm::Log2_32(info.getStep()))});
  require(builder.CreateICmpULT(
      steps, read(word, window + offsetof(Window, numSteps))));
  if (info.isShared) {
    llvm::Value *cell = builder.CreateGEP(
        llvm::ArrayType::get(word, info.getStep() / info.getCellBytes()),
        read(pointer, window + offsetof(Window, cellHalves)), steps);
    llvm::Value *settled = read(half, offsetof(LaneState, settled));
    for (uint32_t i = 0; i < info.bytes / info.getCellBytes(); ++i)
      require(builder.CreateICmpEQ(
          builder.CreateLoad(half, builder.CreateConstGEP1_32(word, cell, i)),
          settled));
  }

  llvm::Value *entry = read(pointer, offsetof(LaneState, nextEntry));
  require(builder.CreateICmpULT(entry,
                                read(pointer, offsetof(LaneState, endOfLog))));
  llvm::Value *key =
      builder.CreateOr(builder.CreateShl(round, LaneState::roundShift),
                       read(half, window + offsetof(Window, key)));
  builder.CreateStore(builder.CreateTrunc(bits, half), entry);
  builder.CreateStore(key, builder.CreateConstGEP1_32(half, entry, 1));
  builder.CreateStore(
      builder.CreateConstGEP1_32(word, entry, LaneState::entryStride),
      getField(offsetof(LaneState, nextEntry)));
  llvm::BasicBlock *fast = builder.CreateBr(tail)->getParent();

  builder.SetInsertPoint(slow);
  llvm::Value *checked = callSimulator();
  builder.CreateBr(tail);
  builder.SetInsertPoint(&load);
  llvm::PHINode *place = builder.CreatePHI(pointer, 2);
  place->addIncoming(address, fast);
  place->addIncoming(checked, slow);
  return place;
}
