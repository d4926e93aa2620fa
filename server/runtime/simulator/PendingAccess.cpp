//===- PendingAccess.cpp - An access while it is checked ------------------===//

#include "server/runtime/simulator/PendingAccess.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/PrivateMemory.h"
#include "server/runtime/simulator/Trace.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Lets compiled code check the op's further accesses itself, where it can.
void PendingAccess::openWindow(const Route &route) {
  Window &window = thread.block->lane.windows[info.window];
  Buffer &buffer = *route.buffer;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  bool fits = info.shadow == AccessInfo::NoShadow
                  ? route.stamping == Stamping::None &&
                        buffer.countWritten() == buffer.size
                  : isShared && (info.shadow == AccessInfo::WrittenFlags ||
                                 1u << buffer.cellShift == info.getCellBytes());
  window = {};
  if (!fits || trace || uintptr_t(buffer.begin) % info.getStep())
    return;
  window = {buffer.begin,
            (buffer.size - info.bytes) / info.getStep() + 1,
            buffer.written,
            reinterpret_cast<uint32_t *>(buffer.cells),
            route.key,
            Cell(makeStamp(info.site, 0, Use::Store, 0)).getLowerHalf()};
}

char *PendingAccess::findRoute(Route &route) {
  if (!isInBounds(subscript))
    return fault();
  if (isPrivate(thread, address, info.bytes)) {
    checkPrivate();
    return address;
  }
  // Going by the base catches an access that lands in the next buffer.
  Block &block = *thread.block;
  Buffer *buffer = subscript ? block.findBuffer(subscript->base) : nullptr;
  if (!buffer || buffer->kind == Buffer::Kind::Registered)
    buffer = block.findBuffer(address);
  if (!buffer || !buffer->contains(address, info.bytes))
    return fault();

  Stamping stamping =
      info.flags & Writes ? Stamping::All : getStamping(block.launch, *buffer);
  uint32_t key =
      block.core.countsTraffic
          ? block.core.requests.getKey(info.site, info.bytes,
                                       buffer->kind == Buffer::Kind::Workgroup)
          : 0;
  if (info.flags & Writes)
    std::atomic_ref(buffer->holdsResults) = true;
  if (!block.launch.isSynchronous())
    buffer->noteUse(block.launch.work, info.flags & Writes);
  route = {info.site,       info.bytes, buffer, key,
           getIdMask(info), stamping,   !trace};
  if (info.window != AccessInfo::noWindow)
    openWindow(route);
  return nullptr;
}

void PendingAccess::splitCells(Buffer &buffer) {
  Block &block = *thread.block;
  size_t offset = address - buffer.begin;
  if (buffer.kind == Buffer::Kind::Workgroup) {
    buffer.splitCells(offset, info.bytes, block.histories, block.barrierEpoch);
    // Routes are found anew, and with them their windows.
    Route own = block.getRoute(info);
    block.forgetRoutes();
    block.getRoute(info) = own;
    if (info.window != AccessInfo::noWindow)
      openWindow(own);
    return;
  }
  if (block.core.attempt)
    block.core.tooNarrow = {&buffer, offset, info.bytes};
  block.requireOrder();
  buffer.splitCells(offset, info.bytes, block.core.histories,
                    block.core.epochs.getFirst());
}

void PendingAccess::stampCells(Buffer &buffer, Stamping stamping,
                               bool endsCopy) {
  Block &block = *thread.block;
  Core &core = block.core;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  Use use = stamping == Stamping::First ? Use::Load : getUse(info.flags);
  Stamp now = makeStamp(info.site, thread.id & getIdMask(info), use,
                        use == Use::CopyStore ? lastEpoch : block.epoch);
  RaceCheck check(thread, now, isShared);
  bool takesTurns = core.attempt && !isShared && !block.launch.followsAtomics &&
                    use == getUse(Writes | IsStrong | toFlags(Scope::Device));
  if (takesTurns)
    core.attempt->waitForTurn(block.number - block.launch.firstBlock);

  for (Cell &cell : buffer.getCells(address, info.bytes)) {
    Cell &spare = buffer.getSpare(cell);
    const char *bytes =
        buffer.begin + ((&cell - buffer.cells) << buffer.cellShift);
    bool keepsValue = value && !std::memcmp(bytes, value + (bytes - address),
                                            1 << buffer.cellShift);
    // No acquire can read a release through a plain store.
    if (value && block.launch.followsAtomics)
      (isShared ? block.publications : core.publications).erase(bytes);
    if (isShared || !core.attempt) {
      if (stamping != Stamping::First ||
          std::max(cell.getEpoch(), spare.getEpoch()) < block.launch.firstEpoch)
        cell = check.add(cell, spare, bytes, keepsValue, endsCopy);
      continue;
    }
    // While blocks run in parallel, a cell is one block's, or is only read, or
    // has only such atomics.
    std::atomic_ref claimed(cell);
    for (Cell seen = claimed, next;;) {
      bool isEmpty = seen.getEpoch() < core.epochs.getFirst();
      bool isSettled = !isEmpty && seen.getForm() == Cell::Form::Settled;
      if (takesTurns && (isEmpty || (isSettled && seen.hasWrites())))
        next = {now, Cell::Form::Settled};
      else if (isEmpty || (!isSettled && core.epochs.findBlock(
                                             seen.getEpoch()) == block.number))
        next = check.add(seen, spare, bytes, keepsValue, endsCopy);
      else if (now.writes() || seen.hasWrites())
        block.requireOrder();
      else
        next = isSettled ? seen : Cell(now, Cell::Form::Settled);
      if (next == seen || claimed.compare_exchange_strong(seen, next))
        break;
    }
  }
  if (!check.hasRaced())
    return;
  block.requireOrder();
  check.report([&] {
    return concat(describe(), ", on line ", getManifest().sites[info.site].line,
                  ',');
  });
}

char *PendingAccess::check(uint32_t round) {
  Block &block = *thread.block;
  if (uintptr_t(address) % info.alignment)
    reportMisaligned();
  Route &route = block.getRoute(info);
  if (!route.isFor(info) || !route.buffer->contains(address, info.bytes) ||
      !isInBounds(subscript))
    if (char *place = findRoute(route))
      return place;
  block.log(route, round, address);

  Buffer &buffer = *route.buffer;
  size_t offset = address - buffer.begin;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  if (trace)
    trace->access(thread, info, address, isShared, value);
  if (info.flags & Writes && !isShared && block.core.attempt)
    block.core.attempt->undoLog.save(buffer, offset, info.bytes);
  if (route.stamping != Stamping::None) {
    if (!buffer.fitsCells(offset, info.bytes))
      splitCells(buffer);
    stampCells(buffer, route.stamping);
  }
  if (buffer.written && info.flags & Reads &&
      std::memchr(buffer.written + offset, 0, info.bytes))
    checkUnwritten(buffer);
  if (buffer.written && info.flags & Writes)
    std::memset(buffer.written + offset, 1, info.bytes);
  shadowed = &buffer;
  return address;
}
