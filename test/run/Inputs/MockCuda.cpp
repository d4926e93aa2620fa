//===- MockCuda.cpp - The CPU driver, posing as a GPU ---------------------===//
//
// Passes each call on to the CPU driver, and prints those that tests look at.
// Each kernel takes 1.5 ms.
//
// MOCK_CUDA_FAIL=NAME:CODE makes a function fail. For the name `kernel`, a
// kernel faults: from then on every wait fails, as on a real GPU.
// MOCK_CUDA_KERNELS is how many kernels run before that one.
// MOCK_CUDA_VERSION is the driver's, and MOCK_CUDA_CAPABILITY the GPU's.
// MOCK_CUDA_TRACE=1 also prints the calls that prepare and time a launch.
// MOCK_CUDA_IDLE=1 runs no kernel.
//
// NVIDIA's cuda.h gives each definition its symbol and checks its type.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>
#include <map>
#include <string>

static int numKernels, numRegistrations;
static CUresult fault;
static uint64_t printfCalls;
static std::map<CUfunction, std::string> kernelNames;
/// The number of each stream, and of the stream that each event was put on.
static std::map<void *, int> streamNumbers, eventStreams;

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

template <typename... Arguments>
static CUresult callDriver(const char *name, Arguments... arguments) {
  static void *driver = dlopen(GPULSP_CPU_DRIVER, RTLD_NOW);
  if (CUresult error = getPlannedFailure(name))
    return error;
  return reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(driver, name))(
      arguments...);
}

#define PASS(...) callDriver(__func__, __VA_ARGS__)
#define PASS_OR_RETURN(...)                                                    \
  if (CUresult error = PASS(__VA_ARGS__))                                      \
  return error
#define LOG(format, ...) std::printf("mock: " format "\n", __VA_ARGS__)
#define TRACE(...)                                                             \
  if (getSetting("MOCK_CUDA_TRACE", 0))                                        \
  LOG(__VA_ARGS__)

CUresult cuGetErrorName(CUresult e, const char **name) { return PASS(e, name); }
CUresult cuGetErrorString(CUresult e, const char **s) { return PASS(e, s); }
CUresult cuInit(unsigned flags) { return PASS(flags); }
CUresult cuDeviceGetCount(int *count) { return PASS(count); }
CUresult cuDeviceGet(CUdevice *device, int i) { return PASS(device, i); }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return PASS(context, device);
}
CUresult cuCtxSetCurrent(CUcontext context) { return PASS(context); }
CUresult cuCtxGetLimit(size_t *value, CUlimit l) { return PASS(value, l); }
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute a, int value) {
  return PASS(f, a, value);
}
CUresult cuEventCreate(CUevent *e, unsigned flags) { return PASS(e, flags); }
CUresult cuEventDestroy(CUevent event) { return PASS(event); }
CUresult cuMemAlloc(CUdeviceptr *at, size_t bytes) { return PASS(at, bytes); }
CUresult cuMemAllocManaged(CUdeviceptr *at, size_t bytes, unsigned flags) {
  return PASS(at, bytes, flags);
}
CUresult cuMemFree(CUdeviceptr address) { return PASS(address); }

CUresult cuStreamSynchronize(CUstream s) { return fault ? fault : PASS(s); }
CUresult cuEventQuery(CUevent event) { return fault ? fault : PASS(event); }
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                       CUstream stream) {
  return fault ? fault : PASS(to, from, bytes, stream);
}

