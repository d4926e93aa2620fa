//===- Traffic.h - How warps use the memory system ------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_TRAFFIC_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_TRAFFIC_H

#include "server/runtime/Program.h"
#include <map>

namespace mlir::gpulsp::runtime {

constexpr unsigned warpSize = 32;

/// One execution of a load or store by a warp, as it is written.
struct Request {
  SiteId site;
  uint32_t lanes;
  uint32_t bytes;
  bool isShared;
  /// The low bits of each lane's.
  uint32_t addresses[warpSize];
};

/// Sums over the requests that PTX makes of one kind of memory.
struct TrafficCost {
  /// The unit of the sums. Accesses that are merged share one request.
  static constexpr uint64_t whole = 32;

  TrafficCost &operator+=(const TrafficCost &other) {
    requests += other.requests;
    bytes += other.bytes;
    transfers += other.transfers;
    fewestTransfers += other.fewestTransfers;
    addressBits |= other.addressBits;
    return *this;
  }

  uint64_t requests = 0;
  /// Lanes that ask for the same byte count once.
  uint64_t bytes = 0;
  /// Sectors of global memory, or wavefronts of workgroup memory.
  uint64_t transfers = 0, fewestTransfers = 0;
  /// The low bits that are set in any address of a split access.
  uint32_t addressBits = 0;
};

struct TrafficTotal {
  TrafficTotal &operator+=(const TrafficTotal &other) {
    global += other.global;
    shared += other.shared;
    return *this;
  }

  TrafficCost global, shared;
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
  struct KernelTotal {
    SiteId firstLaunch;
    TrafficTotal total;
  };

  std::map<SiteId, TrafficTotal> ofAccesses;
  /// By module and name.
  std::map<std::pair<unsigned, std::string>, KernelTotal> ofKernels;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_TRAFFIC_H
