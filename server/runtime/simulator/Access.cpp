//===- Access.cpp - Checking loads, stores and atomics --------------------===//

#include "server/runtime/simulator/Access.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
enum class Use { Load, Store, Atomic };

/// An access in progress. The paths that find nothing are inlined into the
/// entry points; the rest is kept out of their way.
struct Access {
  template <Use use>
  [[gnu::always_inline]] inline char *check(uint32_t instance);

  Thread &thread;
  Block &block;
  char *address;
  uint32_t bytes;
  SiteId site;
  const Subscript *subscript;
  /// What a store writes.
  const char *value = nullptr;
  uint32_t atomicFlags = 0;
  /// An access that spans several cells is still one race.
  bool hasRaced = false;

private:
  bool isPrivate(const char *first, size_t size) const;
  bool isStray() const;
  [[gnu::noinline]] char *checkUncached(Buffer *&buffer);
  [[gnu::noinline]] char *fault();
  [[gnu::noinline]] void splitCells(Buffer &buffer, size_t offset);

  [[gnu::always_inline]] inline bool claim(Buffer &buffer, size_t offset,
                                           Cell &cell, bool writes);
  [[gnu::always_inline]] inline void read(Cell &cell);
  inline void write(Cell &cell, bool keepsValue);
  void update(Cell &cell);
  [[gnu::always_inline]] inline void checkOrder(const Stamp &earlier,
                                                bool earlierIsRead);
  Stamp makeStamp(bool isAtomic) const {
    return {block.number, block.core.time, thread.id, isAtomic, site};
  }

  [[gnu::noinline]] void reportRace(const Stamp &earlier, bool earlierIsRead);
  [[gnu::noinline]] void reportUnwritten(const Buffer &buffer);
  std::string describe() const;
  std::string describeEarlier(const Stamp &earlier) const;
};
} // namespace

static bool isValid(const Subscript *subscript) {
  if (!subscript || !subscript->rank)
    return true;
  for (const Subscript::Axis &axis : *subscript)
    if (uint64_t(axis.index) >= uint64_t(axis.size))
      return false;
  const Subscript::Axis &last = subscript->end()[-1];
  return last.index + subscript->extent <= last.size;
}

bool Access::isPrivate(const char *first, size_t size) const {
  return std::ranges::any_of(thread.privateArrays, [&](std::span<char> array) {
    size_t offset = first - array.data();
    return offset <= array.size() && size <= array.size() - offset;
  });
}

/// Whether an address that is in no buffer was yet not meant for the host's
/// memory. Without a subscript, only its neighbourhood can tell.
bool Access::isStray() const {
  if (subscript)
    return false;
  const Buffer *last = block.getLastBuffer(site);
  return (last && last->isNear(address, 4096)) ||
         block.core.memory.isNeverHost(address);
}

