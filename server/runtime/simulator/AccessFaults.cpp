//===- AccessFaults.cpp - Accesses that leave the common path -------------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"
#include "server/runtime/simulator/PendingAccess.h"
#include "server/runtime/simulator/Trace.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

bool PendingAccess::isPrivate(const char *first, size_t size) const {
  return std::ranges::any_of(thread.privateArrays, [&](std::span<char> array) {
    size_t offset = first - array.data();
    return offset <= array.size() && size <= array.size() - offset;
  });
}

/// Whether an address that is in no buffer was yet not meant for the host's
/// memory. Without a subscript, only its neighbourhood can tell.
bool PendingAccess::isStray() const {
  if (subscript)
    return false;
  Block &block = *thread.block;
  const Buffer *last = block.getRoute(info).buffer;
  return (last && last->isNear(address, 4096)) ||
         block.core.memory.isNeverHost(address);
}

/// `memref.load at [3, 16] of 16x16 by thread ...`.
std::string PendingAccess::describe() const {
  Block &block = *thread.block;
  std::string text = getManifest().sites[info.site].op;
  if (subscript && subscript->rank) {
    std::vector<std::string> indices, sizes;
    for (const Subscript::Axis &axis : *subscript) {
      indices.push_back(concat(axis.index));
      sizes.push_back(concat(axis.size));
    }
    if (subscript->extent > 1)
      indices.back() +=
          concat("..", subscript->end()[-1].index + subscript->extent - 1);
    text += concat(" at [", joinWith(indices, ", "), "] of shape ",
                   joinWith(sizes, "x"));
  } else if (Buffer *buffer = block.findBuffer(address)) {
    text += concat(" at byte ", address - buffer->begin, " of ", buffer->size);
  }
  return concat(text, " by ", block.describe(block.number, thread.id));
}

/// `what` follows the description of the access.
void PendingAccess::report(const char *code, SiteId other,
                           const std::function<std::string()> &what) const {
  thread.block->requireOrder();
  addFinding(code, info.site, other, [&] { return describe() + what(); });
}

/// Reports an access that is not allowed. Returns where it takes place.
char *PendingAccess::fault() {
  Block &block = *thread.block;
  const char *base = subscript ? subscript->base : address;
  Buffer *buffer = block.findBuffer(base);
  if (!buffer)
    buffer = block.findBuffer(address);

  if (buffer && buffer->kind == Buffer::Kind::Freed)
    report("out-of-bounds", buffer->site, [&] {
      return concat(" uses memory that was freed on line ",
                    getManifest().sites[buffer->site].line);
    });
  else if (!isInBounds(subscript))
    report("out-of-bounds", 0, [] { return " is out of bounds"; });
  else if (buffer || isPrivate(base, 0) || isStray())
    report("out-of-bounds", 0,
           [] { return " is outside the memory that was allocated"; });
  else
    report("host-memory", 0, [] {
      return " touches memory that a GPU cannot reach; allocate it with "
             "gpu.alloc, "
             "or register it with gpu.host_register";
    });

  // As on a GPU, a near miss in global memory takes effect.
  if (buffer &&
      (buffer->isFromAlloc() || buffer->kind == Buffer::Kind::Registered) &&
      size_t(address - buffer->begin) < buffer->capacity &&
      address + info.bytes <= buffer->begin + buffer->capacity)
    return address;
  static std::vector<char> nowhere;
  nowhere.assign(info.bytes + alignof(std::max_align_t), 0);
  return nowhere.data();
}

void PendingAccess::reportMisaligned() {
  report("misaligned", 0, [&] {
    return concat(" needs an address that is a multiple of ", info.alignment,
                  " bytes, but is ", uintptr_t(address) % info.alignment,
                  " past one");
  });
}

/// Called if it reads a byte that is not written.
void PendingAccess::checkUnwritten(const Buffer &buffer) {
  // PTX updates a narrow value through its word, whose rest may be unwritten.
  if (info.flags & IsStrong &&
      std::memchr(buffer.written + (address - buffer.begin), 1, info.bytes))
    return;
  report("uninitialized-read", buffer.site, [&] {
    return concat(" reads ",
                  buffer.kind == Buffer::Kind::Device ? "device" : "workgroup",
                  " memory that nothing has written");
  });
}

/// The flags of the running thread's stack at `bytes`, as far as it has any.
static std::span<char> getUnwritten(Thread &thread, std::span<char> bytes) {
  size_t depth = static_cast<char *>(thread.stack.sp) - bytes.data();
  if (depth > thread.unwritten.size())
    return {};
  return std::span(thread.unwritten)
      .subspan(depth - bytes.size(), bytes.size());
}

