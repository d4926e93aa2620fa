//===- Requests.cpp - The requests of a warp ------------------------------===//

#include "server/runtime/simulator/Requests.h"
#include <algorithm>
#include <bit>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static constexpr uint32_t numKeys = 1 << LaneState::roundShift;
static_assert(LaneState::entryStride == warpSize);

uint32_t RequestLog::getKey(SiteId site, uint32_t bytes, bool isShared) {
  auto [entry, isNew] = keys.try_emplace({site, bytes, isShared});
  if (isNew && kinds.size() < numKeys) {
    entry->second = kinds.size();
    kinds.emplace_back().request = {
        .site = site, .bytes = bytes, .isShared = isShared};
  }
  return entry->second;
}

void RequestLog::settle(Kind &kind) {
  for (uint8_t phase : kind.phases) {
    // Far from 0, so that lanes below the first do not wrap around.
    for (unsigned lane = 0; lane < warpSize; ++lane)
      kind.request.addresses[lane] = (1u << 31) + phase + kind.pattern[lane];
    TrafficTotal power = measure(kind.request);
    for (uint64_t count = std::exchange(kind.counts[phase], 0); count;
         count /= 2) {
      if (count % 2)
        kind.total += power;
      if (count > 1)
        power += TrafficTotal(power);
    }
  }
  kind.phases.clear();
}

/// Returns false if the entries of `lanes` are not those of one request.
bool RequestLog::count(Row &row, uint32_t lanes) {
  uint64_t first = row[std::countr_zero(lanes)];
  for (uint32_t idle = ~lanes; idle; idle &= idle - 1)
    row[std::countr_zero(idle)] = first;
  Kind &kind = kinds[(first >> 32) % numKeys];
  uint64_t differences = lanes ^ kind.request.lanes;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    differences |= (row[lane] - first) ^ kind.pattern[lane];
  if (differences) [[unlikely]] {
    if (std::ranges::any_of(
            row, [&](uint64_t entry) { return (entry ^ first) >> 32; }))
      return false;
    if (&kind == kinds.data())
      return true;
    settle(kind);
    kind.request.lanes = lanes;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      kind.pattern[lane] = row[lane] - first;
  }
  if (!kind.counts[first % trafficPeriod]++)
    kind.phases.push_back(first % trafficPeriod);
  return true;
}

void RequestLog::gather(size_t firstRow) {
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    // Most lanes go on as a lane before them did.
    size_t next = 0;
    for (size_t row = firstRow; row < lengths[lane]; ++row) {
      uint64_t entry = rows[row][lane];
      // An op that does not know its round repeats its key.
      for (uint32_t key = entry >> 32;; key += numKeys) {
        if (next == gathered.size() || gathered[next].key != key)
          next = indices.try_emplace(key, gathered.size()).first->second;
        if (next == gathered.size())
          gathered.push_back({key, 0});
        if (!(gathered[next].lanes >> lane & 1) || key % numKeys == 0)
          break;
      }
      gathered[next].lanes |= 1u << lane;
      gathered[next++].row[lane] = entry;
    }
  }
}

void RequestLog::drain() {
  size_t row = 0;
  while (gathered.empty()) {
    uint32_t lanes = 0, end = numRows;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      if (lengths[lane] > row) {
        lanes |= 1u << lane;
        end = std::min(end, lengths[lane]);
      }
    while (lanes && row < end && count(rows[row], lanes))
      ++row;
    if (!lanes || row < end)
      break;
  }
  if (std::ranges::max(lengths) > row)
    gather(row);
  lengths = {};
}

bool RequestLog::flush() {
  drain();
  if (gathered.empty())
    return true;
  for (Gathered &request : gathered) {
    indices.erase(request.key);
    for (uint64_t &entry : request.row)
      entry = uint64_t(request.key) << 32 | uint32_t(entry);
    count(request.row, request.lanes);
  }
  gathered.clear();
  return false;
}

TrafficTotals RequestLog::takeTotals() {
  TrafficTotals totals;
  for (; kinds.size() > 1; kinds.pop_back()) {
    settle(kinds.back());
    totals[kinds.back().request.site] += kinds.back().total;
  }
  keys.clear();
  return totals;
}
