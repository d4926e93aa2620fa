//===- UndoLog.cpp - Taking back what a launch has written ----------------===//

#include "server/runtime/simulator/UndoLog.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

void UndoLog::saveChunk(Buffer &buffer, size_t chunk) {
  std::scoped_lock lock(mutex);
  if (isSaved(buffer, chunk))
    return;
  size_t first = chunk * chunkBytes,
         end = std::min(first + chunkBytes, buffer.size);
  for (char *bytes : {buffer.begin, buffer.written})
    if (bytes)
      chunks.push_back({bytes + first, {bytes + first, bytes + end}});
  std::atomic_ref(buffer.savedBy[chunk])
      .store(attempt, std::memory_order_release);
}

[[gnu::noinline]] void UndoLog::saveChunks(Buffer &buffer, size_t offset,
                                           size_t bytes) {
  for (size_t chunk = offset / chunkBytes; chunk * chunkBytes < offset + bytes;
       ++chunk)
    if (!isSaved(buffer, chunk))
      saveChunk(buffer, chunk);
}

void UndoLog::restore() const {
  for (const Chunk &chunk : chunks)
    std::ranges::copy(chunk.bytes, chunk.place);
}
