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
          uint32_t(uintptr_t(leeway.observed)) - address < bytes);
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
  while (!search.frontier.empty())
    search.frontier.pop();
  search.frontier.push({start, 0, false});
  search.taken.clear();
  if (std::exchange(search.numIndexed, 0))
    search.ofBlocks = decltype(search.ofBlocks)();
}

/// Whether a point that `search` has passed already covers `access`.
bool OrderGraph::hasFound(Search &search, uint32_t block, Stamp access) {
  for (; search.numIndexed < search.taken.size(); ++search.numIndexed) {
    PointId id = search.taken[search.numIndexed].point;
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
  while (!search.frontier.empty()) {
    Search::Step step = search.frontier.top();
    const Point &point = points[step.point];
    if (point.epoch < access.epoch)
      break;
    // The next question may need the same shortcut, so this step stays.
    if (point.shortcut && points[point.shortcut].covers(block, access)) {
      search.taken.push_back(step);
      return point.shortcut;
    }
    while (!search.frontier.empty() &&
           search.frontier.top().point == step.point)
      search.frontier.pop();
    uint32_t index = search.taken.size();
    search.taken.push_back(step);
    if (point.second)
      search.frontier.push({point.second, index, false});
    if (!point.isPassable(search.leeway))
      continue;
    if (point.first)
      search.frontier.push({point.first, index, point.gap != NoGap});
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
  for (uint32_t index = search.taken.size() - 1; index > search.numIndexed;
       index = search.taken[index].from)
    points[search.taken[index].point].shortcut = found;
  points[point].shortcut = found;
  return true;
}

std::vector<Point> OrderGraph::findGaps(uint32_t block, Stamp access,
                                        PointId point) {
  std::vector<Point> found;
  Search search;
  for (uint32_t gaps : {NoAcquire, NoRelease, NarrowScope,
                        Gap(NoAcquire | NoRelease), AnyGap}) {
    restart(search, point, {gaps});
    PointId end = point ? advance(search, block, access) : 0;
    if (!end)
      continue;
    if (points[end].gap)
      found.push_back(points[end]);
    for (Search::Step step = search.taken.back(); step.point != point;
         step = search.taken[step.from])
      if (step.isByGap)
        found.push_back(points[search.taken[step.from].point]);
    break;
  }
  return found;
}
