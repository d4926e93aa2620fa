//===- Simulator.h - Running kernels on the CPU ---------------------------===//
//
// Memory, streams and the order of blocks, for compiled kernels and for those
// that the CPU driver interprets. A call that cannot go on ends in `fail`.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_SIMULATOR_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_SIMULATOR_H

#include "server/runtime/simulator/Block.h"
#include <list>
#include <mutex>
#include <set>

namespace mlir::gpulsp::runtime {

class Simulator {
public:
  explicit Simulator(bool countsTraffic)
      : core{memory, launches, countsTraffic} {}

  /// To be called before memory is registered or unregistered.
  GlobalMemory &changeMemory();
  GlobalMemory &getMemory() { return memory; }
  /// The buffer that a host op uses, unless it is plain host memory.
  Buffer *findLive(SiteId site, const char *data, size_t bytes);
  void deallocate(SiteId site, char *data);
  void copy(SiteId site, Stream stream, char *to, const char *from,
            size_t bytes);

  /// Returns once all blocks are over, or wait for memory to change.
  void launch(SiteId site, Stream stream, const KernelInfo &kernel,
              KernelCode code, const LaunchShape &shape,
              std::vector<char> parameters);
  bool hasWaitingBlocks() const { return !waiting.empty(); }
  /// Whether a block was given up, because its threads waited for each other.
  bool hasHung() const { return core.hasHung; }

  Streams &getStreams() { return streams; }
  /// Makes the host wait for that work.
  void synchronize(const StreamClock &clock);
  void synchronize(Stream stream) { synchronize(streams.getClock(stream)); }
  /// Reports it if the host's access races with work that it has not waited
  /// for. The bytes are all in `buffer`. Returns whether no such access to any
  /// other of its bytes could.
  bool checkHostOrder(SiteId site, Buffer &buffer, Bytes bytes, uint32_t flags);

  /// As `Backend::getProgress`.
  std::pair<SiteId, std::string> getProgress();
  const TrafficReport &getTraffic() const { return traffic; }

private:
  void forgetLaunches();
  Launch &enqueue(SiteId site, Stream stream, const LaunchShape &shape);
  const Launch &enqueueCopy(SiteId site, Stream stream);
  bool runInParallel(Launch &launch);
  void addTraffic(const Launch &launch, Core &counter);
  Block::Outcome runBlock(Block &block);
  void runInOrder();
  void finish(const StreamClock &clock);
  void finishStream(Stream stream) { finish(streams.getClock(stream)); }

  GlobalMemory memory;
  /// Since the last point at which all earlier ones were over.
  std::deque<Launch> launches;
  Core core;
  /// Guards that list against the thread that reports progress.
  std::mutex launchesMutex;
  uint64_t numLaunches = 0;
  uint32_t nextBlock = 1;
  /// Those whose last launch was too short to be worth starting threads for.
  std::set<std::string> quickKernels;
  Streams streams;
  /// What the host has acquired from kernels that it has not waited for.
  PointId hostPoint = 0;
  TrafficReport traffic;
  /// The launches with blocks left to start, and the blocks that wait for
  /// another block.
  std::deque<Launch *> starting;
  std::list<Block> waiting;
  /// How many launches have such blocks.
  unsigned numUnfinished = 0;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_SIMULATOR_H
