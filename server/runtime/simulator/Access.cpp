//===- Access.cpp - Checking loads, stores and atomics --------------------===//

#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/PendingAccess.h"
#include "server/runtime/simulator/Trace.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

using Kind = PendingAccess::Kind;

/// Stamps `cell` for a plain access, if it holds nothing that could race or
/// that needs a history. Returns whether it did.
template <Kind kind>
bool PendingAccess::stampQuickly(Block &block, Buffer &buffer, Cell &cell) {
  constexpr bool loads = kind == Kind::Load;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  std::atomic_ref claimed(cell);
  Cell seen = claimed.load(std::memory_order_relaxed);
  Stamp now = makeStamp(info.site, thread.id, loads ? Use::Load : Use::Store,
                        block.epoch);

  if (seen.getEpoch() >=
      (isShared ? block.barrierEpoch : block.core.epochs.getFirst())) {
    if (loads && seen.getForm() == Cell::Form::Settled)
      return true;
    Stamp earlier = seen.getStamp();
    if (seen.getUpperHalf() != Cell(now).getUpperHalf() ||
        (earlier.use != Use::Load && earlier.use != Use::Store &&
         earlier.use != Use::StoreAfterUse))
      return false;
    if (earlier.thread != thread.id) {
      if (!loads || earlier.writes() || !isShared ||
          !block.launch.hasSimpleOrder ||
          !buffer.written[(&cell - buffer.cells) << buffer.cellShift])
        return false;
      buffer.getSpare(cell) = now;
      cell = {earlier, Cell::Form::Settled};
      return true;
    }
    if (loads || (earlier.writes() && keepsValue(buffer, cell)))
      return true;
    now.use = Use::StoreAfterUse;
  }
  if (!isShared && block.core.attempt)
    return claimed.compare_exchange_strong(seen, now);
  cell = now;
  return true;
}

/// These spare the usual sizes a call.
static bool isAllSet(const char *flags, uint32_t bytes) {
  return bytes == 4 ? std::memcmp(flags, "\1\1\1\1", 4) == 0
                    : !std::memchr(flags, 0, bytes);
}
static void setAll(char *flags, uint32_t bytes) {
  bytes == 4 ? std::memset(flags, 1, 4) : std::memset(flags, 1, bytes);
}
static bool assign(char *to, const char *from, uint32_t bytes) {
  if (bytes == 4 ? !std::memcmp(to, from, 4) : !std::memcmp(to, from, bytes))
    return false;
  bytes == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, bytes);
  return true;
}

template <Kind kind>
char *PendingAccess::check(uint32_t round) {
  Block &block = *thread.block;
  uint32_t bytes = info.bytes;
  if (block.lane.nextEntry >= block.lane.endOfLog) [[unlikely]]
    thread.makeRoomInLog(info.site);
  if (uintptr_t(address) & (info.alignment - 1)) [[unlikely]]
    reportMisaligned();
  Route &route = block.getRoute(info);
  while (true) {
    if (route.site != info.site || route.bytes != bytes ||
        !route.buffer->contains(address, bytes) || !isInBounds(subscript))
        [[unlikely]]
      if (char *place = findRoute(route))
        return place;
    if (route.stamps == Route::Stamps::None ||
        route.buffer->fitsCells(address - route.buffer->begin, bytes))
        [[likely]]
      break;
    splitCells(*route.buffer);
  }
  *block.lane.nextEntry = RequestLog::makeEntry(route.key, round, address);
  block.lane.nextEntry += LaneState::entryStride;

  Buffer &buffer = *route.buffer;
  size_t offset = address - buffer.begin;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  bool reads = kind == Kind::Other ? info.flags & Reads : kind == Kind::Load;
  bool writes = kind == Kind::Other ? info.flags & Writes : kind == Kind::Store;
  if (trace) [[unlikely]]
    trace->access(thread, info, address, isShared, value);
  if (writes && !isShared && block.core.attempt)
    block.core.attempt->undoLog.save(buffer, offset, bytes);
  if (route.stamps != Route::Stamps::None)
    for (Cell &cell : buffer.getCells(address, bytes))
      if (kind == Kind::Other || !stampQuickly<kind>(block, buffer, cell)) {
        stampCells(route, &cell);
        break;
      }
  if (!buffer.written)
    return address;
  if (reads && !isAllSet(buffer.written + offset, bytes)) [[unlikely]]
    checkUnwritten(buffer);
  if (writes)
    setAll(buffer.written + offset, bytes);
  return address;
}

const char *gpulspLoad(const AccessInfo *info, char *address, uint32_t round,
                       const Subscript *subscript) {
  return PendingAccess{*currentThread, *info, address, subscript}
      .check<Kind::Load>(round);
}

