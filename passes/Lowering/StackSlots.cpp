//===- StackSlots.cpp - Following and placing allocas ---------------------===//

#include "passes/Lowering/StackSlots.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"

using namespace mlir::gpulsp;
using llvm::AllocaInst;
using llvm::dyn_cast;
using llvm::isa;

/// Whether the result of `user` may hold an address that an operand holds.
static bool passesAddressOn(const llvm::User &user) {
  if (isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst,
          llvm::CmpInst>(user))
    return false;
  llvm::Type *type = user.getType();
  if (isa<llvm::ExtractValueInst, llvm::CallInst>(user))
    return type->isPtrOrPtrVectorTy() || type->isAggregateType();
  return !type->isVoidTy();
}

llvm::SetVector<llvm::Value *> mlir::gpulsp::findAddressesIn(AllocaInst &slot) {
  llvm::SetVector<llvm::Value *> addresses;
  addresses.insert(&slot);
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (llvm::Use &use : addresses[i]->uses()) {
      if (passesAddressOn(*use.getUser()))
        addresses.insert(use.getUser());
      auto *call = dyn_cast<llvm::CallInst>(use.getUser());
      llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && use.getOperandNo() < callee->arg_size())
        addresses.insert(callee->getArg(use.getOperandNo()));
    }
  }
  return addresses;
}

/// Whether `use` may keep an address until `slot` is allocated again.
static bool outlastsRound(const llvm::Use &use, AllocaInst &slot,
                          const llvm::DominatorTree &dominators) {
  auto *user = llvm::cast<llvm::Instruction>(use.getUser());
  if (isa<llvm::PHINode>(user))
    return user->getFunction() == slot.getFunction() &&
           !dominators.properlyDominates(slot.getParent(), user->getParent());
  if (auto *call = dyn_cast<llvm::CallInst>(user))
    return call->isIndirectCall();
  if (isa<llvm::StoreInst>(user))
    return use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex();
  return isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) &&
         use.getOperandNo() != 0;
}

/// Whether `slot` is between a `stacksave` and its `stackrestore`. Such scopes
/// share their memory already.
static bool isInScope(AllocaInst &slot, const llvm::DominatorTree &dominators,
                      llvm::ArrayRef<llvm::Instruction *> saves) {
  return llvm::any_of(saves, [&](llvm::Instruction *save) {
    return dominators.dominates(save, &slot) &&
           llvm::none_of(save->users(), [&](llvm::User *restore) {
             return dominators.dominates(restore, &slot);
           });
  });
}

llvm::SmallVector<AllocaInst *>
mlir::gpulsp::findReusableSlots(llvm::Function &function) {
  llvm::SmallVector<AllocaInst *> slots;
  llvm::SmallVector<llvm::Instruction *> saves;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (auto *slot = dyn_cast<AllocaInst>(&instruction);
        slot && !slot->getParent()->isEntryBlock() &&
        isa<llvm::ConstantInt>(slot->getArraySize()))
      slots.push_back(slot);
    else if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
             call && call->getIntrinsicID() == llvm::Intrinsic::stacksave)
      saves.push_back(call);
  }
  if (slots.empty())
    return slots;
  llvm::DominatorTree dominators(function);
  llvm::erase_if(slots, [&](AllocaInst *slot) {
    if (isInScope(*slot, dominators, saves))
      return true;
    return llvm::any_of(findAddressesIn(*slot), [&](llvm::Value *address) {
      return llvm::any_of(address->uses(), [&](llvm::Use &use) {
        return outlastsRound(use, *slot, dominators);
      });
    });
  });
  return slots;
}

void mlir::gpulsp::hoistSlots(llvm::ArrayRef<AllocaInst *> slots) {
  for (AllocaInst *slot : slots)
    slot->moveBefore(slot->getFunction()->getEntryBlock().begin());
}

void mlir::gpulsp::hoistReusableSlots(llvm::Module &module) {
  for (llvm::Function &function : module)
    hoistSlots(findReusableSlots(function));
}
