//===- Streams.cpp - The order of launches and copies ---------------------===//

#include "server/runtime/simulator/Streams.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

Streams::State &Streams::getState(Stream stream) {
  states.resize(std::max<size_t>(states.size(), stream + 1));
  return states[stream];
}

WorkId Streams::enqueue(Stream stream) {
  WorkId work = {stream, ++lastSerial};
  all.add(work);
  State &state = getState(stream);
  state.clock.add(host);
  state.clock.add(work);
  state.lastSerial = work.serial;
  return work;
}

void Streams::waitFor(Stream stream, const StreamClock &clock) {
  getState(stream).clock.add(clock);
}

StreamClock Streams::getClock(Stream stream) const {
  if (stream == defaultStream)
    return all;
  return stream < states.size() ? states[stream].clock : StreamClock();
}
