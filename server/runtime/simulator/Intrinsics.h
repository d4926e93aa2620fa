//===- Intrinsics.h - What a running thread can do ------------------------===//
//
// The meaning of the instructions that concern more than a thread's registers.
// Compiled kernels call these by name, and the CPU driver calls them for PTX.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_INTRINSICS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_INTRINSICS_H

#include "server/runtime/simulator/Block.h"
#include "server/runtime/simulator/Taints.h"

namespace mlir::gpulsp::runtime {

/// A thread's part in one of its block's numbered barriers.
struct Arrival {
  unsigned name;
  /// Zero for all that have not exited.
  uint32_t numThreads;
  bool predicate;
  bool waits;
};
uint32_t arriveAtBarrier(SiteId site, BarrierOp op, Arrival arrival);

struct WarpResult {
  /// Bit 32 of a shuffle's says whether its source was in range.
  uint64_t value;
  uint32_t taintedBits, origin;
};

/// Prints as `vprintf` does, and returns the bytes of `data` that it has read.
std::span<const char> printFormatted(const char *format, const char *data,
                                     int32_t &numArguments);

/// Reports that the running thread cannot go on, and ends it.
[[noreturn]] void trap(SiteId site, const std::string &what,
                       const char *code = "run-failed");

} // namespace mlir::gpulsp::runtime

extern "C" {

/// `number` is a `SpecialRegister`.
uint32_t gpulspReadRegister(uint32_t number);
void gpulspAddPrivateArray(char *data, uint64_t bytes);
char *gpulspAllocate(uint32_t site, uint64_t bytes);
void gpulspFree(uint32_t site, char *data);

/// A barrier that all threads of the block must reach by the same op.
uint32_t gpulspBarrier(uint32_t site, mlir::gpulsp::BarrierOp op,
                       uint32_t predicate);
uint32_t gpulspActiveMask(uint32_t site);
/// The last two are the taint of `value`.
mlir::gpulsp::runtime::WarpResult
gpulspWarpOp(uint32_t site, mlir::gpulsp::WarpOp op, uint32_t lanes,
             uint32_t value, uint32_t offset, uint32_t clamp,
             uint32_t taintedBits, uint32_t origin);
void gpulspRepeatWait(uint32_t site, uint64_t changesSeen);

void gpulspCopyAsync(uint32_t site, char *to, char *from, uint32_t bytes,
                     uint32_t sourceBytes);
void gpulspCommitCopies();
void gpulspWaitForCopies(uint32_t numGroupsLeft);

int32_t gpulspPrintf(const char *formatAddress, const char *data);
void gpulspFailAssertion(uint32_t site, const char *message, const char *file,
                         uint32_t line, const char *function);
void gpulspTrap(uint32_t site);

} // extern "C"

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_INTRINSICS_H
