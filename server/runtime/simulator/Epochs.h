//===- Epochs.h - Handing out epochs --------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_EPOCHS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_EPOCHS_H

#include "server/runtime/simulator/Shadow.h"
#include <algorithm>

namespace mlir::gpulsp::runtime {

/// The epochs of one core, and which block each belongs to.
class Epochs {
public:
  /// For the `index`th of `count` cores that take over from this one. Each has
  /// its own remainder modulo a power of two, so none has to ask another.
  Epochs share(unsigned index, unsigned count) const {
    Epochs own;
    own.stride = std::bit_ceil(count);
    own.first = first;
    own.newest = newest + index;
    return own;
  }
  /// Goes on after all that `other` has handed out.
  void takeBack(const Epochs &other) {
    newest = std::max(newest, other.newest);
  }

  Epoch begin(uint32_t block) {
    newest += stride;
    if (newest >= lastEpoch) [[unlikely]]
      fail(0,
           "too many blocks and barriers to simulate without a wait for all "
           "launches",
           "too-large");
    if (turns.empty() || turns.back().block != block)
      turns.push_back({newest, block});
    return newest;
  }
  Epoch getNewest() const { return newest; }
  /// Accesses in earlier epochs happened before all that is still to come.
  Epoch getFirst() const { return first; }
  void forgetAll() {
    first = newest + 1;
    forgetBlocks();
  }
  void forgetBlocks() { turns.clear(); }

  /// 0 for a block that is forgotten, or that ran on another core.
  uint32_t findBlock(Epoch epoch) const {
    if ((epoch ^ newest) & (stride - 1))
      return 0;
    if (epoch >= turns.back().first)
      return turns.back().block;
    auto next = std::ranges::upper_bound(turns, epoch, {}, &Turn::first);
    return next == turns.begin() ? 0 : next[-1].block;
  }

private:
  struct Turn {
    Epoch first;
    uint32_t block;
  };

  Epoch first = 1, newest = 0;
  uint32_t stride = 1;
  std::vector<Turn> turns;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_EPOCHS_H
