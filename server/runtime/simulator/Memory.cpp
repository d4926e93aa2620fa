//===- Memory.cpp - Simulated memory --------------------------------------===//

#include "server/runtime/simulator/Memory.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/UndoLog.h"
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Unused addresses on each side of an allocation.
static constexpr size_t gapBytes = 1 << 20;

Pages::Pages(size_t bytes) {
  void *data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED)
    fail(0, concat("the simulator cannot allocate ", bytes, " bytes"));
  memory = {static_cast<char *>(data), Unmap{bytes}};
  // Otherwise page faults take longer than a simple kernel.
  if (bytes >= 4 * gapBytes)
    madvise(data, bytes, MADV_HUGEPAGE);
}

void Pages::Unmap::operator()(char *data) const { munmap(data, bytes); }

void Pages::discard() {
  if (memory)
    madvise(get(), memory.get_deleter().bytes, MADV_DONTNEED);
}

Buffer::Buffer(Kind kind, SiteId site, size_t size, char *existing)
    : begin(existing), size(size), kind(kind), site(site), capacity(size) {
  if (!existing) {
    constexpr size_t padding = 512;
    capacity += padding;
    size_t gap = isFromAlloc() ? gapBytes : 0;
    dataPages = Pages(capacity + 2 * gap);
    begin = dataPages.get() + gap;
  }
  if (kind == Kind::Device || kind == Kind::Workgroup)
    trackWrites();
  allocateCells();
  savedBy.resize(size / UndoLog::chunkBytes + 1);
}

void Buffer::allocateCells() {
  numCells = (size >> cellShift) + 1;
  cellPages = Pages(2 * numCells * sizeof(Cell));
  cells = reinterpret_cast<Cell *>(cellPages.get());
}

void Buffer::splitCells(size_t offset, size_t bytes, HistoryStore &histories,
                        Epoch firstEpoch) {
  Pages oldPages = std::move(cellPages);
  std::span oldCells(cells, firstEpoch <= lastEpoch ? numCells : 0);
  size_t numParts = 1;
  for (; !fitsCells(offset, bytes); numParts *= 2)
    --cellShift;
  allocateCells();
  for (Cell &old : oldCells) {
    if (old.getEpoch() < firstEpoch)
      continue;
    size_t first = (&old - oldCells.data()) * numParts;
    for (Cell &part :
         std::span(cells + first, std::min(numParts, numCells - first))) {
      part = old.getForm() == Cell::Form::List ? histories.clone(old) : old;
      if (old.getForm() != Cell::Form::Single)
        getSpare(part) = (&old)[oldCells.size()];
    }
  }
}

void Buffer::trackWrites() {
  writtenPages = Pages(capacity);
  written = writtenPages.get();
}

size_t Buffer::countWritten() {
  if (!written)
    return size;
  std::atomic_ref known(numWritten);
  size_t count = known.load(std::memory_order_relaxed);
  auto *gap =
      static_cast<char *>(std::memchr(written + count, 0, size - count));
  count = gap ? gap - written : size;
  known.store(count, std::memory_order_relaxed);
  return count;
}

void Buffer::noteWrite(const char *to, size_t bytes, const char *copied) {
  if (writtenPages.get() && copied && std::memchr(copied, 0, bytes)) {
    holdsResults = true;
    if (!written)
      std::memset(written = writtenPages.get(), 1, size);
    std::memmove(written + (to - begin), copied, bytes);
    numWritten = 0;
  } else if (written && bytes == size) {
    written = nullptr;
    writtenPages.discard();
  } else if (written) {
    std::memset(written + (to - begin), 1, bytes);
  }
}

/// The cells stay, since their epochs are before those of the next block.
void Buffer::reset() {
  std::memset(begin, 0, size);
  std::memset(written, 0, size);
}

/// The addresses are never used again, so a later access is always caught.
void Buffer::free(SiteId where) {
  kind = Kind::Freed;
  site = where;
  size = 0;
  dataPages.discard();
  cellPages = Pages();
  writtenPages = Pages();
  written = nullptr;
}

Buffer &GlobalMemory::add(Buffer buffer) {
  const char *begin = buffer.begin;
  return buffers.insert_or_assign(begin, std::move(buffer)).first->second;
}

Buffer *GlobalMemory::find(const char *address) {
  auto next = buffers.upper_bound(address);
  if (next == buffers.begin())
    return nullptr;
  Buffer &buffer = std::prev(next)->second;
  return address < buffer.begin + buffer.capacity ? &buffer : nullptr;
}

bool GlobalMemory::isNeverHost(const char *address) const {
  auto isInGap = [&](const Buffer &buffer) {
    return buffer.isFromAlloc() && buffer.isNear(address, gapBytes);
  };
  auto next = buffers.upper_bound(address);
  if ((next != buffers.end() && isInGap(next->second)) ||
      (next != buffers.begin() && isInGap(std::prev(next)->second)))
    return true;
  const char *page = address - uintptr_t(address) % sysconf(_SC_PAGESIZE);
  return msync(const_cast<char *>(page), 1, MS_ASYNC) != 0;
}

std::vector<const char *> GlobalMemory::findRegistered(const char *data,
                                                       size_t bytes) {
  std::vector<const char *> found;
  for (auto it = buffers.lower_bound(data);
       it != buffers.end() && it->first < data + bytes; ++it)
    if (it->second.kind == Buffer::Kind::Registered)
      found.push_back(it->first);
  return found;
}

void GlobalMemory::registerHost(SiteId site, char *data, size_t bytes) {
  char *end = data + bytes;
  if (Buffer *first = find(data)) {
    if (first->kind != Buffer::Kind::Registered || first->contains(data, bytes))
      return;
    data = first->begin;
  }
  if (Buffer *last = find(end - 1))
    end = last->begin + last->size;
  for (const char *overlapped : findRegistered(data, end - data))
    remove(overlapped);
  add(Buffer(Buffer::Kind::Registered, site, end - data, data));
}

void GlobalMemory::clearCells() {
  for (auto &[begin, buffer] : buffers)
    buffer.clearCells();
}
