//===- Barriers.cpp - Where the threads of a block meet -------------------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"
#include "server/runtime/simulator/Trace.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;
using State = Thread::State;

static std::string describeWait(const Thread &thread) {
  if (thread.state == State::Exited)
    return "has exited";
  return "waits at " + describeSite(thread.site);
}

void Block::reportMissing(const Thread &waiting, const Thread &missing,
                          bool isDeadlock) {
  if (core.attempt)
    core.attempt->isCalledOff = true;
  else if (!hasTrapped)
    addFinding("divergent-barrier", waiting.site, missing.site, [&] {
      return concat(getManifest().sites[waiting.site].op, " is reached by ",
                    describe(number, waiting.id), ", but ",
                    describe(number, missing.id), ' ', describeWait(missing),
                    isDeadlock ? ", so neither can go on" : "");
    });
}

/// Called when no thread can run, though some wait for a part of the block.
void Block::reportDeadlock() {
  core.hasHung = true;
  auto held = std::ranges::find(threads, State::AtNamedBarrier, &Thread::state);
  if (held == threads.end()) {
    const Thread &first =
        *std::ranges::find(threads, State::AtWarpOp, &Thread::state);
    for (const Thread &thread : threads)
      if (thread.id / warpSize == first.id / warpSize &&
          first.warpLanes >> thread.getLane() & 1 &&
          thread.state != State::Exited &&
          (thread.state != State::AtWarpOp ||
           thread.warpLanes != first.warpLanes ||
           thread.warpAction != first.warpAction))
        return reportMissing(first, thread, /*isDeadlock=*/true);
  } else if (core.attempt) {
    core.attempt->isCalledOff = true;
  } else if (!hasTrapped) {
    addFinding("deadlock", held->site, 0, [&] {
      return concat(getManifest().sites[held->site].op, " in ",
                    describe(number, held->id), " waits for ever: only ",
                    namedBarriers[*held->barrierName].numThreads,
                    " threads reach barrier ", unsigned(*held->barrierName));
    });
  }
}

/// PTX counts a thread that has exited as arrived. The ops that are lowered to
/// its barriers make no such promise.
static bool isMissing(const Thread &thread, const Thread &first) {
  if (thread.state == State::Exited) {
    const std::string &op = getManifest().sites[first.site].op;
    return !op.starts_with("nvvm.") && !op.starts_with("llvm.") &&
           !op.starts_with("bar");
  }
  return first.barrierName ? thread.barrierName.value_or(0) != first.barrierName
                           : thread.site != first.site;
}

/// Called when each thread has exited or waits at a barrier of the whole block.
/// Returns whether they go on.
bool Block::releaseBarrier() {
  const Thread &first =
      *std::ranges::find(threads, State::AtBarrier, &Thread::state);
  const Thread *missing = nullptr;
  uint64_t counts = 0;
  for (Thread &thread : threads) {
    bool isThere = thread.state == State::AtBarrier;
    counts += isThere ? uint64_t(1) << 32 | thread.result : 0;
    if ((!isThere || thread.site != first.site || first.barrierName) &&
        !missing && isMissing(thread, first)) [[unlikely]]
      missing = &thread;
  }
  if (missing)
    reportMissing(first, *missing, /*isDeadlock=*/false);

  if (!launch.hasSimpleOrder || trace) {
    Meeting meeting;
    for (Thread &thread : threads)
      meeting.arriveWithBlock(thread);
    for (Thread &thread : threads)
      if (thread.state == State::AtBarrier)
        meeting.leave(thread);
  }
  for (Thread &thread : threads)
    if (thread.state == State::AtBarrier) {
      thread.state = State::Ready;
      thread.effort = 0;
      thread.isInStep = core.countsTraffic;
      thread.result = counts;
    }
  beginInterval();
  return !isCalledOff();
}

/// `counts` has the threads that arrived above those whose predicate was true.
static uint32_t reducePredicates(BarrierOp op, uint64_t counts) {
  uint32_t numArrived = counts >> 32, numTrue = counts;
  return op == BarrierOp::Count ? numTrue
         : op == BarrierOp::All ? numTrue == numArrived
                                : numTrue != 0;
}

[[gnu::always_inline]] static inline uint32_t
waitForBlock(SiteId site, BarrierOp op, uint32_t predicate,
             std::optional<uint8_t> name) {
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

/// For a thread that has been resumed after a barrier.
extern "C" uint32_t gpulspGetBarrierResult(BarrierOp op) {
  return reducePredicates(op, currentThread->result);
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
    barrier.counts += uint64_t(1) << 32 |
                      static_cast<const Arrival *>(thread.operands)->predicate;
    thread.barrierName = arrival.name;
    thread.isHeld = arrival.waits;
  }
  barrier.meeting.arrive(warp, lanes);
  barrier.numThreads += warpSize;
  if (barrier.numThreads < arrival.numThreads)
    return;
  for (Thread &thread : block.threads) {
    if (!thread.isHeld || thread.barrierName != arrival.name)
      continue;
    thread.isHeld = false;
    barrier.meeting.leave(thread);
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
