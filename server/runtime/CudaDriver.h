//===- CudaDriver.h - The CUDA driver, opened at run time -----------------===//

#ifndef GPULSP_SERVER_RUNTIME_CUDADRIVER_H
#define GPULSP_SERVER_RUNTIME_CUDADRIVER_H

#include "server/runtime/CpuDriver.h"
#include "server/runtime/CudaApi.h"
#include <optional>
#include <string>
#include <vector>

namespace mlir::gpulsp {

struct Gpu {
  std::string name;
  /// The compute capability, times ten.
  unsigned capability;
};

/// What this machine has to run kernels on.
struct GpuSearch {
  /// The newest CUDA that the driver supports, as `12.4`; empty without one.
  std::string driverVersion;
  std::vector<Gpu> gpus;
  /// Why there are no GPUs, or none that a program can start on.
  std::string whyNone;
};

GpuSearch findGpus();

// Each function, the CUDA version that gave it these parameters, and the suffix
// of that version's symbol. cuda.h's own names stand for the newest versions,
// which older drivers lack.
#define GPULSP_CUDA_FUNCTIONS(X)                                               \
  X(cuCtxGetLimit, 3010, "", size_t *, CUlimit)                                \
  X(cuCtxSetCurrent, 4000, "", CUcontext)                                      \
  X(cuCtxSetLimit, 3010, "", CUlimit, size_t)                                  \
  X(cuDeviceGet, 2000, "", CUdevice *, int)                                    \
  X(cuDeviceGetAttribute, 2000, "", int *, CUdevice_attribute, CUdevice)       \
  X(cuDeviceGetCount, 2000, "", int *)                                         \
  X(cuDeviceGetName, 2000, "", char *, int, CUdevice)                          \
  X(cuDevicePrimaryCtxRetain, 7000, "", CUcontext *, CUdevice)                 \
  X(cuDriverGetVersion, 2020, "", int *)                                       \
  X(cuEventCreate, 2000, "", CUevent *, unsigned)                              \
  X(cuEventDestroy, 4000, "_v2", CUevent)                                      \
  X(cuEventElapsedTime, 2000, "", float *, CUevent, CUevent)                   \
  X(cuEventQuery, 2000, "", CUevent)                                           \
  X(cuEventRecord, 2000, "", CUevent, CUstream)                                \
  X(cuFuncGetAttribute, 2020, "", int *, CUfunction_attribute, CUfunction)     \
  X(cuFuncSetAttribute, 9000, "", CUfunction, CUfunction_attribute, int)       \
  X(cuGetErrorName, 6000, "", CUresult, const char **)                         \
  X(cuGetErrorString, 6000, "", CUresult, const char **)                       \
  X(cuInit, 2000, "", unsigned)                                                \
  X(cuLaunchKernelEx, 11060, "", const CUlaunchConfig *, CUfunction, void **,  \
    void **)                                                                   \
  X(cuMemAlloc, 3020, "_v2", CUdeviceptr *, size_t)                            \
  X(cuMemAllocManaged, 6000, "", CUdeviceptr *, size_t, unsigned)              \
  X(cuMemFree, 3020, "_v2", CUdeviceptr)                                       \
  X(cuMemHostRegister, 6050, "_v2", void *, size_t, unsigned)                  \
  X(cuMemHostUnregister, 4000, "", void *)                                     \
  X(cuMemPrefetchAsync, 8000, "", CUdeviceptr, size_t, CUdevice, CUstream)     \
  X(cuMemcpyAsync, 4000, "", CUdeviceptr, CUdeviceptr, size_t, CUstream)       \
  X(cuModuleGetFunction, 2000, "", CUfunction *, CUmodule, const char *)       \
  X(cuModuleGetGlobal, 3020, "_v2", CUdeviceptr *, size_t *, CUmodule,         \
    const char *)                                                              \
  X(cuModuleLoadDataEx, 2010, "", CUmodule *, const void *, unsigned,          \
    CUjit_option *, void **)                                                   \
  X(cuStreamCreate, 2000, "", CUstream *, unsigned)                            \
  X(cuStreamSynchronize, 2000, "", CUstream)                                   \
  X(cuStreamWaitEvent, 3020, "", CUstream, CUevent, unsigned)                  \
  X(cuTensorMapEncodeTiled, 12000, "", CUtensorMap *, int, uint32_t, void *,   \
    const uint64_t *, const uint64_t *, const uint32_t *, const uint32_t *,    \
    int, int, int, int)

struct CudaDriver {
  /// CUDA 12.1, the first that reads the default PTX version, 8.1.
  static constexpr int oldestVersion = 12010;

#define GPULSP_DECLARE(name, version, suffix, ...)                             \
  static_assert(version <= oldestVersion);                                     \
  CUresult (*name)(__VA_ARGS__);
  GPULSP_CUDA_FUNCTIONS(GPULSP_DECLARE)
#undef GPULSP_DECLARE

  /// `CUDA_ERROR_NO_DEVICE (no CUDA-capable device is detected)`.
  std::string describe(CUresult error) const;

  /// The CPU driver has none.
  GpuSearch findGpus() const;

  /// Set if this is the CPU driver.
  const CpuDriver *cpu;

  /// What the loader finds by this name is the machine's driver.
  static constexpr char systemLibrary[] = "libcuda.so.1";
  static std::optional<CudaDriver> open(const char *library,
                                        std::string &whyNot);
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_RUNTIME_CUDADRIVER_H
