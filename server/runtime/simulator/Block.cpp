//===- Block.cpp - A block and its threads --------------------------------===//

#include "server/runtime/simulator/Block.h"
#include "server/runtime/Text.h"
#include <boost/context/protected_fixedsize_stack.hpp>
#include <mutex>
#include <sys/mman.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;
using boost::context::fiber;
using boost::context::stack_context;
using State = Thread::State;

constinit thread_local Thread *runtime::currentThread;

static constexpr unsigned maxIdlePolls = 1 << 12;

namespace {
/// Stacks outlive their fibers, since mapping one costs more than most threads.
class StackPool {
public:
  stack_context take(int64_t privateBytes) {
    std::scoped_lock lock(mutex);
    size_t bytes = (1 << 18) + privateBytes;
    for (; !stacks.empty(); stacks.pop_back()) {
      stack_context stack = stacks.back();
      if (stack.size >= bytes) {
        stacks.pop_back();
        return stack;
      }
      munmap(static_cast<char *>(stack.sp) - stack.size, stack.size);
    }
    return create(bytes);
  }
  void giveBack(stack_context stack) {
    std::scoped_lock lock(mutex);
    stacks.push_back(stack);
  }

private:
  stack_context create(size_t bytes) {
    stack_context stack =
        boost::context::protected_fixedsize_stack(bytes).allocate();
    // Tops at the same place in their pages would share a few cache sets.
    size_t stagger = numCreated++ % 16 * 256;
    stack.sp = static_cast<char *>(stack.sp) - stagger;
    stack.size -= stagger;
    return stack;
  }

  std::mutex mutex;
  std::vector<stack_context> stacks;
  size_t numCreated = 0;
};

struct BorrowedStack {
  stack_context allocate() { return stack; }
  void deallocate(stack_context &) {}
  stack_context stack;
};
} // namespace

static StackPool stackPool;

/// Destroying a fiber would unwind it, which compiled kernels do not allow.
static void abandon(fiber &suspended) { std::construct_at(&suspended); }

void Thread::wait(State reason, SiteId where) {
  state = reason;
  site = where;
  other = std::move(other).resume();
}

void Thread::meetWarp(SiteId where, uint32_t lanes, WarpAction action) {
  ++numMeetings;
  warpLanes = lanes;
  warpAction = action;
  wait(State::AtWarpOp, where);
}

void Thread::exit() {
  wait(State::Exited, 0);
  __builtin_unreachable();
}

Block::Block(Core &core, Launch &launch)
    : core(core), launch(launch), threads(launch.shape.getBlockThreads()) {
  for (int64_t bytes : launch.kernel->sharedArrays)
    sharedArrays.emplace_back(Buffer::Kind::Workgroup, 0, bytes);
  sharedArrays.emplace_back(Buffer::Kind::Workgroup, 0,
                            launch.shape.dynamicSharedBytes);
  for (Thread &thread : threads) {
    thread.block = this;
    thread.id = &thread - threads.data();
    thread.stack = stackPool.take(launch.kernel->privateBytes);
  }
}

Block::~Block() {
  for (Thread &thread : threads) {
    abandon(thread.other);
    stackPool.giveBack(thread.stack);
  }
}

void Block::start(int64_t index) {
  position = toCoordinates(index, launch.shape.grid);
  number = launch.firstBlock + index;
  // Times only grow, so those left from the last block order nothing.
  barrierTime = ++core.time;
  warpTimes = {};
  namedBarriers = {};
  numIdlePolls = 0;
  hasTrapped = false;
  for (Buffer &array : sharedArrays)
    array.reset();
  for (Thread &thread : threads) {
    abandon(thread.other);
    thread.state = State::Ready;
    thread.budget = accessesPerTurn;
    thread.isInStep = core.countsTraffic;
    thread.isHeld = false;
    thread.acquired = 0;
    thread.privateArrays.clear();
    thread.copies.clear();
    thread.numCopyGroups = 0;
  }
}

void Block::resume(Thread &thread) {
  currentThread = &thread;
  core.requests.startLane();
  fiber suspended = std::move(thread.other);
  if (!suspended)
    suspended = fiber(std::allocator_arg, BorrowedStack{thread.stack},
                      [&](fiber &&block) -> fiber {
                        thread.other = std::move(block);
                        launch.code(launch.parameters.data());
                        thread.exit();
                      });
  suspended = std::move(suspended).resume();
  thread.other = std::move(suspended);
}

