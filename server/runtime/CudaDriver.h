//===- CudaDriver.h - The CUDA driver, opened at run time -----------------===//

#ifndef GPULSP_SERVER_RUNTIME_CUDADRIVER_H
#define GPULSP_SERVER_RUNTIME_CUDADRIVER_H

#include <optional>
#include <string>
#include <vector>

#ifdef GPULSP_HAS_CUDA_HEADERS
#include <cudaTypedefs.h>
#endif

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

/// Whether the CUDA headers were there when this was built.
extern const bool hasCudaBackend;

#ifdef GPULSP_HAS_CUDA_HEADERS

// Each function, the CUDA version that gave it the type which is used here, and
// the suffix of that version's symbol. cuda.h's own names stand for the newest
// versions, which older drivers lack.
#define GPULSP_CUDA_FUNCTIONS(X)                                               \
  X(cuCtxGetLimit, 3010, "")                                                   \
  X(cuCtxSetCurrent, 4000, "")                                                 \
  X(cuCtxSetLimit, 3010, "")                                                   \
  X(cuDeviceGet, 2000, "")                                                     \
  X(cuDeviceGetAttribute, 2000, "")                                            \
  X(cuDeviceGetCount, 2000, "")                                                \
  X(cuDeviceGetName, 2000, "")                                                 \
  X(cuDevicePrimaryCtxRetain, 7000, "")                                        \
  X(cuDriverGetVersion, 2020, "")                                              \
  X(cuEventCreate, 2000, "")                                                   \
  X(cuEventDestroy, 4000, "_v2")                                               \
  X(cuEventElapsedTime, 2000, "")                                              \
  X(cuEventQuery, 2000, "")                                                    \
  X(cuEventRecord, 2000, "")                                                   \
  X(cuFuncGetAttribute, 2020, "")                                              \
  X(cuFuncSetAttribute, 9000, "")                                              \
  X(cuGetErrorName, 6000, "")                                                  \
  X(cuGetErrorString, 6000, "")                                                \
  X(cuInit, 2000, "")                                                          \
  X(cuLaunchKernelEx, 11060, "")                                               \
  X(cuMemAlloc, 3020, "_v2")                                                   \
  X(cuMemAllocManaged, 6000, "")                                               \
  X(cuMemFree, 3020, "_v2")                                                    \
  X(cuMemHostRegister, 6050, "_v2")                                            \
  X(cuMemHostUnregister, 4000, "")                                             \
  X(cuMemPrefetchAsync, 8000, "")                                              \
  X(cuMemcpyAsync, 4000, "")                                                   \
  X(cuModuleGetFunction, 2000, "")                                             \
  X(cuModuleGetGlobal, 3020, "_v2")                                            \
  X(cuModuleLoadDataEx, 2010, "")                                              \
  X(cuStreamCreate, 2000, "")                                                  \
  X(cuStreamSynchronize, 2000, "")                                             \
  X(cuStreamWaitEvent, 3020, "")                                               \
  X(cuTensorMapEncodeTiled, 12000, "")

struct CudaDriver {
  /// CUDA 12.1, the first that reads the default PTX version, 8.1.
  static constexpr int oldestVersion = 12010;

#define GPULSP_DECLARE(name, version, suffix)                                  \
  static_assert(version <= oldestVersion);                                     \
  PFN_##name##_v##version name;
  GPULSP_CUDA_FUNCTIONS(GPULSP_DECLARE)
#undef GPULSP_DECLARE

  /// `CUDA_ERROR_NO_DEVICE (no CUDA-capable device is detected)`.
  std::string describe(CUresult error) const;

  static std::optional<CudaDriver> open(std::string &whyNot);
};

#endif

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_RUNTIME_CUDADRIVER_H
