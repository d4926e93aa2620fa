//===- MockCuda.cpp - A libcuda that runs nothing -------------------------===//
//
// Keeps memory and handles, holds callers to the driver's rules, and prints the
// calls that tests look at. Kernels do nothing, and each takes 1.5 ms.
//
// MOCK_CUDA_FAIL=NAME:CODE makes a function fail. For the name `kernel`, the
// last kernel faults: from then on every call fails, as on a real GPU.
// MOCK_CUDA_KERNELS is how many kernels run before that one.
// MOCK_CUDA_VERSION is the driver's, and MOCK_CUDA_CAPABILITY the GPU's.
// MOCK_CUDA_TRACE=1 also prints the calls that prepare and time a launch.
//
// NVIDIA's cuda.h gives each definition its symbol and checks its type. The
// rules are those that its comments state.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <map>
#include <set>
#include <string>

// NOLINTBEGIN(readability-identifier-naming)
struct CUmod_st {
  std::string ptx;
};
struct CUfunc_st {
  std::string name;
  int maxDynamicSharedBytes = 49152;
};
struct CUstream_st {
  int number;
};
struct CUevent_st {
  int stream = -1;
};
// NOLINTEND(readability-identifier-naming)

static bool hasContext;
static int numKernels;
static CUresult fault;
static uint64_t printfCalls;
static std::map<CUlimit, size_t> limits = {
    {CU_LIMIT_STACK_SIZE, 1024}, {CU_LIMIT_PRINTF_FIFO_SIZE, 1 << 20}};
static std::set<CUdeviceptr> allocations;
static std::map<char *, size_t> registrations;

static int getSetting(const char *name, int otherwise) {
  const char *value = std::getenv(name);
  return value ? std::atoi(value) : otherwise;
}

static CUresult getPlannedFailure(const std::string &name) {
  const char *plan = std::getenv("MOCK_CUDA_FAIL");
  if (!plan || !std::string(plan).starts_with(name + ":"))
    return CUDA_SUCCESS;
  return CUresult(std::atoi(plan + name.size() + 1));
}

static int getNumber(CUstream stream) { return stream ? stream->number : 0; }

#define ENTER_WITHOUT_CONTEXT                                                  \
  if (CUresult error = getPlannedFailure(__func__))                            \
    return error;
#define ENTER                                                                  \
  ENTER_WITHOUT_CONTEXT                                                        \
  if (!hasContext)                                                             \
    return CUDA_ERROR_INVALID_CONTEXT;
#define LOG(format, ...) std::printf("mock: " format "\n", __VA_ARGS__)
#define TRACE(...)                                                             \
  if (getSetting("MOCK_CUDA_TRACE", 0))                                        \
  LOG(__VA_ARGS__)

