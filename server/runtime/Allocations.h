//===- Allocations.h - What the program has allocated and freed -----------===//

#ifndef GPULSP_SERVER_RUNTIME_ALLOCATIONS_H
#define GPULSP_SERVER_RUNTIME_ALLOCATIONS_H

#include "server/runtime/Program.h"

namespace mlir::gpulsp::runtime {

struct Allocation {
  /// An input is shared memory that was made up for the entry function, which
  /// may free it either way.
  enum class Kind { Heap, Device, Shared, Input };

  /// Unused bytes after each, in which an access is known to be stray.
  static constexpr size_t paddingBytes = 64;

  Kind kind;
  char *data;
  size_t size;
  SiteId site;
  /// The op that freed it.
  std::optional<SiteId> freedAt;
};

/// The allocation that holds `address`, in its padding too, if any. `extent`
/// becomes its bytes, or else those around `address` that are in none.
Allocation *findAllocation(const char *address, Bytes *extent = nullptr);

char *allocateOnHeap(SiteId site, size_t bytes);
char *allocateOnGpu(SiteId site, size_t bytes, bool hostShared);
/// Each reports memory that is not its to free, and then leaves it alone.
void freeOnHeap(SiteId site, char *data);
void freeOnGpu(SiteId site, Stream stream, char *data);

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_ALLOCATIONS_H
