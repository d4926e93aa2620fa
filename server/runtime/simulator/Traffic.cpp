//===- Traffic.cpp - How warps use the memory system ----------------------===//

#include "server/runtime/simulator/Traffic.h"
#include <algorithm>
#include <bit>
#include <span>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static constexpr unsigned sectorBytes = 32;
static constexpr unsigned numBanks = 32;
static constexpr unsigned bankBytes = 4;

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

static uint64_t countBytes(std::span<uintptr_t> sorted, unsigned bytes) {
  uint64_t count = 0;
  forEachUnit<1>(sorted, bytes,
                 [&](uintptr_t first, uintptr_t end) { count += end - first; });
  return count;
}

static TrafficCost countSectors(const Request &request) {
  uintptr_t storage[warpSize];
  std::span sorted = sortAddresses(request, request.lanes, storage);
  TrafficCost cost = {.requests = 1,
                      .bytes = countBytes(sorted, request.bytes)};
  forEachUnit<sectorBytes>(
      sorted, request.bytes,
      [&](uintptr_t first, uintptr_t end) { cost.transfers += end - first; });
  cost.fewestTransfers = (cost.bytes + sectorBytes - 1) / sectorBytes;
  return cost;
}

/// A wavefront serves one word of each bank.
static TrafficCost countWavefronts(const Request &request) {
  uintptr_t storage[warpSize];
  std::span all = sortAddresses(request, request.lanes, storage);
  TrafficCost cost = {.requests = 1, .bytes = countBytes(all, request.bytes)};
  // Wide accesses are served 128 bytes at a time, so only lanes of the same
  // half or quarter of the warp can conflict.
  unsigned together = std::clamp(
      numBanks * bankBytes / std::bit_ceil<unsigned>(request.bytes), 1u, 32u);
  for (unsigned lane = 0; lane < warpSize; lane += together) {
    uint32_t lanes = request.lanes & ~0u >> (warpSize - together) << lane;
    std::span sorted =
        together == warpSize ? all : sortAddresses(request, lanes, storage);
    unsigned words[numBanks] = {}, ways = 0;
    forEachUnit<bankBytes>(sorted, request.bytes,
                           [&](uintptr_t word, uintptr_t end) {
                             for (; word < end; ++word)
                               ways = std::max(ways, ++words[word % numBanks]);
                           });
    cost.transfers += ways;
    cost.fewestTransfers += ways > 0;
  }
  return cost;
}

/// `share` is how much of the instruction counts, out of `TrafficCost::whole`.
static TrafficCost measureInstruction(const Request &request,
                                      uint64_t share = TrafficCost::whole) {
  TrafficCost cost =
      request.isShared ? countWavefronts(request) : countSectors(request);
  return {.requests = share,
          .bytes = share * cost.bytes,
          .transfers = share * cost.transfers,
          .fewestTransfers = share * cost.fewestTransfers};
}

static TrafficCost measureParts(const Request &request,
                                const PtxAccess &access) {
  TrafficCost cost;
  for (uint32_t lanes = request.lanes; lanes; lanes &= lanes - 1)
    cost.addressBits |=
        request.addresses[std::countr_zero(lanes)] % trafficPeriod;
  access.forEachPart([&](uint32_t offset, uint32_t bytes) {
    Request part = request;
    part.bytes = bytes;
    for (uint32_t &address : part.addresses)
      address += offset;
    cost += measureInstruction(part);
  });
  return cost;
}

/// PTX aligns an access to its size, so each part shows where the whole lies.
static TrafficCost measureShare(Request request, const PtxAccess &access) {
  request.bytes = access.bytes;
  for (uint32_t &address : request.addresses)
    address &= -access.bytes;
  return measureInstruction(request, TrafficCost::whole * access.writtenBytes /
                                         access.bytes);
}

static TrafficCost measureInPtx(const Request &request) {
  for (const PtxAccess &access : getManifest().sites[request.site].ptxAccesses)
    if (access.isShared == request.isShared &&
        access.writtenBytes == request.bytes)
      return access.isSplit() ? measureParts(request, access)
                              : measureShare(request, access);
  return measureInstruction(request);
}

TrafficTotal runtime::measure(const Request &request) {
  TrafficTotal total;
  (request.isShared ? total.shared : total.global) = measureInPtx(request);
  return total;
}
