//===- Copies.cpp - Copies that must be waited for ------------------------===//

#include "server/runtime/simulator/Copies.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/Intrinsics.h"
#include "server/runtime/simulator/RaceCheck.h"
#include "server/runtime/simulator/Trace.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

void runtime::checkCopy(Core &core, const Launch &copy, Buffer &buffer,
                        const char *data, size_t bytes, bool writes) {
  if (!buffer.fitsCells(data - buffer.begin, bytes))
    buffer.splitCells(data - buffer.begin, bytes, core.histories,
                      core.epochs.getFirst());
  buffer.noteUse(copy.work, writes);
  Stamp now =
      makeStamp(copy.site, 0, writes ? Use::Store : Use::Load, copy.firstEpoch);
  RaceCheck check(core, copy, now);
  for (Cell &cell : buffer.getCells(data, bytes))
    cell = cell.getEpoch() < core.epochs.getFirst()
               ? now
               : check.add(cell, buffer.getSpare(cell));
  if (check.hasRaced())
    check.report([&] { return getManifest().sites[copy.site].op; });
}

/// Ends what `thread` is writing to `target`, as a store in `epoch`.
static void finishCopyStore(const Thread &thread, std::span<char> target,
                            Epoch epoch) {
  for (Buffer &array : thread.block->sharedArrays)
    if (array.contains(target.data(), target.size()))
      for (Cell &cell : array.getCells(target.data(), target.size()))
        if (Stamp copy = cell.getStamp();
            copy.epoch == lastEpoch && copy.thread == thread.id)
          cell = makeStamp(copy.site, thread.id, Use::Store, epoch);
}

void runtime::abandonCopies(Thread &thread) {
  for (const Thread::Copy &copy : thread.copies)
    finishCopyStore(thread, copy.target, 0);
  thread.copies.clear();
}

extern "C" {

/// `cp.async`. What `sourceBytes` leaves of `bytes` is filled with zeros.
void gpulspCopyAsync(SiteId site, char *to, char *from, uint32_t bytes,
                     uint32_t sourceBytes) {
  Thread &thread = *currentThread;
  std::span source(from, std::min(bytes, sourceBytes)), target(to, bytes);
  startCopy(site, source, target);
  thread.copies.push_back({site, source, target, thread.numCopyGroups});
}

void gpulspCommitCopies() {
  if (trace)
    trace->add(*currentThread, "commit");
  ++currentThread->numCopyGroups;
}

/// The newest `numGroupsLeft` groups, and copies in no group, go on.
void gpulspWaitForCopies(uint32_t numGroupsLeft) {
  Thread &thread = *currentThread;
  if (trace)
    trace->add(thread, concat("wait ", numGroupsLeft));
  std::erase_if(thread.copies, [&](const Thread::Copy &copy) {
    bool isOver = thread.numCopyGroups - copy.group > numGroupsLeft;
    if (isOver) {
      finishCopyLoad(copy.site, copy.source);
      finishCopyStore(thread, copy.target, thread.block->epoch);
    }
    return isOver;
  });
}

} // extern "C"
