//===- Streams.h - The order of launches and copies -----------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMS_H

#include "server/runtime/simulator/StreamClock.h"

namespace mlir::gpulsp::runtime {

/// Any number of streams, and the host.
class Streams {
public:
  /// Adds work after what `stream` and the host have waited for.
  WorkId enqueue(Stream stream);
  void waitFor(Stream stream, const StreamClock &clock);
  /// Replaces what it has waited for. `clock` must include its last work.
  void setClock(Stream stream, StreamClock clock) {
    getState(stream).clock = std::move(clock);
  }
  /// Its serial is 0 if there has been none.
  WorkId getLastWork(Stream stream) const {
    return {stream, stream < states.size() ? states[stream].lastSerial : 0};
  }
  /// What `stream` has done and waited for. For the default stream, everything.
  StreamClock getClock(Stream stream) const;

  void waitOnHost(const StreamClock &clock) { host.add(clock); }
  const StreamClock &getHostClock() const { return host; }
  /// Whether the host has waited for everything.
  bool isIdle() const { return host.getTotal() == all.getTotal(); }

private:
  struct State {
    StreamClock clock;
    uint64_t lastSerial = 0;
  };

  State &getState(Stream stream);

  std::vector<State> states;
  StreamClock host, all;
  uint64_t lastSerial = 0;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMS_H
