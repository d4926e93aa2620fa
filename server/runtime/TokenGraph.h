//===- TokenGraph.h - The order that tokens state -------------------------===//
//
// On the simulator a token is a point: the clock of its op, and of all that the
// op follows. Ops share a stream only where their tokens order them anyway.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_TOKENGRAPH_H
#define GPULSP_SERVER_RUNTIME_TOKENGRAPH_H

#include "server/runtime/simulator/Streams.h"
#include <deque>

namespace mlir::gpulsp::runtime {

class TokenGraph {
public:
  explicit TokenGraph(Streams &streams) : streams(streams) {}

  Token create() { return add({}); }
  Token join(Token first, Token second);
  /// For `noToken`, all work.
  StreamClock getClock(Token token) const;

  /// A stream whose next work follows `after` and the host, and nothing else.
  Stream beginWork(Token after);
  Token endWork(Stream stream);

  /// To be called when the host has waited for everything.
  void forgetAll();

private:
  Token add(StreamClock clock);
  Stream chooseStream(const StreamClock &after);

  Streams &streams;
  /// Of the tokens from `firstToken` on. Earlier ones are over.
  std::vector<StreamClock> clocks;
  Token firstToken = noToken + 1;

  Stream numUsed = 0, lastTried = 0;
  /// The streams of the latest work, newest first.
  std::deque<Stream> recent;
  /// Of the stream's last work before `beginWork`.
  uint64_t serialBefore = 0;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_TOKENGRAPH_H
