//===- CudaBackend.h - Running kernels on a GPU ---------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_CUDABACKEND_H
#define GPULSP_SERVER_RUNTIME_CUDABACKEND_H

#include "server/runtime/CudaDriver.h"
#include "server/runtime/Program.h"
#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#define CALL(site, function, ...)                                              \
  check(site, #function, (announce(site), driver.function(__VA_ARGS__)))

namespace mlir::gpulsp::runtime {

/// A token is the stream that its op ran on. That may order more than the
/// tokens do, but never less.
class CudaBackend : public Backend {
public:
  CudaBackend(const CudaDriver &driver, std::vector<Gpu> gpus)
      : driver(driver), gpus(std::move(gpus)) {
    selectDevice(0, 0);
  }

  std::string describe() const override;
  void selectDevice(SiteId site, int index) override;
  /// Streams are handed out in turn, so that a loop cannot use them up.
  Token createToken() override {
    return lastStream = lastStream % (numStreams - 1) + 1;
  }
  Token joinTokens(SiteId site, Stream stream, Stream other) override;
  void synchronize(SiteId site, Stream stream) override;
  Stream beginWork(Token after) override { return after; }
  Token endWork(Stream stream) override { return stream; }
  char *allocate(SiteId site, size_t bytes, bool hostShared) override;
  void deallocate(SiteId site, Stream stream, char *data) override;
  void copy(SiteId site, Stream stream, char *to, const char *from,
            size_t bytes) override;
  void fill(SiteId site, Stream stream, char *to, size_t bytes,
            std::span<const char> element) override;
  void registerHost(SiteId site, char *data, size_t bytes) override;
  void unregisterHost(SiteId site, char *data, size_t bytes) override;
  char *createTensorMap(const TensorMap &map) override;
  void launch(SiteId site, Stream stream, unsigned kernel,
              const LaunchShape &shape, void **parameters) override;

  std::pair<SiteId, std::string> getProgress() override {
    std::scoped_lock lock(mutex);
    return {inFlight.empty() ? 0 : inFlight.front().site,
            "while this launch was running"};
  }

  void reportFaults() override {
    if (driver.cpu)
      driver.cpu->summarize();
  }
  void summarize() override;

private:
  static constexpr Stream numStreams = 33;

  using Ranges = std::map<char *, size_t>;
  struct PrintfCounter {
    CUdeviceptr address;
    uint64_t seen = 0;
  };
  struct Device {
    const Gpu *gpu = nullptr;
    CUdevice handle;
    bool canPrefetch;
    CUstream streams[numStreams] = {};
    std::vector<CUfunction> kernels;
    /// By the index of the module.
    std::map<unsigned, PrintfCounter> printfCounters;
    /// How many calls the driver's buffer is sure to hold.
    uint64_t printfCapacity = 0;
  };
  struct Launch {
    SiteId site;
    CUevent start, end;
  };
  struct Time {
    const Gpu *gpu = nullptr;
    /// In milliseconds. Caches and clocks are cold for the first launch.
    double first = 0, rest = 0;
    uint64_t launches = 0;
    bool includesMigration = false;
  };

  static CUdeviceptr toAddress(const char *data) {
    return reinterpret_cast<CUdeviceptr>(data);
  }

  static bool covers(const Ranges &ranges, char *data, size_t bytes) {
    auto next = ranges.upper_bound(data);
    return next != ranges.begin() &&
           data + bytes <= std::prev(next)->first + std::prev(next)->second;
  }

  CUstream getStream(SiteId site, Stream stream) {
    CUstream &handle = current->streams[stream];
    if (stream != defaultStream && !handle)
      CALL(site, cuStreamCreate, &handle, CU_STREAM_DEFAULT);
    return handle;
  }

  CUevent record(SiteId site, Stream stream, unsigned flags) {
    CUevent event;
    CALL(site, cuEventCreate, &event, flags);
    CALL(site, cuEventRecord, event, getStream(site, stream));
    return event;
  }

  void announce(SiteId site) const {
    if (driver.cpu)
      driver.cpu->setSite(site);
  }
  void check(SiteId site, const char *function, CUresult result);
  CUmodule loadModule(SiteId site, const char *ptx);
  void loadKernels(SiteId site);
  void growPrintfBuffer(SiteId site);
  void checkPrintfBuffer(SiteId site, Stream stream);
  void prepareLaunch(SiteId site, Stream stream, CUfunction function);
  void retireLaunches();

  CudaDriver driver;
  std::vector<Gpu> gpus;
  std::map<int, Device> devices;
  Device *current = nullptr;
  Stream lastStream = defaultStream;
  Ranges allocations, managed, registrations;
  /// Whether the host may have taken managed pages since the last launch.
  bool mayHaveMoved = false;
  /// Marks the end of the last prefetch.
  CUevent prefetched = nullptr;

  /// The first launch that may have printed since the counters were read.
  std::atomic<SiteId> printingSite = 0;
  /// Guards the two members below, which other threads read.
  std::mutex mutex;
  std::deque<Launch> inFlight;
  std::map<SiteId, Time> times;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_CUDABACKEND_H
