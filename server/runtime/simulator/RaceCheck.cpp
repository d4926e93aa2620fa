//===- RaceCheck.cpp - Whether an access races ----------------------------===//

#include "server/runtime/simulator/RaceCheck.h"
#include <set>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

RaceCheck::RaceCheck(const Thread &thread, Stamp now, bool isShared)
    : core(thread.block->core), launch(thread.block->launch),
      block(thread.block->number), after(thread.knowledge.after),
      thread(&thread), isShared(isShared),
      store(isShared ? thread.block->histories : core.histories),
      firstLive(isShared ? thread.block->barrierEpoch : core.epochs.getFirst()),
      now(now) {}

/// By the order of a thread, a block's barrier or a stream.
bool RaceCheck::isPlainlyOrdered(Stamp earlier) const {
  if (launch.followsAll && earlier.epoch < launch.firstEpoch)
    return true;
  uint32_t owner = findBlock(earlier);
  if (owner != block)
    return launch.follows(core.findLaunch(owner));
  return !thread || (!earlier.isInFlight() &&
                     (earlier.thread == now.thread ||
                      earlier.epoch < thread->block->barrierEpoch));
}

bool RaceCheck::isOrdered(Stamp earlier, uint32_t gaps) const {
  if (isPlainlyOrdered(earlier))
    return true;
  if (earlier.isInFlight())
    return false;
  auto isBefore = [&](const char *observed) {
    return core.order.isBefore(findBlock(earlier), earlier, after,
                               {gaps, observed});
  };
  return isBefore(nullptr) || (earlier.isStrongWrite() && isBefore(place));
}

static Scope getScopeOfUse(Use use) {
  for (Use first : {Use::AtomicLoad, Use::AtomicWrite})
    if (uint32_t scope = uint32_t(use) - uint32_t(first); scope < numScopes)
      return Scope(scope);
  return Scope::Device;
}

/// Both accesses are strong.
bool RaceCheck::areInScope(Stamp earlier) const {
  Scope scope = std::min(getScopeOfUse(earlier.use), getScopeOfUse(now.use));
  return core.areInScope(findBlock(earlier), block, scope);
}

/// Both accesses are strong. A volatile load of data misses every cache, so it
/// needs no acquire; but without a release it may come before the store.
bool RaceCheck::areCompatible(Stamp earlier) const {
  if (earlier.use == Use::VolatileLoad || now.use == Use::VolatileLoad)
    return isOrdered(earlier, areInScope(earlier) ? NoAcquire : NoGap);
  return areInScope(earlier) || isOrdered(earlier);
}

void RaceCheck::requireAll(uint32_t head) {
  if (racing)
    return;
  if (Stamp *found =
          store.find(head, [&](Stamp earlier) { return !isOrdered(earlier); }))
    racing = *found;
}

/// The stores all have the same value.
void RaceCheck::requireOneStore(uint32_t head) {
  // Unless atomics order it, a block's own store is among the newest.
  Stamp *last = store.find(head, [&](Stamp earlier) {
    return isOrdered(earlier) ||
           (launch.hasSimpleOrder && findBlock(earlier) != block);
  });
  if (head && !racing && !(last && isOrdered(*last)))
    racing = store.get(head);
}

static constexpr uint32_t toBit(Use use, Scope scope = Scope::Block) {
  return 1 << (uint32_t(use) + uint32_t(scope));
}

void RaceCheck::checkStrong(const History &history) {
  if (now.writes()) {
    requireAll(history.heads[History::Stores]);
    requireAll(history.heads[History::Loads]);
  } else {
    requireOneStore(history.heads[History::Stores]);
  }
  // A counter may have had millions of atomics, so they are seldom looked at.
  constexpr uint32_t narrow =
      toBit(Use::AtomicLoad) | toBit(Use::AtomicLoad, Scope::Cluster) |
      toBit(Use::AtomicWrite) | toBit(Use::AtomicWrite, Scope::Cluster);
  uint32_t uses = history.uses | toBit(now.use);
  bool isAnyNarrow = !isShared && uses & narrow;
  auto requireCompatible = [&](History::Group group) {
    if (Stamp *found =
            racing ? nullptr
                   : store.find(history.heads[group], [&](Stamp earlier) {
                       return !areCompatible(earlier);
                     }))
      racing = *found;
  };
  if (isAnyNarrow || now.use == Use::VolatileLoad)
    requireCompatible(History::StrongWrites);
  if (now.writes() && (isAnyNarrow || uses & toBit(Use::VolatileLoad)))
    requireCompatible(History::StrongLoads);
}

