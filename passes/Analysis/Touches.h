//===- Touches.h - Which elements of a memref an op uses ------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_TOUCHES_H
#define GPULSP_PASSES_ANALYSIS_TOUCHES_H

#include "passes/Analysis/FirstIndices.h"
#include "passes/Analysis/SymbolIndex.h"

namespace mlir::gpulsp {

/// Some elements that an op is known to use. It may use more.
struct Touch {
  enum class Kind : uint8_t { Read, Write, Free };
  enum class Extent : uint8_t { All, Indices, Unknown };

  /// Whether the two have an element in common, and one changes it.
  bool conflictsWith(const Touch &other) const;

  /// Without the casts that it comes from.
  Value memref;
  Kind kind;
  Extent extent;
  /// One for each axis, if the extent is that.
  SmallVector<IndexRun, 2> indices = {};
};

/// Those of a load, store, copy, free or the like, or of a call that prints a
/// memref. None for a `gpu` op.
SmallVector<Touch, 1> findOwnTouches(Operation *op);
/// Those of a `gpu` op of the host; for a launch, of its kernel.
SmallVector<Touch> findDeviceTouches(Operation *op, SymbolIndex &symbols);
/// Changes with the touches of a `gpu.launch`, if that is asynchronous.
size_t hashPendingTouches(Operation *launch);

/// What `view` is a view or cast of, through any number of them.
Value findViewed(Value view);
/// The same, through `memref.cast` alone.
Value dropCasts(Value memref);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_TOUCHES_H
