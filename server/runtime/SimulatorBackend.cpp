//===- SimulatorBackend.cpp - Running compiled kernels on the CPU ---------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Limits.h"
#include "server/runtime/simulator/Simulator.h"
#include <numeric>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

// These come from the compiled module.
extern "C" {
struct CompiledKernel {
  KernelSignature *run;
  /// Copies the parameters into `parameterBytes` bytes.
  void (*pack)(void **parameters, char *packed);
  int64_t parameterBytes;
};
struct CompiledGlobal {
  char *data;
  int64_t bytes;
};
extern const CompiledKernel gpulspKernels[];
/// Ends with a null entry.
extern const CompiledGlobal gpulspGlobals[];
}

namespace {
class SimulatorBackend : public Backend {
public:
  SimulatorBackend() {
    for (const CompiledGlobal *global = gpulspGlobals; global->data; ++global)
      simulator.getMemory().add(
          Buffer(Buffer::Kind::Global, 0, global->bytes, global->data));
  }

  std::string describe() const override {
    return "Running on the CPU simulator, not on a GPU";
  }

  void selectDevice(SiteId site, int index) override {
    if (index != 0)
      fail(site, "the simulator has only device 0");
  }

  void waitFor(SiteId, Stream stream, Stream other) override {
    Streams &streams = simulator.getStreams();
    streams.waitFor(stream, streams.getClock(other));
  }

  void synchronize(SiteId, Stream stream) override {
    simulator.synchronize(stream);
  }

  char *allocate(SiteId site, size_t bytes, bool hostShared) override {
    if (std::string why = findExceededLimit(bytes); !why.empty())
      fail(site, why, "too-large");
    auto kind = hostShared ? Buffer::Kind::HostShared : Buffer::Kind::Device;
    return simulator.getMemory().add(Buffer(kind, site, bytes)).begin;
  }

  void deallocate(SiteId site, Stream, char *data) override {
    simulator.deallocate(site, data);
  }

  void copy(SiteId site, Stream stream, char *to, const char *from,
            size_t bytes) override {
    simulator.copy(site, stream, to, from, bytes);
  }

  void registerHost(SiteId site, char *data, size_t bytes) override {
    simulator.changeMemory().registerHost(site, data, bytes);
  }

  void unregisterHost(SiteId, char *data, size_t bytes) override {
    GlobalMemory &memory = simulator.changeMemory();
    for (const char *begin : memory.findRegistered(data, bytes))
      memory.remove(begin);
  }

  char *createTensorMap(const TensorMap &) override {
    fail(0, "the simulator does not support nvgpu.tma.create.descriptor");
  }

  void launch(SiteId site, Stream stream, unsigned kernel,
              const LaunchShape &shape, void **parameters) override {
    const KernelInfo &info = getManifest().kernels[kernel];
    int64_t staticBytes =
        std::reduce(info.sharedArrays.begin(), info.sharedArrays.end());
    if (std::string why =
            findExceededLimit(getManifest().limits[info.module], staticBytes,
                              info.privateBytes, shape);
        !why.empty())
      fail(site, why, "launch-limit");
    const CompiledKernel &code = gpulspKernels[kernel];
    std::vector<char> packed(code.parameterBytes);
    code.pack(parameters, packed.data());
    simulator.launch(site, stream, info, code.run, shape, std::move(packed));
  }

  std::pair<SiteId, std::string> getProgress() override {
    return simulator.getProgress();
  }

  void summarize() override {
    printFindings();
    simulator.getTraffic().print();
  }

private:
  Simulator simulator{/*countsTraffic=*/true};
};
} // namespace

std::unique_ptr<Backend> runtime::createSimulator() {
  return std::make_unique<SimulatorBackend>();
}
