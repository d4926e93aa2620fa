//===- Block.h - A block and its threads ----------------------------------===//
//
// Each thread is a fiber. A block runs them warp by warp and lane by lane, each
// until it has to wait, so the same input always gives the same execution.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_BLOCK_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_BLOCK_H

#include "server/runtime/simulator/Launch.h"
#include <boost/context/fiber.hpp>
#include <span>

namespace mlir::gpulsp::runtime {

struct Block;
struct Thread;

constexpr int accessesPerTurn = 1 << 16;

/// Computes the `result` of each of `lanes` once all have arrived.
using WarpAction = void (*)(std::span<Thread> warp, uint32_t lanes);

struct Thread {
  enum class State {
    Ready,
    /// Has run for long, and lets the others have a turn.
    Paused,
    /// In a loop that only a change of memory can end.
    Spinning,
    AtWarpOp,
    AtBarrier,
    AtNamedBarrier,
    Exited,
  };

  unsigned getLane() const { return id % warpSize; }
  /// Hands control to the block until the thread is ready again.
  void wait(State reason, SiteId where);
  /// Waits for those of `lanes` that have not exited, then runs `action`. With
  /// no `lanes`, meets those that come to the same op, and orders nothing.
  void meetWarp(SiteId where, uint32_t lanes, WarpAction action);
  [[noreturn]] void exit();

  Block *block;
  unsigned id;
  State state;
  /// Where it waits.
  SiteId site;
  /// The accesses left until it pauses.
  int budget;
  /// Whether it is in step with its warp, so that its traffic can be counted.
  bool isInStep;
  /// It has acquired what was released up to this time.
  uint32_t acquired;
  /// For each lane of its warp, when the two last met in a part of the warp.
  std::array<uint32_t, warpSize> metLane;
  std::vector<std::span<char>> privateArrays;

  /// What it waits for, brings along and takes away.
  uint64_t changesSeen;
  uint32_t warpLanes;
  WarpAction warpAction;
  void *operands;
  uint64_t result;
  /// The barrier's number, if threads may reach it by different ops.
  std::optional<unsigned> barrierName;
  /// Has arrived at a barrier that lacks further warps.
  bool isHeld;
  /// How often it has met others, from whom it may have learnt something.
  uint64_t numMeetings;

  /// The targets of its `cp.async`s that it has not waited for, oldest first.
  struct Copy {
    std::span<char> target;
    uint32_t group;
  };
  std::vector<Copy> copies;
  uint32_t numCopyGroups;

  boost::context::stack_context stack;
  /// The thread while it waits, and the block while the thread runs.
  boost::context::fiber other;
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

  /// Whether `access` happened before what `thread` does now.
  bool isOrdered(const Stamp &access, const Thread &thread) const {
    if (access.block != number)
      return access.block < core.firstBlock || isOrderedAcross(access, thread);
    if (access.time < barrierTime)
      return true;
    if (access.thread == thread.id)
      return access.time != Stamp::inFlight;
    unsigned warp = access.thread / warpSize;
    if (warp == thread.id / warpSize &&
        (access.time < warpTimes[warp] ||
         access.time < thread.metLane[access.thread % warpSize]))
      return true;
    return access.time <= thread.acquired && isReleased(access);
  }
  /// The workgroup array or global buffer whose capacity holds `address`.
  Buffer *findBuffer(const char *address);
  Buffer *&getLastBuffer(SiteId site) {
    return lastBuffers[site % lastBuffers.size()];
  }
  /// Publishes all that happened before what `thread` does now.
  void release(const Thread &thread);

  /// To be called before doing anything whose order among blocks shows. While
  /// blocks run in parallel it does not return, and the launch starts over on
  /// one core.
  void requireOrder();

  /// `thread (1, 0, 0) of block (2, 0, 0)`.
  std::string describe(uint32_t block, unsigned thread) const;

  Core &core;
  Launch &launch;
  /// Its place in the grid, and its number among the blocks of all launches.
  Coordinates position;
  uint32_t number;
  std::vector<Thread> threads;
  /// By the index of the module's array, then the dynamic one.
  std::deque<Buffer> sharedArrays;
  /// The buffer that a site used last, by the site's low bits.
  std::array<Buffer *, 64> lastBuffers = {};

  /// When the whole block, and each whole warp, last met.
  uint32_t barrierTime;
  std::array<uint32_t, 32> warpTimes;
  /// What has arrived at each barrier that counts threads.
  struct NamedBarrier {
    uint32_t numThreads;
    uint64_t counts;
  };
  std::array<NamedBarrier, 16> namedBarriers;
  unsigned numIdlePolls;
  /// A thread has failed an assertion, which explains why it is missing.
  bool hasTrapped;

private:
  bool isOrderedAcross(const Stamp &access, const Thread &thread) const;
  bool isReleased(const Stamp &access) const;

  void resume(Thread &thread);
  void runWarp(std::span<Thread> warp);
  bool releaseWarpOps(std::span<Thread> warp);
  void synchronizeLanes(std::span<Thread> warp, uint32_t lanes, bool isWhole);
  bool wakeThreads();
  bool releaseBarrier();
  bool reportHeldThread();
  bool isCalledOff() const { return core.isCalledOff && *core.isCalledOff; }
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_BLOCK_H
