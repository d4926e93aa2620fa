//===- Requests.h - The requests of a warp --------------------------------===//
//
// A warp makes one request for each execution of a load or store. Here its
// lanes run one after the other, so each logs its addresses until all have
// reached the next point of synchronization. Entries with one key are one
// request.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_REQUESTS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_REQUESTS_H

#include "server/runtime/simulator/Traffic.h"
#include <array>
#include <map>
#include <unordered_map>

namespace mlir::gpulsp::runtime {

using TrafficTotals = std::map<SiteId, TrafficTotal>;

class RequestLog {
public:
  /// A lane that has filled them all lets the others catch up.
  static constexpr uint32_t numRows = 512;

  RequestLog() { kinds.emplace_back(); }

  /// The low bits of the keys of such accesses. Those with 0 are not counted.
  uint32_t getKey(SiteId site, uint32_t bytes, bool isShared);
  static uint64_t makeEntry(uint32_t key, uint32_t round, const char *address) {
    return uint64_t(round << LaneState::roundShift | key) << 32 |
           uint32_t(uintptr_t(address));
  }

  uint64_t *getFirstEntry(unsigned lane) { return &rows[0][lane]; }
  uint64_t *getEnd() { return rows[numRows].data(); }
  /// Has the entries of `lane` before `end` counted.
  void closeLane(unsigned lane, const uint64_t *end) {
    lengths[lane] = (end - rows[0].data()) / warpSize;
  }

  /// Empties the log, though its lanes may go on with the same requests.
  void drain();
  /// Ends all requests. Returns whether the lanes made them in the same order.
  bool flush();
  /// Those of all requests since the last call. Keys start anew.
  TrafficTotals takeTotals();

private:
  using Row = std::array<uint64_t, warpSize>;

  /// The requests of one op are mostly one pattern, moved about, so they are
  /// only tallied until another pattern comes.
  struct Kind {
    Request request = {};
    /// Each lane's entry less that of the first, or 0 if it takes no part.
    Row pattern = {};
    /// By the first lane's address modulo `trafficPeriod`.
    std::array<uint64_t, trafficPeriod> counts = {};
    std::vector<uint8_t> phases;
    TrafficTotal total;
  };

  bool count(Row &row, uint32_t lanes);
  void settle(Kind &kind);
  void gather(size_t firstRow);

  std::unique_ptr<Row[]> rows{new Row[numRows + 1]};
  std::array<uint32_t, warpSize> lengths = {};

  std::vector<Kind> kinds;
  std::map<std::tuple<SiteId, uint32_t, bool>, uint32_t> keys;

  /// The requests of lanes that took different paths, and their indices by key.
  struct Gathered {
    uint32_t key, lanes;
    Row row;
  };
  std::vector<Gathered> gathered;
  std::unordered_map<uint32_t, size_t> indices;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_REQUESTS_H
