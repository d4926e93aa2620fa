//===- Block.cpp - A block and its threads --------------------------------===//

#include "server/runtime/simulator/Block.h"
#include "server/runtime/simulator/Copies.h"
#include "server/runtime/simulator/StackPool.h"
#include "server/runtime/simulator/Trace.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

using State = Thread::State;

constinit thread_local Thread *runtime::currentThread;

static constexpr uint32_t effortPerTurn = 1 << 16;
static constexpr unsigned maxIdlePolls = 1 << 12;

namespace {
struct BorrowedStack {
  boost::context::stack_context allocate() { return stack; }
  void deallocate(boost::context::stack_context &) {}
  boost::context::stack_context stack;
};
} // namespace

/// Destroying a fiber would unwind it, which compiled kernels do not allow.
static void abandon(boost::context::fiber &suspended) {
  std::construct_at(&suspended);
}

void Thread::meetWarp(SiteId where, uint32_t lanes, WarpAction action) {
  ++numMeetings;
  warpLanes = lanes;
  warpAction = action;
  wait(State::AtWarpOp, where);
}

void Thread::makeRoomInLog(SiteId where) {
  effort += RequestLog::numRows;
  wait(effort < effortPerTurn ? State::Ready : State::Paused, where);
}

/// Suspends `thread`, which waits for its flag.
static void waitAsPoller(Thread &thread, State state, SiteId where) {
  auto &flags = thread.block->core.polledFlags;
  ++flags[thread.flag].numPollers;
  thread.wait(state, where);
  if (--flags[thread.flag].numPollers == 0)
    flags.erase(thread.flag);
}

void Thread::repeatWait(SiteId where) {
  isPolling = true;
  if (changesSeen == block->core.numChanges)
    waitAsPoller(*this, State::Spinning, where);
}

void Thread::letPollersLook(const AccessInfo &access, const char *address) {
  auto pause = [&] {
    block->numIdlePolls = maxIdlePolls;
    wait(State::Paused, access.site);
  };
  Core &core = block->core;
  const Launch &launch = block->launch;
  if (auto polled = core.polledFlags.find(address);
      polled != core.polledFlags.end()) {
    if (std::exchange(polled->second.isNew, false)) {
      core.isTakingTurns = true;
      pause();
    }
    return;
  }
  // Those that will poll may not have begun. Once a launch, all blocks may.
  if (access.flags & UsesResult || !hidesOwnRelease(*this, address) ||
      std::exchange(core.launchThatAwaitedPollers, launch.number) ==
          launch.number)
    return;
  for (int idleTurns = 0; idleTurns < 2 && hidesOwnRelease(*this, address);) {
    int64_t numStarted = launch.numStarted;
    pause();
    idleTurns = launch.numStarted == numStarted ? idleTurns + 1 : 0;
  }
}

void Thread::finishStrongAccess(const AccessInfo &access, const char *address,
                                bool changes) {
  auto &flags = block->core.polledFlags;
  auto polled = flags.find(address);
  block->core.numChanges += changes;
  if (changes && polled != flags.end())
    polled->second.isNew = true;
  if (!(access.flags & UsesResult))
    return;
  bool repeats = std::exchange(flag, address) == address;
  if (std::exchange(isPolling, false) && polled != flags.end() &&
      !(access.flags & Writes)) {
    block->core.isTakingTurns = true;
    block->numIdlePolls = maxIdlePolls;
    return waitAsPoller(*this, State::Paused, access.site);
  }
  // It may be waiting for another thread, so its turn ends sooner. Each poll
  // that writes leaves a point in the graph.
  unsigned weight = changes ? 0 : repeats && access.flags & Writes ? 32 : 1;
  block->numIdlePolls += weight;
  effort += 256 * weight;
  if (effort >= effortPerTurn)
    wait(State::Paused, access.site);
}

void Thread::exit() {
  if (trace)
    trace->add(*this, "exit");
  wait(State::Exited, 0);
  __builtin_unreachable();
}

