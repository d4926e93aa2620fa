//===- Limits.cpp - What a GPU would refuse to launch ---------------------===//

#include "server/runtime/simulator/Limits.h"
#include "server/runtime/Text.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

void runtime::checkLimits(SiteId site, const KernelInfo &kernel,
                          const LaunchShape &shape) {
  const Limits &limits = getManifest().limits[kernel.module];
  auto check = [&](const std::string &what, int64_t value, int64_t min,
                   int64_t max) {
    if (value < min || value > max)
      fail(site,
           concat(what, " is ", value, ", but ", limits.arch, " allows ", min,
                  " to ", max),
           "launch-limit");
  };
  int64_t clusterBlocks = 1, staticBytes = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    char name = "xyz"[axis];
    check(concat("the grid's size in ", name), shape.grid[axis], 1,
          limits.grid[axis]);
    check(concat("the block's size in ", name), shape.block[axis], 1,
          limits.block[axis]);
    check(concat("the cluster's size in ", name), shape.cluster[axis], 1,
          limits.clusterBlocks);
    clusterBlocks *= shape.cluster[axis];
    if (shape.grid[axis] % shape.cluster[axis])
      fail(site, concat("clusters do not divide the grid in ", name),
           "launch-limit");
  }
  for (int64_t bytes : kernel.sharedArrays)
    staticBytes += bytes;
  check("the number of threads in a block", shape.getBlockThreads(), 1,
        limits.blockThreads);
  check("the number of blocks in a cluster", clusterBlocks, 1,
        limits.clusterBlocks);
  check("the size of static workgroup memory", staticBytes, 0,
        limits.staticSharedBytes);
  check("the size of dynamic workgroup memory", shape.dynamicSharedBytes, 0,
        limits.sharedBytes - staticBytes);
  check("the size of a thread's local memory", kernel.privateBytes, 0,
        limits.localBytes);
}