void Block::runWarp(std::span<Thread> warp) {
  do {
    for (Thread &thread : warp)
      if (thread.state == State::Ready)
        resume(thread);
    core.requests.flush(core.traffic);
  } while (!isCalledOff() && numIdlePolls < maxIdlePolls &&
           releaseWarpOps(warp));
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
    synchronizeLanes(warp, lanes, lanes == ~0u >> (warpSize - warp.size()));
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

void Block::synchronizeLanes(std::span<Thread> warp, uint32_t lanes,
                             bool isWhole) {
  auto forEachLane = [&](auto action) {
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
      action(warp[std::countr_zero(rest)]);
  };
  uint32_t now = ++core.time, acquired = 0;
  forEachLane([&](Thread &t) { acquired = std::max(acquired, t.acquired); });
  forEachLane([&](Thread &thread) {
    thread.acquired = acquired;
    thread.state = State::Ready;
    thread.isInStep = core.countsTraffic;
  });
  if (isWhole) {
    warpTimes[warp[0].id / warpSize] = now;
    return;
  }
  std::array<uint32_t, warpSize> met = {};
  forEachLane([&](Thread &thread) {
    for (unsigned lane = 0; lane < warpSize; ++lane)
      met[lane] = std::max(met[lane], thread.metLane[lane]);
    met[thread.getLane()] = now;
  });
  forEachLane([&](Thread &thread) { thread.metLane = met; });
}

bool Block::wakeThreads() {
  bool isAnyReady = false;
  for (Thread &thread : threads) {
    if (thread.state == State::Paused ||
        (thread.state == State::Spinning &&
         thread.changesSeen != core.numChanges)) {
      thread.state = State::Ready;
      thread.budget = accessesPerTurn;
      thread.isInStep = false;
    }
    isAnyReady |= thread.state == State::Ready;
  }
  return isAnyReady;
}

Block::Outcome Block::run() {
  while (true) {
    for (size_t first = 0; first < threads.size(); first += warpSize)
      runWarp(std::span(threads).subspan(
          first, std::min<size_t>(warpSize, threads.size() - first)));
    if (isCalledOff() || numIdlePolls >= maxIdlePolls) {
      numIdlePolls = 0;
      wakeThreads();
      return Outcome::Polling;
    }
    if (wakeThreads())
      continue;
    if (std::ranges::count(threads, State::Spinning, &Thread::state))
      return Outcome::Stuck;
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

void Block::requireOrder() {
  if (!core.isCalledOff)
    return;
  *core.isCalledOff = true;
  currentThread->exit();
}

std::string Block::describe(uint32_t block, unsigned thread) const {
  const Launch &owner = core.findLaunch(block);
  std::string text = concat(
      "thread (", joinWith(toCoordinates(thread, owner.shape.block), ", "),
      ") of block (",
      joinWith(toCoordinates(block - owner.firstBlock, owner.shape.grid), ", "),
      ')');
  if (&owner == &launch)
    return text;
  unsigned line = getManifest().sites[owner.site].line;
  text += line ? concat(" of the launch on line ", line) : " of a launch";
  text += ", which this launch does not wait for";
  return text;
}

bool Block::isOrderedAcross(const Stamp &access, const Thread &thread) const {
  return launch.follows(core.findLaunch(access.block)) ||
         (access.time <= thread.acquired && isReleased(access));
}

// One time stands for all that a thread has acquired, where a vector clock
// would have an entry for every thread of the grid. That can order too much,
// and so miss a race between users of atomics, but never too little.
bool Block::isReleased(const Stamp &access) const {
  auto found = core.releases.find(access.block);
  return found != core.releases.end() &&
         (access.time < found->second.ofBlock ||
          access.time < found->second.ofThread[access.thread]);
}

void Block::release(const Thread &thread) {
  Releases &releases = core.releases[number];
  releases.ofThread.resize(threads.size());
  releases.ofBlock = barrierTime;
  unsigned first = thread.id - thread.getLane();
  for (unsigned id = first; id < first + warpSize && id < threads.size(); ++id)
    releases.ofThread[id] =
        std::max({releases.ofThread[id], warpTimes[first / warpSize],
                  thread.metLane[id - first]});
  releases.ofThread[thread.id] = ++core.time;
}
