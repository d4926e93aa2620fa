//===- Streams.h - The order of launches and copies -----------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMS_H

#include "server/runtime/Program.h"

namespace mlir::gpulsp::runtime {

/// A launch or a copy: its stream, and its place among all such work, from 1.
struct WorkId {
  Stream stream;
  uint64_t serial;
};

/// The work that is known to be over at some point.
class StreamClock {
public:
  bool includes(WorkId work) const {
    return work.stream < latest.size() && work.serial <= latest[work.stream];
  }
  bool includes(const StreamClock &other) const;
  void add(WorkId work);
  void add(const StreamClock &other);

private:
  /// The serial of each stream's latest.
  std::vector<uint64_t> latest;
};

/// Any number of streams, and the host.
class Streams {
public:
  /// Adds work after what `stream` and the host have waited for.
  WorkId enqueue(Stream stream);
  void waitFor(Stream stream, const StreamClock &clock);
  /// What `stream` has done and waited for. For the default stream, everything.
  StreamClock getClock(Stream stream) const;

  void waitOnHost(const StreamClock &clock) { host.add(clock); }
  const StreamClock &getHostClock() const { return host; }
  /// Whether the host has waited for everything.
  bool isIdle() const { return host.includes(all); }

private:
  StreamClock &getOwnClock(Stream stream);

  std::vector<StreamClock> clocks;
  StreamClock host, all;
  uint64_t lastSerial = 0;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMS_H
