//===- Requests.cpp - The requests of a warp ------------------------------===//

#include "server/runtime/simulator/Requests.h"
#include <span>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

bool RequestLog::seek(uint64_t key, unsigned bytes, bool isShared) {
  // What follows the last request of a full log is not in it.
  if (next == capacity)
    return false;
  for (; numIndexed < numFromOtherLanes; ++numIndexed)
    index[requests[numIndexed].key] = numIndexed;
  if (auto found = index.find(key); found != index.end()) {
    next = found->second;
    return true;
  }
  if (size == capacity)
    return false;
  Row &request = requests[next = size++];
  request.key = key;
  request.lanes = 0;
  request.bytes = bytes;
  request.isShared = isShared;
  return true;
}

void RequestLog::flush(TrafficTotals &totals) {
  for (const Row &row : std::span(requests.get(), size)) {
    Request request = {SiteId(row.key >> 32), row.lanes, row.bytes,
                       row.isShared};
    std::copy_n(row.addresses, warpSize, request.addresses);
    totals[request.site] += measure(request);
  }
  if (numIndexed)
    index.clear();
  size = numIndexed = 0;
}
