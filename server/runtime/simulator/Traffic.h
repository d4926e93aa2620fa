//===- Traffic.h - How warps use the memory system ------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_TRAFFIC_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_TRAFFIC_H

#include "server/runtime/Program.h"
#include <map>

namespace mlir::gpulsp::runtime {

constexpr unsigned warpSize = 32;

/// One execution of a load or store by a warp.
struct Request {
  SiteId site;
  uint32_t lanes;
  uint32_t bytes;
  bool isShared;
  /// The low bits of each lane's.
  uint32_t addresses[warpSize];
};

/// Sums over requests.
struct TrafficTotal {
  TrafficTotal &operator+=(const TrafficTotal &other);

  uint64_t globalRequests = 0, sectors = 0, fewestSectors = 0;
  uint64_t sharedRequests = 0, ways = 0;
};

/// Moving all addresses by a multiple of this changes no count.
constexpr uint32_t trafficPeriod = 128;
TrafficTotal measure(const Request &request);

class TrafficReport {
public:
  /// Adds what the op at `access` did in a launch by the op at `launch`.
  void add(SiteId launch, const KernelInfo &kernel, SiteId access,
           const TrafficTotal &total);
  void print() const;

private:
  std::map<SiteId, TrafficTotal> ofAccesses;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_TRAFFIC_H
