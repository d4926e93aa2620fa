//===- CudaKernels.cpp - Loading, launching and timing on a GPU -----------===//

#include "server/runtime/CudaBackend.h"
#include "server/runtime/KernelOutput.h"
#include "server/runtime/Text.h"
#include <algorithm>
#include <iomanip>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

CUmodule CudaBackend::loadModule(SiteId site, const char *ptx) {
  char log[4096] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                            CU_JIT_GENERATE_LINE_INFO};
  void *values[] = {log, reinterpret_cast<void *>(sizeof(log)),
                    reinterpret_cast<void *>(1)};
  CUmodule module;
  if (CUresult error = driver.cuModuleLoadDataEx(
          &module, ptx, std::size(options), options, values))
    fail(site, concat(driver.cpu ? ""
                                 : concat("on ", current->gpu->name, " (sm_",
                                          current->gpu->capability, "), "),
                      "the driver cannot load kernels compiled for ",
                      getManifest().arch, ": ", driver.describe(error),
                      *log ? ": " : "", log));
  return module;
}

/// Loads everything at once: loading later would wait for running kernels.
void CudaBackend::loadKernels(SiteId site) {
  std::vector<CUmodule> modules;
  for (const std::string &ptx : getManifest().ptx) {
    bool prints = ptx.find(printfCounterName) != std::string::npos;
    if (prints && current->printfCounters.empty())
      growPrintfBuffer(site);
    CUmodule module = loadModule(site, ptx.c_str());
    if (prints)
      CALL(site, cuModuleGetGlobal,
           &current->printfCounters[modules.size()].address, nullptr, module,
           printfCounterName);
    modules.push_back(module);
  }
  for (const KernelInfo &kernel : getManifest().kernels)
    CALL(site, cuModuleGetFunction, &current->kernels.emplace_back(),
         modules[kernel.module], kernel.name.c_str());

  // An empty kernel pays for what the first launch on a device sets up.
  CUfunction empty;
  CALL(site, cuModuleGetFunction, &empty,
       loadModule(site, ".version 6.3\n.target sm_75\n.address_size 64\n"
                        ".visible .entry gpulspWarmUp() { ret; }\n"),
       "gpulspWarmUp");
  CUlaunchConfig oneThread = {1, 1, 1, 1, 1, 1};
  CALL(site, cuLaunchKernelEx, &oneThread, empty, nullptr, nullptr);
  synchronize(site, defaultStream);
}

/// The size is fixed once a kernel has printed. The driver may grant less.
void CudaBackend::growPrintfBuffer(SiteId site) {
  size_t bytes;
  CALL(site, cuCtxGetLimit, &bytes, CU_LIMIT_PRINTF_FIFO_SIZE);
  for (size_t wanted = printfBufferBytes; wanted > bytes; wanted /= 2)
    if (driver.cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, wanted) == CUDA_SUCCESS)
      break;
  CALL(site, cuCtxGetLimit, &bytes, CU_LIMIT_PRINTF_FIFO_SIZE);
  current->printfCapacity = bytes / printfEntryBytes;
}

/// Follows a wait for `stream`, at which the driver empties its buffer.
void CudaBackend::checkPrintfBuffer(SiteId site, Stream stream) {
  if (!printingSite)
    return;
  uint64_t calls = 0;
  for (auto &[module, counter] : current->printfCounters) {
    uint64_t total;
    copy(site, stream, reinterpret_cast<char *>(&total),
         reinterpret_cast<char *>(counter.address), sizeof(total));
    CALL(site, cuStreamSynchronize, getStream(site, stream));
    calls += total - std::exchange(counter.seen, total);
  }
  if (calls > current->printfCapacity)
    report(makeEvent(
        Event::Kind::Note, printingSite,
        concat("output of gpu.printf may be missing: it was called ", calls,
               " times without a wait, and the driver's buffer is only sure "
               "to hold the last ",
               current->printfCapacity)));
  if (inFlight.empty())
    printingSite = 0;
}

