//===- Kernels.cpp - Loading modules, and launching their kernels ---------===//

#include "server/ptx/driver/Context.h"
#include "server/runtime/LaunchBounds.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Limits.h"
#include <cstring>
#include <fstream>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

static constexpr int64_t maxPortableClusterBlocks = 8;

static void unload(Context &context, LoadedModule &loaded) {
  for (char *data : loaded.allocations)
    context.simulator.getMemory().find(data)->free(0);
  context.modules.remove_if([&](auto &other) { return &other == &loaded; });
}

static void addKernels(LoadedModule &loaded) {
  loaded.limits = takeLimits(loaded.module.capability);
  for (const Function &function : loaded.module.functions) {
    if (!function.isKernel || function.code.empty())
      continue;
    int64_t left = loaded.limits.staticSharedBytes - function.staticSharedBytes;
    if (left < 0 && loaded.module.capability < 90)
      throw Refusal{concat('\'', function.name, "' has ",
                           function.staticSharedBytes,
                           " bytes of static shared memory, but the most is ",
                           loaded.limits.staticSharedBytes),
                    1};
    loaded.kernels.push_back(
        {function, loaded.limits, std::max<int64_t>(left, 0)});
  }
}

/// Writes why it failed to `log`, if that has room, and else to standard error.
static LoadedModule &load(Context &context, const char *image,
                          std::span<char> log) {
  require(image);
  if (!std::strstr(image, ".version"))
    refuseFor("the CPU driver loads only PTX text, not a cubin or a fatbin",
              CUDA_ERROR_INVALID_IMAGE, "run-failed");
  LoadedModule &loaded = context.modules.emplace_back();
  auto allocateVariable = [&](size_t bytes) {
    runtime::Buffer buffer(runtime::Buffer::Kind::Global, 0, bytes);
    return loaded.allocations.emplace_back(
        context.simulator.getMemory().add(std::move(buffer)).begin);
  };
  try {
    readModule(image, {allocateVariable, addSite}, loaded.module);
    addKernels(loaded);
    return loaded;
  } catch (const Refusal &refusal) {
    unload(context, loaded);
    Event event = {Event::Kind::Error, concat(refusal.message, ", on line ",
                                              refusal.line, " of the PTX")};
    event.code = "run-failed";
    if (isAttached()) {
      event.line = refusal.source.line;
      event.column = refusal.source.column;
    }
    std::snprintf(log.data(), log.size(), "%s", event.message.c_str());
    throw Failure{CUDA_ERROR_INVALID_PTX, event};
  }
}

static Kernel &findKernel(Context &context, CUfunction handle) {
  for (LoadedModule &loaded : context.modules)
    for (Kernel &kernel : loaded.kernels)
      if (&kernel == handle)
        return kernel;
  throw Failure{CUDA_ERROR_INVALID_HANDLE};
}

static int64_t getMaxThreads(const Kernel &kernel) {
  const LaunchBounds &bounds = kernel.function.bounds;
  if (auto [x, y, z] = bounds.block; x)
    return x * y * z;
  return bounds.maxThreads ? bounds.maxThreads : kernel.limits.blockThreads;
}

static std::string findLaunchFault(const Kernel &kernel,
                                   const LaunchShape &shape) {
  const Function &function = kernel.function;
  Limits limits = kernel.limits;
  if (!kernel.allowsLargeClusters)
    limits.clusterBlocks =
        std::min(limits.clusterBlocks, maxPortableClusterBlocks);
  // What is static was checked when the module was loaded.
  limits.staticSharedBytes = limits.sharedBytes;
  if (std::string why = runtime::findExceededLimit(
          limits, function.staticSharedBytes, function.totalLocalBytes, shape);
      !why.empty())
    return why;
  if (shape.dynamicSharedBytes > kernel.maxDynamicSharedBytes)
    return concat("the size of dynamic workgroup memory is ",
                  shape.dynamicSharedBytes, ", but without cuFuncSetAttribute ",
                  "for more, the kernel allows ", kernel.maxDynamicSharedBytes);
  return runtime::findBrokenBound(function.bounds, shape);
}

/// `extra` lists a buffer of all parameters (1) and its size (2), up to a 0.
static std::vector<char> packParameters(const Function &function,
                                        void **parameters, void **extra) {
  std::vector<char> packed(function.parameterBytes);
  require(!parameters || !extra);
  if (extra) {
    const char *data = nullptr;
    size_t bytes = 0;
    for (; *extra; extra += 2)
      if (uintptr_t(*extra) == 1)
        data = static_cast<char *>(extra[1]);
      else
        bytes = *static_cast<size_t *>(extra[1]);
    require(packed.empty() || (data && bytes >= packed.size()));
    std::copy_n(data, packed.size(), packed.data());
    return packed;
  }
  for (const Parameter &parameter : function.parameters) {
    require(parameters && *parameters);
    std::memcpy(packed.data() + parameter.offset, *parameters++,
                parameter.bytes);
  }
  return packed;
}

