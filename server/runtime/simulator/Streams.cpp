//===- Streams.cpp - The order of launches and copies ---------------------===//

#include "server/runtime/simulator/Streams.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

bool StreamClock::includes(const StreamClock &other) const {
  for (Stream stream = 0; stream < other.latest.size(); ++stream)
    if (other.latest[stream] && !includes({stream, other.latest[stream]}))
      return false;
  return true;
}

void StreamClock::add(WorkId work) {
  latest.resize(std::max<size_t>(latest.size(), work.stream + 1));
  latest[work.stream] = std::max(latest[work.stream], work.serial);
}

void StreamClock::add(const StreamClock &other) {
  for (Stream stream = other.latest.size(); stream--;)
    add({stream, other.latest[stream]});
}

StreamClock &Streams::getOwnClock(Stream stream) {
  clocks.resize(std::max<size_t>(clocks.size(), stream + 1));
  return clocks[stream];
}

WorkId Streams::enqueue(Stream stream) {
  WorkId work = {stream, ++lastSerial};
  all.add(work);
  waitFor(stream, host);
  getOwnClock(stream).add(work);
  return work;
}

void Streams::waitFor(Stream stream, const StreamClock &clock) {
  getOwnClock(stream).add(clock);
}

StreamClock Streams::getClock(Stream stream) const {
  if (stream == defaultStream)
    return all;
  return stream < clocks.size() ? clocks[stream] : StreamClock();
}
