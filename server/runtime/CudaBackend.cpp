//===- CudaBackend.cpp - A GPU's devices, streams and memory --------------===//

#include "server/runtime/CudaBackend.h"
#include "server/runtime/Text.h"
#include <algorithm>
#include <cstdlib>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Whether a running kernel causes this error, whichever call returns it.
static bool isKernelFault(CUresult error) {
  return error == CUDA_ERROR_ILLEGAL_ADDRESS ||
         error == CUDA_ERROR_LAUNCH_TIMEOUT || error == CUDA_ERROR_ASSERT ||
         (error >= CUDA_ERROR_HARDWARE_STACK_ERROR &&
          error <= CUDA_ERROR_LAUNCH_FAILED);
}

void CudaBackend::check(SiteId site, const char *function, CUresult result) {
  if (result == CUDA_SUCCESS)
    return;
  if (!isKernelFault(result) || inFlight.empty())
    fail(site, concat(function, " failed: ", driver.describe(result)));
  std::string kernel = "this kernel";
  if (inFlight.size() > 1)
    kernel += concat(", or one of the ", inFlight.size() - 1,
                     " launched after it without a wait,");
  fail(inFlight.front().site, kernel + " failed: " + driver.describe(result));
}

std::string CudaBackend::describe() const {
  if (driver.cpu)
    return concat("Running the PTX for ", getManifest().arch,
                  " on the CPU, not on a GPU");
  return concat("Running on ", gpus[0].name, " (sm_", gpus[0].capability,
                "), compiled for ", getManifest().arch);
}

void CudaBackend::selectDevice(SiteId site, int index) {
  if (current)
    synchronize(site, defaultStream);
  CUdevice device;
  CUcontext context;
  CALL(site, cuDeviceGet, &device, index);
  CALL(site, cuDevicePrimaryCtxRetain, &context, device);
  CALL(site, cuCtxSetCurrent, context);
  current = &devices[index];
  if (current->gpu)
    return;
  current->gpu = &gpus[index];
  current->handle = device;
  int canPrefetch;
  CALL(site, cuDeviceGetAttribute, &canPrefetch,
       CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, device);
  current->canPrefetch = canPrefetch;
  loadKernels(site);
}

Token CudaBackend::joinTokens(SiteId site, Stream stream, Stream other) {
  if (stream == other)
    return stream;
  CUevent event = record(site, other, CU_EVENT_DISABLE_TIMING);
  CALL(site, cuStreamWaitEvent, getStream(site, stream), event, 0);
  CALL(site, cuEventDestroy, event);
  return stream;
}

void CudaBackend::synchronize(SiteId site, Stream stream) {
  if (stream == defaultStream)
    for (CUstream other : current->streams)
      if (other)
        CALL(site, cuStreamSynchronize, other);
  CALL(site, cuStreamSynchronize, getStream(site, stream));
  retireLaunches();
  checkPrintfBuffer(site, stream);
  mayHaveMoved = true;
}

char *CudaBackend::allocate(SiteId site, size_t bytes, bool hostShared) {
  CUdeviceptr address;
  bytes = std::max<size_t>(bytes, 1);
  if (hostShared)
    CALL(site, cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL);
  else
    CALL(site, cuMemAlloc, &address, bytes);
  char *data = reinterpret_cast<char *>(address);
  allocations[data] = bytes;
  if (hostShared) {
    managed[data] = bytes;
    mayHaveMoved = true;
  }
  return data;
}

void CudaBackend::deallocate(SiteId site, Stream stream, char *data) {
  synchronize(site, stream);
  CALL(site, cuMemFree, toAddress(data));
  allocations.erase(data);
  managed.erase(data);
}

void CudaBackend::copy(SiteId site, Stream stream, char *to, const char *from,
                       size_t bytes) {
  CALL(site, cuMemcpyAsync, toAddress(to), toAddress(from), bytes,
       getStream(site, stream));
  mayHaveMoved = true;
}

/// Doubling what is already set serves elements of any size.
void CudaBackend::fill(SiteId site, Stream stream, char *to, size_t bytes,
                       std::span<const char> element) {
  copy(site, stream, to, element.data(), element.size());
  for (size_t done = element.size(); done < bytes; done *= 2)
    copy(site, stream, to + done, to, std::min(done, bytes - done));
}

void CudaBackend::unregisterHost(SiteId site, char *data, size_t bytes) {
  for (auto it = registrations.lower_bound(data);
       it != registrations.end() && it->first < data + bytes;
       it = registrations.erase(it))
    CALL(site, cuMemHostUnregister, it->first);
}

char *CudaBackend::createTensorMap(const TensorMap &map) {
  // The driver wants the innermost axis first, and no stride for it.
  std::vector<uint64_t> sizes(map.sizes.rbegin(), map.sizes.rend());
  std::vector<uint64_t> strides(map.strides.rbegin(), map.strides.rend());
  std::vector<uint32_t> box(map.box.rbegin(), map.box.rend());
  std::vector<uint32_t> steps(box.size(), 1);
  CUtensorMap encoded;
  CALL(0, cuTensorMapEncodeTiled, &encoded, map.elementType, sizes.size(),
       map.data, sizes.data(), strides.data() + 1, box.data(), steps.data(),
       map.interleave, map.swizzle, map.l2Promotion, map.outOfBoundsFill);
  char *descriptor = allocate(0, sizeof(encoded), /*hostShared=*/false);
  copy(0, defaultStream, descriptor, reinterpret_cast<char *>(&encoded),
       sizeof(encoded));
  synchronize(0, defaultStream);
  return descriptor;
}

void CudaBackend::registerHost(SiteId site, char *data, size_t bytes) {
  if (covers(allocations, data, bytes) || covers(registrations, data, bytes))
    return;
  // The driver refuses a range that overlaps another, so they are merged.
  char *end = data + bytes;
  bool overlaps = false;
  for (auto it = std::make_reverse_iterator(registrations.lower_bound(end));
       it != registrations.rend() && it->first + it->second > data; ++it) {
    data = std::min(data, it->first);
    end = std::max(end, it->first + it->second);
    overlaps = true;
  }
  if (overlaps) {
    synchronize(site, defaultStream);
    unregisterHost(site, data, end - data);
  }
  CALL(site, cuMemHostRegister, data, end - data,
       CU_MEMHOSTREGISTER_DEVICEMAP | CU_MEMHOSTREGISTER_PORTABLE);
  registrations[data] = end - data;
}

static void attachTo(const CpuDriver &driver) {
  driver.attach(
      getManifest().toJson().c_str(),
      [](const char *event) { report(*Event::fromJson(event)); },
      [](const char *event) { fail(*Event::fromJson(event)); });
}

std::unique_ptr<Backend> runtime::createCudaBackend(const char *library,
                                                    bool acceptsCpuDriver,
                                                    std::string &whyNot) {
  // Otherwise the driver loads a kernel's code and data at its first launch.
  setenv("CUDA_MODULE_LOADING", "EAGER", /*replace=*/0);
  std::optional<CudaDriver> driver = CudaDriver::open(library, whyNot);
  if (!driver)
    return nullptr;
  if (driver->cpu && acceptsCpuDriver) {
    attachTo(*driver->cpu);
    driver->cuInit(0);
    return std::make_unique<CudaBackend>(*driver, std::vector<Gpu>(1));
  }
  GpuSearch search = driver->findGpus();
  whyNot = search.whyNone;
  if (search.gpus.empty())
    return nullptr;
  return std::make_unique<CudaBackend>(*driver, search.gpus);
}
