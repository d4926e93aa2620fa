//===- Devices.cpp - The one device, and its contexts ---------------------===//

#include "server/ptx/driver/Context.h"
#include "server/runtime/simulator/Limits.h"
#include <cstring>
#include <pthread.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

namespace {
struct Device {
  std::recursive_mutex mutex;
  bool isInitialized = false;
  /// A context that was destroyed is null. The first is the primary one.
  std::deque<std::unique_ptr<Context>> contexts{1};
  unsigned numPrimaryUsers = 0;
  /// The contexts that each thread has pushed.
  std::map<pthread_t, std::vector<CUcontext>> stacks;
};
} // namespace

/// Never destroyed, since a program may call the driver while it exits.
static Device &device = *new Device;

static std::vector<CUcontext> &getStack() {
  return device.stacks[pthread_self()];
}

static std::unique_ptr<Context> &findContext(CUcontext handle) {
  for (std::unique_ptr<Context> &context : device.contexts)
    if (&context == handle && context)
      return context;
  throw Failure{CUDA_ERROR_INVALID_CONTEXT};
}

static CUcontext getCurrent() {
  return getStack().empty() ? nullptr : getStack().back();
}

CUresult ptx::callDriver(const std::function<void()> &call) {
  std::scoped_lock lock(device.mutex);
  if (!device.isInitialized)
    return CUDA_ERROR_NOT_INITIALIZED;
  try {
    call();
    return CUDA_SUCCESS;
  } catch (const Failure &failure) {
    explain(failure);
    return failure.result;
  } catch (const std::bad_alloc &) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
}

CUresult ptx::callInContext(const std::function<void(Context &)> &call) {
  return callDriver([&] {
    Context &context = *findContext(getCurrent());
    require(!context.fault, context.fault);
    call(context);
  });
}

static CUresult callOnDevice(CUdevice index,
                             const std::function<void()> &call) {
  return callDriver([&] {
    require(index == 0, CUDA_ERROR_INVALID_DEVICE);
    call();
  });
}

/// Finishes its work first, which may print.
static void destroyContext(std::unique_ptr<Context> &context) {
  std::unique_ptr<Context> last = std::move(context);
  if (last && !last->fault)
    callDriver([&] { last->waitForAll(); });
}

/// Zero for all that the device lacks.
static int64_t getAttribute(CUdevice_attribute which) {
  Limits limits = getDeviceLimits();
  switch (which) {
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return limits.blockThreads;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
    return limits.block[which - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
    return limits.grid[which - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return limits.staticSharedBytes;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return limits.sharedBytes;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
    return limits.sharedBytes + 1024;
  case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
  case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    return 65536;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return runtime::warpSize;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    return 2048;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return 8;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
  case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    return 1;
  default:
    return 0;
  }
}

static CUresult describeResult(CUresult result, const char **text,
                               bool wantsName) {
  if (!text)
    return CUDA_ERROR_INVALID_VALUE;
  switch (result) {
#define GPULSP_DESCRIBE(name, value, meaning)                                  \
  case name:                                                                   \
    *text = wantsName ? #name : (meaning);                                     \
    return CUDA_SUCCESS;
    GPULSP_CUDA_RESULTS(GPULSP_DESCRIBE)
#undef GPULSP_DESCRIBE
  }
  *text = nullptr;
  return CUDA_ERROR_INVALID_VALUE;
}

extern "C" {

CUresult cuGetErrorName(CUresult result, const char **name) {
  return describeResult(result, name, /*wantsName=*/true);
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  return describeResult(result, text, /*wantsName=*/false);
}

CUresult cuDriverGetVersion(int *version) {
  if (!version)
    return CUDA_ERROR_INVALID_VALUE;
  *version = 13000;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  std::scoped_lock lock(device.mutex);
  device.isInitialized |= !flags;
  return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  return callDriver([&] { give(count, 1); });
}

CUresult cuDeviceGet(CUdevice *result, int index) {
  return callOnDevice(index, [&] { give(result, 0); });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice index) {
  return callOnDevice(index, [&] {
    require(name && size > 0);
    std::snprintf(name, size, "mlir-gpu-lsp CPU driver (not a GPU)");
  });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which,
                              CUdevice index) {
  return callOnDevice(index, [&] {
    require(which > 0);
    give(value, getAttribute(which));
  });
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice index) {
  return callOnDevice(index, [&] {
    give(major, getAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
    give(minor, getAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  });
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice index) {
  return callOnDevice(index,
                      [&] { give(bytes, runtime::getMaxBufferBytes()); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice index) {
  return callOnDevice(index, [&] {
    give(context, &device.contexts.front());
    ++device.numPrimaryUsers;
    if (!device.contexts.front())
      device.contexts.front() = std::make_unique<Context>();
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice index) {
  return callOnDevice(index, [&] {
    require(device.numPrimaryUsers, CUDA_ERROR_INVALID_CONTEXT);
    if (--device.numPrimaryUsers == 0)
      destroyContext(device.contexts.front());
  });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice index) {
  return callOnDevice(index, [&] {
    destroyContext(device.contexts.front());
    if (device.numPrimaryUsers)
      device.contexts.front() = std::make_unique<Context>();
  });
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned, CUdevice index) {
  return callOnDevice(index, [&] {
    give(context, &device.contexts.emplace_back(std::make_unique<Context>()));
    getStack().push_back(*context);
  });
}

CUresult cuCtxCreate_v4(CUcontext *context, void *, unsigned flags,
                        CUdevice index) {
  return cuCtxCreate_v2(context, flags, index);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  return callDriver([&] {
    destroyContext(findContext(context));
    if (getCurrent() == context)
      getStack().pop_back();
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return callDriver([&] { getStack().push_back(&findContext(context)); });
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  return callDriver([&] {
    require(getCurrent(), CUDA_ERROR_INVALID_CONTEXT);
    if (context)
      *context = getCurrent();
    getStack().pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return callDriver([&] {
    if (context)
      findContext(context);
    if (getCurrent())
      getStack().pop_back();
    if (context)
      getStack().push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  return callDriver([&] { give(context, getCurrent()); });
}

CUresult cuCtxGetDevice(CUdevice *result) {
  return callInContext([&](Context &) { give(result, 0); });
}

CUresult cuCtxGetLimit(size_t *value, CUlimit which) {
  return callInContext([&](Context &context) {
    require(size_t(which) < std::size(context.limits),
            CUDA_ERROR_UNSUPPORTED_LIMIT);
    give(value, context.limits[which]);
  });
}

CUresult cuCtxSetLimit(CUlimit which, size_t value) {
  return callInContext([&](Context &context) {
    require(size_t(which) < std::size(context.limits),
            CUDA_ERROR_UNSUPPORTED_LIMIT);
    context.limits[which] = value;
  });
}

} // extern "C"
