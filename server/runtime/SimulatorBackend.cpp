//===- SimulatorBackend.cpp - Running compiled kernels on the CPU ---------===//

#include "server/runtime/PendingCopies.h"
#include "server/runtime/Text.h"
#include "server/runtime/TokenGraph.h"
#include "server/runtime/WrittenBytes.h"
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

  Token createToken() override { return tokens.create(); }
  Token joinTokens(SiteId, Token first, Token second) override {
    return tokens.join(first, second);
  }

  void synchronize(SiteId, Token token) override {
    simulator.synchronize(tokens.getClock(token));
    if (!streams.isIdle())
      return;
    tokens.forgetAll();
    copies.clear();
  }

  Stream beginWork(Token after) override {
    if (after != noToken)
      return tokens.beginWork(after);
    synchronize(0, noToken);
    return defaultStream;
  }

  Token endWork(Stream stream) override {
    return stream == defaultStream ? noToken : tokens.endWork(stream);
  }

  char *allocate(SiteId site, size_t bytes, bool hostShared) override {
    if (std::string why = findExceededLimit(bytes); !why.empty())
      fail(site, why, "too-large");
    auto kind = hostShared ? Buffer::Kind::HostShared : Buffer::Kind::Device;
    Buffer &buffer = simulator.getMemory().add(Buffer(kind, site, bytes));
    if (hostShared)
      buffer.trackWrites();
    return buffer.begin;
  }

  void deallocate(SiteId site, Stream stream, char *data) override {
    // Freeing races with whatever overwriting would race with.
    size_t bytes = simulator.getMemory().find(data)->size;
    if (bytes && streams.getClock(stream).getTotal() !=
                     streams.getClock(defaultStream).getTotal())
      simulator.copy(site, stream, data, Pages(bytes).get(), bytes);
    simulator.deallocate(site, data);
  }

  void copy(SiteId site, Stream stream, char *to, const char *from,
            size_t bytes) override {
    simulator.copy(site, stream, to, from, bytes);
    trackCopy(site, stream, {from, bytes}, /*writes=*/false);
    trackCopy(site, stream, {to, bytes}, /*writes=*/true);
    written.noteWrite({to, bytes}, written.findFlags({from, bytes}));
  }

  void fill(SiteId site, Stream stream, char *to, size_t bytes,
            std::span<const char> element) override {
    constexpr size_t pieceBytes = 1 << 20;
    std::string piece(element.begin(), element.end());
    while (piece.size() < std::min(bytes, pieceBytes))
      piece += piece;
    for (size_t done = 0; done < bytes; done += piece.size())
      simulator.copy(site, stream, to + done, piece.data(),
                     std::min(piece.size(), bytes - done));
    trackCopy(site, stream, {to, bytes}, /*writes=*/true);
    written.noteWrite({to, bytes});
  }

  void registerHost(SiteId site, char *data, size_t bytes) override {
    simulator.changeMemory().registerHost(site, data, bytes);
    written.noteRegistered({data, bytes});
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
    showFreedToKernels();
    simulator.launch(site, stream, info, code.run, shape, std::move(packed));
  }

  Bytes checkHostOrder(SiteId site, Bytes bytes, uint32_t flags) override;

  Bytes noteHostWrite(Bytes bytes) override { return written.noteWrite(bytes); }
  std::optional<Bytes> findReadable(Bytes bytes) override {
    return written.findReadable(bytes);
  }

  void noteFreed(SiteId site, char *data, size_t bytes) override {
    written.forget(data);
    if (bytes)
      newlyFreed[data] = {site, bytes};
  }

  void forgetFreed(char *data) override {
    if (!newlyFreed.erase(data))
      simulator.changeMemory().remove(data);
  }

  std::pair<SiteId, std::string> getProgress() override {
    return simulator.getProgress();
  }

  void summarize() override { simulator.getTraffic().print(); }

private:
  void trackCopy(SiteId site, Stream stream, Bytes bytes, bool writes);
  void showFreedToKernels();

  Simulator simulator{/*countsTraffic=*/true};
  Streams &streams = simulator.getStreams();
  TokenGraph tokens{streams};
  PendingCopies copies;
  WrittenBytes written{simulator.getMemory()};
  /// The site and size of what the host has freed since the last launch.
  std::map<char *, std::pair<SiteId, size_t>> newlyFreed;
};
} // namespace

/// Follows the simulator's copy, which checks only the buffers that it has.
void SimulatorBackend::trackCopy(SiteId site, Stream stream, Bytes bytes,
                                 bool writes) {
  if (stream == defaultStream)
    return;
  if (Buffer *buffer = simulator.getMemory().find(bytes.begin);
      buffer && buffer->contains(bytes.begin, bytes.size()))
    return;
  StreamClock after = streams.getClock(stream);
  copies.check(site, after, bytes, writes);
  copies.add(site, streams.getLastWork(stream), after, bytes, writes);
}

/// A buffer is costly, and most programs free more often than they launch.
void SimulatorBackend::showFreedToKernels() {
  for (auto [data, freed] : std::exchange(newlyFreed, {})) {
    auto [site, bytes] = freed;
    simulator.changeMemory()
        .add(Buffer(Buffer::Kind::Registered, site, bytes, data))
        .free(site);
  }
}

Bytes SimulatorBackend::checkHostOrder(SiteId site, Bytes bytes,
                                       uint32_t flags) {
  if (streams.isIdle())
    return Bytes::getAll();
  GlobalMemory &memory = simulator.getMemory();
  // Returns the window.
  auto check = [&](Buffer &buffer) {
    Bytes all(buffer.begin, buffer.size), part = bytes & all;
    return part.size() && simulator.checkHostOrder(site, buffer, part, flags)
               ? all
               : Bytes();
  };
  Buffer *first = memory.find(bytes.begin);
  if (first && first->isFromAlloc())
    return check(*first);

  // Registered memory may have neighbours, and copies from before it was.
  constexpr size_t nearby = 1024;
  Bytes around(bytes.begin - uintptr_t(bytes.begin) % nearby,
               bytes.size() + nearby);
  Bytes window = first ? check(*first) : around;
  for (const char *begin :
       memory.findRegistered(bytes.begin + 1, around.end - bytes.begin)) {
    check(*memory.find(begin));
    window.end = std::min(window.end, begin);
  }
  if (!first &&
      (memory.find(around.begin) ||
       !memory.findRegistered(around.begin, bytes.begin - around.begin)
            .empty()))
    window.begin = bytes.begin;
  copies.retire(streams.getHostClock(), around);
  copies.check(site, streams.getHostClock(), bytes, flags & Writes);
  return !copies.overlaps(window)  ? window
         : copies.overlaps(around) ? Bytes()
                                   : window & around;
}

std::unique_ptr<Backend> runtime::createSimulator() {
  return std::make_unique<SimulatorBackend>();
}
