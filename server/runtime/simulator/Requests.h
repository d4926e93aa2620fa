//===- Requests.h - The requests of a warp --------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_REQUESTS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_REQUESTS_H

#include "server/runtime/simulator/Traffic.h"
#include <map>
#include <unordered_map>

namespace mlir::gpulsp::runtime {

using TrafficTotals = std::map<SiteId, TrafficTotal>;

/// The requests of the warp that is running.
class RequestLog {
public:
  /// `instance` tells apart the executions of one site, and is the same for
  /// lanes that would execute it together.
  void record(SiteId site, uint32_t instance, unsigned lane,
              const char *address, unsigned bytes, bool isShared) {
    if (!recordExpected(site, instance, lane, address) &&
        seek(getKey(site, instance), bytes, isShared))
      recordExpected(site, instance, lane, address);
  }

  /// Most lanes make the same requests as the lane before them. Returns false,
  /// and records nothing, if this is not the one that came next there.
  bool recordExpected(SiteId site, uint32_t instance, unsigned lane,
                      const char *address) {
    if (next == size || requests[next].key != getKey(site, instance))
      return false;
    Row &request = requests[next++];
    request.lanes |= 1u << lane;
    request.addresses[lane] = reinterpret_cast<uintptr_t>(address);
    return true;
  }

  void startLane() {
    next = 0;
    numFromOtherLanes = size;
  }
  /// Adds the requests to `totals`, and forgets them.
  void flush(TrafficTotals &totals);

  struct Row {
    uint64_t key;
    uint32_t lanes;
    uint16_t bytes;
    bool isShared;
    uintptr_t addresses[warpSize];
  };

private:
  static uint64_t getKey(SiteId site, uint32_t instance) {
    return uint64_t(site) << 32 | instance;
  }
  /// Makes the request with `key` the next, adding it if there is room.
  bool seek(uint64_t key, unsigned bytes, bool isShared);

  /// Later requests are not counted, which bounds the memory for a long loop.
  static constexpr size_t capacity = 4096;
  std::unique_ptr<Row[]> requests{new Row[capacity]};
  size_t size = 0, next = 0, numFromOtherLanes = 0, numIndexed = 0;
  std::unordered_map<uint64_t, size_t> index;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_REQUESTS_H
