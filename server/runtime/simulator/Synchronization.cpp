//===- Synchronization.cpp - Meetings, fences and atomics -----------------===//

#include "server/runtime/simulator/Synchronization.h"
#include "server/runtime/simulator/Block.h"
#include "server/runtime/simulator/Trace.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static PointId addPoint(Block &block, Point point) {
  point.epoch = block.core.epochs.getNewest();
  point.block = block.number;
  return block.core.order.add(point);
}

static PointId join(Block &block, PointId a, PointId b) {
  if (!a || !b || a == b)
    return std::max(a, b);
  return addPoint(block, {.first = a, .second = b});
}

/// Makes `point` cover all that `lanes` of the warp of `thread` have done.
static PointId addCover(Thread &thread, uint32_t lanes, Point point) {
  Block &block = *thread.block;
  point.barrierEpoch = block.barrierEpoch;
  point.warp = thread.id / warpSize;
  point.lanes = lanes;
  PointId id = addPoint(block, point);
  block.beginEpoch();
  return id;
}

static void merge(Block &block, Knowledge &into, const Knowledge &from) {
  into.after = join(block, into.after, from.after);
  for (unsigned scope = 0; scope < numScopes; ++scope) {
    into.released[scope] =
        join(block, into.released[scope], from.released[scope]);
    into.observed[scope] =
        join(block, into.observed[scope], from.observed[scope]);
  }
}

void Meeting::add(Thread &thread, Knowledge brought) {
  if (trace)
    trace->arrive(thread, number);
  // Mostly, all come from the same meeting.
  if (std::exchange(lastBrought, brought) != brought)
    merge(*thread.block, all, brought);
}

void Meeting::arrive(std::span<Thread> warp, uint32_t lanes) {
  for (Thread &thread : warp)
    if (lanes >> thread.getLane() & 1)
      add(thread, thread.knowledge);
  all.after = addCover(warp[0], lanes, {.first = all.after});
}

void Meeting::arriveWithBlock(Thread &thread) {
  Knowledge brought = thread.knowledge;
  const Point &after = thread.block->core.order[brought.after];
  if (after.isLocal && after.block == thread.block->number)
    brought.after = 0;
  add(thread, brought);
}

void Meeting::leave(Thread &thread) {
  if (trace)
    trace->leave(thread, number);
  thread.knowledge = all;
}

void runtime::orderLanes(std::span<Thread> warp, uint32_t lanes) {
  Meeting meeting;
  meeting.arrive(warp, lanes);
  for (Thread &thread : warp)
    if (lanes >> thread.getLane() & 1)
      meeting.leave(thread);
}

void gpulspFence(uint32_t flags) {
  Thread &thread = *currentThread;
  if (trace)
    trace->fence(thread, flags);
  if (!thread.block->launch.followsAtomics)
    return;
  Knowledge &known = thread.knowledge;
  unsigned numIncluded = unsigned(getScope(flags)) + 1;
  if (flags & Acquires)
    for (PointId &seen : std::span(known.observed).first(numIncluded))
      known.after = join(*thread.block, known.after, std::exchange(seen, 0));
  if (flags & Releases)
    std::fill_n(
        known.released.begin(), numIncluded,
        addCover(thread, 1u << thread.getLane(), {.first = known.after}));
}

namespace {
struct StrongAccess {
  /// What it lacks to acquire or release, as `half` says, for `scope`.
  Point findGap(AccessFlags half, Scope scope) const;
  void observe(Scope scope, PointId published) const;
  PointId publish(Scope scope, PointId before) const;

  Thread &thread;
  const AccessInfo &info;
  const char *address;
};
} // namespace

Point StrongAccess::findGap(AccessFlags half, Scope scope) const {
  Gap gap = getScope(info.flags) < scope ? NarrowScope
            : info.flags & half          ? NoGap
            : half == Acquires           ? NoAcquire
                                         : NoRelease;
  return {.gap = gap,
          .site = info.site < Stamp::numSites ? info.site : 0,
          .bytes = std::min(info.bytes, 16u),
          .address = uint32_t(uintptr_t(address))};
}

/// It reads `published`, which is for the threads of `scope`.
void StrongAccess::observe(Scope scope, PointId published) const {
  // A thread that polls sees the same again and again.
  std::pair seen(published, info.flags);
  if (!published || std::exchange(thread.lastSeen[size_t(scope)], seen) == seen)
    return;
  Block &block = *thread.block;
  Knowledge &known = thread.knowledge;
  Point point = findGap(Acquires, scope);
  point.first = published;
  point.second = known.after;
  known.after =
      point.gap ? addPoint(block, point) : join(block, known.after, published);
  if (point.gap == NoAcquire) {
    PointId &observed = known.observed[size_t(scope)];
    observed = join(block, observed, published);
  }
}

/// Returns what it leaves for the threads of `scope`.
PointId StrongAccess::publish(Scope scope, PointId before) const {
  Block &block = *thread.block;
  Knowledge &known = thread.knowledge;
  uint32_t lane = 1u << thread.getLane();
  // A store ends a chain of updates, but not its own thread's release.
  if (const Point &last = block.core.order[before];
      !(info.flags & IsUpdate) &&
      (last.block != block.number || last.warp != thread.id / warpSize ||
       last.lanes != lane))
    before = 0;
  Point point = findGap(Releases, scope);
  point.first =
      point.gap == NarrowScope ? join(block, known.after, before) : known.after;
  point.second = point.gap == NarrowScope ? 0
                 : point.gap == NoRelease
                     ? join(block, before, known.released[size_t(scope)])
                     : before;
  return addCover(thread, lane, point);
}

void runtime::synchronizeThrough(Thread &thread, const AccessInfo &info,
                                 const char *address, bool isShared) {
  Block &block = *thread.block;
  auto &published =
      (isShared ? block.publications : block.core.publications)[address];
  // Another launch may take part, whatever the scopes of this kernel.
  uint32_t scopes = isShared ? 1 << unsigned(Scope::Block)
                             : block.launch.kernel->accesses.scopes |
                                   1 << unsigned(Scope::Device);
  auto forEachScope = [&](auto action) {
    for (Scope scope : {Scope::Block, Scope::Cluster, Scope::Device})
      if (scopes >> unsigned(scope) & 1)
        action(scope,
               published[{scope, block.launch.getGroup(block.number, scope)}]);
  };
  StrongAccess access = {thread, info, address};
  if (info.flags & UsesResult)
    forEachScope(
        [&](Scope scope, PointId point) { access.observe(scope, point); });
  if (!(info.flags & Writes))
    return;
  if (!(info.flags & IsUpdate))
    std::erase_if(published, [&](const auto &entry) {
      auto [scope, group] = entry.first;
      return group != block.launch.getGroup(block.number, scope);
    });
  forEachScope([&](Scope scope, PointId &point) {
    point = access.publish(scope, point);
  });
}

PointId runtime::acquireOnHost(Core &core, PointId before,
                               const char *address) {
  auto found = core.publications.find(address);
  PointId published =
      found == core.publications.end() ? 0 : found->second[{Scope::Device, 0}];
  if (!published || core.order[before].first == published)
    return before;
  return core.order.add(
      {.first = published, .second = before, .epoch = core.epochs.getNewest()});
}
