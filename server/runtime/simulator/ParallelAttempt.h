//===- ParallelAttempt.h - Blocks on several cores at once ----------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_PARALLELATTEMPT_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_PARALLELATTEMPT_H

#include "server/runtime/simulator/UndoLog.h"
#include <thread>

namespace mlir::gpulsp::runtime {

/// What those blocks have in common.
struct ParallelAttempt {
  explicit ParallelAttempt(size_t numCores) : progress(numCores) {}

  /// Returns once all blocks before `index` are over, or all is called off.
  void waitForTurn(int64_t index) const {
    for (const Progress &core : progress)
      while (core.index < index && !isCalledOff)
        std::this_thread::yield();
  }

  std::atomic<bool> isCalledOff = false;
  UndoLog undoLog;
  /// The block that a core runs. It has finished its earlier ones.
  struct alignas(64) Progress {
    std::atomic<int64_t> index = 0;
  };
  std::vector<Progress> progress;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_PARALLELATTEMPT_H
