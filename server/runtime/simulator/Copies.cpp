//===- Copies.cpp - Copies that must be waited for ------------------------===//

#include "server/runtime/simulator/Copies.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

void runtime::checkCopy(const Core &core, const Launch &copy,
                        std::span<Cell> cells, bool writes) {
  auto isOrdered = [&](const Stamp &earlier) {
    return earlier.block < core.firstBlock ||
           earlier.block == copy.firstBlock ||
           copy.follows(core.findLaunch(earlier.block));
  };
  std::optional<SiteId> racing;
  auto check = [&](const Stamp &earlier) {
    if (!racing && !isOrdered(earlier))
      racing = SiteId(earlier.site);
  };
  Stamp stamp = {
      .block = copy.firstBlock, .time = core.time, .site = copy.site};
  for (Cell &cell : cells) {
    check(cell.write);
    if (writes) {
      std::ranges::for_each(cell.reads, check);
      cell.write = stamp;
    } else {
      cell.reads[!isOrdered(cell.reads[0])] = stamp;
    }
  }
  if (racing)
    addFinding("data-race", copy.site, *racing, [&] {
      return concat(getManifest().sites[copy.site].op, " races with ",
                    describeSite(*racing), ", which it does not wait for");
    });
}

/// Sets the time of what `thread` has written to `target`.
static void setWriteTime(const Thread &thread, std::span<char> target,
                         uint32_t time) {
  for (Buffer &array : thread.block->sharedArrays)
    if (array.contains(target.data(), target.size()))
      for (Cell &cell : array.getCells(target.data(), target.size()))
        if (cell.write.thread == thread.id)
          cell.write.time = time;
}

extern "C" {

/// `cp.async`. What `sourceBytes` leaves of `bytes` is filled with zeros.
void gpulspCopyAsync(SiteId site, char *to, char *from, uint32_t bytes,
                     uint32_t sourceBytes) {
  Thread &thread = *currentThread;
  // Nothing says which round of a loop this is, so it is not counted.
  bool wasInStep = std::exchange(thread.isInStep, false);
  char value[16] = {};
  if (uint32_t size = std::min(bytes, sourceBytes))
    std::memcpy(value, gpulspLoad(from, size, site, 0, nullptr), size);
  gpulspStore(to, bytes, site, 0, nullptr, value);
  thread.isInStep = wasInStep;

  setWriteTime(thread, {to, bytes}, Stamp::inFlight);
  thread.copies.push_back({{to, bytes}, thread.numCopyGroups});
}

void gpulspCommitCopies() { ++currentThread->numCopyGroups; }

/// The newest `numGroupsLeft` groups, and copies in no group, go on.
void gpulspWaitForCopies(uint32_t numGroupsLeft) {
  Thread &thread = *currentThread;
  std::erase_if(thread.copies, [&](const Thread::Copy &copy) {
    bool isOver = thread.numCopyGroups - copy.group > numGroupsLeft;
    if (isOver)
      setWriteTime(thread, copy.target, thread.block->core.time);
    return isOver;
  });
}

} // extern "C"
