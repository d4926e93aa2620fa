//===- Launch.h - One launch of a kernel ----------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_LAUNCH_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_LAUNCH_H

#include "server/runtime/simulator/Epochs.h"
#include "server/runtime/simulator/ParallelAttempt.h"
#include "server/runtime/simulator/Requests.h"
#include "server/runtime/simulator/Streams.h"
#include "server/runtime/simulator/Synchronization.h"
#include <cstring>
#include <deque>
#include <functional>

namespace mlir::gpulsp::runtime {

using Coordinates = std::array<int64_t, 3>;

/// The position of the `index`th cell of a box, with x varying fastest.
inline Coordinates toCoordinates(int64_t index, const int64_t (&sizes)[3]) {
  return {index % sizes[0], index / sizes[0] % sizes[1],
          index / sizes[0] / sizes[1]};
}

/// Runs a thread from `step` on, and returns the bits of a `Resumption`. It is
/// given the parameters, and the thread's frame twice.
using KernelSignature = uint64_t(const char *, char *, char *, uint32_t step);
using KernelCode = std::function<KernelSignature>;

/// An asynchronous copy is a launch too, of one block and with no kernel.
struct Launch {
  bool isOver() const { return numFinished == shape.getNumBlocks(); }
  bool follows(const Launch &other) const {
    return &other != this && after.includes(other.work);
  }
  /// Whether the host waits for it before anything else starts.
  bool isSynchronous() const { return work.stream == defaultStream; }
  /// A number that `block` shares with the other blocks of its `scope`.
  uint32_t getGroup(uint32_t block, Scope scope) const;
  /// `thread (1, 0, 0) of block (2, 0, 0)`.
  std::string describe(uint32_t block, unsigned thread) const;

  /// Decides from the kernel and its parameters what the checks must keep.
  void planChecks(GlobalMemory &memory);
  bool mayWrite(const Buffer &buffer) const;

  /// Its place among the launches of the program, from 1.
  uint64_t number;
  SiteId site;
  std::optional<KernelInfo> kernel;
  KernelCode code;
  std::vector<char> parameters;
  LaunchShape shape;
  WorkId work;
  StreamClock after;
  /// Blocks are numbered from 1 through all launches that may overlap.
  uint32_t firstBlock;
  /// All later epochs are its own, unless this is 0.
  Epoch firstEpoch = 0;
  /// Whether it waits for all earlier launches.
  bool followsAll = false;
  std::atomic<int64_t> numStarted = 0, numFinished = 0;

  /// Whether an atomic of it can order anything.
  bool followsAtomics = false;
  /// Whether only barriers of a whole block order its threads. Then two or
  /// three accesses of a kind stand for all of them.
  bool hasSimpleOrder = true;
  /// Nothing if it may write any.
  std::optional<std::vector<const Buffer *>> writtenBuffers;
};

/// What the blocks that run on one core have in common.
struct Core {
  /// The launch that `block` belongs to.
  const Launch &findLaunch(uint32_t block) const {
    return *std::prev(
        std::ranges::upper_bound(launches, block, {}, &Launch::firstBlock));
  }
  bool areInScope(uint32_t a, uint32_t b, Scope scope) const {
    return scope == Scope::Device || a == b ||
           findLaunch(a).getGroup(a, scope) == findLaunch(b).getGroup(b, scope);
  }
  /// Drops all that is known of the order of accesses so far.
  void forgetBlocks();
  void assign(char *place, const char *value, size_t bytes) {
    numChanges += std::memcmp(place, value, bytes) != 0;
    std::memcpy(place, value, bytes);
  }

  GlobalMemory &memory;
  /// Those since the last point at which all earlier ones were over.
  const std::deque<Launch> &launches;
  bool countsTraffic;
  Epochs epochs = {};
  /// Set while other cores run blocks too.
  ParallelAttempt *attempt = nullptr;

  OrderGraph order = {};
  /// Both are for global memory.
  Publications publications = {};
  HistoryStore histories = {};
  RequestLog requests = {};

  /// How many accesses have changed memory.
  uint64_t numChanges = 0;
  /// What suspended threads wait for, and whether they have yet to see its
  /// value.
  struct PolledFlag {
    unsigned numPollers;
    bool isNew;
  };
  std::unordered_map<const char *, PolledFlag> polledFlags = {};
  uint64_t launchThatAwaitedPollers = 0;
  /// A thread has paused only so that others see a flag.
  bool isTakingTurns = false;
  bool hasHung = false;
  /// An access that called off the attempt, since it would split cells.
  struct {
    Buffer *buffer = nullptr;
    size_t offset, bytes;
  } tooNarrow = {};
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_LAUNCH_H
