//===- Accesses.cpp - Handing accesses to the simulator -------------------===//

#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/simulator/Hooks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace mlir::gpulsp;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

static bool isMarker(const Instruction &instruction) {
  const auto *call = dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == subscriptMarker;
}

/// Makes each marker fill in a `Subscript`, for the instructions after it that
/// come from the same op.
static void storeSubscripts(HookBuilder &builder,
                            const llvm::DominatorTree &dominators) {
  SmallVector<llvm::CallInst *> markers;
  SmallVector<Instruction *> marked;
  llvm::DenseMap<llvm::DILocation *, Instruction *> latest;
  unsigned numFields = 0;
  for (Instruction &instruction : llvm::instructions(builder.function)) {
    Instruction *&marker = latest[instruction.getDebugLoc().get()];
    if (isMarker(instruction)) {
      marker = markers.emplace_back(cast<llvm::CallInst>(&instruction));
      numFields = std::max(numFields, markers.back()->arg_size());
    } else if (marker && dominators.dominates(marker, &instruction)) {
      marked.push_back(&instruction);
    }
  }

  llvm::Type *type = llvm::ArrayType::get(builder.getInt64Ty(), numFields);
  llvm::Value *subscript = builder.createTemporary(type);
  for (Instruction *instruction : marked)
    if (instruction->mayReadOrWriteMemory())
      builder.subscripts[instruction] = subscript;
  for (llvm::CallInst *marker : markers) {
    builder.moveTo(*marker);
    for (auto [index, field] : llvm::enumerate(marker->args()))
      builder.CreateStore(
          field, builder.CreateConstInBoundsGEP2_32(type, subscript, 0, index));
    marker->eraseFromParent();
  }
}

static bool isAccess(const Instruction &instruction) {
  return isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst,
             llvm::AtomicCmpXchgInst>(instruction);
}

/// If each round of `loop` does the same as the last unless memory changes,
/// returns an access that it waits on.
static Instruction *findAwaitedAccess(const llvm::Loop &loop) {
  llvm::SetVector<Instruction *> decisive;
  for (llvm::BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      if (isMarker(instruction) || isa<llvm::FenceInst>(instruction))
        continue;
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
        llvm::StringRef name = call->getCalledOperand()->getName();
        if (!call->doesNotAccessMemory() && !name.contains(".membar.") &&
            !name.ends_with(".nanosleep"))
          return nullptr;
      } else if (instruction.isTerminator() || instruction.mayWriteToMemory()) {
        decisive.insert(&instruction);
      }
    }

  Instruction *awaited = nullptr;
  for (size_t i = 0; i < decisive.size(); ++i) {
    Instruction *instruction = decisive[i];
    if (isa<llvm::PHINode>(instruction) &&
        instruction->getParent() == loop.getHeader())
      return nullptr;
    if (!awaited && isAccess(*instruction) && !instruction->use_empty())
      awaited = instruction;
    for (llvm::Value *operand : instruction->operands())
      if (auto *source = dyn_cast<Instruction>(operand);
          source && loop.contains(source))
        decisive.insert(source);
  }
  return awaited;
}

static void watchLoop(HookBuilder &builder, const llvm::Loop &loop,
                      Instruction &awaited) {
  llvm::BasicBlock *header = loop.getHeader();
  builder.moveTo(awaited);
  builder.SetInsertPoint(header->getFirstInsertionPt());
  llvm::Value *changes =
      builder.callHook("gpulspBeginWait", builder.getInt64Ty(), {});
  // The latch may also be the way out, so the call needs a block of its own.
  llvm::BasicBlock *latch = loop.getLoopLatch();
  auto *repeat = llvm::BasicBlock::Create(builder.getContext(), "repeat",
                                          &builder.function);
  latch->getTerminator()->replaceSuccessorWith(header, repeat);
  header->replacePhiUsesWith(latch, repeat);
  builder.SetInsertPoint(repeat);
  builder.callHook("gpulspRepeatWait", nullptr, {builder.getSite(), changes});
  builder.CreateBr(header);
}

/// Scatters a number, so that adding a small one to it meets no other.
static llvm::Value *scatter(HookBuilder &builder, llvm::Value *value,
                            uint32_t salt) {
  return builder.CreateMul(
      builder.CreateXor(value, builder.getInt32(salt * 0x85ebca6b)),
      builder.getInt32(0x9e3779b1));
}

using Rounds = llvm::DenseMap<const llvm::Loop *, llvm::Value *>;

/// For each loop, a hash of how often it and those around it have gone round.
static Rounds countRounds(HookBuilder &builder, const llvm::LoopInfo &loops) {
  Rounds rounds = {{nullptr, builder.getInt32(0)}};
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    llvm::BasicBlock *header = loop->getHeader();
    builder.SetInsertPoint(header->begin());
    llvm::PHINode *round = builder.CreatePHI(builder.getInt32Ty(), 2);
    for (llvm::BasicBlock *from : llvm::predecessors(header)) {
      builder.SetInsertPoint(from->getTerminator());
      round->addIncoming(
          loop->contains(from)
              ? builder.CreateAdd(round, builder.getInt32(1))
              : scatter(builder, rounds[loop->getParentLoop()], rounds.size()),
          from);
    }
    rounds[loop] = round;
  }
  return rounds;
}

