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
  bool changes;
  /// Set if it and the last write are not in each other's scope: the narrower.
  std::optional<SiteId> tooNarrow;
};
} // namespace

static SiteId toGapSite(SiteId site) {
  return site < Stamp::numSites ? site : 0;
}

Point StrongAccess::findGap(AccessFlags half, Scope scope) const {
  Gap gap = half == Releases && !changes ? NoChange
            : !(info.flags & half) ? (half == Acquires ? NoAcquire : NoRelease)
            : getScope(info.flags) < scope ? NarrowScope
                                           : NoGap;
  return {.gap = gap,
          .site = toGapSite(info.site),
          .lastByte = std::min(info.bytes, 16u) - 1,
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
  Point point = tooNarrow
                    ? Point{.gap = NarrowScope, .site = toGapSite(*tooNarrow)}
                    : findGap(Acquires, scope);
  point.first = published;
  point.second = known.after;
  known.after =
      point.gap ? addPoint(block, point) : join(block, known.after, published);
  if (point.gap && !tooNarrow) {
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
  const Point &last = block.core.order[before];
  bool isOwn = last.block == block.number &&
               last.warp == thread.id / warpSize && last.lanes == lane;
  if (changes && !(info.flags & IsUpdate) && !isOwn)
    before = 0;
  else if (tooNarrow && before)
    before = addPoint(
        block,
        {.first = before, .gap = NarrowScope, .site = toGapSite(*tooNarrow)});

  Point point = findGap(Releases, scope);
  point.first = known.after;
  point.second = point.gap && changes
                     ? join(block, before, known.released[size_t(scope)])
                     : before;
  return addCover(thread, lane, point);
}

void runtime::synchronizeThrough(Thread &thread, const AccessInfo &info,
                                 const char *address, bool isShared,
                                 bool changes) {
  Block &block = *thread.block;
  const Launch &launch = block.launch;
  Chain &chain =
      (isShared ? block.publications : block.core.publications)[address];
  StrongAccess access = {thread, info, address, changes};
  Scope own = getScope(info.flags);
  if (chain.block && !block.core.areInScope(chain.block, block.number,
                                            std::min(own, chain.scope)))
    access.tooNarrow = own < chain.scope ? info.site : chain.site;

  // Another launch may take part, whatever the scopes of this kernel.
  uint32_t scopes =
      isShared ? 1 << unsigned(Scope::Block)
               : launch.kernel->accesses.scopes | 1 << unsigned(Scope::Device);
  auto forEachScope = [&](auto action) {
    for (Scope scope : {Scope::Block, Scope::Cluster, Scope::Device})
      if (scopes >> unsigned(scope) & 1)
        action(scope,
               chain.points[{scope, launch.getGroup(block.number, scope)}]);
  };
  if (info.flags & UsesResult)
    forEachScope(
        [&](Scope scope, PointId point) { access.observe(scope, point); });
  chain.unseenReleaser.reset();
  if (!(info.flags & Writes))
    return;
  // Taking a lock signals nothing.
  if (!(info.flags & UsesResult) &&
      (info.flags & Releases || thread.knowledge.released.front()))
    chain.unseenReleaser = thread.id;
  if ((changes && !(info.flags & IsUpdate)) || access.tooNarrow)
    std::erase_if(chain.points, [&](const auto &entry) {
      auto [scope, group] = entry.first;
      return group != launch.getGroup(block.number, scope);
    });
  forEachScope([&](Scope scope, PointId &point) {
    point = access.publish(scope, point);
  });
  chain.block = block.number;
  chain.scope = own;
  chain.site = info.site;
}

bool runtime::hidesOwnRelease(const Thread &thread, const char *address) {
  Block &block = *thread.block;
  for (Publications *chains : {&block.publications, &block.core.publications})
    if (auto found = chains->find(address); found != chains->end())
      return found->second.block == block.number &&
             found->second.unseenReleaser == thread.id;
  return false;
}

PointId runtime::acquireOnHost(Core &core, PointId before,
                               const char *address) {
  auto found = core.publications.find(address);
  PointId published = found == core.publications.end()
                          ? 0
                          : found->second.points[{Scope::Device, 0}];
  if (!published || core.order[before].first == published)
    return before;
  return core.order.add(
      {.first = published, .second = before, .epoch = core.epochs.getNewest()});
}
