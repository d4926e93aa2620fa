//===- Access.cpp - Checking loads, stores and atomics --------------------===//

#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/PendingAccess.h"
#include "server/runtime/simulator/Trace.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// This lets other threads run, so it comes before any look at memory.
static void makeRoom(const AccessInfo &info) {
  if (currentThread->block->isLogFull())
    currentThread->makeRoomInLog(info.site);
}

const char *gpulspLoad(const AccessInfo *info, char *address, uint32_t round,
                       const Subscript *subscript) {
  makeRoom(*info);
  if (isInBounds(subscript) && gpulspTryLoad(info, address, round))
    return address;
  return PendingAccess{*currentThread, *info, address, subscript}.check(round);
}

/// For any kind of store but a strong one.
static void storeSlowly(PendingAccess access, uint32_t round) {
  access.thread.block->core.assign(access.check(round), access.value,
                                   access.info.bytes);
}

void gpulspStore(const AccessInfo *info, char *address, uint32_t round,
                 const Subscript *subscript, const char *value) {
  makeRoom(*info);
  if (!isInBounds(subscript) || !gpulspTryStore(info, address, round, value))
    storeSlowly({*currentThread, *info, address, subscript, value}, round);
}

const char *runtime::loadAsWarp(SiteId site, char *address, uint32_t bytes,
                                const Subscript *subscript) {
  AccessInfo info = {site, bytes, Reads | IsByWarp};
  return gpulspLoad(&info, address, 0, subscript);
}

void runtime::storeAsWarp(SiteId site, char *address, uint32_t bytes,
                          const char *value, const Subscript *subscript) {
  AccessInfo info = {site, bytes, Writes | IsByWarp};
  gpulspStore(&info, address, 0, subscript, value);
}

void runtime::startCopy(SiteId site, std::span<char> source,
                        std::span<char> target) {
  Thread &thread = *currentThread;
  char value[16] = {};
  AccessInfo load = {site, uint32_t(source.size()), Reads | IsCopy,
                     uint32_t(target.size())};
  makeRoom(load);
  if (!source.empty())
    std::memcpy(value, PendingAccess{thread, load, source.data()}.check(0),
                load.bytes);
  AccessInfo store = {site, load.alignment, Writes | IsCopy, load.alignment};
  makeRoom(store);
  storeSlowly({thread, store, target.data(), nullptr, value}, 0);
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
      getStamping(block.launch, *buffer) != Stamping::All)
    return;
  AccessInfo info = {site, uint32_t(source.size()), Reads};
  PendingAccess{thread, info, source.data()}.stampCells(*buffer, Stamping::All,
                                                        /*endsCopy=*/true);
}

/// The strong access in progress.
static thread_local struct {
  const char *place;
  const Buffer *buffer;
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
  if (stated->flags & Writes)
    thread.letPollersLook(*stated, address);
  makeRoom(*stated);
  AccessInfo info = *stated;
  if (expected && !holds(address, expected, info.bytes))
    info.flags &= ~(Writes | IsUpdate | Releases);
  PendingAccess access = {thread, info, address, subscript};
  char *place = access.check(round);
  atomic = {place, access.shadowed, info};
  std::memcpy(atomic.before, place,
              std::min<size_t>(info.bytes, sizeof(atomic.before)));
  return place;
}

void gpulspAtomicEnd() {
  Thread &thread = *currentThread;
  const auto &[place, buffer, info, before] = atomic;
  bool changes = std::memcmp(before, place,
                             std::min<size_t>(info.bytes, sizeof(before))) != 0;
  if (trace && buffer && info.flags & Writes && !changes)
    trace->add(thread, "unchanged");
  // It was checked before it acquires: had it run first, it would not have.
  if (buffer && thread.block->launch.followsAtomics)
    synchronizeThrough(thread, info, place,
                       buffer->kind == Buffer::Kind::Workgroup, changes);
  thread.finishStrongAccess(info, place, changes);
}

extern "C" LaneState *gpulspGetLaneState() {
  return &currentThread->block->lane;
}