/// As `gpulspAddPrivateArray`, and has the reads of the array checked.
extern "C" void gpulspDeclareArray(char *data, uint64_t bytes) {
  gpulspAddPrivateArray(data, bytes);
  Thread &thread = *currentThread;
  size_t depth = static_cast<char *>(thread.stack.sp) - data;
  thread.unwritten.resize(std::max(thread.unwritten.size(), depth));
  std::ranges::fill(getUnwritten(thread, {data, bytes}), true);
}

void PendingAccess::checkPrivate() {
  std::span<char> flags = getUnwritten(thread, {address, info.bytes});
  if (info.flags & Reads && std::ranges::count(flags, true))
    report("uninitialized-read", 0, [] {
      return " reads private memory that its thread has not written";
    });
  if (info.flags & Writes)
    std::ranges::fill(flags, false);
}

/// Lets compiled code check the op's further loads itself, where it can.
void PendingAccess::openWindow(const Route &route) {
  Window &window = thread.block->lane.windows[info.window];
  Buffer &buffer = *route.buffer;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  window = {};
  if (trace || uintptr_t(buffer.begin) % info.getStep() ||
      isShared != info.isShared ||
      (isShared
           ? 1u << buffer.cellShift != info.getCellBytes()
           : route.stamps != Route::Stamps::None || !buffer.isAllWritten()))
    return;
  window = {buffer.begin, (buffer.size - info.bytes) / info.getStep() + 1,
            reinterpret_cast<const uint32_t *>(buffer.cells) + 1, route.key};
}

char *PendingAccess::findRoute(Route &route) {
  if (!isInBounds(subscript))
    return fault();
  if (isPrivate(address, info.bytes)) {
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

  Route::Stamps stamps = info.flags & Writes ? Route::Stamps::All
                                             : getStamps(block.launch, *buffer);
  uint32_t key =
      block.core.countsTraffic
          ? block.core.requests.getKey(info.site, info.bytes,
                                       buffer->kind == Buffer::Kind::Workgroup)
          : 0;
  route = {info.site, info.bytes, buffer, key, stamps};
  if (info.window != AccessInfo::noWindow)
    openWindow(route);
  return nullptr;
}

void PendingAccess::splitCells(Buffer &buffer) {
  Block &block = *thread.block;
  size_t offset = address - buffer.begin;
  if (buffer.kind == Buffer::Kind::Workgroup) {
    buffer.splitCells(offset, info.bytes, block.histories, block.barrierEpoch);
    return block.forgetRoutes();
  }
  if (block.core.attempt)
    block.core.tooNarrow = {&buffer, offset, info.bytes};
  block.requireOrder();
  buffer.splitCells(offset, info.bytes, block.core.histories,
                    block.core.epochs.getFirst());
}

void PendingAccess::stampCells(const Route &route, Cell *first, bool endsCopy) {
  Block &block = *thread.block;
  Core &core = block.core;
  Buffer &buffer = *route.buffer;
  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  Use use =
      route.stamps == Route::Stamps::First ? Use::Load : getUse(info.flags);
  Stamp now = makeStamp(info.site, thread.id, use,
                        use == Use::CopyStore ? lastEpoch : block.epoch);
  RaceCheck check(thread, now, isShared);

  for (Cell &cell :
       std::span(first,
                 std::to_address(buffer.getCells(address, info.bytes).end()))) {
    Cell &spare = buffer.getSpare(cell);
    if (isShared || !core.attempt) {
      if (route.stamps != Route::Stamps::First ||
          std::max(cell.getEpoch(), spare.getEpoch()) < block.launch.firstEpoch)
        cell = check.add(cell, spare, keepsValue(buffer, cell), endsCopy);
      continue;
    }
    // While blocks run in parallel, a cell is one block's, or is only read.
    std::atomic_ref claimed(cell);
    for (Cell seen = claimed, next;;) {
      if (seen.getEpoch() < core.epochs.getFirst() ||
          (seen.getForm() != Cell::Form::Settled &&
           core.epochs.findBlock(seen.getEpoch()) == block.number))
        next = check.add(seen, spare, keepsValue(buffer, cell), endsCopy);
      else if (now.writes() || seen.hasWrites())
        block.requireOrder();
      else
        next = seen.getForm() == Cell::Form::Settled
                   ? seen
                   : Cell(now, Cell::Form::Settled);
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

bool PendingAccess::keepsValue(const Buffer &buffer, const Cell &cell) const {
  const char *bytes =
      buffer.begin + ((&cell - buffer.cells) << buffer.cellShift);
  return value && std::memcmp(bytes, value + (bytes - address),
                              1 << buffer.cellShift) == 0;
}

extern "C" void gpulspCheckAlignment(SiteId site, char *address,
                                     uint64_t alignment) {
  if (uintptr_t(address) % alignment)
    runtime::reportMisaligned(site, "an address", uintptr_t(address),
                              alignment);
}