Block::Block(Core &core, Launch &launch)
    : core(core), launch(launch), threads(launch.shape.getBlockThreads()),
      frameBytes(launch.kernel->frameBytes) {
  if (frameBytes)
    frames = Pages(threads.size() * frameBytes);
  for (int64_t bytes : launch.kernel->sharedArrays)
    sharedArrays.emplace_back(Buffer::Kind::Workgroup, 0, bytes);
  sharedArrays.emplace_back(Buffer::Kind::Workgroup, 0,
                            launch.shape.dynamicSharedBytes);
  lane.endOfLog = core.requests.getEnd();
  for (Thread &thread : threads) {
    thread.block = this;
    thread.id = &thread - threads.data();
    std::ranges::copy(toCoordinates(thread.id, launch.shape.block),
                      thread.position.begin());
  }
}

Block::~Block() {
  for (Thread &thread : threads)
    abandon(thread.fiber);
  std::ranges::for_each(stacks, giveBackStack);
}

void Block::start(int64_t index) {
  position = toCoordinates(index, launch.shape.grid);
  number = launch.firstBlock + index;
  beginInterval();
  numIdlePolls = 0;
  hasTrapped = false;
  freeStacks = stacks;
  for (Buffer &array : sharedArrays)
    array.reset();
  for (Thread &thread : threads) {
    abandon(thread.fiber);
    thread.state = State::Ready;
    thread.step = thread.effort = 0;
    thread.isInStep = core.countsTraffic;
    thread.privateArrays.clear();
    if (!thread.copies.empty())
      abandonCopies(thread);
  }
  if (launch.hasSimpleOrder)
    return;
  namedBarriers = {};
  publications.clear();
  for (Thread &thread : threads) {
    thread.isHeld = thread.isPolling = false;
    thread.knowledge = {};
    thread.lastSeen = {};
  }
}

/// Once all threads have met, no access to workgroup memory so far can race.
void Block::beginInterval() {
  beginEpoch();
  barrierEpoch = epoch;
  histories.clear();
  lane.atBarrier = lane.present;
  lane.settled = Cell({.epoch = epoch}, Cell::Form::Settled).getUpperHalf();
}

/// A thread that comes to the end of a step leaves its fiber to the next lane,
/// so most kernels need only one for each warp.
void Block::runSteps(boost::context::stack_context stack) {
  while (true) {
    Thread &thread = *currentThread;
    thread.stack = stack;
    char *frame = getFrame(thread).data();
    auto end = std::bit_cast<Resumption>(
        launch.code(launch.parameters.data(), frame, frame, thread.step));
    if (trace && !end.step)
      thread.exit();
    thread.state = end.step ? State::AtBarrier : State::Exited;
    thread.site = end.site;
    thread.step = end.step;
    thread.result = end.predicate;
    Thread *next = passTurn(thread);
    if (next && !next->fiber)
      continue;
    freeStacks.push_back(stack);
    Fiber spent;
    switchTo(getFiber(next), spent);
  }
}

void Block::createFiber(Thread &thread) {
  if (freeStacks.empty())
    freeStacks.push_back(
        stacks.emplace_back(takeStack(launch.kernel->privateBytes)));
  boost::context::stack_context stack = freeStacks.back();
  freeStacks.pop_back();
  thread.fiber = Fiber(std::allocator_arg, BorrowedStack{stack},
                       [this, stack](Fiber &&left) -> Fiber {
                         std::construct_at(suspended, std::move(left));
                         runSteps(stack);
                       });
}

static uint32_t toBit(State state) { return 1 << unsigned(state); }

/// Returns a bit for each state that a lane is left in.
uint32_t Block::runWarp(std::span<Thread> warp) {
  while (true) {
    auto first = std::ranges::find(warp, State::Ready, &Thread::state);
    if (first != warp.end()) {
      enter(*first);
      switchTo(getFiber(&*first), scheduler);
    }
    uint32_t states = 0;
    for (const Thread &thread : warp)
      states |= toBit(thread.state);
    if (states & toBit(State::Ready) && !isCalledOff()) {
      core.requests.drain();
      continue;
    }
    // Lanes that pause on different paths go on with parts of requests.
    if (!core.requests.flush() && states & toBit(State::Paused))
      for (Thread &thread : warp)
        thread.isInStep = false;
    if (!(states & toBit(State::AtWarpOp)) || isCalledOff() ||
        numIdlePolls >= maxIdlePolls || !releaseWarpOps(warp))
      return states;
  }
}

