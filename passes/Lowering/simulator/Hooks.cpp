//===- Hooks.cpp - Calling the simulator from a kernel --------------------===//

#include "passes/Lowering/simulator/Hooks.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace mlir::gpulsp;

llvm::CallInst *HookBuilder::callHook(StringRef name, llvm::Type *result,
                                      ArrayRef<llvm::Value *> arguments) {
  SmallVector<llvm::Value *> values(arguments);
  SmallVector<llvm::Type *> types;
  for (llvm::Value *&value : values) {
    if (value->getType()->isPointerTy())
      value = CreateAddrSpaceCast(value, getPtrTy());
    types.push_back(value->getType());
  }
  auto *type = llvm::FunctionType::get(result ? result : getVoidTy(), types,
                                       /*isVarArg=*/false);
  llvm::CallInst *call =
      CreateCall(function.getParent()->getOrInsertFunction(name, type), values);
  call->setDoesNotThrow();
  return call;
}

llvm::Value *HookBuilder::createTemporary(llvm::Type *type) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin())
      .CreateAlloca(type, nullptr, temporaryName);
}

llvm::Value *HookBuilder::getSubscript(llvm::Instruction &access) {
  auto found = subscripts.find(&access);
  if (found == subscripts.end())
    return llvm::ConstantPointerNull::get(getPtrTy());
  ArrayRef<llvm::WeakTrackingVH> fields = found->second;
  llvm::Value *&slot = subscriptSlots[fields.size()];
  if (!slot)
    slot = createTemporary(llvm::ArrayType::get(getInt64Ty(), fields.size()));
  for (auto [index, field] : llvm::enumerate(fields))
    CreateStore(field, CreateConstGEP1_32(getInt64Ty(), slot, index));
  return slot;
}

llvm::Value *HookBuilder::getLaneState() {
  if (!laneState) {
    InsertPointGuard guard(*this);
    SetInsertPoint(function.getEntryBlock().begin());
    laneState = callHook("gpulspGetLaneState", getPtrTy(), {});
  }
  return laneState;
}

llvm::Instruction *mlir::gpulsp::addRareBlock(llvm::Value *condition,
                                              llvm::Instruction *next) {
  return llvm::SplitBlockAndInsertIfThen(
      condition, next, /*Unreachable=*/false,
      llvm::MDBuilder(next->getContext()).createUnlikelyBranchWeights());
}
