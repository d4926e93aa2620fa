//===- Synchronization.h - Meetings, fences and atomics -------------------===//
//
// The rules of PTX's memory model, as points of the `OrderGraph`. A release is
// a release atomic, or a fence and then a strong write. An acquire is an
// acquire atomic, or a strong read and then a fence. A meeting may lie between
// the two halves of either.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_SYNCHRONIZATION_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_SYNCHRONIZATION_H

#include "server/runtime/simulator/OrderGraph.h"
#include <map>
#include <span>

namespace mlir::gpulsp::runtime {

struct Block;
struct Core;
struct Thread;

/// What a thread is ordered after, beyond its block's barriers.
struct Knowledge {
  bool operator==(const Knowledge &) const = default;

  PointId after = 0;
  /// For each scope: what a strong write would publish, since a fence has
  /// released it, and what a fence would acquire, since a strong read saw it.
  std::array<PointId, numScopes> released = {}, observed = {};
};

/// What has been published through one address since its last store.
struct Chain {
  /// By the scope and the group of blocks that can acquire it.
  std::map<std::pair<Scope, uint32_t>, PointId> points;
  /// Of the last write.
  uint32_t block = 0;
  Scope scope;
  SiteId site;
  /// The thread of that block, if it released and nothing has read it since.
  std::optional<uint32_t> unseenReleaser;
};
using Publications = std::unordered_map<const char *, Chain>;

/// What the threads that arrive somewhere hand on to those that leave.
class Meeting {
public:
  void arrive(std::span<Thread> warp, uint32_t lanes);
  /// For a barrier of the whole block, whose epoch orders the threads' own
  /// accesses.
  void arriveWithBlock(Thread &thread);
  void leave(Thread &thread);

private:
  void add(Thread &thread, Knowledge brought);

  Knowledge all, lastBrought;
  /// Names it in a trace.
  uint64_t number = 0;
};

/// `bar.warp.sync`.
void orderLanes(std::span<Thread> warp, uint32_t lanes);

/// Whether a store of `thread` would replace a release of its own that nothing
/// has read.
bool hidesOwnRelease(const Thread &thread, const char *address);

/// What the host follows, beside `before`, after a strong read of `address`.
PointId acquireOnHost(Core &core, PointId before, const char *address);

/// Has a strong access acquire and release, once it is known whether it
/// `changes` memory.
void synchronizeThrough(Thread &thread, const AccessInfo &access,
                        const char *address, bool isShared, bool changes);

} // namespace mlir::gpulsp::runtime

/// `flags` are `AccessFlags`.
extern "C" void gpulspFence(uint32_t flags);

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_SYNCHRONIZATION_H
