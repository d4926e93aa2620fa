//===- Intrinsics.cpp - Registers, memory and warp operations -------------===//
//
// What a kernel calls in place of the NVVM intrinsics that concern threads.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/simulator/Intrinsics.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
struct WarpOperands {
  uint32_t value;
  /// Of a shuffle: the lane or distance, and PTX's packed segment and clamp.
  uint32_t offset, clamp;
  /// Of `value`, and of the result.
  Taint sent, received;
};
} // namespace

static WarpOperands &getOperands(const Thread &thread) {
  return *static_cast<WarpOperands *>(thread.operands);
}

/// The bits of a shuffle's result above its value.
static constexpr uint64_t sourceIsInRange = uint64_t(1) << 32;
static constexpr uint64_t sourceIsAbsent = uint64_t(1) << 33;

static uint64_t shuffle(WarpOp op, const Thread &thread, std::span<Thread> warp,
                        uint32_t lanes) {
  auto &[value, offset, clamp, sent, received] = getOperands(thread);
  int lane = thread.getLane(), distance = offset % warpSize;
  int segment = clamp >> 8 & 31;
  int first = lane & segment, bound = first | (clamp & 31 & ~segment);
  int source = op == WarpOp::ShuffleUp     ? lane - distance
               : op == WarpOp::ShuffleDown ? lane + distance
               : op == WarpOp::ShuffleXor  ? lane ^ distance
                                           : first | (distance & ~segment);
  if (op == WarpOp::ShuffleUp ? source < bound : source > bound) {
    received = sent;
    return value;
  }
  if (!(lanes >> source & 1)) {
    received = Taint::ofAbsentLane(thread.site, source,
                                   thread.warpLanes >> source & 1);
    return sourceIsInRange | sourceIsAbsent | value;
  }
  received = getOperands(warp[source]).sent;
  return sourceIsInRange | getOperands(warp[source]).value;
}

/// What a shuffle reads from an absent lane is undefined. A kernel's own
/// shuffle may ignore it, but these ops put it in their results.
static void checkAbsentSource(const Thread &thread, SiteId site) {
  Block &block = *thread.block;
  const std::string &op = getManifest().sites[site].op;
  if (block.hasTrapped ||
      (!op.starts_with("gpu.subgroup_") && op != "gpu.rotate"))
    return;
  getOperands(thread).received = {};
  block.requireOrder();
  addFinding("divergent-barrier", site, 0, [&] {
    return concat(op, " in ", block.describe(block.number, thread.id),
                  " needs the value of a lane that does not reach it");
  });
}

static uint32_t combine(WarpOp op, uint32_t a, uint32_t b) {
  switch (op) {
  case WarpOp::Add:
    return a + b;
  case WarpOp::Min:
    return std::min<int32_t>(a, b);
  case WarpOp::Max:
    return std::max<int32_t>(a, b);
  case WarpOp::UnsignedMin:
    return std::min(a, b);
  case WarpOp::UnsignedMax:
    return std::max(a, b);
  case WarpOp::And:
    return a & b;
  case WarpOp::Or:
    return a | b;
  default:
    return a ^ b;
  }
}

static uint64_t evaluate(WarpOp op, const Thread &thread,
                         std::span<Thread> warp, uint32_t lanes) {
  auto findLanesWith = [&](uint32_t value) {
    uint32_t found = 0;
    for (const Thread &other : warp)
      if (lanes >> other.getLane() & 1 && getOperands(other).value == value)
        found |= 1u << other.getLane();
    return found;
  };
  switch (op) {
  case WarpOp::Sync:
    return 0;
  case WarpOp::ShuffleIndex:
  case WarpOp::ShuffleUp:
  case WarpOp::ShuffleDown:
  case WarpOp::ShuffleXor:
    return shuffle(op, thread, warp, lanes);
  case WarpOp::Ballot:
    return findLanesWith(1);
  case WarpOp::All:
    return findLanesWith(1) == lanes;
  case WarpOp::Any:
    return findLanesWith(1) != 0;
  case WarpOp::Uniform:
    return findLanesWith(getOperands(thread).value) == lanes;
  case WarpOp::MatchAny:
    return findLanesWith(getOperands(thread).value);
  default:
    uint32_t result = getOperands(thread).value;
    for (const Thread &other : warp)
      if (lanes >> other.getLane() & 1 && &other != &thread)
        result = combine(op, result, getOperands(other).value);
    return result;
  }
}

/// The taint of the result of a vote, a match or a reduction.
static Taint combineTaints(WarpOp op, std::span<Thread> warp, uint32_t lanes) {
  Taint taint = {};
  for (const Thread &thread : warp) {
    if (!(lanes >> thread.getLane() & 1))
      continue;
    const WarpOperands &operands = getOperands(thread);
    // One lane can settle these two.
    if ((op == WarpOp::All || op == WarpOp::Any) && !operands.sent &&
        operands.value == (op == WarpOp::Any))
      return {};
    taint |= operands.sent.spreadTo(
        op == WarpOp::Ballot ? 1u << thread.getLane() : UINT32_MAX);
  }
  return taint;
}