/// `memref.load at [3, 16] of 16x16 by thread ...`.
std::string Access::describe() const {
  std::string text = getManifest().sites[site].op;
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

std::string Access::describeEarlier(const Stamp &earlier) const {
  std::string op = describeSite(earlier.site);
  if (!block.core.findLaunch(earlier.block).kernel)
    return op + ", which this launch does not wait for";
  return concat(op, " by ", block.describe(earlier.block, earlier.thread),
                earlier.time == Stamp::inFlight
                    ? ", which has not waited for its copy"
                    : "");
}

/// Reports an access that is not allowed. Returns where it takes place.
char *Access::fault() {
  block.requireOrder();
  const char *base = subscript ? subscript->base : address;
  Buffer *buffer = block.findBuffer(base);
  if (!buffer)
    buffer = block.findBuffer(address);

  auto add = [&](const char *code, SiteId other, const auto &...what) {
    addFinding(code, site, other, [&] { return concat(describe(), what...); });
  };
  if (buffer && buffer->kind == Buffer::Kind::Freed)
    add("out-of-bounds", buffer->site, " uses memory that was freed on line ",
        getManifest().sites[buffer->site].line);
  else if (!isValid(subscript))
    add("out-of-bounds", 0, " is out of bounds");
  else if (buffer || isPrivate(base, 0) || isStray())
    add("out-of-bounds", 0, " is outside the memory that was allocated");
  else
    add("host-memory", 0,
        " touches memory that a GPU cannot reach; allocate it with gpu.alloc, "
        "or register it with gpu.host_register");

  // As on a GPU, a near miss in global memory takes effect.
  if (buffer &&
      (buffer->isFromAlloc() || buffer->kind == Buffer::Kind::Registered) &&
      size_t(address - buffer->begin) < buffer->capacity &&
      address + bytes <= buffer->begin + buffer->capacity)
    return address;
  static std::vector<char> nowhere;
  nowhere.assign(bytes + alignof(std::max_align_t), 0);
  return nowhere.data();
}

/// Sets `buffer`, or returns where an access that needs no shadow takes place.
char *Access::checkUncached(Buffer *&buffer) {
  if (!isValid(subscript))
    return fault();
  if (isPrivate(address, bytes))
    return address;
  // Going by the base catches an access that lands in the next buffer.
  Buffer *found = subscript ? block.findBuffer(subscript->base) : nullptr;
  if (!found || found->kind == Buffer::Kind::Registered)
    found = block.findBuffer(address);
  if (!found || !found->contains(address, bytes))
    return fault();
  buffer = found;
  return nullptr;
}

void Access::splitCells(Buffer &buffer, size_t offset) {
  if (buffer.kind != Buffer::Kind::Workgroup) {
    block.core.tooCoarse = &buffer;
    block.requireOrder();
  }
  while (!buffer.isAligned(offset, bytes))
    buffer.splitCells();
}

/// While blocks run in parallel, a cell of global memory belongs to one block,
/// or is only read. Returns whether this block owns it.
bool Access::claim(Buffer &buffer, size_t offset, Cell &cell, bool writes) {
  // An owner is twice its block's number, plus one once it has written. The
  // number before the launch's first stands for many readers.
  uint32_t reader = 2 * block.number, writer = reader + 1;
  uint32_t manyReaders = 2 * (block.launch.firstBlock - 1);
  std::atomic_ref owner(cell.owner);
  uint32_t seen = owner.load(std::memory_order_relaxed), wanted = 0;
  do {
    if (seen == writer || (seen == reader && !writes))
      return true;
    if (seen < manyReaders || seen == reader)
      wanted = writes ? writer : reader;
    else if (writes || seen % 2)
      block.requireOrder();
    else if (seen == manyReaders)
      return false;
    else
      wanted = manyReaders;
  } while (!owner.compare_exchange_weak(seen, wanted));

  if (writes)
    block.core.undoLog.emplace_back(buffer, offset);
  return wanted != manyReaders;
}

void Access::reportRace(const Stamp &earlier, bool earlierIsRead) {
  block.requireOrder();
  if (std::exchange(hasRaced, true))
    return;
  // Whichever ran first here, the finding goes on the read.
  SiteId place = earlierIsRead ? SiteId(earlier.site) : site;
  addFinding("data-race", place, earlierIsRead ? site : earlier.site, [&] {
    return concat(describe(), ", on line ", getManifest().sites[site].line,
                  ", races with ", describeEarlier(earlier));
  });
}

void Access::reportUnwritten(const Buffer &buffer) {
  block.requireOrder();
  addFinding("uninitialized-read", site, buffer.site, [&] {
    return concat(describe(), " reads ",
                  buffer.kind == Buffer::Kind::Device ? "device" : "workgroup",
                  " memory that nothing has written");
  });
}

void Access::checkOrder(const Stamp &earlier, bool earlierIsRead) {
  if (!block.isOrdered(earlier, thread)) [[unlikely]]
    reportRace(earlier, earlierIsRead);
}

void Access::read(Cell &cell) {
  checkOrder(cell.write, false);
  if (cell.write.isAtomic && cell.reads[1].isAtomic) [[unlikely]]
    checkOrder(cell.reads[1], false);
  cell.reads[!block.isOrdered(cell.reads[0], thread)] = makeStamp(false);
}

void Access::write(Cell &cell, bool keepsValue) {
  // Repeating what another thread is storing changes nothing for anyone.
  if (!keepsValue || block.isOrdered(cell.write, thread)) {
    checkOrder(cell.write, false);
    for (const Stamp &read : cell.reads)
      checkOrder(read, !read.isAtomic);
  }
  cell.write = makeStamp(false);
}

void Access::update(Cell &cell) {
  Stamp last = cell.write;
  if (last.isAtomic && last.block >= block.core.firstBlock &&
      atomicFlags & AtomicAcquires)
    thread.acquired = std::max(thread.acquired, last.time);
  if (!last.isAtomic)
    checkOrder(last, false);
  if (!(atomicFlags & AtomicWrites))
    return;
  for (const Stamp &read : cell.reads)
    if (!read.isAtomic)
      checkOrder(read, true);
  // A plain access must follow other threads' atomics too, not only the last.
  if (last.isAtomic && !block.isOrdered(last, thread))
    cell.reads[1] = last;
  cell.write = makeStamp(true);
}

template <Use use>
char *Access::check(uint32_t instance) {
  if (--thread.budget < 0) [[unlikely]]
    thread.wait(Thread::State::Paused, site);

  Buffer *&cached = block.getLastBuffer(site);
  if (!cached || !cached->contains(address, bytes) || !isValid(subscript))
      [[unlikely]]
    if (char *place = checkUncached(cached))
      return place;
  Buffer &buffer = *cached;
  size_t offset = address - buffer.begin, end = offset + bytes;
  if (!buffer.isAligned(offset, bytes)) [[unlikely]]
    splitCells(buffer, offset);

  bool isShared = buffer.kind == Buffer::Kind::Workgroup;
  if (use != Use::Atomic && thread.isInStep)
    block.core.requests.record(site, instance, thread.getLane(), address, bytes,
                               isShared);

  bool needsClaim = !isShared && block.core.isCalledOff;
  bool isUnwritten = false;
  size_t step = size_t(1) << buffer.cellShift;
  for (size_t at = offset; at < end; at += step) {
    Cell &cell = buffer.cells[at >> buffer.cellShift];
    bool isOwner = !needsClaim || claim(buffer, at, cell, use != Use::Load);
    if (use != Use::Store && buffer.written)
      isUnwritten |= !buffer.written[at];
    if (!isOwner)
      continue;
    if (use == Use::Load)
      read(cell);
    else if (use == Use::Atomic)
      update(cell);
    else
      write(cell, std::equal(buffer.begin + at, buffer.begin + at + step,
                             value + (at - offset)));
  }
  // PTX updates a narrow value through its word, whose rest may be unwritten.
  if (use == Use::Atomic && isUnwritten)
    isUnwritten = !std::memchr(buffer.written + offset, 1, bytes);
  if (isUnwritten && (use == Use::Load || atomicFlags & AtomicReads))
      [[unlikely]]
    reportUnwritten(buffer);
  if (buffer.written && (use == Use::Store || atomicFlags & AtomicWrites))
    std::memset(buffer.written + offset, 1, bytes);
  return address;
}

[[gnu::noinline]] static const char *checkLoad(char *address, uint32_t bytes,
                                               uint32_t site, uint32_t instance,
                                               const Subscript *subscript) {
  Thread &thread = *currentThread;
  return Access{thread, *thread.block, address, bytes, site, subscript}
      .check<Use::Load>(instance);
}

// Most loads of a tiled kernel take one cell of workgroup memory that was
// written before the last barrier. This path for them makes no call.
const char *gpulspLoad(char *address, uint32_t bytes, uint32_t site,
                       uint32_t instance, const Subscript *subscript) {
  Thread &thread = *currentThread;
  Block &block = *thread.block;
  Buffer *buffer = block.getLastBuffer(site);
  if (buffer && buffer->kind == Buffer::Kind::Workgroup && thread.budget > 0 &&
      buffer->isOneCell(address, bytes) && isValid(subscript)) {
    Cell &cell = buffer->cells[(address - buffer->begin) >> buffer->cellShift];
    if (cell.write.block && cell.write.time < block.barrierTime &&
        (!thread.isInStep || block.core.requests.recordExpected(
                                 site, instance, thread.getLane(), address))) {
      --thread.budget;
      bool isFirst = cell.reads[0].time < block.barrierTime ||
                     cell.reads[0].thread == thread.id;
      cell.reads[!isFirst] = {block.number, block.core.time, thread.id, false,
                              site};
      return address;
    }
  }
  return checkLoad(address, bytes, site, instance, subscript);
}

void gpulspStore(char *address, uint32_t bytes, uint32_t site,
                 uint32_t instance, const Subscript *subscript,
                 const char *value) {
  Thread &thread = *currentThread;
  Access access{thread, *thread.block, address, bytes, site, subscript, value};
  char *place = access.check<Use::Store>(instance);
  if (std::memcmp(place, value, bytes) == 0)
    return;
  std::memcpy(place, value, bytes);
  ++thread.block->core.numChanges;
}

/// The atomic operation in progress.
static thread_local struct {
  const char *place;
  uint32_t bytes, flags;
  char before[16];
} atomic;

char *gpulspAtomicBegin(char *address, uint32_t bytes, uint32_t site,
                        uint32_t instance, const Subscript *subscript,
                        uint32_t flags) {
  Thread &thread = *currentThread;
  Access access{thread, *thread.block, address, bytes, site, subscript};
  access.atomicFlags = flags;
  char *place = access.check<Use::Atomic>(instance);
  if (flags & AtomicWrites)
    thread.block->release(thread);
  atomic = {place, std::min<uint32_t>(bytes, sizeof(atomic.before)), flags};
  std::memcpy(atomic.before, place, atomic.bytes);
  return place;
}

void gpulspAtomicEnd() {
  Thread &thread = *currentThread;
  if (std::memcmp(atomic.before, atomic.place, atomic.bytes) != 0) {
    ++thread.block->core.numChanges;
  } else if (atomic.flags & AtomicAcquires) {
    // It may be waiting for another thread, so its turn ends sooner.
    ++thread.block->numIdlePolls;
    thread.budget -= 256;
  }
}