CUresult cuDriverGetVersion(int *version) {
  *version = getSetting("MOCK_CUDA_VERSION", 12040);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  std::snprintf(name, size, "Mock GPU");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
  int capability = getSetting("MOCK_CUDA_CAPABILITY", 90);
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
               ? capability / 10
           : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
               ? capability % 10
               : getSetting("MOCK_CUDA_PREFETCHES", 1);
  return CUDA_SUCCESS;
}
CUresult cuCtxSetLimit(CUlimit which, size_t value) {
  PASS_OR_RETURN(which, value);
  TRACE("%s of %zu bytes",
        which == CU_LIMIT_STACK_SIZE ? "stack" : "printf buffer", value);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  PASS_OR_RETURN(module, image, count, options, values);
  std::string ptx = static_cast<const char *>(image);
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
  PASS_OR_RETURN(function, module, name);
  kernelNames[*function] = name;
  return CUDA_SUCCESS;
}
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module,
                           const char *name) {
  PASS_OR_RETURN(address, bytes, module, name);
  if (getSetting("MOCK_CUDA_PRINTS", 0))
    *address = reinterpret_cast<CUdeviceptr>(&printfCalls);
  return CUDA_SUCCESS;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which,
                            CUfunction function) {
  PASS_OR_RETURN(value, which, function);
  *value = getSetting("MOCK_CUDA_LOCAL_BYTES", *value);
  return CUDA_SUCCESS;
}
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **parameters, void **extra) {
  if (!getSetting("MOCK_CUDA_IDLE", 0)) {
    PASS_OR_RETURN(config, function, parameters, extra);
  }
  const std::string &name = kernelNames[function];
  if (name == "gpulspWarmUp") {
    TRACE("warm up, loading is %s", std::getenv("CUDA_MODULE_LOADING"));
    return CUDA_SUCCESS;
  }
  printfCalls += getSetting("MOCK_CUDA_PRINTS", 0);
  LOG("launch %s grid %u %u %u block %u %u %u shared %u stream %d",
      name.c_str(), config->gridDimX, config->gridDimY, config->gridDimZ,
      config->blockDimX, config->blockDimY, config->blockDimZ,
      config->sharedMemBytes, streamNumbers[config->hStream]);
  if (config->numAttrs) {
    auto [x, y, z] = config->attrs[0].value.clusterDim;
    LOG("cluster %u %u %u", x, y, z);
  }
  if (name.starts_with("takes_int"))
    LOG("first parameter %d", *static_cast<int *>(parameters[0]));
  if (numKernels++ == getSetting("MOCK_CUDA_KERNELS", 0))
    fault = getPlannedFailure("kernel");
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  static int count;
  PASS_OR_RETURN(stream, flags);
  streamNumbers[*stream] = ++count;
  return CUDA_SUCCESS;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  LOG("stream %d waits for stream %d", streamNumbers[stream],
      eventStreams[event]);
  return PASS(stream, event, flags);
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  eventStreams[event] = streamNumbers[stream];
  TRACE("record on stream %d", streamNumbers[stream]);
  return PASS(event, stream);
}

// cuda.h's names stand for versions of these two that older drivers lack.
#undef cuEventElapsedTime
#undef cuMemPrefetchAsync
extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start,
                                       CUevent end) {
  PASS_OR_RETURN(milliseconds, start, end);
  *milliseconds = 1.5;
  return CUDA_SUCCESS;
}
extern "C" CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes,
                                       CUdevice device, CUstream stream) {
  TRACE("prefetch %zu bytes on stream %d", bytes, streamNumbers[stream]);
  return PASS(address, bytes, device, stream);
}

CUresult cuMemHostRegister(void *data, size_t bytes, unsigned flags) {
  PASS_OR_RETURN(data, bytes, flags);
  ++numRegistrations;
  LOG("register %zu bytes", bytes);
  return CUDA_SUCCESS;
}
CUresult cuMemHostUnregister(void *data) {
  LOG("unregister, leaving %d", --numRegistrations);
  return PASS(data);
}
CUresult cuTensorMapEncodeTiled(
    CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *data,
    const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
    const cuuint32_t *steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
    CUtensorMapFloatOOBfill fill) {
  PASS_OR_RETURN(map, type, rank, data, sizes, strides, box, steps, interleave,
                 swizzle, promotion, fill);
  for (unsigned axis = 0; axis < rank; ++axis)
    LOG("axis of %lu, stride %lu, box %u", sizes[axis],
        axis ? strides[axis - 1] : 0, box[axis]);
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