static void evaluateAll(WarpOp op, std::span<Thread> warp, uint32_t lanes) {
  Taint taint = op >= WarpOp::Ballot ? combineTaints(op, warp, lanes) : Taint();
  for (Thread &thread : warp) {
    if (!(lanes >> thread.getLane() & 1))
      continue;
    getOperands(thread).received = taint;
    thread.result = evaluate(op, thread, warp, lanes);
  }
}

/// One function for each operation, so that only like operations meet.
static constexpr auto warpActions =
    []<size_t... Ops>(std::index_sequence<Ops...>) {
      return std::array<WarpAction, sizeof...(Ops)>{
          [](std::span<Thread> warp, uint32_t lanes) {
            if (WarpOp(Ops) == WarpOp::Sync)
              return orderLanes(warp, lanes);
            evaluateAll(WarpOp(Ops), warp, lanes);
          }...};
    }(std::make_index_sequence<size_t(WarpOp::Xor) + 1>());

extern "C" {

uint32_t gpulspReadRegister(uint32_t number) {
  const Thread &thread = *currentThread;
  const LaunchShape &shape = thread.block->launch.shape;
  unsigned axis = number < uint32_t(SpecialRegister::Lane) ? number % 3 : 0;
  int64_t block = thread.block->position[axis];
  int64_t clusterSize = shape.cluster[axis];
  switch (SpecialRegister(number - axis)) {
  case SpecialRegister::ThreadId:
    return thread.position[axis];
  case SpecialRegister::BlockSize:
    return shape.block[axis];
  case SpecialRegister::BlockId:
    return block;
  case SpecialRegister::GridSize:
    return shape.grid[axis];
  case SpecialRegister::ClusterId:
    return block / clusterSize;
  case SpecialRegister::NumClusters:
    return shape.grid[axis] / clusterSize;
  case SpecialRegister::BlockIdInCluster:
    return block % clusterSize;
  case SpecialRegister::ClusterSize:
    return clusterSize;
  case SpecialRegister::Lane:
    return thread.getLane();
  case SpecialRegister::Warp:
    return thread.id / warpSize;
  case SpecialRegister::WarpSize:
    return warpSize;
  case SpecialRegister::LaneMaskLess:
    return (1u << thread.getLane()) - 1;
  case SpecialRegister::DynamicSharedBytes:
    return shape.dynamicSharedBytes;
  }
  __builtin_unreachable();
}

char *gpulspGetSharedArray(uint32_t index) {
  return currentThread->block->sharedArrays[index].begin;
}

/// Zeroes the array, so that reading it too early is repeatable.
char *gpulspAllocate(SiteId site, uint64_t bytes) {
  Block &block = *currentThread->block;
  block.requireOrder();
  return block.core.memory.add(Buffer(Buffer::Kind::Device, site, bytes)).begin;
}

void gpulspFree(SiteId site, char *data) {
  if (!data)
    return;
  Block &block = *currentThread->block;
  block.requireOrder();
  Buffer *buffer = block.core.memory.find(data);
  if (!buffer || buffer->kind != Buffer::Kind::Device)
    trap(site, "frees memory that is not allocated", "out-of-bounds");
  buffer->free(site);
}

uint32_t gpulspActiveMask(SiteId site) {
  currentThread->meetWarp(site, 0, [](std::span<Thread> warp, uint32_t lanes) {
    // Lanes that wait in two branches are not active together.
    for (Thread &thread : warp) {
      if (!(lanes >> thread.getLane() & 1))
        continue;
      thread.result = 0;
      for (const Thread &other : warp)
        if (other.site == thread.site)
          thread.result |= lanes & 1u << other.getLane();
    }
  });
  return currentThread->result;
}

WarpResult gpulspWarpOp(SiteId site, WarpOp op, uint32_t lanes, uint32_t value,
                        uint32_t offset, uint32_t clamp, uint32_t taintedBits,
                        uint32_t origin) {
  Thread &thread = *currentThread;
  if (!(lanes >> thread.getLane() & 1)) [[unlikely]] {
    reportAccess("invalid-lane", site,
                 concat("has the mask 0x", std::hex, lanes, std::dec,
                        ", which lacks its own lane, ", thread.getLane()));
    return {value, 0, 0};
  }
  WarpOperands operands = {value, offset, clamp, {taintedBits, origin}};
  thread.operands = &operands;
  thread.meetWarp(site, lanes, warpActions[size_t(op)]);
  if (thread.result & sourceIsAbsent)
    checkAbsentSource(thread, site);
  return {thread.result, uint32_t(operands.received.bits),
          operands.received.origin};
}

/// A loop whose course depends on nothing but memory calls this at its start,
/// and passes the result to `gpulspRepeatWait` before it goes round again.
uint64_t gpulspBeginWait() { return currentThread->block->core.numChanges; }

void gpulspRepeatWait(SiteId site, uint64_t changesSeen) {
  Thread &thread = *currentThread;
  thread.changesSeen = changesSeen;
  thread.repeatWait(site);
}

void gpulspExit() { currentThread->exit(); }

} // extern "C"
