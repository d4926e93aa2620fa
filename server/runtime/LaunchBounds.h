//===- LaunchBounds.h - What a kernel demands of its launches -------------===//

#ifndef GPULSP_SERVER_RUNTIME_LAUNCHBOUNDS_H
#define GPULSP_SERVER_RUNTIME_LAUNCHBOUNDS_H

#include "passes/Lowering/RuntimeInterface.h"
#include "server/runtime/Text.h"
#include <algorithm>

namespace mlir::gpulsp::runtime {

/// Says which of a kernel's `bounds` a launch breaks. Empty if there is none.
inline std::string findBrokenBound(const LaunchBounds &bounds,
                                   const LaunchShape &shape) {
  if (bounds.block[0] && !std::ranges::equal(bounds.block, shape.block))
    return concat("the block's size is ", joinWith(shape.block, "x"),
                  ", but the kernel requires ", joinWith(bounds.block, "x"));
  if (bounds.maxThreads && shape.getBlockThreads() > bounds.maxThreads)
    return concat("the number of threads in a block is ",
                  shape.getBlockThreads(), ", but the kernel allows ",
                  bounds.maxThreads);
  if (int64_t blocks = shape.cluster[0] * shape.cluster[1] * shape.cluster[2];
      bounds.maxClusterBlocks && blocks > bounds.maxClusterBlocks)
    return concat("the number of blocks in a cluster is ", blocks,
                  ", but the kernel allows ", bounds.maxClusterBlocks);
  if (!bounds.cluster[0])
    return "";
  if (!std::ranges::equal(bounds.cluster, shape.cluster))
    return concat("the cluster's size is ", joinWith(shape.cluster, "x"),
                  ", but the kernel requires ", joinWith(bounds.cluster, "x"));
  for (unsigned axis = 0; axis < 3; ++axis)
    if (shape.cluster[axis] > 0 && shape.grid[axis] % shape.cluster[axis])
      return concat("the kernel's clusters of ", joinWith(shape.cluster, "x"),
                    " do not divide the grid of ", joinWith(shape.grid, "x"));
  return "";
}

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_LAUNCHBOUNDS_H
