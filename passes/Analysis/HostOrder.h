//===- HostOrder.h - What has happened to a buffer before an op -----------===//

#ifndef GPULSP_PASSES_ANALYSIS_HOSTORDER_H
#define GPULSP_PASSES_ANALYSIS_HOSTORDER_H

#include "passes/Analysis/Touches.h"

namespace mlir::gpulsp {

/// Looks back from an op of the host, within its function. Any doubt counts
/// against a finding.
class HostOrder {
public:
  explicit HostOrder(SymbolIndex &symbols) : symbols(symbols) {}

  /// A dealloc of the data of `view` that always runs before `user`, or null.
  Operation *findEarlierFree(Value view, Operation *user);
  /// An asynchronous op that conflicts with `touch`, and that the host has not
  /// waited for when it comes to `user`. Null if there is none nearby.
  Operation *findPending(const Touch &touch, Operation *user);

private:
  /// Of a buffer and its views. Found once, however many ops ask.
  struct Uses {
    /// The first in each block.
    llvm::SmallDenseMap<Block *, Operation *, 2> frees;
    bool hasAsyncUser = false;
  };

  const Uses &getUses(Value view);
  bool conflicts(Operation *work, const Touch &touch);

  SymbolIndex &symbols;
  DenseMap<Value, Uses> usesOfBuffers;
  DenseMap<Operation *, SmallVector<Touch>> touchesOfWork;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_HOSTORDER_H