/// Does what the driver would otherwise do within the kernel's time.
void CudaBackend::prepareLaunch(SiteId site, Stream stream,
                                CUfunction function) {
  int localBytes;
  size_t stackBytes;
  CALL(site, cuFuncGetAttribute, &localBytes,
       CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
  CALL(site, cuCtxGetLimit, &stackBytes, CU_LIMIT_STACK_SIZE);
  // If there is no room for this, the launch says so.
  if (size_t(localBytes) > stackBytes)
    driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, localBytes);

  if (!current->canPrefetch || managed.empty())
    return;
  if (!std::exchange(mayHaveMoved, false)) {
    // The pages may still be on their way, on another stream.
    CALL(site, cuStreamWaitEvent, getStream(site, stream), prefetched, 0);
    return;
  }
  // A kernel can reach any buffer, by an address that it loads from another.
  for (auto [data, bytes] : managed)
    CALL(site, cuMemPrefetchAsync, toAddress(data), bytes, current->handle,
         getStream(site, stream));
  if (prefetched)
    CALL(site, cuEventDestroy, prefetched);
  prefetched = record(site, stream, CU_EVENT_DISABLE_TIMING);
}

void CudaBackend::retireLaunches() {
  while (!inFlight.empty()) {
    auto [site, start, end] = inFlight.front();
    CUresult state = driver.cuEventQuery(end);
    if (state == CUDA_ERROR_NOT_READY)
      return;
    check(site, "cuEventQuery", state);
    float milliseconds;
    CALL(site, cuEventElapsedTime, &milliseconds, start, end);
    CALL(site, cuEventDestroy, start);
    CALL(site, cuEventDestroy, end);

    std::scoped_lock lock(mutex);
    Time &time = times[site];
    time.gpu = current->gpu;
    (time.launches++ ? time.rest : time.first) += milliseconds;
    time.includesMigration |= !current->canPrefetch && !managed.empty();
    inFlight.pop_front();
  }
}

void CudaBackend::launch(SiteId site, Stream stream, unsigned kernel,
                         const LaunchShape &shape, void **parameters) {
  retireLaunches();
  // A size that does not fit must stay invalid, not wrap around.
  auto narrow = [](int64_t size) {
    return unsigned(std::min<uint64_t>(size, UINT32_MAX));
  };
  CUfunction function = current->kernels[kernel];
  CUlaunchConfig config = {};
  config.gridDimX = narrow(shape.grid[0]);
  config.gridDimY = narrow(shape.grid[1]);
  config.gridDimZ = narrow(shape.grid[2]);
  config.blockDimX = narrow(shape.block[0]);
  config.blockDimY = narrow(shape.block[1]);
  config.blockDimZ = narrow(shape.block[2]);
  config.sharedMemBytes = narrow(shape.dynamicSharedBytes);
  config.hStream = getStream(site, stream);
  if (config.sharedMemBytes)
    CALL(site, cuFuncSetAttribute, function,
         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
         config.sharedMemBytes);

  CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  if (std::ranges::count(shape.cluster, 1) != 3) {
    cluster.value.clusterDim = {narrow(shape.cluster[0]),
                                narrow(shape.cluster[1]),
                                narrow(shape.cluster[2])};
    config.attrs = &cluster;
    config.numAttrs = 1;
    CALL(site, cuFuncSetAttribute, function,
         CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  }

  prepareLaunch(site, stream, function);
  if (!printingSite && !driver.cpu &&
      current->printfCounters.contains(getManifest().kernels[kernel].module))
    printingSite = site;
  CUevent start = record(site, stream, CU_EVENT_DEFAULT);
  CALL(site, cuLaunchKernelEx, &config, function, parameters, nullptr);
  {
    std::scoped_lock lock(mutex);
    inFlight.push_back({site, start, nullptr});
  }
  inFlight.back().end = record(site, stream, CU_EVENT_DEFAULT);
}

void CudaBackend::summarize() {
  if (driver.cpu)
    return;
  std::scoped_lock lock(mutex);
  for (auto [site, time] : times) {
    uint64_t later = time.launches - 1;
    std::string label = concat(std::setprecision(3),
                               later ? time.rest / later : time.first, " ms");
    Event event = makeEvent(Event::Kind::Time, site, "kernel took " + label);
    if (later == 1)
      event.message += ", in the second of 2 launches";
    else if (later)
      event.message +=
          concat(", the mean of ", later, " launches after the first");
    if (time.includesMigration)
      event.message += "; that includes moving pages, which this system "
                       "cannot do beforehand";
    event.label = label + " on " + time.gpu->name;
    event.count = time.launches;
    report(event);
  }
  if (printingSite && !inFlight.empty())
    report(makeEvent(Event::Kind::Note, printingSite,
                     "output of gpu.printf may be missing: the driver prints "
                     "it only when a kernel has ended"));
}
