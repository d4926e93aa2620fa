//===- WrittenBytes.h - Which bytes of the host hold values ---------------===//

#ifndef GPULSP_SERVER_RUNTIME_WRITTENBYTES_H
#define GPULSP_SERVER_RUNTIME_WRITTENBYTES_H

#include "server/runtime/simulator/Memory.h"
#include <cstdlib>

namespace mlir::gpulsp::runtime {

/// Follows writes and copies in the memory that the host can touch. The flags
/// of a buffer are its own, since kernels set them too.
class WrittenBytes {
public:
  explicit WrittenBytes(GlobalMemory &memory) : memory(memory) {}

  /// `copied` are the flags of a copy's source. Returns the bytes around
  /// `bytes` in which further writes need no note.
  Bytes noteWrite(Bytes bytes, const char *copied = nullptr);
  /// Null if all are written, as far as is known.
  const char *findFlags(Bytes bytes);
  /// As `Backend::findReadable`.
  std::optional<Bytes> findReadable(Bytes bytes);
  /// To be called when heap memory has become a buffer.
  void noteRegistered(Bytes bytes);
  void forget(const char *allocation) { ofHeap.erase(allocation); }

private:
  struct HeapFlags {
    Bytes all;
    /// Null once all are written. `calloc` touches no page of a large block.
    std::unique_ptr<char[], decltype(&std::free)> flags{nullptr, std::free};
    size_t firstUnwritten = 0;
    /// Whether a copy has brought bytes that no kernel had written.
    bool lacksResults = false;
  };
  Buffer *findBuffer(Bytes bytes);
  HeapFlags *findHeap(Bytes bytes, bool evenIfWritten = false);

  GlobalMemory &memory;
  std::map<const char *, HeapFlags> ofHeap;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_WRITTENBYTES_H
