//===- Orderings.cpp - Accesses in PTX's memory model ---------------------===//

#include "passes/Lowering/StackSlots.h"
#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir::gpulsp;

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

/// A program has one device, so the system's scope is no wider.
static Scope toScope(const Instruction &instruction, llvm::SyncScope::ID id) {
  return llvm::StringSwitch<Scope>(
             instruction.getContext().getSyncScopeName(id).value_or(""))
      .Case("block", Scope::Block)
      .Case("cluster", Scope::Cluster)
      .Default(Scope::Device);
}

static uint32_t toOrderFlags(llvm::AtomicOrdering ordering) {
  return llvm::isAcquireOrStronger(ordering) * Acquires |
         llvm::isReleaseOrStronger(ordering) * Releases;
}

std::optional<uint32_t>
mlir::gpulsp::getFenceFlags(const Instruction &instruction) {
  if (const auto *fence = dyn_cast<llvm::FenceInst>(&instruction)) {
    if (fence->getSyncScopeID() == llvm::SyncScope::SingleThread)
      return 0;
    return toOrderFlags(fence->getOrdering()) |
           toFlags(toScope(*fence, fence->getSyncScopeID()));
  }
  auto scope =
      llvm::StringSwitch<std::optional<Scope>>(getCalleeName(instruction))
          .Case("llvm.nvvm.membar.cta", Scope::Block)
          .Case("llvm.nvvm.fence.sc.cluster", Scope::Cluster)
          .StartsWith("llvm.nvvm.membar.", Scope::Device)
          .Default(std::nullopt);
  if (!scope)
    return std::nullopt;
  return Acquires | Releases | toFlags(*scope);
}

/// The users of a value, or the loads that may follow a private store.
static SmallVector<llvm::User *> findReaders(Instruction &instruction) {
  SmallVector<llvm::User *> readers(instruction.users());
  if (!isa<llvm::StoreInst>(instruction))
    return readers;
  for (llvm::Value *origin : findOrigins(getPointerUse(instruction)))
    if (auto *array = dyn_cast<llvm::AllocaInst>(origin))
      for (llvm::Value *address : findAddressesIn(*array))
        llvm::copy_if(address->users(), std::back_inserter(readers),
                      llvm::IsaPred<llvm::LoadInst>);
  return readers;
}

/// Whether the value of `source` flows into an instruction that `isSink`.
static bool flowsInto(Instruction &source,
                      llvm::function_ref<bool(Instruction &)> isSink) {
  llvm::SmallSetVector<Instruction *, 8> reached;
  reached.insert(&source);
  for (size_t i = 0; i < reached.size(); ++i)
    for (llvm::User *user : findReaders(*reached[i]))
      if (reached.insert(cast<Instruction>(user)) && isSink(*reached.back()))
        return true;
  return false;
}

/// Whether `other` is a fence, or may update atomically what `load` reads.
static bool givesBranchesMeaning(Instruction &other, llvm::LoadInst &load) {
  if (!isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(other))
    return getFenceFlags(other).has_value();
  SmallVector<llvm::Value *> origins = findOrigins(load.getPointerOperand());
  return llvm::any_of(
      findOrigins(getPointerUse(other)), [&](llvm::Value *origin) {
        return llvm::is_contained(origins, origin) || isa<Instruction>(origin);
      });
}

/// A volatile load waits for a flag if it reads one place again and again,
/// decides when a loop ends, or decides a branch: alone, or beside a fence or
/// an atomic.
static bool polls(llvm::LoadInst &load, const llvm::LoopInfo &loops) {
  const llvm::Loop *around = loops.getLoopFor(load.getParent());
  if (around && around->isLoopInvariant(load.getPointerOperand()) &&
      llvm::none_of(load.getPointerOperand()->users(), [&](llvm::User *user) {
        return isa<llvm::StoreInst>(user) &&
               around->contains(cast<Instruction>(user));
      }))
    return true;
  bool isData = flowsInto(
      load, [](Instruction &user) { return user.mayReadOrWriteMemory(); });
  return flowsInto(load, [&](Instruction &user) {
    if (!user.isTerminator())
      return false;
    const llvm::Loop *loop = loops.getLoopFor(user.getParent());
    return !isData || (loop && loop->isLoopExiting(user.getParent())) ||
           llvm::any_of(llvm::instructions(load.getFunction()),
                        [&](Instruction &other) {
                          return givesBranchesMeaning(other, load);
                        });
  });
}

/// Whether `value` is only the first guess of a compare-and-swap loop.
static bool isFirstGuess(llvm::Value &value) {
  auto isExpected = [](llvm::Value *guess) {
    return llvm::any_of(guess->uses(), [](llvm::Use &use) {
      return isa<llvm::AtomicCmpXchgInst>(use.getUser()) &&
             use.getOperandNo() == 1;
    });
  };
  return !value.use_empty() &&
         llvm::all_of(value.users(), [&](llvm::User *user) {
           if (isa<llvm::BitCastInst>(user))
             return isFirstGuess(*user);
           return isa<llvm::PHINode>(user) &&
                  (isExpected(user) ||
                   llvm::any_of(user->users(), [&](llvm::User *next) {
                     return isa<llvm::BitCastInst, llvm::PHINode>(next) &&
                            isExpected(next);
                   }));
         });
}

uint32_t mlir::gpulsp::getAccessFlags(Instruction &access,
                                      const llvm::LoopInfo &loops) {
  auto *load = dyn_cast<llvm::LoadInst>(&access);
  auto *store = dyn_cast<llvm::StoreInst>(&access);
  auto *update = dyn_cast<llvm::AtomicRMWInst>(&access);
  uint32_t flags = load ? Reads : store ? Writes : Reads | Writes | IsUpdate;
  if (!access.isAtomic() && !access.isVolatile())
    return flags |
           (load && isFirstGuess(*load) ? IsStrong | toFlags(Scope::Device)
                                        : 0);

  if (flowsInto(access, [](Instruction &user) {
        return user.isTerminator() || user.mayReadOrWriteMemory();
      }))
    flags |= UsesResult;
  else if (update && update->getOperation() == llvm::AtomicRMWInst::Xchg)
    flags &= ~Reads;
  if (!access.isAtomic())
    return flags | IsStrong | IsVolatile | toFlags(Scope::Device) |
           (load && polls(*load, loops) ? Polls : 0);

  llvm::SyncScope::ID scope = *llvm::getAtomicSyncScopeID(&access);
  if (scope == llvm::SyncScope::SingleThread)
    return flags & ~UsesResult;
  llvm::AtomicOrdering ordering =
      load     ? load->getOrdering()
      : store  ? store->getOrdering()
      : update ? update->getOrdering()
               : cast<llvm::AtomicCmpXchgInst>(access).getMergedOrdering();
  uint32_t halves = load ? Acquires : store ? Releases : Acquires | Releases;
  return flags | IsStrong | (toOrderFlags(ordering) & halves) |
         toFlags(toScope(access, scope));
}
