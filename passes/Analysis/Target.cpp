//===- Target.cpp - Chips and their limits --------------------------------===//
//
// The figures are those of ptxas 13 and of NVIDIA's `cuda::arch_traits`:
// https://github.com/NVIDIA/cccl/blob/main/libcudacxx/include/cuda/__device/arch_traits.h
//
//===----------------------------------------------------------------------===//

#include "passes/Analysis/Target.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr Target nvidia(std::string_view name, unsigned capability,
                               unsigned firstPtxVersion,
                               int64_t residentThreads, int64_t sharedKib) {
  constexpr int64_t kib = 1024;
  // From sm_80 on, the driver keeps 1 KiB of each block for itself.
  int64_t sharedPerBlock = (sharedKib - (capability >= 80)) * kib;
  return {.name = name,
          .capability = capability,
          .firstPtxVersion = firstPtxVersion,
          .subgroupSize = 32,
          .maxThreadsPerBlock = 1024,
          .maxBlockSize = {1024, 1024, 64},
          .maxGridSize = {INT32_MAX, 65535, 65535},
          .maxBlocksPerCluster = capability >= 90 ? 16 : 0,
          .maxStaticSharedMemory =
              name.ends_with('a') ? sharedPerBlock : 48 * kib,
          .maxSharedMemory = sharedPerBlock,
          .maxLocalMemory = 512 * kib,
          .maxParameterBytes = 32764,
          .maxRegistersPerThread = 255,
          .registersPerMultiprocessor = 65536,
          .maxThreadsPerMultiprocessor = residentThreads,
          .sharedMemoryPerMultiprocessor = sharedKib * kib};
}

ArrayRef<Target> Target::getAll() {
  // clang-format off
  static constexpr Target targets[] = {
      nvidia("sm_75",    75, 63, 1024,  64),
      nvidia("sm_80",    80, 70, 2048, 164),
      nvidia("sm_86",    86, 71, 1536, 100),
      nvidia("sm_87",    87, 74, 1536, 164),
      nvidia("sm_88",    88, 90, 1536, 100),
      nvidia("sm_89",    89, 78, 1536, 100),
      nvidia("sm_90",    90, 78, 2048, 228),
      nvidia("sm_90a",   90, 80, 2048, 228),
      nvidia("sm_100",  100, 86, 2048, 228),
      nvidia("sm_100a", 100, 86, 2048, 228),
      nvidia("sm_100f", 100, 88, 2048, 228),
      nvidia("sm_103",  103, 88, 2048, 228),
      nvidia("sm_103a", 103, 88, 2048, 228),
      nvidia("sm_103f", 103, 88, 2048, 228),
      nvidia("sm_110",  110, 90, 1536, 228),
      nvidia("sm_110a", 110, 90, 1536, 228),
      nvidia("sm_110f", 110, 90, 1536, 228),
      nvidia("sm_120",  120, 87, 1536, 100),
      nvidia("sm_120a", 120, 87, 1536, 100),
      nvidia("sm_120f", 120, 88, 1536, 100),
      nvidia("sm_121",  121, 88, 1536, 100),
      nvidia("sm_121a", 121, 88, 1536, 100),
      nvidia("sm_121f", 121, 88, 1536, 100),
  };
  // clang-format on
  return targets;
}

bool Target::includes(const Target &other) const {
  if (other.name.ends_with("a"))
    return this == &other;
  if (other.name.ends_with("f") &&
      (llvm::isDigit(name.back()) || capability / 10 != other.capability / 10))
    return false;
  return capability >= other.capability;
}

const Target &Target::getDefault() { return *find("sm_90"); }

const Target &Target::getForGpu(unsigned capability) {
  const Target *best = &getAll().front();
  for (const Target &target : getAll())
    if (llvm::isDigit(target.name.back())
            ? target.capability <= capability
            : target.capability == capability && target.name.ends_with("a"))
      best = &target;
  return *best;
}

const Target *Target::find(StringRef name) {
  for (const Target &target : getAll())
    if (target.name == name)
      return &target;
  return nullptr;
}

llvm::Expected<const Target &> Target::lookup(StringRef name) {
  if (const Target *target = find(name))
    return *target;
  auto names =
      llvm::map_range(getAll(), [](const Target &known) { return known.name; });
  return llvm::createStringError("unknown architecture '" + name +
                                 "'; choose one of " + llvm::join(names, ", "));
}
