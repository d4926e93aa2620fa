//===- Barriers.cpp - Where the threads of a block meet -------------------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;
using State = Thread::State;

static std::string describeWait(const Thread &thread) {
  if (thread.state == State::Exited)
    return "has exited";
  return "waits at " + describeSite(thread.site);
}

/// Called when no thread can run. Returns whether any goes on.
bool Block::releaseBarrier() {
  if (reportHeldThread())
    return false;
  auto first = std::ranges::find(threads, State::AtWarpOp, &Thread::state);
  bool isDeadlock = first != threads.end();
  if (!isDeadlock)
    first = std::ranges::find(threads, State::AtBarrier, &Thread::state);
  if (first == threads.end())
    return false;

  auto isMissing = [&](const Thread &thread) {
    if (!isDeadlock && first->barrierName)
      return thread.state == State::AtBarrier &&
             thread.barrierName.value_or(0) != first->barrierName;
    if (!isDeadlock)
      return thread.state != State::AtBarrier || thread.site != first->site;
    return thread.id / warpSize == first->id / warpSize &&
           first->warpLanes >> thread.getLane() & 1 &&
           thread.state != State::Exited &&
           (thread.state != State::AtWarpOp ||
            thread.warpLanes != first->warpLanes ||
            thread.warpAction != first->warpAction);
  };
  auto missing = std::ranges::find_if(threads, isMissing);
  if (missing != threads.end() && !hasTrapped) {
    if (core.isCalledOff) {
      *core.isCalledOff = true;
      return false;
    }
    addFinding("divergent-barrier", first->site, missing->site, [&] {
      return concat(getManifest().sites[first->site].op, " is reached by ",
                    describe(number, first->id), ", but ",
                    describe(number, missing->id), ' ', describeWait(*missing),
                    isDeadlock ? ", so neither can go on" : "");
    });
  }
  core.hasHung |= isDeadlock;
  if (isDeadlock)
    return false;

  uint32_t acquired = 0;
  uint64_t numArrived = 0, numTrue = 0;
  for (Thread &thread : threads)
    if (thread.state == State::AtBarrier) {
      acquired = std::max(acquired, thread.acquired);
      ++numArrived;
      numTrue += thread.result;
    }
  for (Thread &thread : threads)
    if (thread.state == State::AtBarrier) {
      thread.state = State::Ready;
      thread.budget = accessesPerTurn;
      thread.isInStep = core.countsTraffic;
      thread.acquired = acquired;
      thread.result = numArrived << 32 | numTrue;
    }
  barrierTime = ++core.time;
  return true;
}

/// `counts` has the threads that arrived above those whose predicate was true.
static uint32_t reducePredicates(BarrierOp op, uint64_t counts) {
  uint32_t numArrived = counts >> 32, numTrue = counts;
  return op == BarrierOp::Count ? numTrue
         : op == BarrierOp::All ? numTrue == numArrived
                                : numTrue != 0;
}

static uint32_t waitForBlock(SiteId site, BarrierOp op, uint32_t predicate,
                             std::optional<unsigned> name) {
  Thread &thread = *currentThread;
  ++thread.numMeetings;
  thread.result = predicate;
  thread.barrierName = name;
  thread.wait(State::AtBarrier, site);
  return reducePredicates(op, thread.result);
}

uint32_t gpulspBarrier(SiteId site, BarrierOp op, uint32_t predicate) {
  return waitForBlock(site, op, predicate, std::nullopt);
}

/// A barrier counts whole warps, however many of their lanes have exited.
static void arriveAsWarp(std::span<Thread> warp, uint32_t lanes) {
  Thread &first = warp[std::countr_zero(lanes)];
  Block &block = *first.block;
  const auto &arrival = *static_cast<const Arrival *>(first.operands);
  Block::NamedBarrier &barrier = block.namedBarriers[arrival.name];
  for (Thread &thread : warp) {
    if (!(lanes >> thread.getLane() & 1))
      continue;
    block.release(thread);
    barrier.counts += uint64_t(1) << 32 |
                      static_cast<const Arrival *>(thread.operands)->predicate;
    thread.barrierName = arrival.name;
    thread.isHeld = arrival.waits;
  }
  barrier.numThreads += warpSize;
  if (barrier.numThreads < arrival.numThreads)
    return;
  for (Thread &thread : block.threads) {
    if (!thread.isHeld || thread.barrierName != arrival.name)
      continue;
    thread.isHeld = false;
    thread.acquired = block.core.time;
    thread.result = barrier.counts;
    if (thread.state == State::AtNamedBarrier)
      thread.state = State::Ready;
  }
  barrier = {};
}

uint32_t runtime::arriveAtBarrier(SiteId site, BarrierOp op, Arrival arrival) {
  if (!arrival.numThreads)
    return waitForBlock(site, op, arrival.predicate, arrival.name);
  Thread &thread = *currentThread;
  thread.operands = &arrival;
  thread.meetWarp(site, ~0u, arriveAsWarp);
  if (thread.isHeld)
    thread.wait(State::AtNamedBarrier, site);
  return reducePredicates(op, thread.result);
}

bool Block::reportHeldThread() {
  auto held = std::ranges::find(threads, State::AtNamedBarrier, &Thread::state);
  if (held == threads.end())
    return false;
  core.hasHung = true;
  if (core.isCalledOff)
    *core.isCalledOff = true;
  else if (!hasTrapped)
    addFinding("deadlock", held->site, 0, [&] {
      return concat(getManifest().sites[held->site].op, " in ",
                    describe(number, held->id), " waits for ever: only ",
                    namedBarriers[*held->barrierName].numThreads,
                    " threads reach barrier ", *held->barrierName);
    });
  return true;
}
