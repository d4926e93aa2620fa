//===- OrderGraph.h - What happened before what ---------------------------===//
//
// Every kind of synchronization within a launch adds points to one graph, in
// constant time. Vector clocks would cost a step for each thread of the grid at
// each atomic. The graph is searched only when two accesses conflict, and
// neither a block's barrier nor a stream orders them.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_ORDERGRAPH_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_ORDERGRAPH_H

#include "server/runtime/simulator/Shadow.h"
#include <queue>
#include <unordered_map>

namespace mlir::gpulsp::runtime {

/// 0 is no point.
using PointId = uint32_t;

/// What keeps a link between two threads from ordering their accesses. Such
/// links are kept to explain a race.
enum Gap : uint32_t {
  NoGap = 0,
  NoAcquire = 1,
  NoRelease = 2,
  NarrowScope = 4,
  /// The write leaves the value as it was, so no reader can tell that it is
  /// over.
  NoChange = 8,
  AnyGap = 15,
};

/// The gaps that a way through the graph may have.
struct Leeway {
  bool operator==(const Leeway &) const = default;

  uint32_t gaps = NoGap;
  /// If set, the lack of a release or an acquire does not count for the ops on
  /// this byte: a strong write precedes what follows a read that observed it.
  const char *observed = nullptr;
};

/// A moment of synchronization.
struct Point {
  /// Whether it directly follows `access`, which `owner` made.
  bool covers(uint32_t owner, Stamp access) const;
  bool isPassable(Leeway leeway) const;

  /// The points before it. `gap` lies before `first` and before the accesses
  /// that it covers, but not before `second`.
  PointId first = 0, second = 0;
  /// The newest epoch of any block when it was made.
  Epoch epoch;
  uint32_t block;
  /// It covers all of its block's accesses before `barrierEpoch`, and those of
  /// `lanes` of `warp` so far.
  Epoch barrierEpoch = 0;
  uint32_t lanes = 0;
  uint32_t warp : 5 = 0;
  /// Whether all points before it are of its block.
  uint32_t isLocal : 1 = false;
  Gap gap : 4 = NoGap;
  /// The op that has the gap, its size less one, and the low bits of its
  /// address.
  SiteId site : 18 = 0;
  uint32_t lastByte : 4 = 0;
  uint32_t address = 0;
  /// A point that an earlier search found before it.
  PointId shortcut = 0;
};

class OrderGraph {
public:
  PointId add(Point point);
  const Point &operator[](PointId id) const { return points[id]; }

  /// Whether `access`, which `block` made, is before `point`.
  bool isBefore(uint32_t block, Stamp access, PointId point, Leeway leeway);
  /// The points with gaps on the way from `access` that has the fewest kinds of
  /// them. Empty if there is none.
  std::vector<Point> findGaps(uint32_t block, Stamp access, PointId point);

  bool isEmpty() const { return points.size() == 1; }
  void clear() { *this = {}; }

private:
  /// Goes back from `start`, nearest first, and only as far as it has to.
  struct Search {
    struct Step {
      bool operator<(const Step &other) const { return point < other.point; }
      PointId point;
      /// The index of the step that led here, and whether by a gap.
      uint32_t from : 31, isByGap : 1;
    };

    PointId start = 0;
    Leeway leeway;
    /// Those from `numTaken` on are still to be taken.
    std::vector<Step> steps;
    uint32_t numTaken = 0, numIndexed = 0, lastTaken = 0;
    std::vector<bool> isReached;
    /// Steps to points that were too old for the questions so far.
    std::priority_queue<Step> deferred;
    /// The points of the first `numIndexed` steps, by their blocks.
    std::unordered_map<uint32_t, std::vector<PointId>> ofBlocks;
  };

  void restart(Search &search, PointId start, Leeway leeway);
  bool hasFound(Search &search, uint32_t block, Stamp access);
  PointId advance(Search &search, uint32_t block, Stamp access);

  std::vector<Point> points{1};
  /// Threads that have met ask from one point, so a search is kept for the next
  /// question. There is one for each kind of leeway.
  Search searches[4];
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_ORDERGRAPH_H