static void runKernel(Context &context, SiteId site, runtime::Stream stream,
                      const Function &function, LaunchShape shape,
                      const std::vector<char> &parameters) {
  // Static and dynamic memory are one array, as on a GPU.
  uint32_t dynamicBytes = std::exchange(shape.dynamicSharedBytes, 0);
  KernelInfo info = {
      .name = function.name,
      .sharedArrays = {function.staticSharedBytes + dynamicBytes},
      .privateBytes = function.stackBytes,
      .accesses = summarizeAccesses(function)};
  context.simulator.launch(
      site, stream, info,
      [&function, dynamicBytes](const char *packed, char *, char *, uint32_t) {
        runThread(function, packed, dynamicBytes);
        return 0;
      },
      shape, parameters);
  context.checkKernels();
}

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule *module, const char *image,
                            unsigned numOptions, CUjit_option *options,
                            void **values) {
  return callInContext([&](Context &context) {
    char *log = nullptr;
    size_t logBytes = 0;
    for (unsigned i = 0; i < numOptions; ++i)
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
        log = static_cast<char *>(values[i]);
      else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        logBytes = uint32_t(uintptr_t(values[i]));
    give(module, &load(context, image, {log, log ? logBytes : 0}));
  });
}

CUresult cuModuleLoadData(CUmodule *module, const char *image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  if (!path)
    return CUDA_ERROR_INVALID_VALUE;
  std::ifstream file(path);
  if (!file)
    return CUDA_ERROR_FILE_NOT_FOUND;
  return cuModuleLoadData(module, concat(file.rdbuf()).c_str());
}

CUresult cuModuleUnload(CUmodule module) {
  return callInContext([&](Context &context) {
    LoadedModule &loaded = context.modules.get(module);
    context.waitForAll();
    unload(context, loaded);
  });
}

CUresult cuModuleGetFunction(CUfunction *result, CUmodule module,
                             const char *name) {
  return callInContext([&](Context &context) {
    require(name);
    for (Kernel &kernel : context.modules.get(module).kernels)
      if (kernel.function.name == name)
        return give(result, &kernel);
    throw Failure{CUDA_ERROR_NOT_FOUND};
  });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes,
                              CUmodule module, const char *name) {
  return callInContext([&](Context &context) {
    require(name);
    const auto &variables = context.modules.get(module).module.variables;
    auto found = variables.find(name);
    require(found != variables.end(), CUDA_ERROR_NOT_FOUND);
    if (address)
      *address = CUdeviceptr(found->second.first);
    if (bytes)
      *bytes = found->second.second;
  });
}

/// Zero for what only ptxas could know, such as the number of registers.
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which,
                            CUfunction handle) {
  return callInContext([&](Context &context) {
    const Kernel &kernel = findKernel(context, handle);
    const Function &function = kernel.function;
    switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return give(value, getMaxThreads(kernel));
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return give(value, function.staticSharedBytes);
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
      return give(value, function.module->constantBytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return give(value, function.totalLocalBytes);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return give(value, function.module->capability);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return give(value, kernel.maxDynamicSharedBytes);
    default:
      return give(value, 0);
    }
  });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute which,
                            int value) {
  return callInContext([&](Context &context) {
    Kernel &kernel = findKernel(context, handle);
    // Those before it can only be read.
    require(which >= CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
      kernel.allowsLargeClusters = value;
    if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
      return;
    Limits limits = kernel.limits;
    limits.staticSharedBytes = limits.sharedBytes;
    refuseFor(
        runtime::findExceededLimit(limits, kernel.function.staticSharedBytes, 0,
                                   {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, value}),
        CUDA_ERROR_INVALID_VALUE, "launch-limit");
    kernel.maxDynamicSharedBytes = value;
  });
}

CUresult cuFuncSetCacheConfig(CUfunction handle, int) {
  return callInContext([&](Context &context) { findKernel(context, handle); });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction handle,
                          void **parameters, void **extra) {
  return callInContext([&](Context &context) {
    require(config);
    const Kernel &kernel = findKernel(context, handle);
    Queue &queue = context.getQueue(config->hStream);
    LaunchShape shape = {
        {config->gridDimX, config->gridDimY, config->gridDimZ},
        {config->blockDimX, config->blockDimY, config->blockDimZ},
        {1, 1, 1},
        config->sharedMemBytes};
    if (kernel.function.bounds.cluster[0])
      std::ranges::copy(kernel.function.bounds.cluster, shape.cluster);
    for (auto &attribute : std::span(config->attrs, config->numAttrs))
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
        auto [x, y, z] = attribute.value.clusterDim;
        std::ranges::copy(std::array{x, y, z}, shape.cluster);
      }
    refuseFor(findLaunchFault(kernel, shape), CUDA_ERROR_INVALID_VALUE,
              "launch-limit");
    context.enqueue(
        queue, [&context, &queue, &kernel, shape, site = getCurrentSite(),
                packed = packParameters(kernel.function, parameters, extra)] {
          runKernel(context, site, queue.stream, kernel.function, shape,
                    packed);
        });
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **parameters, void **extra) {
  CUlaunchConfig config = {gridX,  gridY,  gridZ,       blockX,
                           blockY, blockZ, sharedBytes, stream};
  return cuLaunchKernelEx(&config, function, parameters, extra);
}

} // extern "C"