void gpulspStore(const AccessInfo *info, char *address, uint32_t round,
                 const Subscript *subscript, const char *value) {
  Thread &thread = *currentThread;
  char *place = PendingAccess{thread, *info, address, subscript, value}
                    .check<Kind::Store>(round);
  thread.block->core.numChanges += assign(place, value, info->bytes);
}

const char *runtime::checkLoad(SiteId site, char *address, uint32_t bytes,
                               const Subscript *subscript) {
  AccessInfo info = {site, bytes, Reads};
  return gpulspLoad(&info, address, 0, subscript);
}

void runtime::checkStore(SiteId site, char *address, uint32_t bytes,
                         const char *value, const Subscript *subscript) {
  AccessInfo info = {site, bytes, Writes};
  gpulspStore(&info, address, 0, subscript, value);
}

[[gnu::noinline]] static char *checkOther(PendingAccess access,
                                          uint32_t round) {
  return access.check<Kind::Other>(round);
}

void runtime::startCopy(SiteId site, std::span<char> source,
                        std::span<char> target) {
  Thread &thread = *currentThread;
  char value[16] = {};
  AccessInfo load = {site, uint32_t(source.size()), Reads | IsCopy,
                     uint32_t(target.size())};
  if (!source.empty())
    std::memcpy(value, checkOther({thread, load, source.data(), nullptr}, 0),
                load.bytes);
  AccessInfo store = {site, load.alignment, Writes | IsCopy, load.alignment};
  char *place = checkOther({thread, store, target.data(), nullptr, value}, 0);
  thread.block->core.numChanges += assign(place, value, store.bytes);
}

void runtime::finishCopyLoad(SiteId site, std::span<char> source) {
  Thread &thread = *currentThread;
  Block &block = *thread.block;
  if (source.empty())
    return;
  const Route &last = block.getRoute({site, 0, Reads});
  Buffer *buffer =
      last.buffer && last.buffer->contains(source.data(), source.size())
          ? last.buffer
          : block.findBuffer(source.data());
  if (!buffer || !buffer->contains(source.data(), source.size()) ||
      getStamps(block.launch, *buffer) != Route::Stamps::All)
    return;
  AccessInfo info = {site, uint32_t(source.size()), Reads};
  PendingAccess{thread, info, source.data(), nullptr}.stampCells(
      {.buffer = buffer, .stamps = Route::Stamps::All},
      buffer->getCells(source.data(), source.size()).data(), /*endsCopy=*/true);
}

/// The strong access in progress.
static thread_local struct {
  const char *place;
  AccessInfo info;
  char before[16];
} atomic;

/// Whether memory that the running thread may read holds `expected`.
static bool holds(char *address, const char *expected, uint32_t bytes) {
  Buffer *buffer = currentThread->block->findBuffer(address);
  return !buffer || !buffer->contains(address, bytes) ||
         std::memcmp(address, expected, bytes) == 0;
}

char *gpulspAtomicBegin(const AccessInfo *stated, char *address, uint32_t round,
                        const Subscript *subscript, const char *expected) {
  Thread &thread = *currentThread;
  Block &block = *thread.block;
  // No other thread may run between the comparison and the swap.
  if (block.lane.nextEntry >= block.lane.endOfLog)
    thread.makeRoomInLog(stated->site);
  AccessInfo info = *stated;
  if (expected && !holds(address, expected, info.bytes))
    info.flags &= ~(Writes | IsUpdate | Releases);
  // The access is checked before it acquires: had it run first, it would not.
  char *place = checkOther({thread, info, address, subscript}, round);
  if (block.launch.followsAtomics && place == address) {
    Buffer *buffer = block.getRoute(info).buffer;
    if (buffer && buffer->contains(address, info.bytes))
      synchronizeThrough(thread, info.site, address, info.flags,
                         buffer->kind == Buffer::Kind::Workgroup);
  }
  atomic = {place, info};
  std::memcpy(atomic.before, place,
              std::min<size_t>(info.bytes, sizeof(atomic.before)));
  return place;
}

void gpulspAtomicEnd() {
  Thread &thread = *currentThread;
  const AccessInfo &info = atomic.info;
  if (std::memcmp(atomic.before, atomic.place,
                  std::min<size_t>(info.bytes, sizeof(atomic.before))) != 0)
    ++thread.block->core.numChanges;
  else if (info.flags & UsesResult)
    thread.poll(info.site);
}

extern "C" LaneState *gpulspGetLaneState() {
  return &currentThread->block->lane;
}
