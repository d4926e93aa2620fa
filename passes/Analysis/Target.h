//===- Target.h - Chips and their limits ----------------------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_TARGET_H
#define GPULSP_PASSES_ANALYSIS_TARGET_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <array>
#include <cstdint>

namespace mlir::gpulsp {

/// What one chip allows. Sizes of memory are in bytes.
struct Target {
  /// As `--arch` spells it: `sm_90`, `sm_90a`.
  StringRef name;
  /// The compute capability, times ten.
  unsigned capability;
  /// The first PTX version that has the chip, times ten.
  unsigned firstPtxVersion;

  int64_t subgroupSize;
  int64_t maxThreadsPerBlock;
  std::array<int64_t, 3> maxBlockSize, maxGridSize;
  /// With the opt-in to sizes above 8. Zero where there are no clusters.
  int64_t maxBlocksPerCluster;
  int64_t maxStaticSharedMemory;
  /// Static and dynamic together, in one block.
  int64_t maxSharedMemory;
  /// Of one thread.
  int64_t maxLocalMemory;
  int64_t maxParameterBytes;
  int64_t maxRegistersPerThread;

  int64_t registersPerMultiprocessor;
  int64_t maxThreadsPerMultiprocessor;
  int64_t sharedMemoryPerMultiprocessor;

  /// Whether this has all the instructions of `other`. Those of `sm_90` are on
  /// every later chip, those of `sm_100f` on the later `sm_10x` with a suffix,
  /// and those of `sm_90a` on no other.
  bool includes(const Target &other) const;

  /// Every target, oldest first.
  static ArrayRef<Target> getAll();
  /// The target that is assumed when none is named.
  static const Target &getDefault();
  /// The target with all the instructions of a GPU, or else the newest that the
  /// GPU runs.
  static const Target &getForGpu(unsigned capability);
  /// Null if no target has this name.
  static const Target *find(StringRef name);
  /// The target called `name`, or an error that lists the names.
  static llvm::Expected<const Target &> lookup(StringRef name);
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_TARGET_H
