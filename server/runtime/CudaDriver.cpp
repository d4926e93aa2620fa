//===- CudaDriver.cpp - The CUDA driver, opened at run time ---------------===//

#include "server/runtime/CudaDriver.h"
#include "server/runtime/Text.h"
#include <dlfcn.h>

using namespace mlir;
using namespace mlir::gpulsp;

std::optional<CudaDriver> CudaDriver::open(const char *path,
                                           std::string &whyNot) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library) {
    whyNot = std::string_view(path) == systemLibrary
                 ? "the NVIDIA driver (libcuda.so.1) is not installed"
                 : dlerror();
    return std::nullopt;
  }
  CudaDriver driver;
  driver.cpu =
      static_cast<const CpuDriver *>(dlsym(library, CpuDriver::symbol));
  const char *missing = nullptr;
  auto load = [&]<typename Function>(Function &function, const char *symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function)
      missing = symbol;
  };
#define GPULSP_LOAD(name, version, suffix, ...) load(driver.name, #name suffix);
  GPULSP_CUDA_FUNCTIONS(GPULSP_LOAD)
#undef GPULSP_LOAD
  if (!missing)
    return driver;
  whyNot = concat("the NVIDIA driver is too old: it lacks ", missing);
  return std::nullopt;
}

std::string CudaDriver::describe(CUresult error) const {
  const char *name, *meaning;
  if (cuGetErrorName(error, &name) || cuGetErrorString(error, &meaning))
    return concat("CUDA error ", error);
  return concat(name, " (", meaning, ')');
}

static CUresult listGpus(const CudaDriver &driver, std::vector<Gpu> &gpus) {
  int count;
  if (CUresult error = driver.cuInit(0))
    return error;
  if (CUresult error = driver.cuDeviceGetCount(&count))
    return error;
  for (int index = 0; index < count; ++index) {
    CUdevice device;
    char name[256];
    int major, minor;
    if (CUresult error = driver.cuDeviceGet(&device, index))
      return error;
    if (CUresult error = driver.cuDeviceGetName(name, sizeof(name), device))
      return error;
    if (CUresult error = driver.cuDeviceGetAttribute(
            &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device))
      return error;
    if (CUresult error = driver.cuDeviceGetAttribute(
            &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
      return error;
    gpus.push_back({name, unsigned(major * 10 + minor)});
  }
  return count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

GpuSearch CudaDriver::findGpus() const {
  // That of the first of `Target::getAll`.
  constexpr unsigned oldestCapability = 75;
  if (cpu)
    return {.whyNone =
                "libcuda.so.1 is mlir-gpu-lsp's CPU driver, not a GPU's"};

  GpuSearch search;
  int version;
  std::vector<Gpu> gpus;
  CUresult error = cuDriverGetVersion(&version);
  if (!error) {
    search.driverVersion = concat(version / 1000, '.', version % 1000 / 10);
    error = listGpus(*this, gpus);
  }
  if (error)
    search.whyNone = "the NVIDIA driver says " + describe(error);
  else if (version < oldestVersion)
    search.whyNone = "the NVIDIA driver is older than version 530";
  else if (gpus[0].capability < oldestCapability)
    search.whyNone = concat(gpus[0].name, " (sm_", gpus[0].capability,
                            ") is older than sm_", oldestCapability);
  else
    search.gpus = std::move(gpus);
  return search;
}

GpuSearch gpulsp::findGpus() {
  GpuSearch search;
  std::optional<CudaDriver> driver =
      CudaDriver::open(CudaDriver::systemLibrary, search.whyNone);
  return driver ? driver->findGpus() : search;
}
