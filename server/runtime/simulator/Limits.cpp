//===- Limits.cpp - What a GPU would refuse to launch ---------------------===//

#include "server/runtime/simulator/Limits.h"
#include "server/runtime/Text.h"
#include <unistd.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

std::string runtime::findExceededLimit(const Limits &limits,
                                       int64_t staticSharedBytes,
                                       int64_t localBytes,
                                       const LaunchShape &shape) {
  std::string why;
  auto check = [&](const std::string &what, int64_t value, int64_t min,
                   int64_t max) {
    if (why.empty() && (value < min || value > max))
      why = concat(what, " is ", value, ", but ", limits.arch, " allows ", min,
                   " to ", max);
  };
  int64_t clusterBlocks = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    char name = "xyz"[axis];
    check(concat("the grid's size in ", name), shape.grid[axis], 1,
          limits.grid[axis]);
    check(concat("the block's size in ", name), shape.block[axis], 1,
          limits.block[axis]);
    check(concat("the cluster's size in ", name), shape.cluster[axis], 1,
          limits.clusterBlocks);
    if (!why.empty())
      return why;
    clusterBlocks *= shape.cluster[axis];
    if (shape.grid[axis] % shape.cluster[axis])
      return concat("clusters do not divide the grid in ", name);
  }
  check("the number of threads in a block", shape.getBlockThreads(), 1,
        limits.blockThreads);
  check("the number of blocks in a cluster", clusterBlocks, 1,
        limits.clusterBlocks);
  check("the size of static workgroup memory", staticSharedBytes, 0,
        limits.staticSharedBytes);
  check("the size of dynamic workgroup memory", shape.dynamicSharedBytes, 0,
        limits.sharedBytes - staticSharedBytes);
  check("the size of a thread's local memory", localBytes, 0,
        limits.localBytes);
  return why;
}

size_t runtime::getMaxBufferBytes() {
  // With its shadow and a copy to go back to, it can take eight times its size.
  return sysconf(_SC_PHYS_PAGES) / 8 * sysconf(_SC_PAGESIZE);
}

std::string runtime::findExceededLimit(size_t bufferBytes) {
  size_t limit = getMaxBufferBytes();
  if (bufferBytes <= limit)
    return "";
  return concat("a buffer of ", bufferBytes,
                " bytes is too large to simulate; this machine has memory for ",
                limit);
}