CUresult cuGetErrorName(CUresult error, const char **name) {
#define NAMED(error)                                                           \
  {                                                                            \
    error, #error                                                              \
  }
  static const std::map<CUresult, const char *> names = {
      NAMED(CUDA_ERROR_INVALID_VALUE),   NAMED(CUDA_ERROR_OUT_OF_MEMORY),
      NAMED(CUDA_ERROR_NO_DEVICE),       NAMED(CUDA_ERROR_INVALID_PTX),
      NAMED(CUDA_ERROR_ILLEGAL_ADDRESS), NAMED(CUDA_ERROR_INVALID_CONTEXT)};
  if (!names.contains(error))
    return CUDA_ERROR_INVALID_VALUE;
  *name = names.at(error);
  return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char **text) {
  *text = "says the mock";
  return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int *version) {
  *version = getSetting("MOCK_CUDA_VERSION", 12040);
  return CUDA_SUCCESS;
}
CUresult cuInit(unsigned) {
  ENTER_WITHOUT_CONTEXT
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetCount(int *count) {
  *count = 1;
  return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice *device, int index) {
  *device = index;
  return index ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  std::snprintf(name, size, "Mock GPU");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
  if (which == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) {
    *value = getSetting("MOCK_CUDA_PREFETCHES", 1);
    return CUDA_SUCCESS;
  }
  int capability = getSetting("MOCK_CUDA_CAPABILITY", 90);
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
               ? capability / 10
               : capability % 10;
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
  ENTER_WITHOUT_CONTEXT
  *context = reinterpret_cast<CUcontext>(&hasContext);
  return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER_WITHOUT_CONTEXT
  hasContext = context;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  ENTER
  *module = new CUmod_st{static_cast<const char *>(image)};
  const std::string &ptx = (*module)->ptx;
  if (ptx.find("gpulspWarmUp") != std::string::npos)
    return CUDA_SUCCESS;
  size_t target = ptx.find(".target");
  LOG("load %s", ptx.substr(target, ptx.find('\n', target) - target).c_str());
  for (unsigned i = 0; i < count; ++i)
    if (options[i] == CU_JIT_GENERATE_LINE_INFO && values[i] &&
        ptx.find(".loc\t") != std::string::npos)
      LOG("with lines of %s", ptx.substr(ptx.find(".file")).c_str());
  return CUDA_SUCCESS;
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  ENTER
  *function = new CUfunc_st{name};
  return module->ptx.find(std::string(".entry ") + name + "(") ==
                 std::string::npos
             ? CUDA_ERROR_NOT_FOUND
             : CUDA_SUCCESS;
}
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *, CUmodule,
                           const char *) {
  ENTER
  *address = reinterpret_cast<CUdeviceptr>(&printfCalls);
  return CUDA_SUCCESS;
}
CUresult cuCtxGetLimit(size_t *value, CUlimit which) {
  ENTER
  *value = limits[which];
  return CUDA_SUCCESS;
}
CUresult cuCtxSetLimit(CUlimit which, size_t value) {
  ENTER
  TRACE("%s of %zu bytes",
        which == CU_LIMIT_STACK_SIZE ? "stack" : "printf buffer", value);
  limits[which] = value;
  return CUDA_SUCCESS;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute, CUfunction) {
  ENTER
  *value = getSetting("MOCK_CUDA_LOCAL_BYTES", 0);
  return CUDA_SUCCESS;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which,
                            int value) {
  ENTER
  if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    function->maxDynamicSharedBytes = value;
  return CUDA_SUCCESS;
}
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **parameters, void **) {
  ENTER
  if (function->name == "gpulspWarmUp") {
    TRACE("warm up, loading is %s", std::getenv("CUDA_MODULE_LOADING"));
    return CUDA_SUCCESS;
  }
  printfCalls += getSetting("MOCK_CUDA_PRINTS", 0);
  if (int(config->sharedMemBytes) > function->maxDynamicSharedBytes ||
      config->blockDimX * config->blockDimY * config->blockDimZ > 1024)
    return CUDA_ERROR_INVALID_VALUE;
  LOG("launch %s grid %u %u %u block %u %u %u shared %u stream %d",
      function->name.c_str(), config->gridDimX, config->gridDimY,
      config->gridDimZ, config->blockDimX, config->blockDimY, config->blockDimZ,
      config->sharedMemBytes, getNumber(config->hStream));
  if (config->numAttrs) {
    auto [x, y, z] = config->attrs[0].value.clusterDim;
    LOG("cluster %u %u %u", x, y, z);
  }
  if (function->name.starts_with("takes_int"))
    LOG("first parameter %d", *static_cast<int *>(parameters[0]));
  if (numKernels++ == getSetting("MOCK_CUDA_KERNELS", 0))
    fault = getPlannedFailure("kernel");
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  ENTER
  static int count;
  *stream = new CUstream_st{++count};
  return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream) {
  ENTER
  return fault;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  ENTER
  LOG("stream %d waits for stream %d", getNumber(stream), event->stream);
  return CUDA_SUCCESS;
}
CUresult cuEventCreate(CUevent *event, unsigned) {
  ENTER
  *event = new CUevent_st;
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER
  TRACE("record on stream %d", getNumber(stream));
  event->stream = getNumber(stream);
  return CUDA_SUCCESS;
}
CUresult cuEventQuery(CUevent) {
  ENTER
  return fault;
}
CUresult cuEventDestroy(CUevent event) {
  ENTER
  delete event;
  return CUDA_SUCCESS;
}
// Drivers before CUDA 12.8 have only the first version.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start,
                                       CUevent end) {
  ENTER
  *milliseconds = 1.5;
  return start->stream < 0 || end->stream < 0 ? CUDA_ERROR_INVALID_HANDLE
                                              : CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  ENTER
  *address = reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1));
  allocations.insert(*address);
  return bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned) {
  ENTER
  return cuMemAlloc(address, bytes);
}
#undef cuMemPrefetchAsync
extern "C" CUresult cuMemPrefetchAsync(CUdeviceptr, size_t bytes, CUdevice,
                                       CUstream stream) {
  ENTER
  TRACE("prefetch %zu bytes on stream %d", bytes, getNumber(stream));
  return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr address) {
  ENTER
  return allocations.erase(address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                       CUstream) {
  ENTER
  std::memcpy(reinterpret_cast<void *>(to), reinterpret_cast<void *>(from),
              bytes);
  return fault;
}
CUresult cuMemHostRegister(void *data, size_t bytes, unsigned) {
  ENTER
  char *begin = static_cast<char *>(data);
  for (auto [other, size] : registrations)
    if (begin < other + size && other < begin + bytes)
      return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  // The pages must be writable, or this crashes.
  *static_cast<volatile char *>(begin) = *begin;
  LOG("register %zu bytes", bytes);
  registrations[begin] = bytes;
  return CUDA_SUCCESS;
}
CUresult cuMemHostUnregister(void *data) {
  ENTER
  LOG("unregister, leaving %zu", registrations.size() - 1);
  return registrations.erase(static_cast<char *>(data))
             ? CUDA_SUCCESS
             : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}
CUresult cuTensorMapEncodeTiled(
    CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *data,
    const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
    const cuuint32_t *steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
    CUtensorMapFloatOOBfill fill) {
  ENTER
  if (uintptr_t(map) % 64 || uintptr_t(data) % 16 || rank < 1 || rank > 5)
    return CUDA_ERROR_INVALID_VALUE;
  for (unsigned axis = 0; axis < rank; ++axis) {
    if (!sizes[axis] || !box[axis] || box[axis] > 256 || steps[axis] != 1 ||
        (axis && strides[axis - 1] % 16))
      return CUDA_ERROR_INVALID_VALUE;
    LOG("axis of %lu, stride %lu, box %u", sizes[axis],
        axis ? strides[axis - 1] : 0, box[axis]);
  }
#define LOG_IF_IS(value, name)                                                 \
  if (value == name)                                                           \
  LOG("%s", #name)
  LOG_IF_IS(type, CU_TENSOR_MAP_DATA_TYPE_FLOAT32);
  LOG_IF_IS(type, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16);
  LOG_IF_IS(interleave, CU_TENSOR_MAP_INTERLEAVE_NONE);
  LOG_IF_IS(swizzle, CU_TENSOR_MAP_SWIZZLE_32B);
  LOG_IF_IS(swizzle, CU_TENSOR_MAP_SWIZZLE_128B);
  LOG_IF_IS(promotion, CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  LOG_IF_IS(fill, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
  return CUDA_SUCCESS;
}
