//===- Warps.cpp - Barriers, and what the lanes of a warp do together -----===//

#include "server/ptx/Decoder.h"
#include "server/ptx/Tracking.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Intrinsics.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

/// Carries out `op` among the lanes that the last operand names. `taint` is
/// that of `value`, and becomes that of the result.
static uint64_t meet(Frame &f, const Instruction &i, WarpOp op,
                     runtime::Taint &taint, uint32_t value, uint32_t offset = 0,
                     uint32_t clamp = 0) {
  runtime::WarpResult result =
      gpulspWarpOp(i.site, op, f[i.operands.back()], value, offset, clamp,
                   taint.bits, taint.origin);
  taint = {result.taintedBits, result.origin};
  return result.value;
}

/// For a value that no taint can have.
static uint64_t meet(Frame &f, const Instruction &i, WarpOp op,
                     uint32_t value = 0) {
  runtime::Taint none = {};
  return meet(f, i, op, none, value);
}

static void addMask(Decoder &d) {
  d.addSource(u32);
  d.addSite();
}

static void decodeShuffle(Decoder &d) {
  d.variant =
      uint32_t(WarpOp::ShuffleIndex) + d.require({"idx", "up", "down", "bfly"});
  d.check(d.take("sync") && d.take("b32"));
  d.addResult();
  d.addSecondResult();
  d.addSources(3, u32);
  addMask(d);
  d.execute = [](Frame &f, const Instruction &i) {
    runtime::Taint taint = getTaint(f, i.operands[2]);
    uint64_t result = meet(f, i, WarpOp(i.variant), taint, f[i.operands[2]],
                           f[i.operands[3]], f[i.operands[4]]);
    f[i.operands[0]] = result;
    f[i.operands[1]] = result >> 32 & 1;
    finishExchange(f, i, taint);
  };
}

static void decodeVote(Decoder &d) {
  d.variant =
      uint32_t(WarpOp::Ballot) + d.require({"ballot", "all", "any", "uni"});
  d.require({"sync"});
  d.require({"pred", "b32"});
  d.addResult();
  d.addSource(pred);
  addMask(d);
  d.execute = [](Frame &f, const Instruction &i) {
    runtime::Taint taint = getTaint(f, i.operands[1]);
    f[i.operands[0]] =
        meet(f, i, WarpOp(i.variant), taint, f[i.operands[1]] & 1);
    finishExchange(f, i, taint);
  };
}

static void decodeMatch(Decoder &d) {
  d.variant = d.require({"any", "all"});
  d.require({"sync"});
  d.type = d.takeType();
  d.addResult();
  d.addSecondResult();
  d.addSource(d.type);
  addMask(d);
  d.execute = [](Frame &f, const Instruction &i) {
    uint64_t value = f[i.operands[2]];
    runtime::Taint taint = getTaint(f, i.operands[2]).spreadTo(UINT32_MAX);
    uint32_t same = meet(f, i, WarpOp::MatchAny, taint, value);
    if (i.type.bits == 64)
      same &= meet(f, i, WarpOp::MatchAny, value >> 32);
    bool isAll = i.variant && same == meet(f, i, WarpOp::Ballot, 1);
    f[i.operands[0]] = i.variant && !isAll ? 0 : same;
    f[i.operands[1]] = isAll;
    finishExchange(f, i, taint);
  };
}

static void decodeReduction(Decoder &d) {
  using enum WarpOp;
  static constexpr WarpOp ops[][2] = {{Add, Add},         {Min, UnsignedMin},
                                      {Max, UnsignedMax}, {And, And},
                                      {Or, Or},           {Xor, Xor}};
  unsigned which = d.require({"add", "min", "max", "and", "or", "xor"});
  d.variant = uint32_t(ops[which][d.require({"s32", "u32", "b32"}) != 0]);
  d.require({"sync"});
  d.addResult();
  d.addSource(u32);
  addMask(d);
  d.execute = [](Frame &f, const Instruction &i) {
    runtime::Taint taint = getTaint(f, i.operands[1]);
    f[i.operands[0]] = meet(f, i, WarpOp(i.variant), taint, f[i.operands[1]]);
    finishExchange(f, i, taint);
  };
}

static void decodeElection(Decoder &d) {
  d.require({"sync"});
  d.addResult();
  d.addSecondResult();
  addMask(d);
  d.execute = [](Frame &f, const Instruction &i) {
    unsigned leader = std::countr_zero(meet(f, i, WarpOp::Ballot, 1));
    f[i.operands[0]] = leader;
    f[i.operands[1]] = leader == runtime::currentThread->getLane();
  };
}

namespace {
/// Above the `BarrierOp`.
enum BarrierVariant { OnlyArrives = 4, IsAligned = 8 };
} // namespace

/// The operands are a result, a name, a number of threads and a predicate.
static void executeBarrier(Frame &f, const Instruction &i) {
  auto op = BarrierOp(i.variant % 4);
  runtime::Arrival arrival = {
      unsigned(f[i.operands[1]]), uint32_t(f[i.operands[2]]),
      bool(f[i.operands[3]] & 1), !(i.variant & OnlyArrives)};
  if (arrival.name >= 16 || arrival.numThreads % runtime::warpSize ||
      (!arrival.waits && !arrival.numThreads))
    runtime::trap(i.site, concat("cannot have ", arrival.numThreads,
                                 " threads meet at barrier ", arrival.name));
  f[i.operands[0]] = i.variant & IsAligned && !arrival.numThreads
                         ? gpulspBarrier(i.site, op, arrival.predicate)
                         : runtime::arriveAtBarrier(i.site, op, arrival);
}

static void decodeBarrier(Decoder &d) {
  if (d.take("warp")) {
    d.require({"sync"});
    addMask(d);
    d.names.getFunction().accesses.hasPartialBarriers = true;
    d.execute = [](Frame &f, const Instruction &i) {
      meet(f, i, WarpOp::Sync);
    };
    return;
  }
  d.take("cta");
  if (d.take("aligned") || d.mnemonic == "bar")
    d.variant = IsAligned;
  unsigned kind = d.require({"sync", "arrive", "red"});
  bool reduces = kind == 2;
  if (reduces) {
    d.variant |= d.require({"popc", "and", "or"});
    d.require({"u32", "pred"});
    d.addResult();
  } else {
    d.variant |= kind * OnlyArrives;
    d.operands.push_back(sinkSlot);
  }
  do
    d.addSource(u32);
  while (d.hasOperand());
  if (!reduces)
    d.operands.push_back(trueSlot);
  if (d.operands.size() == 3)
    d.operands.insert(d.operands.begin() + 2, d.names.getConstant(0));
  else
    d.names.getFunction().accesses.hasPartialBarriers = true;
  d.check(d.operands.size() == 4);
  d.addSite();
  d.execute = executeBarrier;
}

void ptx::addWarpInstructions(InstructionSet &set) {
  set["bar"] = set["barrier"] = decodeBarrier;
  set["shfl"] = decodeShuffle;
  set["vote"] = decodeVote;
  set["match"] = decodeMatch;
  set["redux"] = decodeReduction;
  set["elect"] = decodeElection;
  set["activemask"] = [](Decoder &d) {
    d.require({"b32"});
    d.addResult();
    d.addSite();
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = gpulspActiveMask(i.site);
    };
  };
}