void RaceCheck::checkStore(History &history, bool keepsValue) {
  auto &heads = history.heads;
  if (keepsValue && heads[History::Stores] && !heads[History::StrongWrites])
    return requireAll(heads[History::Past]);

  // Another thread may yet store the same value, and must follow these too.
  while (heads[History::Past])
    store.pop(heads[History::Past]);
  for (History::Group group : {History::StrongWrites, History::Stores,
                               History::Loads, History::StrongLoads}) {
    requireAll(heads[group]);
    for (; heads[group]; store.pop(heads[group])) {
      Stamp past = store.get(heads[group]);
      past.use = past.isStrongWrite() ? Use::PastStrongWrite
                 : past.writes()      ? Use::PastWrite
                                      : Use::PastLoad;
      if (!racing && thread && past.epoch >= launch.firstEpoch)
        keep(history, past);
    }
  }
  history.uses &= toBit(Use::PastLoad) | toBit(Use::PastWrite) |
                  toBit(Use::PastStrongWrite);
}

/// Any access that is not ordered after all of a launch's is not ordered after
/// one of two threads of its block, or after one of two blocks.
bool RaceCheck::isRepresented(uint32_t &head) {
  unsigned ofBlock = 0, ofLaunch = 0;
  for (uint32_t *link = &head; *link;) {
    Stamp earlier = store.get(*link);
    uint32_t owner = findBlock(earlier);
    if (owner - launch.firstBlock >= launch.shape.getNumBlocks())
      break;
    if (earlier.use == now.use && isPlainlyOrdered(earlier)) {
      store.pop(*link);
      continue;
    }
    ofLaunch += earlier.use == now.use;
    ofBlock += earlier.use == now.use && owner == block;
    link = &store.getNext(*link);
  }
  return ofLaunch >= 3 || ofBlock >= 2;
}

/// Adds `stamp`, unless others say as much, and drops those that it stands for.
void RaceCheck::keep(History &history, Stamp stamp) {
  History::Group group = History::getGroup(stamp.use);
  uint32_t &head = history.heads[group];
  auto isSuperseded = [&](Stamp earlier) {
    if (earlier.use != stamp.use)
      return false;
    if (group != History::Past)
      return isPlainlyOrdered(earlier);
    return earlier.thread == stamp.thread && earlier.epoch <= stamp.epoch &&
           findBlock(earlier) == findBlock(stamp);
  };
  while (head && isSuperseded(store.get(head)))
    store.pop(head);
  if (launch.hasSimpleOrder && group != History::Stores &&
      group != History::Past && !stamp.isInFlight() && isRepresented(head))
    return;
  store.push(history, stamp);
  if (!--history.numAddsUntilPruning)
    prune(history);
}

/// Keeps only the newest access of a kind by each thread, and by each stream's
/// earlier launches, so that a loop does not make the lists grow.
void RaceCheck::prune(History &history) {
  std::set<std::tuple<uint32_t, uint32_t, Use>> seen;
  for (uint32_t &head : history.heads)
    store.removeIf(head, [&](Stamp stamp) {
      uint32_t owner = findBlock(stamp);
      const Launch &other = core.findLaunch(owner);
      bool isOfStream = &other != &launch && other.hasSimpleOrder;
      return !seen.emplace(isOfStream ? 0 : owner,
                           isOfStream ? other.work.stream : stamp.thread,
                           Use(stamp.use))
                  .second &&
             !stamp.isInFlight();
    });
  history.numAddsUntilPruning = 8 * seen.size() + 64;
}

Cell RaceCheck::add(Cell cell, Cell &spare, const char *bytes, bool keepsValue,
                    bool endsCopy) {
  place = bytes;
  if (cell.getEpoch() < firstLive)
    cell = Cell();
  // Such a stamp outlasts barriers, which a history in workgroup memory cannot.
  bool startsCopy = now.use == Use::CopyStore;
  if (cell.getEpoch() == lastEpoch) {
    if (!(startsCopy && keepsValue) && !racing)
      racing = cell.getStamp();
    return startsCopy ? now : cell;
  }

  History history = store.unpack(cell, spare);
  if (endsCopy)
    store.removeIf(history.heads[History::Loads], [&](Stamp stamp) {
      return stamp.isInFlight() && stamp.thread == now.thread &&
             findBlock(stamp) == block && std::exchange(endsCopy, false);
    });
  switch (History::getGroup(now.use)) {
  case History::Loads:
    requireOneStore(history.heads[History::Stores]);
    requireAll(history.heads[History::StrongWrites]);
    break;
  case History::Stores:
    checkStore(history, keepsValue);
    break;
  default:
    checkStrong(history);
  }
  if (startsCopy)
    return now;
  keep(history, now);
  return store.pack(history, cell, spare, now.epoch);
}

void RaceCheck::compare(Cell cell, const Cell &spare) {
  auto check = [&](Stamp earlier) {
    if (!racing && (now.writes() || earlier.writes()) &&
        History::getGroup(earlier.use) != History::Past &&
        !(now.isStrong() && earlier.isStrong() ? areCompatible(earlier)
                                               : isOrdered(earlier)))
      racing = earlier;
    return hasRaced();
  };
  if (cell.getEpoch() < firstLive)
    return;
  if (cell.getForm() == Cell::Form::List)
    store.find(cell, check);
  else if (!check(cell.getStamp()) && cell.getForm() != Cell::Form::Single)
    check(spare.getStamp());
}
