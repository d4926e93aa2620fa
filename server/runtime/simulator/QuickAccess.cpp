//===- QuickAccess.cpp - Plain accesses that meet no other ----------------===//
//
// Nearly every access of a right kernel finds its cells empty, or with a stamp
// of its own thread, or with loads alone. These are a shortcut for such cases,
// and leave all others to `PendingAccess`.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/RaceCheck.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
/// `Bytes` is 0 unless the access is known to be just one cell of that size.
template <bool Stores, uint32_t Bytes>
struct QuickAccess {
  /// What a cell that holds `seen` is to hold. Empty if that is not simple.
  [[gnu::always_inline]] inline Cell follow(Cell seen, size_t index) const;
  [[gnu::always_inline]] inline bool stampCells() const;
  [[gnu::always_inline]] inline bool run(uint32_t round) const;

  uint32_t getBytes() const { return Bytes ? Bytes : route.bytes; }
  unsigned getShift() const {
    return Bytes ? std::countr_zero(Bytes) : buffer.cellShift;
  }
  bool isShared() const { return buffer.kind == Buffer::Kind::Workgroup; }

  Thread &thread;
  Block &block;
  const Route &route;
  Buffer &buffer;
  size_t offset;
  const char *value;
};
} // namespace

template <bool Stores, uint32_t Bytes>
Cell QuickAccess<Stores, Bytes>::follow(Cell seen, size_t index) const {
  Stamp now = makeStamp(route.site, thread.id & route.idMask,
                        Stores ? Use::Store : Use::Load, block.epoch);
  if (seen.getEpoch() <
      (isShared() ? block.barrierEpoch : block.core.epochs.getFirst()))
    return now;
  if (seen.getForm() != Cell::Form::Single)
    return !Stores && seen.getForm() == Cell::Form::Settled && !seen.hasWrites()
               ? seen
               : Cell();
  Stamp earlier = seen.getStamp();
  if (earlier.epoch != now.epoch ||
      (earlier.use != Use::Load && earlier.use != Use::Store &&
       earlier.use != Use::StoreAfterUse))
    return {};
  if (earlier.thread != now.thread) {
    if (Stores || earlier.writes() || !isShared() ||
        !block.launch.hasSimpleOrder)
      return {};
    buffer.getSpare(buffer.cells[index]) = now;
    return {earlier, Cell::Form::Settled};
  }
  size_t at = index << getShift();
  if (!Stores ||
      (earlier.writes() &&
       !std::memcmp(buffer.begin + at, value + (at - offset), 1 << getShift())))
    return seen;
  now.use = Use::StoreAfterUse;
  return now;
}

template <bool Stores, uint32_t Bytes>
bool QuickAccess<Stores, Bytes>::stampCells() const {
  size_t first = offset >> getShift(), end = first + (getBytes() >> getShift());
  auto get = [&](size_t index) {
    return std::atomic_ref(buffer.cells[index]).load(std::memory_order_relaxed);
  };
  // A store must not stamp a part, and then meet that stamp on the slow path.
  for (size_t index = first + 1; Stores && index < end; ++index)
    if (follow(get(index), index) == Cell())
      return false;
  for (size_t index = first; index < end; ++index) {
    Cell seen = get(index), next = follow(seen, index);
    if (next == Cell())
      return false;
    if (isShared() || !block.core.attempt)
      buffer.cells[index] = next;
    else if (next != seen && !std::atomic_ref(buffer.cells[index])
                                  .compare_exchange_strong(seen, next))
      return false;
  }
  return true;
}

template <bool Stores, uint32_t Bytes>
bool QuickAccess<Stores, Bytes>::run(uint32_t round) const {
  uint32_t bytes = getBytes();
  char *written = buffer.written;
  if (!Stores && written &&
      !std::all_of(written + offset, written + offset + bytes, std::identity()))
    return false;
  if (Stores && !isShared() && block.core.attempt)
    block.core.attempt->undoLog.save(buffer, offset, bytes);
  if ((Stores || route.stamping != Stamping::None) &&
      ((offset | bytes) % (1u << getShift()) || !stampCells()))
    return false;
  block.log(route, round, buffer.begin + offset);
  if (Stores && written)
    std::memset(written + offset, 1, bytes);
  if (Stores)
    block.core.assign(buffer.begin + offset, value, bytes);
  return true;
}

template <bool Stores>
[[gnu::noinline]] static bool tryAnySize(const Route &route, size_t offset,
                                         uint32_t round, const char *value) {
  Thread &thread = *currentThread;
  return QuickAccess<Stores, 0>{thread,        *thread.block, route,
                                *route.buffer, offset,        value}
      .run(round);
}

template <bool Stores>
[[gnu::always_inline]] static inline bool
tryAccess(const AccessInfo &info, char *address, uint32_t round,
          const char *value) {
  Thread &thread = *currentThread;
  Block &block = *thread.block;
  const Route &route = block.getRoute(info);
  if (!route.isFor(info) || !route.isQuick ||
      uintptr_t(address) & (info.alignment - 1) || block.isLogFull() ||
      !route.buffer->contains(address, info.bytes))
    return false;
  Buffer &buffer = *route.buffer;
  size_t offset = address - buffer.begin;
  if (info.bytes != 4 || buffer.cellShift != 2)
    return tryAnySize<Stores>(route, offset, round, value);
  return QuickAccess<Stores, 4>{thread, block, route, buffer, offset, value}
      .run(round);
}

bool gpulspTryLoad(const AccessInfo *info, char *address, uint32_t round) {
  return tryAccess<false>(*info, address, round, nullptr);
}

bool gpulspTryStore(const AccessInfo *info, char *address, uint32_t round,
                    const char *value) {
  return tryAccess<true>(*info, address, round, value);
}
