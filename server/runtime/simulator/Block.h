//===- Block.h - A block and its threads ----------------------------------===//
//
// A block runs its threads warp by warp and lane by lane, each until it has to
// wait, so the same input always gives the same execution.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_BLOCK_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_BLOCK_H

#include "server/runtime/simulator/Launch.h"
#include "server/runtime/simulator/Route.h"
#include <boost/context/fiber.hpp>
#include <span>

namespace mlir::gpulsp::runtime {

/// Computes the `result` of each of `lanes` once all have arrived.
using WarpAction = void (*)(std::span<Thread> warp, uint32_t lanes);

/// What is used at each barrier comes first, to share a cache line.
struct alignas(64) Thread {
  enum class State : uint8_t {
    Ready,
    /// Has run for long, and lets the other warps have a turn.
    Paused,
    /// In a loop that only a change of memory can end.
    Spinning,
    AtWarpOp,
    AtBarrier,
    AtNamedBarrier,
    Exited,
  };

  unsigned getLane() const { return id % warpSize; }
  /// Lets others run until the thread is ready again.
  [[gnu::always_inline]] inline void wait(State reason, SiteId where);
  /// Waits for those of `lanes` that have not exited, then runs `action`. With
  /// no `lanes`, meets those that come to the same op. Orders no memory.
  void meetWarp(SiteId where, uint32_t lanes, WarpAction action);
  /// Lets the other lanes catch up, as its part of the log is full.
  void makeRoomInLog(SiteId where);
  /// In a loop that only a change of memory can end, goes round again.
  void repeatWait(SiteId where);
  /// These two enclose a strong access. Waiting threads get to see each value
  /// of their flag, and none runs ahead before the others have looked.
  /// Otherwise they would acquire more than their waits ask for.
  void letPollersLook(const AccessInfo &access, const char *address);
  void finishStrongAccess(const AccessInfo &access, const char *address,
                          bool changes);
  [[noreturn]] void exit();

  Block *block;
  /// Empty unless it waits in the middle of a step.
  boost::context::fiber fiber;
  /// That of its present step.
  boost::context::stack_context stack;
  uint64_t result;
  unsigned id;
  /// Where it waits.
  SiteId site;
  /// Of its last `Resumption`.
  uint32_t step;
  /// How much of its turn is used up, in accesses.
  uint32_t effort;
  State state;
  /// Whether it is in step with its warp, so that its traffic can be counted.
  bool isInStep;
  /// Has arrived at a barrier that lacks further warps.
  bool isHeld;
  /// The barrier's number, if threads may reach it by different ops.
  std::optional<uint8_t> barrierName;

  /// How often it has met others, from whom it may have learnt something.
  uint64_t numMeetings;
  /// What it waits for and brings along.
  uint64_t changesSeen;
  /// The place of its last strong read, and whether it has read that in vain.
  const char *flag;
  bool isPolling;
  uint32_t warpLanes;
  WarpAction warpAction;
  void *operands;

  std::array<uint32_t, 3> position;
  std::vector<std::span<char>> privateArrays;
  /// A flag for each byte of its frame, and then of its stack from the top.
  std::vector<char> unwritten;

  Knowledge knowledge;
  /// What its last strong read saw for each scope, and that read's flags.
  std::array<std::pair<PointId, uint32_t>, numScopes> lastSeen;

  /// The `cp.async`s that it has not waited for, oldest first.
  struct Copy {
    SiteId site;
    std::span<char> source, target;
    uint32_t group;
  };
  std::vector<Copy> copies;
  uint32_t numCopyGroups;
};

/// The thread that is running on this core.
extern constinit thread_local Thread *currentThread;

/// Can be started again and again, for the blocks of one launch.
struct Block {
  enum class Outcome {
    Finished,
    /// Keeps reading atomics that do not change.
    Polling,
    /// Cannot go on until another block changes memory.
    Stuck,
  };

  Block(Core &core, Launch &launch);
  ~Block();

  void start(int64_t index);
  Outcome run();

