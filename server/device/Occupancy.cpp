//===- Occupancy.cpp - How full a multiprocessor can be -------------------===//

#include "server/device/Occupancy.h"
#include "server/device/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#ifdef GPULSP_HAS_CUDA_HEADERS
#include <cuda_occupancy.h>
#endif

using namespace mlir;
using namespace mlir::gpulsp;

/// `1 MiB`, `512 KiB`, `1000 B`.
static std::string spellBytes(int64_t bytes) {
  for (auto [shift, unit] : {std::pair(20, " MiB"), {10, " KiB"}})
    if (bytes % (1 << shift) == 0)
      return std::to_string(bytes >> shift) + unit;
  return std::to_string(bytes) + " B";
}

/// A warp gets registers in steps of 8 a thread, from one of four equal files.
static int64_t getMostThreads(const Target &target, int64_t registers) {
  int64_t perWarp =
      llvm::alignTo(std::max<int64_t>(registers, 1), 8) * target.subgroupSize;
  return target.registersPerMultiprocessor / 4 / perWarp * 4 *
         target.subgroupSize;
}

std::optional<std::string>
gpulsp::whyCannotLaunch(const Target &target, const Resources &resources,
                        int64_t blockThreads, int64_t dynamicSharedMemory) {
  if (resources.stackFrame > target.maxLocalMemory)
    return llvm::formatv(
        "a thread needs {0} of local memory, but the limit is {1}",
        spellBytes(resources.stackFrame), spellBytes(target.maxLocalMemory));
  if (blockThreads > target.maxThreadsPerBlock)
    return llvm::formatv("a block has {0} threads, but the limit is {1}",
                         blockThreads, target.maxThreadsPerBlock);
  if (int64_t most = getMostThreads(target, resources.registers);
      blockThreads > most)
    return llvm::formatv("{0} registers × {1} threads do not fit in a block, "
                         "which can have at most {2} such threads",
                         resources.registers, blockThreads, most);
  if (dynamicSharedMemory >
      target.maxSharedMemory - resources.staticSharedMemory)
    return "a block can have at most " + spellBytes(target.maxSharedMemory) +
           " of shared memory";
  return std::nullopt;
}

llvm::Expected<Occupancy>
gpulsp::computeOccupancy(const Target &target, const Resources &resources,
                         int64_t blockThreads, int64_t dynamicSharedMemory) {
#ifdef GPULSP_HAS_CUDA_HEADERS
  cudaOccDeviceProp device;
  device.computeMajor = target.capability / 10;
  device.computeMinor = target.capability % 10;
  device.maxThreadsPerBlock = target.maxThreadsPerBlock;
  device.maxThreadsPerMultiprocessor = target.maxThreadsPerMultiprocessor;
  device.regsPerBlock = target.registersPerMultiprocessor;
  device.regsPerMultiprocessor = target.registersPerMultiprocessor;
  device.warpSize = target.subgroupSize;
  device.sharedMemPerBlock = target.maxStaticSharedMemory;
  device.sharedMemPerMultiprocessor = target.sharedMemoryPerMultiprocessor;
  device.numSms = 1;
  device.sharedMemPerBlockOptin = target.maxSharedMemory;
  device.reservedSharedMemPerBlock =
      target.sharedMemoryPerMultiprocessor - target.maxSharedMemory;

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = target.maxThreadsPerBlock;
  kernel.numRegs = resources.registers;
  kernel.sharedSizeBytes = resources.staticSharedMemory;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = dynamicSharedMemory;
  kernel.numBlockBarriers = 1;

  cudaOccDeviceState state;
  cudaOccResult result;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(
          &result, &device, &kernel, &state, blockThreads, dynamicSharedMemory))
    return llvm::createStringError("no occupancy for this launch on " +
                                   target.name);

  int64_t blocks = result.activeBlocksPerMultiprocessor;
  int64_t percent = 100 * blocks *
                    llvm::alignTo(blockThreads, target.subgroupSize) /
                    target.maxThreadsPerMultiprocessor;
  SmallVector<StringRef> limits;
  for (auto [factor, name] : {std::pair(OCC_LIMIT_REGISTERS, "registers"),
                              {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
                              {OCC_LIMIT_WARPS, "block size"},
                              {OCC_LIMIT_BLOCKS, "the number of blocks"}})
    if (percent < 100 && result.limitingFactors & factor)
      limits.push_back(name);
  return Occupancy{blocks, percent, llvm::join(limits, " and ")};
#else
  return llvm::createStringError("occupancy needs cuda_occupancy.h; " +
                                 howToGetToolkit + ", and build again");
#endif
}
