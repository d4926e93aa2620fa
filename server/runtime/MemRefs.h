//===- MemRefs.h - Memrefs as lowered code passes them --------------------===//

#ifndef GPULSP_SERVER_RUNTIME_MEMREFS_H
#define GPULSP_SERVER_RUNTIME_MEMREFS_H

#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include <span>

namespace mlir::gpulsp::runtime {

/// An unranked memref whose elements take `elementBytes` each.
struct MemRefView {
  MemRefView(int64_t rank, void *descriptor, int64_t elementBytes)
      : elementBytes(elementBytes) {
    DynamicMemRefType<char> memref(
        ::UnrankedMemRefType<char>{rank, descriptor});
    allocation = memref.basePtr;
    data = memref.data + memref.offset * elementBytes;
    sizes = {memref.sizes, size_t(rank)};
    strides = {memref.strides, size_t(rank)};
  }

  int64_t getNumElements() const {
    int64_t count = 1;
    for (int64_t size : sizes)
      count *= size;
    return count;
  }

  /// The offset in bytes of an element, counted in row-major order.
  int64_t getOffset(int64_t element) const {
    int64_t offset = 0;
    for (size_t axis = sizes.size(); axis--; element /= sizes[axis])
      offset += element % sizes[axis] * strides[axis];
    return offset * elementBytes;
  }

  /// How many elements at a time lie side by side.
  int64_t getRunLength() const {
    int64_t run = 1;
    for (size_t axis = sizes.size(); axis-- && strides[axis] == run;)
      run *= sizes[axis];
    return run;
  }

  /// Calls `action` with the address and the length of each such run.
  template <typename Action>
  void forEachRun(Action action) const {
    int64_t run = getRunLength();
    for (int64_t i = 0, end = getNumElements(); i < end; i += run)
      action(data + getOffset(i), run);
  }

  /// The bytes that hold all elements. Strides may be negative.
  std::span<char> getSpan() const {
    if (getNumElements() == 0)
      return {};
    char *begin = data, *end = data + elementBytes;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      (strides[axis] < 0 ? begin : end) +=
          (sizes[axis] - 1) * strides[axis] * elementBytes;
    return {begin, end};
  }

  char *allocation;
  char *data;
  int64_t elementBytes;
  std::span<const int64_t> sizes, strides;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_MEMREFS_H
