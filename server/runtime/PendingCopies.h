//===- PendingCopies.h - Copies to and from the host's memory -------------===//

#ifndef GPULSP_SERVER_RUNTIME_PENDINGCOPIES_H
#define GPULSP_SERVER_RUNTIME_PENDINGCOPIES_H

#include "server/runtime/simulator/StreamClock.h"
#include <map>

namespace mlir::gpulsp::runtime {

/// What asynchronous copies read and write in memory that has no shadow.
class PendingCopies {
public:
  /// Reports it if the op at `site`, which follows `after`, races with a copy.
  void check(SiteId site, const StreamClock &after, Bytes bytes,
             bool writes) const;
  void add(SiteId site, WorkId work, const StreamClock &after, Bytes bytes,
           bool writes);
  /// Forgets the copies in the range that `over` includes.
  void retire(const StreamClock &over, Bytes bytes);
  bool overlaps(Bytes bytes) const;
  void clear() { segments.clear(); }

private:
  struct Use {
    WorkId work;
    SiteId site;
    bool writes;
  };
  /// Bytes with one history: the last write, if any, and the reads since.
  struct Segment {
    const char *end;
    std::vector<Use> uses;
  };
  using Segments = std::map<const char *, Segment>;

  /// Makes sure that no segment goes across `address`.
  void splitAt(const char *address);

  Segments segments;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_PENDINGCOPIES_H
