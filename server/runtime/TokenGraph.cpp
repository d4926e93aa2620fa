//===- TokenGraph.cpp - The order that tokens state -----------------------===//

#include "server/runtime/TokenGraph.h"
#include <algorithm>

using namespace mlir::gpulsp::runtime;

Token TokenGraph::add(StreamClock clock) {
  clocks.push_back(std::move(clock));
  Token token = firstToken + clocks.size() - 1;
  return token == noToken ? add(clocks.back()) : token;
}

Token TokenGraph::join(Token first, Token second) {
  StreamClock both = getClock(first);
  both.add(getClock(second));
  return add(std::move(both));
}

StreamClock TokenGraph::getClock(Token token) const {
  if (token == noToken)
    return streams.getClock(defaultStream);
  Token index = token - firstToken;
  return index < clocks.size() ? clocks[index] : StreamClock();
}

void TokenGraph::forgetAll() {
  firstToken += clocks.size();
  clocks.clear();
}

/// Tries only a few streams, so that many which are busy cost no time.
Stream TokenGraph::chooseStream(const StreamClock &after) {
  auto isFree = [&](Stream stream) {
    // The simulator would take two copies in a row for pieces of one.
    if (!recent.empty() && stream == recent.front())
      return false;
    WorkId last = streams.getLastWork(stream);
    return !last.serial || after.includes(last);
  };
  if (auto found = std::ranges::find_if(recent, isFree); found != recent.end())
    return *found;
  if (numUsed)
    lastTried = lastTried % numUsed + 1;
  return numUsed && isFree(lastTried) ? lastTried : ++numUsed;
}

Stream TokenGraph::beginWork(Token after) {
  StreamClock clock = getClock(after);
  clock.add(streams.getHostClock());
  Stream stream = chooseStream(clock);
  streams.setClock(stream, std::move(clock));
  serialBefore = streams.getLastWork(stream).serial;
  return stream;
}

Token TokenGraph::endWork(Stream stream) {
  constexpr size_t maxRecent = 8;
  if (streams.getLastWork(stream).serial != serialBefore) {
    std::erase(recent, stream);
    recent.push_front(stream);
    recent.resize(std::min(recent.size(), maxRecent));
  }
  return add(streams.getClock(stream));
}
