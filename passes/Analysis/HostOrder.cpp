//===- HostOrder.cpp - What has happened to a buffer before an op ---------===//

#include "passes/Analysis/HostOrder.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "passes/Analysis/BufferFlow.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

static Value getOwnToken(Operation *op) {
  auto async = dyn_cast_if_present<gpu::AsyncOpInterface>(op);
  return async ? async.getAsyncToken() : Value();
}

const HostOrder::Uses &HostOrder::getUses(Value view) {
  Value buffer = findViewed(view);
  auto [entry, isNew] = usesOfBuffers.try_emplace(buffer);
  Uses &uses = entry->second;
  if (!isNew)
    return uses;
  llvm::SmallSetVector<Value, 8> views;
  views.insert(buffer);
  for (size_t i = 0; i < views.size(); ++i)
    for (Operation *user : views[i].getUsers()) {
      if (isa<memref::DeallocOp, gpu::DeallocOp>(user)) {
        Operation *&first = uses.frees[user->getBlock()];
        if (!first || user->isBeforeInBlock(first))
          first = user;
      } else if (getViewSource(user) == views[i]) {
        views.insert(user->getResult(0));
      } else if (!uses.hasAsyncUser) {
        uses.hasAsyncUser = getOwnToken(user) ||
                            getOwnToken(user->getParentOfType<gpu::LaunchOp>());
      }
    }
  return uses;
}

Operation *HostOrder::findEarlierFree(Value view, Operation *user) {
  const Uses &uses = getUses(view);
  for (Operation *op = user; !uses.frees.empty() && op && op->getBlock();
       op = op->getParentOp())
    if (Operation *dealloc = uses.frees.lookup(op->getBlock());
        dealloc && dealloc->isBeforeInBlock(op))
      return dealloc;
  return nullptr;
}

bool HostOrder::conflicts(Operation *work, const Touch &touch) {
  auto [entry, isNew] = touchesOfWork.try_emplace(work);
  if (isNew)
    entry->second = findDeviceTouches(work, symbols);
  return llvm::any_of(entry->second, [&](const Touch &other) {
    return touch.conflictsWith(other);
  });
}

/// Whether the host may wait for the device in `op`, its regions aside.
static bool mayWait(Operation *op) {
  if (auto async = dyn_cast<gpu::AsyncOpInterface>(op))
    return !async.getAsyncToken() &&
           (!isa<gpu::AllocOp>(op) || !async.getAsyncDependencies().empty());
  if (isa<CallOpInterface>(op))
    return findOwnTouches(op).empty();
  return !op->isRegistered() || isa<gpu::SetDefaultDeviceOp>(op) ||
         op->getName().getDialectNamespace() == "async";
}

/// Adds the asynchronous ops in `root` to `work`, unless the host may wait
/// there or the budget ends.
static bool collectWork(Operation *root, SmallVectorImpl<Operation *> &work,
                        int &budget) {
  auto visit = [&](Operation *op) {
    if (--budget < 0 || mayWait(op))
      return WalkResult::interrupt();
    if (!getOwnToken(op))
      return WalkResult::advance();
    work.push_back(op);
    return WalkResult::skip();
  };
  return !root->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

Operation *HostOrder::findPending(const Touch &touch, Operation *user) {
  if (!getUses(touch.memref).hasAsyncUser)
    return nullptr;
  // So that a huge function takes linear time.
  int budget = 400;
  llvm::SmallDenseSet<Value, 8> awaited;
  auto isAwaited = [&](Value value) { return awaited.contains(value); };
  for (Operation *op = user;;) {
    SmallVector<Operation *> work;
    if (!op->getPrevNode()) {
      // In a loop, a wait further down may come before the next round.
      Block *block = op->getBlock();
      op = op->getParentOp();
      if (!block->isEntryBlock() || isa<FunctionOpInterface>(op) ||
          !op->getBlock() || mayWait(op) ||
          llvm::any_of(block->getArguments(), isAwaited) ||
          (isa<LoopLikeOpInterface>(op) && !collectWork(op, work, budget)))
        return nullptr;
      continue;
    }

    op = op->getPrevNode();
    auto async = dyn_cast<gpu::AsyncOpInterface>(op);
    bool isWait = isa<gpu::WaitOp>(op) && !async.getAsyncToken() &&
                  !async.getAsyncDependencies().empty();
    if (isWait || llvm::any_of(op->getResults(), isAwaited)) {
      // Any other op may give any token.
      if (!async || --budget < 0)
        return nullptr;
      awaited.insert_range(async.getAsyncDependencies());
      continue;
    }
    if (!collectWork(op, work, budget))
      return nullptr;
    for (Operation *pending : work)
      if (conflicts(pending, touch))
        return pending;
  }
}
