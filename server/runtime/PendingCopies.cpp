//===- PendingCopies.cpp - Copies to and from the host's memory -----------===//

#include "server/runtime/PendingCopies.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// The first segment that ends after `address`.
static auto findSegment(auto &segments, const char *address) {
  auto next = segments.upper_bound(address);
  bool isInside =
      next != segments.begin() && std::prev(next)->second.end > address;
  return isInside ? std::prev(next) : next;
}

bool PendingCopies::overlaps(Bytes bytes) const {
  auto first = findSegment(segments, bytes.begin);
  return first != segments.end() && first->first < bytes.end;
}

void PendingCopies::check(SiteId site, const StreamClock &after, Bytes bytes,
                          bool writes) const {
  for (auto it = findSegment(segments, bytes.begin);
       it != segments.end() && it->first < bytes.end; ++it)
    for (const Use &use : it->second.uses) {
      if (!writes && !use.writes)
        break;
      if (!after.includes(use.work))
        return addFinding("data-race", site, use.site, [&] {
          return concat(getManifest().sites[site].op, " races with ",
                        describeSite(use.site), ", which it does not wait for");
        });
    }
}

void PendingCopies::splitAt(const char *address) {
  auto it = findSegment(segments, address);
  if (it == segments.end() || it->first >= address)
    return;
  segments.emplace(address, it->second);
  it->second.end = address;
}

void PendingCopies::add(SiteId site, WorkId work, const StreamClock &after,
                        Bytes bytes, bool writes) {
  splitAt(bytes.begin);
  splitAt(bytes.end);
  Use use = {work, site, writes};
  auto it = segments.lower_bound(bytes.begin);
  if (writes)
    it = segments.erase(it, segments.lower_bound(bytes.end));
  for (const char *at = bytes.begin; at < bytes.end; at = it++->second.end) {
    if (it == segments.end() || it->first > at) {
      bool isLast = it == segments.end() || it->first > bytes.end;
      it = segments.emplace_hint(it, at,
                                 Segment{isLast ? bytes.end : it->first});
    }
    // A read stands for the reads that it follows.
    std::vector<Use> &uses = it->second.uses;
    while (!uses.empty() && !uses.back().writes &&
           after.includes(uses.back().work))
      uses.pop_back();
    uses.push_back(use);
  }
}

void PendingCopies::retire(const StreamClock &over, Bytes bytes) {
  for (auto it = findSegment(segments, bytes.begin);
       it != segments.end() && it->first < bytes.end;) {
    std::vector<Use> &uses = it->second.uses;
    while (!uses.empty() && over.includes(uses.back().work))
      uses.pop_back();
    it = uses.empty() ? segments.erase(it) : std::next(it);
  }
}
