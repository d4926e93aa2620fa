//===- Loops.cpp - What the simulator needs to know of loops --------------===//

#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir::gpulsp;

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

/// If each round of `loop` does the same as the last unless memory changes,
/// returns an access that it waits on.
static Instruction *findAwaitedAccess(const llvm::Loop &loop) {
  llvm::SetVector<Instruction *> decisive;
  for (llvm::BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      if (isSubscriptMarker(instruction) || getFenceFlags(instruction) ||
          getCalleeName(instruction).ends_with("Taint"))
        continue;
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
        if (!call->doesNotAccessMemory() &&
            !getCalleeName(*call).ends_with(".nanosleep"))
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

static void watchLoop(HookBuilder &builder, llvm::LoopInfo &loops,
                      llvm::Loop &loop, Instruction &awaited) {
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
  loop.addBasicBlockToLoop(repeat, loops);
}

void mlir::gpulsp::watchWaitingLoops(HookBuilder &builder,
                                     llvm::LoopInfo &loops) {
  SmallVector<std::pair<llvm::Loop *, Instruction *>> waits;
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    if (Instruction *awaited = findAwaitedAccess(*loop);
        awaited && loop->getLoopLatch())
      waits.emplace_back(loop, awaited);
  for (auto [loop, awaited] : waits)
    watchLoop(builder, loops, *loop, *awaited);
}

/// Scatters a number, so that adding a small one to it meets no other.
static llvm::Value *scatter(HookBuilder &builder, llvm::Value *value,
                            uint32_t salt) {
  return builder.CreateMul(
      builder.CreateXor(value, builder.getInt32(salt * 0x85ebca6b)),
      builder.getInt32(0x9e3779b1));
}

Rounds mlir::gpulsp::countRounds(HookBuilder &builder,
                                 const llvm::LoopInfo &loops) {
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
