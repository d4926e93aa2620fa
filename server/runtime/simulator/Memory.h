//===- Memory.h - Simulated memory and its shadow -------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_MEMORY_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_MEMORY_H

#include "server/runtime/Program.h"
#include <map>
#include <span>

namespace mlir::gpulsp::runtime {

/// Who made an access, and when.
struct Stamp {
  /// The time of a `cp.async` that has not been waited for.
  static constexpr uint32_t inFlight = UINT32_MAX;

  /// Blocks are numbered from 1, through all launches. 0 is no access.
  uint32_t block;
  uint32_t time;
  uint32_t thread : 10;
  uint32_t isAtomic : 1;
  SiteId site : 21;
};

/// The history of a few bytes that have always been accessed together.
struct Cell {
  Stamp write;
  /// The earliest and the latest read that no later read is ordered after.
  Stamp reads[2];
  /// While blocks run in parallel, the one that may use this cell.
  uint32_t owner;
};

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
  bool isAligned(size_t offset, size_t bytes) const {
    return ((offset | bytes) & ((1u << cellShift) - 1)) == 0;
  }
  bool isOneCell(const char *address, size_t bytes) const {
    return bytes == 1u << cellShift && contains(address, bytes) &&
           isAligned(address - begin, bytes);
  }
  /// Those that stand for just these bytes, which may take splitting them.
  std::span<Cell> getCells(const char *address, size_t bytes);
  /// Halves the bytes that a cell stands for.
  void splitCells();
  /// Makes a workgroup array ready for another block.
  void reset();
  void free(SiteId where);

  char *begin;
  size_t size;
  Cell *cells;
  /// One flag a byte; null where the host may have written unseen.
  char *written = nullptr;
  unsigned cellShift = 2;
  Kind kind;
  /// The op that allocated it, or that freed it.
  SiteId site;
  /// What is mapped. Drivers round allocations up, too.
  size_t capacity;

private:
  size_t getCellBytes() const {
    return ((size >> cellShift) + 1) * sizeof(Cell);
  }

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
  void remove(const char *begin) { buffers.erase(begin); }

private:
  std::map<const char *, Buffer> buffers;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_MEMORY_H
