//===- Markers.h - Calls that only the checks see -------------------------===//

#ifndef GPULSP_PASSES_LOWERING_MARKERS_H
#define GPULSP_PASSES_LOWERING_MARKERS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::gpulsp {

/// A function that takes anything, in the module that `builder` is in.
LLVM::LLVMFuncOp declareMarker(ImplicitLocOpBuilder &builder, StringRef name);

/// Passes what `load` gives to `use`, the declaration of `useMarker`.
void keepResult(ImplicitLocOpBuilder &builder, LLVM::LLVMFuncOp use,
                Operation *load);

/// Calls `axisMarker` for the axes that a `Subscript` cannot cover.
class AxisMarkers {
public:
  explicit AxisMarkers(ImplicitLocOpBuilder &builder);

  /// For an access of `extents` elements along the last axes, and one along the
  /// others. It does not take place if one of them is zero, or `condition` is.
  void mark(Value memref, ValueRange indices, ArrayRef<OpFoldResult> extents,
            Value condition = {});
  /// Only for the memrefs that `memref` is a subview of.
  void markParents(Value memref, ValueRange indices,
                   ArrayRef<OpFoldResult> extents);

private:
  struct Range {
    Value first, last;
  };
  struct Reach {
    Value memref, condition;
    SmallVector<Range> axes;
  };

  Value materialize(OpFoldResult index);
  Reach getReach(Value memref, ValueRange indices,
                 ArrayRef<OpFoldResult> extents, Value condition);
  void markAxes(const Reach &reach, bool isParent);
  void markParents(Reach reach);

  ImplicitLocOpBuilder &builder;
  LLVM::LLVMFuncOp marker;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_MARKERS_H
