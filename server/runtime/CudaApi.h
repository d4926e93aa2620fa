//===- CudaApi.h - The part of CUDA's driver interface in use -------------===//
//
// The names and values are those of cuda.h, which a test compares them with.
// So neither the CUDA back end nor the CPU driver needs the toolkit to build.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_CUDAAPI_H
#define GPULSP_SERVER_RUNTIME_CUDAAPI_H

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming)
namespace mlir::gpulsp {

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = void *;
using CUmodule = void *;
using CUfunction = void *;
using CUstream = void *;
using CUevent = void *;

#define GPULSP_CUDA_RESULTS(X)                                                 \
  X(CUDA_SUCCESS, 0, "no error")                                               \
  X(CUDA_ERROR_INVALID_VALUE, 1, "an argument is not valid")                   \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2, "there is not enough memory")                 \
  X(CUDA_ERROR_NOT_INITIALIZED, 3, "cuInit has not been called")               \
  X(CUDA_ERROR_NO_DEVICE, 100, "there is no device")                           \
  X(CUDA_ERROR_INVALID_DEVICE, 101, "there is no such device")                 \
  X(CUDA_ERROR_INVALID_IMAGE, 200, "the module is not PTX text")               \
  X(CUDA_ERROR_INVALID_CONTEXT, 201, "no valid context is current")            \
  X(CUDA_ERROR_UNSUPPORTED_LIMIT, 215, "there is no such limit")               \
  X(CUDA_ERROR_INVALID_PTX, 218, "the PTX was refused")                        \
  X(CUDA_ERROR_FILE_NOT_FOUND, 301, "the file cannot be read")                 \
  X(CUDA_ERROR_INVALID_HANDLE, 400, "a handle is not valid")                   \
  X(CUDA_ERROR_NOT_FOUND, 500, "nothing has that name")                        \
  X(CUDA_ERROR_NOT_READY, 600, "the work is not over yet")                     \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700, "a kernel used an illegal address")       \
  X(CUDA_ERROR_LAUNCH_TIMEOUT, 702, "a kernel would never end")                \
  X(CUDA_ERROR_ASSERT, 710, "an assertion failed in a kernel")                 \
  X(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712,                            \
    "part of the memory is registered already")                                \
  X(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 713,                                \
    "the memory is not registered")                                            \
  X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714, "a kernel overflowed its stack")     \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716, "a kernel used a misaligned address")  \
  X(CUDA_ERROR_LAUNCH_FAILED, 719, "a kernel failed")                          \
  X(CUDA_ERROR_NOT_SUPPORTED, 801, "this is not supported")

enum CUresult : int {
#define GPULSP_DECLARE(name, value, meaning) name = (value),
  GPULSP_CUDA_RESULTS(GPULSP_DECLARE)
#undef GPULSP_DECLARE
};

enum CUdevice_attribute : int {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19,
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
  CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
  CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
};

enum CUfunction_attribute : int {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  CU_FUNC_ATTRIBUTE_PTX_VERSION = 5,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
};

enum CUlimit : int {
  CU_LIMIT_STACK_SIZE = 0,
  CU_LIMIT_PRINTF_FIFO_SIZE = 1,
  CU_LIMIT_MALLOC_HEAP_SIZE = 2,
};

enum CUjit_option : int {
  CU_JIT_ERROR_LOG_BUFFER = 5,
  CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
  CU_JIT_GENERATE_LINE_INFO = 13,
};

/// The flags of several calls.
enum : unsigned {
  CU_STREAM_DEFAULT = 0,
  CU_STREAM_NON_BLOCKING = 1,
  CU_EVENT_DEFAULT = 0,
  CU_EVENT_DISABLE_TIMING = 2,
  CU_MEM_ATTACH_GLOBAL = 1,
  CU_MEMHOSTREGISTER_PORTABLE = 1,
  CU_MEMHOSTREGISTER_DEVICEMAP = 2,
};

enum CUlaunchAttributeID : int {
  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
};

struct CUlaunchAttribute {
  CUlaunchAttributeID id;
  union alignas(8) {
    char bytes[64];
    struct {
      unsigned x, y, z;
    } clusterDim;
  } value;
};

struct CUlaunchConfig {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ;
  unsigned sharedMemBytes;
  CUstream hStream;
  CUlaunchAttribute *attrs;
  unsigned numAttrs;
};

struct alignas(128) CUtensorMap {
  uint64_t opaque[16];
};

} // namespace mlir::gpulsp
// NOLINTEND(readability-identifier-naming)

#endif // GPULSP_SERVER_RUNTIME_CUDAAPI_H
