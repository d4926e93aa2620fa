//===- OrderGraph.cpp - What happened before what -------------------------===//

#include "server/runtime/simulator/OrderGraph.h"
#include "server/runtime/simulator/Traffic.h"
#include <algorithm>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

bool Point::covers(uint32_t owner, Stamp access) const {
  return owner == block &&
         (access.epoch < barrierEpoch ||
          (access.epoch <= epoch && access.thread / warpSize == warp &&
           lanes >> access.thread % warpSize & 1));
}

bool Point::isPassable(Leeway leeway) const {
  return !(gap & ~leeway.gaps) ||
         (gap != NarrowScope && leeway.observed &&
          uint32_t(uintptr_t(leeway.observed)) - address <= lastByte);
}

PointId OrderGraph::add(Point point) {
  auto isLocal = [&](PointId id) {
    return !id || (points[id].isLocal && points[id].block == point.block);
  };
  point.isLocal = isLocal(point.first) && isLocal(point.second);
  points.push_back(point);
  return points.size() - 1;
}

void OrderGraph::restart(Search &search, PointId start, Leeway leeway) {
  search.start = start;
  search.leeway = leeway;
  for (Search::Step step : search.steps)
    search.isReached[step.point] = false;
  search.isReached.resize(points.size());
  search.steps = {{start, 0, false}};
  search.numTaken = 0;
  while (!search.deferred.empty())
    search.deferred.pop();
  if (std::exchange(search.numIndexed, 0))
    search.ofBlocks = decltype(search.ofBlocks)();
}

/// Whether a point that `search` has passed already covers `access`.
bool OrderGraph::hasFound(Search &search, uint32_t block, Stamp access) {
  for (; search.numIndexed < search.numTaken; ++search.numIndexed) {
    PointId id = search.steps[search.numIndexed].point;
    if (points[id].lanes && points[id].isPassable(search.leeway))
      search.ofBlocks[points[id].block].push_back(id);
  }
  auto found = search.ofBlocks.find(block);
  return found != search.ofBlocks.end() &&
         std::ranges::any_of(found->second, [&](PointId id) {
           return points[id].covers(block, access);
         });
}

/// Returns a point that covers `access`, as soon as the last step leads to one.
PointId OrderGraph::advance(Search &search, uint32_t block, Stamp access) {
  auto isTooOld = [&](Search::Step step) {
    return points[step.point].epoch < access.epoch;
  };
  for (; !search.deferred.empty() && !isTooOld(search.deferred.top());
       search.deferred.pop())
    search.steps.push_back(search.deferred.top());
  auto reach = [&](PointId id, bool isByGap) {
    if (id && !search.isReached[id])
      search.steps.push_back({id, search.lastTaken, isByGap});
    search.isReached[id] = true;
  };

  while (search.numTaken < search.steps.size()) {
    Search::Step step = search.steps[search.lastTaken = search.numTaken];
    const Point &point = points[step.point];
    // The next question may need the same shortcut, so this step stays.
    if (point.shortcut && points[point.shortcut].covers(block, access))
      return point.shortcut;
    ++search.numTaken;
    if (isTooOld(step)) {
      search.deferred.push(step);
      continue;
    }
    reach(point.second, false);
    if (!point.isPassable(search.leeway))
      continue;
    reach(point.first, point.gap != NoGap);
    if (point.covers(block, access))
      return step.point;
  }
  return 0;
}

bool OrderGraph::isBefore(uint32_t block, Stamp access, PointId point,
                          Leeway leeway) {
  if (!point || points[point].epoch < access.epoch)
    return false;
  if (!points[point].gap && points[point].covers(block, access))
    return true;
  Search &search = searches[2 * bool(leeway.gaps) + bool(leeway.observed)];
  if (search.start != point || search.leeway != leeway)
    restart(search, point, leeway);
  else if (hasFound(search, block, access))
    return true;
  PointId found = advance(search, block, access);
  if (!found || leeway != Leeway())
    return found;
  // Without shortcuts, each link of a long chain would walk all of it.
  // Only the steps of this question get one, so that none is walked twice.
  for (uint32_t index = search.lastTaken; index > search.numIndexed;
       index = search.steps[index].from)
    points[search.steps[index].point].shortcut = found;
  points[point].shortcut = found;
  return true;
}

std::vector<Point> OrderGraph::findGaps(uint32_t block, Stamp access,
                                        PointId point) {
  std::vector<Point> found;
  Search search;
  for (uint32_t gaps : {NoAcquire, NoRelease, NarrowScope,
                        Gap(NoAcquire | NoRelease), NoChange, AnyGap}) {
    restart(search, point, {gaps});
    PointId end = point ? advance(search, block, access) : 0;
    if (!end)
      continue;
    if (points[end].gap)
      found.push_back(points[end]);
    for (Search::Step step = search.steps[search.lastTaken];
         step.point != point; step = search.steps[step.from])
      if (step.isByGap)
        found.push_back(points[search.steps[step.from].point]);
    break;
  }
  return found;
}