  std::span<char> getFrame(const Thread &thread) const {
    return {frames.get() + thread.id * frameBytes, frameBytes};
  }
  size_t getNumStacks() const { return stacks.size(); }
  void beginEpoch() {
    epoch = core.epochs.begin(number);
    lane.present = Cell({.epoch = epoch}).getUpperHalf();
  }
  /// The workgroup array or global buffer whose capacity holds `address`.
  Buffer *findBuffer(const char *address);
  Route &getRoute(const AccessInfo &access) {
    return routes[access.window != AccessInfo::noWindow
                      ? access.window
                      : AccessInfo::numWindows +
                            (2 * access.site + bool(access.flags & Writes)) %
                                128];
  }
  bool isLogFull() const { return lane.nextEntry >= lane.endOfLog; }
  void log(const Route &route, uint32_t round, const char *address) {
    *lane.nextEntry = RequestLog::makeEntry(route.key, round, address);
    lane.nextEntry += LaneState::entryStride;
  }
  /// To be called when a buffer or its cells go away.
  void forgetRoutes();

  /// To be called before doing anything whose order among blocks shows. While
  /// blocks run in parallel it does not return, and the launch starts over on
  /// one core.
  void requireOrder();

  /// `thread (1, 0, 0) of block (2, 0, 0)`.
  std::string describe(uint32_t block, unsigned thread) const {
    return launch.describe(block, thread);
  }

  Core &core;
  Launch &launch;
  /// Its place in the grid, and its number among the blocks of all launches.
  Coordinates position;
  uint32_t number;
  /// The present one, and the one that began when all of it last met.
  Epoch epoch, barrierEpoch;
  std::vector<Thread> threads;
  /// By the index of the module's array, then the dynamic one.
  std::deque<Buffer> sharedArrays;
  /// Both are for those arrays.
  HistoryStore histories;
  Publications publications;

  /// What has arrived at each barrier that counts threads.
  struct NamedBarrier {
    uint32_t numThreads;
    uint64_t counts;
    Meeting meeting;
  };
  std::array<NamedBarrier, 16> namedBarriers;
  unsigned numIdlePolls;
  /// A thread has failed an assertion, which explains why it is missing.
  bool hasTrapped;
  LaneState lane = {};

private:
  friend Thread;
  using Fiber = boost::context::fiber;

  [[noreturn]] void runSteps(boost::context::stack_context stack);
  void enter(Thread &thread);
  Thread *passTurn(Thread &thread);
  Fiber &getFiber(Thread *thread);
  [[gnu::noinline]] void createFiber(Thread &thread);
  [[gnu::always_inline]] inline void switchTo(Fiber &target, Fiber &own);
  uint32_t runWarp(std::span<Thread> warp);
  bool releaseWarpOps(std::span<Thread> warp);
  bool wakeThreads();

  bool releaseBarrier();
  void reportDeadlock();
  void reportMissing(const Thread &waiting, const Thread &missing,
                     bool isDeadlock);
  void beginInterval();
  bool isCalledOff() const { return core.attempt && core.attempt->isCalledOff; }

  std::array<Route, AccessInfo::numWindows + 128> routes = {};
  size_t frameBytes;
  Pages frames;
  /// All that it has taken, and those of them that no fiber is on.
  std::vector<boost::context::stack_context> stacks, freeStacks;
  /// The caller of `run` while a thread runs.
  Fiber scheduler;
  /// Where the fiber that is being left is to be kept.
  Fiber *suspended;
};

inline void Block::enter(Thread &thread) {
  currentThread = &thread;
  lane.threadBits = Cell({.thread = thread.id}).getLowerHalf();
  lane.nextEntry = core.requests.getFirstEntry(thread.getLane());
}

/// Returns the next lane that is ready, which is then the running thread.
inline Thread *Block::passTurn(Thread &thread) {
  if (thread.isInStep)
    core.requests.closeLane(thread.getLane(), lane.nextEntry);
  for (Thread *next = &thread + 1;
       next != std::to_address(threads.end()) && next->getLane(); ++next)
    if (next->state == Thread::State::Ready) {
      enter(*next);
      return next;
    }
  return nullptr;
}

/// Null stands for the scheduler.
inline Block::Fiber &Block::getFiber(Thread *thread) {
  if (thread && !thread->fiber)
    createFiber(*thread);
  return thread ? thread->fiber : scheduler;
}

void Block::switchTo(Fiber &target, Fiber &own) {
  suspended = &own;
  Fiber left = std::move(target).resume();
  // Whatever was there is abandoned: destroying it would unwind a kernel.
  std::construct_at(suspended, std::move(left));
}

// Inlined, since each return after a switch of stacks is mispredicted.
void Thread::wait(State reason, SiteId where) {
  state = reason;
  site = where;
  block->switchTo(block->getFiber(block->passTurn(*this)), fiber);
}

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_BLOCK_H
