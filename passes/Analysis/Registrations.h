//===- Registrations.h - When a buffer may be registered ------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_REGISTRATIONS_H
#define GPULSP_PASSES_ANALYSIS_REGISTRATIONS_H

#include "passes/Analysis/BufferFlow.h"

namespace mlir::gpulsp {

/// Finds out when gpu.host_register may be in effect for a buffer of the host.
/// Each buffer is examined once, however many launches ask about it.
class Registrations {
public:
  Registrations(SymbolIndex &symbols, BufferFlow &flow)
      : symbols(symbols), flow(flow) {}

  /// Whether `buffer`, which has an origin, may be registered while `user` in
  /// its function runs `launch`.
  bool mayBeRegistered(Value buffer, Operation *user, Operation *launch);
  /// Whether other code registers it, or has it and so may.
  bool isShared(Value buffer);
  /// Whether registering it around `user` could overlap with another time.
  bool mayOverlap(Value buffer, Operation *user, Operation *launch);

private:
  /// Ops of one block, after which the buffer is unregistered again.
  struct Span {
    Operation *first;
    /// Null if it lasts to the ends of the block's region.
    Operation *last;
  };
  struct Summary {
    SmallVector<Span, 1> spans;
    /// The ops after which it may stay registered.
    SmallVector<Operation *, 1> escapes;
    /// The first op of the buffer's block that holds one of those.
    Operation *firstEscape = nullptr;
    /// It may have been registered before its block's ops have any say.
    bool isAlwaysInDoubt = false;
  };
  struct GlobalSummary {
    SmallVector<Span, 1> spans;
    /// The values for the global that may stay registered; null for any.
    SmallVector<Value, 1> escaping;
    unsigned numValues = 0;
  };

  const Summary &summarize(Value buffer, unsigned depth = 0);
  /// Adds what a use other than a gpu.host_register may do.
  void addUse(OpOperand &use, unsigned depth, Summary &summary);
  const GlobalSummary *summarizeGlobalOf(Value buffer);
  /// Whether `op` runs within one of `spans`: always, or if not `isSure`,
  /// maybe.
  bool isCovered(ArrayRef<Span> spans, Operation *op, bool isSure,
                 unsigned &budget);
  static bool covers(Span span, Operation *op);

  SymbolIndex &symbols;
  BufferFlow &flow;
  DenseMap<Value, std::unique_ptr<Summary>> summaries;
  DenseMap<Attribute, std::unique_ptr<GlobalSummary>> globals;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_REGISTRATIONS_H
