//===- Traffic.cpp - How warps use the memory system ----------------------===//

#include "server/runtime/simulator/Traffic.h"
#include "server/runtime/Text.h"
#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static constexpr unsigned sectorBytes = 32;
static constexpr unsigned numBanks = 32;
static constexpr unsigned bankBytes = 4;
/// How many times the best possible cost is worth a hint.
static constexpr double badRatio = 1.5;

/// The addresses of `lanes`, in ascending order.
static std::span<uintptr_t> sortAddresses(const Request &request,
                                          uint32_t lanes,
                                          uintptr_t (&storage)[warpSize]) {
  uintptr_t *end = storage;
  for (; lanes; lanes &= lanes - 1)
    *end++ = request.addresses[std::countr_zero(lanes)];
  if (!std::is_sorted(storage, end))
    std::sort(storage, end);
  return {storage, end};
}

/// Calls `visit(first, end)` for the ranges of `Unit`-byte units that the
/// accesses touch, each unit once.
template <unsigned Unit, typename Visit>
static void forEachUnit(std::span<uintptr_t> sorted, unsigned bytes,
                        Visit visit) {
  uintptr_t seen = 0;
  for (uintptr_t address : sorted) {
    uintptr_t end = (address + bytes - 1) / Unit + 1;
    visit(std::max(address / Unit, seen), end);
    seen = end;
  }
}

static void countSectors(const Request &request, TrafficTotal &total) {
  uintptr_t storage[warpSize];
  std::span sorted = sortAddresses(request, request.lanes, storage);
  uint64_t bytes = 0;
  forEachUnit<1>(sorted, request.bytes,
                 [&](uintptr_t first, uintptr_t end) { bytes += end - first; });
  forEachUnit<sectorBytes>(
      sorted, request.bytes,
      [&](uintptr_t first, uintptr_t end) { total.sectors += end - first; });
  total.fewestSectors += (bytes + sectorBytes - 1) / sectorBytes;
  ++total.globalRequests;
}

/// The usual case, found without sorting: no bank serves two words.
static bool isFreeOfConflicts(const Request &request) {
  if (request.bytes > bankBytes || request.lanes != ~0u)
    return false;
  uintptr_t wordOfBank[numBanks], differences = 0;
  for (uintptr_t address : request.addresses)
    wordOfBank[address / bankBytes % numBanks] = address / bankBytes;
  for (uintptr_t address : request.addresses)
    differences |=
        wordOfBank[address / bankBytes % numBanks] ^ address / bankBytes;
  return !differences;
}

static unsigned countWays(const Request &request) {
  if (isFreeOfConflicts(request))
    return 1;
  // Wide accesses are served 128 bytes at a time, so only lanes of the same
  // half or quarter of the warp can conflict.
  unsigned together = std::clamp(
      numBanks * bankBytes / std::bit_ceil<unsigned>(request.bytes), 1u, 32u);
  unsigned ways = 0;
  for (unsigned lane = 0; lane < warpSize; lane += together) {
    uint32_t lanes = request.lanes & ~0u >> (warpSize - together) << lane;
    uintptr_t storage[warpSize];
    unsigned words[numBanks] = {};
    forEachUnit<bankBytes>(sortAddresses(request, lanes, storage),
                           request.bytes, [&](uintptr_t word, uintptr_t end) {
                             for (; word < end; ++word)
                               ways = std::max(ways, ++words[word % numBanks]);
                           });
  }
  return ways;
}

TrafficTotal runtime::measure(const Request &request) {
  if (request.isShared)
    return {.sharedRequests = 1, .ways = countWays(request)};
  TrafficTotal total;
  countSectors(request, total);
  return total;
}

TrafficTotal &TrafficTotal::operator+=(const TrafficTotal &other) {
  globalRequests += other.globalRequests;
  sectors += other.sectors;
  fewestSectors += other.fewestSectors;
  sharedRequests += other.sharedRequests;
  ways += other.ways;
  return *this;
}

void TrafficReport::add(SiteId, const KernelInfo &, SiteId access,
                        const TrafficTotal &total) {
  if (access)
    ofAccesses[access] += total;
}

/// To one decimal.
static double getMean(uint64_t sum, uint64_t count) {
  return std::round(10 * double(sum) / double(count)) / 10;
}

static void printTraffic(SiteId site, uint64_t requests, bool isBad,
                         const std::string &message, const std::string &label) {
  Event event = makeEvent(Event::Kind::Traffic, site,
                          getManifest().sites[site].op + message);
  event.count = requests;
  if (isBad)
    event.label = label;
  report(event);
}

void TrafficReport::print() const {
  for (const auto &[site, total] : ofAccesses) {
    if (uint64_t requests = total.globalRequests) {
      double sectors = getMean(total.sectors, requests);
      double fewest = getMean(total.fewestSectors, requests);
      // A row that is merely misaligned costs one more.
      printTraffic(site, requests,
                   sectors >= badRatio * fewest && sectors > fewest + 1,
                   concat(" touches ", sectors, " sectors a warp, where ",
                          fewest, " would do"),
                   concat(sectors, " sectors, ", fewest, " would do"));
    }
    if (uint64_t requests = total.sharedRequests) {
      double ways = getMean(total.ways, requests);
      std::string label = concat(ways, "-way bank conflict");
      printTraffic(site, requests, ways >= badRatio,
                   ways == 1 ? " has no bank conflict" : " has a " + label,
                   label);
    }
  }
}
