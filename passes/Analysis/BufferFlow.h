//===- BufferFlow.h - Where a memref comes from and goes ------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_BUFFERFLOW_H
#define GPULSP_PASSES_ANALYSIS_BUFFERFLOW_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "passes/Analysis/SymbolIndex.h"

namespace mlir::gpulsp {

/// Follows a memref through views, casts, and the calls that return it.
class BufferFlow {
public:
  explicit BufferFlow(SymbolIndex &symbols) : symbols(symbols) {}

  /// The first value in its function that has the data of `view`.
  Value findBuffer(Value view);
  /// `buffer`, and the values in its function that are known to have its data.
  SmallVector<Value> collectViews(Value buffer);
  /// The memref.alloc, alloca or get_global that makes `buffer`, here or in a
  /// function that returns it. Of alternatives, the first.
  Operation *findOrigin(Value buffer);

  /// The buffer in `function` that is always its result `number`, and no other.
  Value findReturned(FunctionOpInterface function, unsigned number);
  /// The same, for the result of a call. Null for any other value.
  Value findReturned(Value result);
  /// For the result of a call or an scf.if that has several ways to end: the
  /// buffers that those make and give, if each makes its own.
  SmallVector<Value> findAlternatives(Value result);
  /// Null unless it is named, and takes the operands of `call` one for one.
  FunctionOpInterface findCallee(Operation *call);

private:
  /// The value in the same function that `view` is made from, or null.
  Value getSource(Value view);

  SymbolIndex &symbols;
  DenseMap<std::pair<Operation *, unsigned>, Value> returned;
  unsigned depth = 0;
};

/// What the first result of `op` is a view or a cast of, or null.
Value getViewSource(Operation *op);

/// Whether `op` returns from the function that it stands in.
bool isReturn(Operation *op);

/// Calls are followed no deeper than this.
constexpr unsigned maxCallDepth = 8;

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_BUFFERFLOW_H
