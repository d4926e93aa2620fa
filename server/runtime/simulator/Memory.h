//===- Memory.h - Simulated memory ----------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_MEMORY_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_MEMORY_H

#include "server/runtime/simulator/Shadow.h"
#include "server/runtime/simulator/StreamClock.h"
#include <atomic>
#include <map>
#include <span>

namespace mlir::gpulsp::runtime {

/// Zeroed memory that costs nothing until it is touched.
class Pages {
public:
  Pages() = default;
  explicit Pages(size_t bytes);

  char *get() const { return memory.get(); }
  /// Zeroes it again and gives its memory back. The addresses stay taken.
  void discard();

private:
  struct Unmap {
    size_t bytes;
    void operator()(char *data) const;
  };
  std::unique_ptr<char, Unmap> memory{nullptr, Unmap{0}};
};

/// Memory that threads share.
struct Buffer {
  enum class Kind { Device, HostShared, Registered, Global, Workgroup, Freed };

  /// Allocates the memory, unless `existing` names it.
  Buffer(Kind kind, SiteId site, size_t size, char *existing = nullptr);

  bool isFromAlloc() const {
    return kind == Kind::Device || kind == Kind::HostShared;
  }
  bool contains(const char *address, size_t bytes) const {
    return size_t(address - begin) < size && address + bytes <= begin + size;
  }
  bool isNear(const char *address, size_t distance) const {
    return size_t(address - begin) + distance < size + 2 * distance;
  }
  void free(SiteId where);

  bool fitsCells(size_t offset, size_t bytes) const {
    return ((offset | bytes) & ((1u << cellShift) - 1)) == 0;
  }
  /// Those that stand for any of these bytes.
  std::span<Cell> getCells(const char *address, size_t bytes) const {
    size_t first = size_t(address - begin) >> cellShift;
    return {cells + first,
            cells + (size_t(address - begin + bytes - 1) >> cellShift) + 1};
  }
  Cell &getSpare(Cell &cell) const { return (&cell)[numCells]; }
  /// Makes the cells fit that access, and keeps the stamps from `firstEpoch`
  /// on.
  void splitCells(size_t offset, size_t bytes, HistoryStore &histories,
                  Epoch firstEpoch);
  void clearCells() { cellPages.discard(); }

  /// From now on `written` says which bytes are.
  void trackWrites();
  /// Up to the first that is not. Not to be called while a kernel may write.
  size_t countWritten();
  /// Notes a write, or a copy of bytes that have the flags at `copied`.
  void noteWrite(const char *to, size_t bytes, const char *copied = nullptr);
  void noteUse(WorkId work, bool writes) {
    users.add(work);
    if (writes)
      writers.add(work);
  }
  /// Makes a workgroup array ready for another block.
  void reset();

  char *begin;
  size_t size;
  Cell *cells;
  /// One flag a byte; null if all are written, or writes may go unseen.
  char *written = nullptr;
  /// Whether a kernel has written to it, or a copy has left gaps in it.
  bool holdsResults = false;
  unsigned cellShift = 2;
  Kind kind;
  /// The op that allocated it, or that freed it.
  SiteId site;
  /// What is mapped. Drivers round allocations up, too.
  size_t capacity;
  /// The asynchronous work that has touched it.
  StreamClock users, writers;
  /// For the `UndoLog`: by which attempt each chunk was last saved.
  std::vector<uint32_t> savedBy;

private:
  void allocateCells();

  size_t numCells;
  /// No byte before this is unwritten.
  size_t numWritten = 0;
  Pages dataPages, cellPages, writtenPages;
};

/// All global memory that a kernel can reach.
class GlobalMemory {
public:
  Buffer &add(Buffer buffer);
  /// The buffer whose capacity holds `address`, if any.
  Buffer *find(const char *address);
  /// Whether `address` is in the gap around an allocation, or is not mapped.
  bool isNeverHost(const char *address) const;
  /// Merges the range with the registrations that it overlaps.
  void registerHost(SiteId site, char *data, size_t bytes);
  /// The registrations that start in the range.
  std::vector<const char *> findRegistered(const char *data, size_t bytes);
  void clearCells();
  void remove(const char *begin) { buffers.erase(begin); }

private:
  std::map<const char *, Buffer> buffers;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_MEMORY_H
