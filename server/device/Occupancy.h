//===- Occupancy.h - How full a multiprocessor can be ---------------------===//

#ifndef GPULSP_SERVER_DEVICE_OCCUPANCY_H
#define GPULSP_SERVER_DEVICE_OCCUPANCY_H

#include "server/device/Ptxas.h"

namespace mlir::gpulsp {

struct Occupancy {
  int64_t blocks;
  /// Of the warps that a multiprocessor can hold.
  int64_t percent;
  /// `registers`, `shared memory`; empty at 100 percent.
  std::string limitedBy;
};

/// Why the driver would refuse to launch a kernel, if it would.
std::optional<std::string> whyCannotLaunch(const Target &target,
                                           const Resources &resources,
                                           int64_t blockThreads,
                                           int64_t dynamicSharedMemory);

/// Asks NVIDIA's calculator, and fails in a build that lacks it.
llvm::Expected<Occupancy> computeOccupancy(const Target &target,
                                           const Resources &resources,
                                           int64_t blockThreads,
                                           int64_t dynamicSharedMemory);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_OCCUPANCY_H
