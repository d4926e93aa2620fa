//===- Launch.h - One launch of a kernel ----------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_LAUNCH_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_LAUNCH_H

#include "server/runtime/simulator/Memory.h"
#include "server/runtime/simulator/Requests.h"
#include "server/runtime/simulator/Streams.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <unordered_map>

namespace mlir::gpulsp::runtime {

using Coordinates = std::array<int64_t, 3>;

/// The position of the `index`th cell of a box, with x varying fastest.
inline Coordinates toCoordinates(int64_t index, const int64_t (&sizes)[3]) {
  return {index % sizes[0], index / sizes[0] % sizes[1],
          index / sizes[0] / sizes[1]};
}

/// Runs one thread, given the parameters.
using KernelCode = std::function<void(const char *)>;

/// An asynchronous copy is a launch too, of one block and with no kernel.
struct Launch {
  /// Its place among the launches of the program, from 1.
  uint64_t number;
  SiteId site;
  std::optional<KernelInfo> kernel;
  KernelCode code;
  std::vector<char> parameters;
  LaunchShape shape;
  WorkId work;
  StreamClock after;
  uint32_t firstBlock;
  std::atomic<int64_t> numStarted = 0, numFinished = 0;

  bool isOver() const { return numFinished == shape.getNumBlocks(); }
  bool follows(const Launch &other) const {
    return &other != this && after.includes(other.work);
  }
};

/// What a block has published by atomics: the accesses of each thread up to a
/// time, and those of all its threads before a barrier.
struct Releases {
  std::vector<uint32_t> ofThread;
  uint32_t ofBlock = 0;
};

/// What the blocks that run on one core have in common.
struct Core {
  explicit Core(GlobalMemory &memory) : memory(memory) {}

  /// The launch that `block` belongs to.
  const Launch &findLaunch(uint32_t block) const {
    return *std::prev(
        std::ranges::upper_bound(*launches, block, {}, &Launch::firstBlock));
  }

  GlobalMemory &memory;
  /// The launches that may overlap, oldest first. Blocks before `firstBlock`
  /// happened before all of them.
  const std::deque<Launch> *launches = nullptr;
  uint32_t firstBlock = 1;

  /// Advances at each point of synchronisation.
  uint32_t time = 1;
  std::unordered_map<uint32_t, Releases> releases;
  /// How many accesses have changed memory.
  uint64_t numChanges = 0;

  bool hasHung = false;

  bool countsTraffic = false;
  RequestLog requests;
  TrafficTotals traffic;

  /// Set while other cores run blocks too; any of them can call that off.
  std::atomic<bool> *isCalledOff = nullptr;
  /// What to restore then.
  struct Undo {
    /// Saves the cell at `offset`.
    Undo(Buffer &buffer, size_t offset) : buffer(&buffer), offset(offset) {
      std::copy_n(buffer.begin + offset, 1 << buffer.cellShift, data);
      if (buffer.written)
        std::copy_n(buffer.written + offset, 1 << buffer.cellShift, written);
    }
    void restore() const {
      std::copy_n(data, 1 << buffer->cellShift, buffer->begin + offset);
      if (buffer->written)
        std::copy_n(written, 1 << buffer->cellShift, buffer->written + offset);
    }

    Buffer *buffer;
    size_t offset;
    char data[4], written[4];
  };
  std::vector<Undo> undoLog;
  /// A buffer whose cells must be split before blocks can share it.
  Buffer *tooCoarse = nullptr;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_LAUNCH_H