bool Block::releaseWarpOps(std::span<Thread> warp) {
  uint32_t live = 0, waiting = 0;
  for (Thread &thread : warp) {
    live |= uint32_t(thread.state != State::Exited) << thread.getLane();
    waiting |= uint32_t(thread.state == State::AtWarpOp) << thread.getLane();
  }
  bool released = false;
  uint32_t unmasked = 0;
  for (Thread &thread : warp)
    if (thread.state == State::AtWarpOp && !thread.warpLanes)
      unmasked |= 1u << thread.getLane();
  waiting &= ~unmasked;
  while (waiting) {
    Thread &first = warp[std::countr_zero(waiting)];
    uint32_t lanes = 0;
    for (Thread &thread : warp)
      if (thread.state == State::AtWarpOp &&
          thread.warpLanes == first.warpLanes &&
          thread.warpAction == first.warpAction)
        lanes |= 1u << thread.getLane();
    waiting &= ~lanes;
    if (first.warpLanes & live & ~lanes)
      continue;
    first.warpAction(warp, lanes);
    for (Thread &thread : warp)
      if (lanes >> thread.getLane() & 1) {
        thread.state = State::Ready;
        thread.isInStep = core.countsTraffic;
      }
    released = true;
  }
  if (released || !unmasked)
    return released;

  // Lanes at an earlier op may still join those at a later one, so go first.
  SiteId earliest = UINT32_MAX;
  for (Thread &thread : warp)
    if (unmasked >> thread.getLane() & 1)
      earliest = std::min(earliest, thread.site);
  for (Thread &thread : warp)
    if (thread.site != earliest)
      unmasked &= ~(1u << thread.getLane());
  warp[std::countr_zero(unmasked)].warpAction(warp, unmasked);
  for (Thread &thread : warp)
    if (unmasked >> thread.getLane() & 1)
      thread.state = State::Ready;
  return true;
}

bool Block::wakeThreads() {
  bool isAnyReady = false;
  for (Thread &thread : threads) {
    if (thread.state == State::Paused ||
        (thread.state == State::Spinning &&
         thread.changesSeen != core.numChanges)) {
      thread.state = State::Ready;
      thread.effort = 0;
    }
    isAnyReady |= thread.state == State::Ready;
  }
  return isAnyReady;
}

Block::Outcome Block::run() {
  while (true) {
    uint32_t states = 0;
    for (size_t first = 0; first < threads.size(); first += warpSize)
      states |= runWarp(std::span(threads).subspan(
          first, std::min<size_t>(warpSize, threads.size() - first)));
    if (isCalledOff() || numIdlePolls >= maxIdlePolls) {
      numIdlePolls = 0;
      wakeThreads();
      return Outcome::Polling;
    }
    if (states == toBit(State::Exited))
      return Outcome::Finished;
    if (states & ~(toBit(State::AtBarrier) | toBit(State::Exited))) {
      if (wakeThreads())
        continue;
      if (states & toBit(State::Spinning))
        return Outcome::Stuck;
      reportDeadlock();
      return Outcome::Finished;
    }
    if (!releaseBarrier())
      return Outcome::Finished;
  }
}

Buffer *Block::findBuffer(const char *address) {
  for (Buffer &array : sharedArrays)
    if (size_t(address - array.begin) < array.capacity)
      return &array;
  return core.memory.find(address);
}

void Block::forgetRoutes() {
  routes = {};
  std::ranges::fill(lane.windows, Window());
}

void Block::requireOrder() {
  if (!core.attempt)
    return;
  core.attempt->isCalledOff = true;
  currentThread->exit();
}
