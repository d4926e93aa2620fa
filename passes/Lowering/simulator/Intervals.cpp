//===- Intervals.cpp - What can happen between two barriers ---------------===//

#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace mlir::gpulsp;

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

namespace {
/// Some of a block's workgroup arrays.
struct Arrays {
  /// Adds those that `pointer` may point into.
  void add(llvm::Value *pointer);
  bool overlaps(const Arrays &other) const;

  /// Their indices, as constants.
  llvm::SmallPtrSet<llvm::Value *, 4> known;
  bool hasAny = false;
};
} // namespace

void Arrays::add(llvm::Value *pointer) {
  if (pointer->getType()->isPointerTy() &&
      pointer->getType()->getPointerAddressSpace() ==
          llvm::NVPTXAS::ADDRESS_SPACE_GLOBAL)
    return;
  for (llvm::Value *origin : findOrigins(pointer))
    if (auto *call = dyn_cast<llvm::CallInst>(origin);
        call && getCalleeName(*call) == "gpulspGetSharedArray")
      known.insert(call->getArgOperand(0));
    else if (!isa<llvm::Argument, llvm::AllocaInst, llvm::GlobalValue>(origin))
      hasAny = true;
}

bool Arrays::overlaps(const Arrays &other) const {
  return hasAny || (other.hasAny && !known.empty()) ||
         llvm::any_of(known, [&](llvm::Value *array) {
           return other.known.contains(array);
         });
}

static bool isBlockBarrier(const Instruction &instruction) {
  llvm::StringRef name = getCalleeName(instruction);
  return name.starts_with("llvm.nvvm.barrier.cta.") && name.ends_with(".all");
}

/// All that a thread may execute from one of `starts` to its next barrier.
static SmallVector<Instruction *>
findInterval(SmallVector<Instruction *> starts) {
  SmallVector<Instruction *> interval;
  llvm::SmallPtrSet<llvm::BasicBlock *, 8> entered;
  while (!starts.empty())
    for (Instruction *at = starts.pop_back_val(); at && !isBlockBarrier(*at);
         at = at->getNextNode()) {
      interval.push_back(at);
      if (at->isTerminator())
        for (llvm::BasicBlock *next : llvm::successors(at))
          if (entered.insert(next).second)
            starts.push_back(&next->front());
    }
  return interval;
}

llvm::DenseSet<Instruction *>
mlir::gpulsp::findUndisturbedLoads(llvm::Function &kernel) {
  // Threads leave a barrier by one op, which inlining may have copied.
  llvm::MapVector<std::pair<unsigned, unsigned>, SmallVector<Instruction *>>
      starts;
  starts[{-1, 0}] = {&kernel.front().front()};
  llvm::DenseSet<Instruction *> loads;
  // A copy may be under way across any number of barriers.
  Arrays copiedTo;
  for (Instruction &instruction : llvm::instructions(kernel)) {
    auto *call = dyn_cast<llvm::CallInst>(&instruction);
    if (call && !(call->getCalledFunction() &&
                  call->getCalledFunction()->isDeclaration()))
      return {};
    const llvm::DebugLoc &place = instruction.getDebugLoc();
    if (isBlockBarrier(instruction))
      starts[place ? std::pair(place.getLine(), place.getCol())
                   : std::pair(0u, 0u)]
          .push_back(instruction.getNextNode());
    else if (isa<llvm::LoadInst>(instruction) &&
             isInWorkgroupMemory(*getPointerUse(instruction)))
      loads.insert(&instruction);
    else if (getCalleeName(instruction).starts_with("llvm.nvvm.cp.async."))
      for (llvm::Value *pointer : findWrittenPointers(instruction))
        copiedTo.add(pointer);
  }

  for (auto &[place, firsts] : starts) {
    SmallVector<Instruction *> interval = findInterval(firsts);
    Arrays written = copiedTo;
    for (Instruction *instruction : interval)
      for (llvm::Value *pointer : findWrittenPointers(*instruction))
        written.add(pointer);
    for (Instruction *instruction : interval) {
      if (!loads.contains(instruction))
        continue;
      Arrays read;
      read.add(getPointerUse(*instruction));
      if (written.overlaps(read))
        loads.erase(instruction);
    }
  }
  return loads;
}
