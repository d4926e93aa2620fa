//===- UndoLog.h - Taking back what a launch has written ------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_UNDOLOG_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_UNDOLOG_H

#include "server/runtime/simulator/Memory.h"
#include <mutex>

namespace mlir::gpulsp::runtime {

/// Any number of cores may use it at once.
class UndoLog {
public:
  static constexpr size_t chunkBytes = 1 << 16;

  /// To be called before these bytes of `buffer` are written.
  void save(Buffer &buffer, size_t offset, size_t bytes) {
    if (!isSaved(buffer, offset / chunkBytes) ||
        offset % chunkBytes + bytes > chunkBytes) [[unlikely]]
      saveChunks(buffer, offset, bytes);
  }
  void restore() const;

private:
  struct Chunk {
    char *place;
    std::vector<char> bytes;
  };

  bool isSaved(Buffer &buffer, size_t chunk) const {
    return std::atomic_ref(buffer.savedBy[chunk])
               .load(std::memory_order_acquire) == attempt;
  }
  void saveChunks(Buffer &buffer, size_t offset, size_t bytes);
  void saveChunk(Buffer &buffer, size_t chunk);

  static inline uint32_t numAttempts = 0;
  uint32_t attempt = ++numAttempts;
  std::mutex mutex;
  std::vector<Chunk> chunks;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_UNDOLOG_H
