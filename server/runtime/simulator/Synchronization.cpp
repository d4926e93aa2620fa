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

/// A strong read sees `published`, which is for the threads of `scope`.
static void observe(Thread &thread, SiteId site, uint32_t flags, Scope scope,
                    PointId published) {
  // A thread that polls sees the same again and again.
  std::pair seen(published, flags);
  if (!published || std::exchange(thread.lastSeen[size_t(scope)], seen) == seen)
    return;
  Block &block = *thread.block;
  Knowledge &known = thread.knowledge;
  Gap gap = getScope(flags) < scope ? NarrowScope
            : flags & Acquires      ? NoGap
                                    : NoAcquire;
  known.after = !gap ? join(block, known.after, published)
                     : addPoint(block, {.first = published,
                                        .second = known.after,
                                        .gap = gap,
                                        .site = site});
  if (gap == NoAcquire) {
    PointId &observed = known.observed[size_t(scope)];
    observed = join(block, observed, published);
  }
}

/// Returns what a strong write leaves for the threads of `scope`.
static PointId publish(Thread &thread, SiteId site, uint32_t flags, Scope scope,
                       PointId before) {
  Knowledge &known = thread.knowledge;
  Gap gap = getScope(flags) < scope ? NarrowScope
            : flags & Releases      ? NoGap
                                    : NoRelease;
  if (gap == NoRelease)
    before = join(*thread.block, before, known.released[size_t(scope)]);
  return addCover(
      thread, 1u << thread.getLane(),
      {.first = known.after, .second = before, .gap = gap, .site = site});
}

void runtime::synchronizeThrough(Thread &thread, SiteId site,
                                 const char *address, uint32_t flags,
                                 bool isShared) {
  Block &block = *thread.block;
  auto &published =
      (isShared ? block.publications : block.core.publications)[address];
  if (flags & Writes && !(flags & IsUpdate))
    published.clear();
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
  if (flags & UsesResult)
    forEachScope([&](Scope scope, PointId point) {
      observe(thread, site, flags, scope, point);
    });
  if (flags & Writes)
    forEachScope([&](Scope scope, PointId &point) {
      point = publish(thread, site, flags, scope, point);
    });
}
