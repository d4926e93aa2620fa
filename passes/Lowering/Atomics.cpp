//===- Atomics.cpp - Keeping the ordering of atomics ----------------------===//

#include "passes/Lowering/Atomics.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::StringRef;

/// The operation and type of PTX's `atom` for `update`, as `add.u32`. Empty
/// unless every chip has it.
static std::string spellOperation(AtomicRMWInst &update) {
  llvm::Type *type = update.getType();
  std::string bits = std::to_string(type->getScalarSizeInBits());
  if (update.getOperation() == AtomicRMWInst::FAdd &&
      (type->isFloatTy() || type->isDoubleTy()))
    return "add.f" + bits;
  if (!type->isIntegerTy(32) && !type->isIntegerTy(64))
    return "";
  StringRef operation =
      llvm::StringSwitch<StringRef>(
          AtomicRMWInst::getOperationName(update.getOperation()))
          .Case("add", "add.u")
          .Case("xchg", "exch.b")
          .Case("and", "and.b")
          .Case("or", "or.b")
          .Case("xor", "xor.b")
          .Case("min", "min.s")
          .Case("max", "max.s")
          .Case("umin", "min.u")
          .Case("umax", "max.u")
          .Default("");
  return operation.empty() ? "" : operation.str() + bits;
}

static StringRef spellScope(AtomicRMWInst &update) {
  return llvm::StringSwitch<StringRef>(
             update.getContext()
                 .getSyncScopeName(update.getSyncScopeID())
                 .value_or(""))
      .Case("block", "cta")
      .Case("cluster", "cluster")
      .Case("device", "gpu")
      .Default("sys");
}

/// One instruction, as nvcc writes it.
static void replaceByAtom(AtomicRMWInst &update, StringRef operation) {
  llvm::IRBuilder<> builder(&update);
  AtomicOrdering ordering = update.getOrdering();
  if (ordering == AtomicOrdering::SequentiallyConsistent) {
    builder.CreateFence(ordering, update.getSyncScopeID());
    ordering = AtomicOrdering::Acquire;
  }
  llvm::Value *address = update.getPointerOperand();
  StringRef space;
  if (update.getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED)
    space = ".shared";
  else
    address = builder.CreateAddrSpaceCast(address, builder.getPtrTy());

  llvm::Type *type = update.getType();
  StringRef constraints = type->isFloatTy()       ? "=f,l,f"
                          : type->isDoubleTy()    ? "=d,l,d"
                          : type->isIntegerTy(32) ? "=r,l,r"
                                                  : "=l,l,l";
  auto *atom = llvm::InlineAsm::get(
      llvm::FunctionType::get(type, {address->getType(), type}, false),
      (llvm::Twine("atom.") + llvm::toIRString(ordering) + "." +
       spellScope(update) + space + "." + operation + " $0, [$1], $2;")
          .str(),
      (constraints + ",~{memory}").str(), /*hasSideEffects=*/true);
  update.replaceAllUsesWith(
      builder.CreateCall(atom, {address, update.getValOperand()}));
  update.eraseFromParent();
}

/// Right whether LLVM makes an instruction or a loop of `update`.
static void surroundWithFences(AtomicRMWInst &update) {
  llvm::IRBuilder<> builder(&update);
  AtomicOrdering ordering = update.getOrdering();
  if (llvm::isReleaseOrStronger(ordering))
    builder.CreateFence(ordering, update.getSyncScopeID());
  builder.SetInsertPoint(update.getParent(), std::next(update.getIterator()));
  if (llvm::isAcquireOrStronger(ordering))
    builder.CreateFence(AtomicOrdering::AcquireRelease,
                        update.getSyncScopeID());
  update.setOrdering(AtomicOrdering::Monotonic);
}

void mlir::gpulsp::keepAtomicOrderings(llvm::Function &function) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *update = llvm::dyn_cast<AtomicRMWInst>(&instruction);
    if (!update || !llvm::isStrongerThanMonotonic(update->getOrdering()) ||
        update->getSyncScopeID() == llvm::SyncScope::SingleThread)
      continue;
    if (std::string operation = spellOperation(*update); !operation.empty())
      replaceByAtom(*update, operation);
    else
      surroundWithFences(*update);
  }
}