/// Zero for a plain access. Volatile ones are how some kernels spell atomics.
static uint32_t getAtomicFlags(Instruction &access) {
  uint32_t acquires = access.use_empty() ? 0 : AtomicReads | AtomicAcquires;
  if (auto *update = dyn_cast<llvm::AtomicRMWInst>(&access))
    if (update->getOperation() == llvm::AtomicRMWInst::Xchg)
      return acquires | AtomicWrites;
  if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access))
    return acquires | AtomicReads | AtomicWrites;
  if (access.isAtomic() || access.isVolatile())
    return isa<llvm::StoreInst>(access) ? AtomicWrites : acquires | AtomicReads;
  // A compare-and-swap loop starts with a plain load of its first guess.
  auto isOwnSwap = [&](const Instruction &other) {
    return isa<llvm::AtomicCmpXchgInst>(other) &&
           other.getDebugLoc() == access.getDebugLoc();
  };
  llvm::BasicBlock *loop = access.getParent()->getSingleSuccessor();
  bool isGuess =
      isa<llvm::LoadInst>(access) && loop && llvm::any_of(*loop, isOwnSwap);
  return isGuess ? AtomicReads : AtomicFlags();
}

static void hookAccess(HookBuilder &builder, Instruction &access,
                       uint32_t atomicFlags, llvm::Value *instance) {
  auto *store = dyn_cast<llvm::StoreInst>(&access);
  llvm::Use &pointer = access.getOperandUse(store ? 1 : 0);
  llvm::Type *type = access.getAccessType();
  SmallVector<llvm::Value *> arguments = {
      pointer, builder.getInt32(access.getDataLayout().getTypeStoreSize(type)),
      builder.getSite(), instance, builder.getSubscript(access)};

  if (store && !atomicFlags) {
    arguments.push_back(builder.createTemporary(type));
    builder.CreateStore(store->getValueOperand(), arguments.back());
    builder.callHook("gpulspStore", nullptr, arguments);
    builder.subscripts.erase(store);
    store->eraseFromParent();
    return;
  }
  if (atomicFlags)
    arguments.push_back(builder.getInt32(atomicFlags));
  pointer = builder.callHook(atomicFlags ? "gpulspAtomicBegin" : "gpulspLoad",
                             builder.getPtrTy(), arguments);
  if (atomicFlags) {
    builder.SetInsertPoint(access.getNextNode());
    builder.callHook("gpulspAtomicEnd", nullptr, {});
  } else {
    // A CPU faults on some misaligned vectors.
    cast<llvm::LoadInst>(access).setAlignment(llvm::Align(1));
  }
}

static void announceArray(HookBuilder &builder, llvm::AllocaInst &array) {
  builder.moveTo(*array.getNextNode());
  uint64_t elementBytes =
      array.getDataLayout().getTypeAllocSize(array.getAllocatedType());
  llvm::Value *count =
      builder.CreateZExt(array.getArraySize(), builder.getInt64Ty());
  builder.callHook(
      "gpulspAddPrivateArray", nullptr,
      {&array, builder.CreateMul(count, builder.getInt64(elementBytes))});
}

void mlir::gpulsp::hookAccesses(HookBuilder &builder) {
  llvm::DominatorTree dominators(builder.function);
  llvm::LoopInfo loops(dominators);

  // All is found first, so that the hooks' own accesses are left alone.
  SmallVector<std::pair<Instruction *, uint32_t>> accesses;
  SmallVector<llvm::AllocaInst *> arrays;
  for (Instruction &instruction : llvm::instructions(builder.function)) {
    if (isAccess(instruction))
      accesses.emplace_back(&instruction, getAtomicFlags(instruction));
    else if (auto *array = dyn_cast<llvm::AllocaInst>(&instruction))
      arrays.push_back(array);
  }
  SmallVector<std::pair<llvm::Loop *, Instruction *>> waits;
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    if (Instruction *awaited = findAwaitedAccess(*loop);
        awaited && loop->getLoopLatch())
      waits.emplace_back(loop, awaited);

  storeSubscripts(builder, dominators);
  Rounds rounds = countRounds(builder, loops);
  for (auto [loop, awaited] : waits)
    watchLoop(builder, *loop, *awaited);
  for (llvm::AllocaInst *array : arrays)
    announceArray(builder, *array);
  for (auto [index, entry] : llvm::enumerate(accesses)) {
    auto [access, atomicFlags] = entry;
    builder.moveTo(*access);
    llvm::Value *round = rounds[loops.getLoopFor(access->getParent())];
    hookAccess(builder, *access, atomicFlags,
               builder.CreateXor(
                   round, builder.getInt32(uint32_t(index) * 0xc2b2ae35)));
  }
}
