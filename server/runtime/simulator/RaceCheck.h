//===- RaceCheck.h - Whether an access races ------------------------------===//
//
// Two accesses to a byte race if one writes and neither is ordered before the
// other, unless both are strong and each is in the other's scope. Stores of one
// value do not race, nor does a load that follows one of them.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_RACECHECK_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_RACECHECK_H

#include "server/runtime/simulator/Block.h"

namespace mlir::gpulsp::runtime {

/// Compares one access with the stamps of its cells.
class RaceCheck {
public:
  /// For a thread. `isShared` says whether it is in workgroup memory.
  RaceCheck(const Thread &thread, Stamp now, bool isShared);
  /// For a copy, or for the host itself, as a launch.
  RaceCheck(Core &core, const Launch &launch, Stamp now, PointId after = 0)
      : core(core), launch(launch), block(launch.firstBlock), after(after),
        store(core.histories), firstLive(core.epochs.getFirst()), now(now) {}

  /// Returns `cell`, the shadow of `bytes`, with this access in it.
  /// `keepsValue` says whether it stores what is there already. `endsCopy`
  /// makes it replace its own `CopyLoad`.
  Cell add(Cell cell, Cell &spare, const char *bytes = nullptr,
           bool keepsValue = false, bool endsCopy = false);
  /// Only looks for a race, for an access that all later ones follow.
  void compare(Cell cell, const Cell &spare);

  bool hasRaced() const { return racing.has_value(); }
  /// `subject` describes this access.
  void report(const std::function<std::string()> &subject) const;

private:
  uint32_t findBlock(Stamp stamp) const {
    return isShared ? block : core.epochs.findBlock(stamp.epoch);
  }
  bool isPlainlyOrdered(Stamp earlier) const;
  bool isOrdered(Stamp earlier, uint32_t gaps = 0) const;
  bool areInScope(Stamp earlier) const;
  bool areCompatible(Stamp earlier) const;

  void requireAll(uint32_t head);
  void requireOneStore(uint32_t head);
  void checkStrong(const History &history);
  void checkStore(History &history, bool keepsValue);
  bool isRepresented(uint32_t &head);
  void keep(History &history, Stamp stamp);
  void prune(History &history);

  std::string describeEarlier() const;
  std::string describeCure() const;

  Core &core;
  const Launch &launch;
  uint32_t block;
  PointId after;
  const Thread *thread = nullptr;
  bool isShared = false;
  HistoryStore &store;
  /// Stamps before this epoch cannot race with anything any more.
  Epoch firstLive;
  Stamp now;
  /// The bytes of the cell that is being checked.
  const char *place = nullptr;
  /// The first that it races with.
  std::optional<Stamp> racing;
};

/// The `Use` of an access with these `AccessFlags`.
inline Use getUse(uint32_t flags) {
  bool writes = flags & Writes;
  if (flags & IsCopy)
    return writes ? Use::CopyStore : Use::CopyLoad;
  if (!(flags & IsStrong))
    return writes ? Use::Store : Use::Load;
  if (flags & IsVolatile && !(flags & Polls))
    return writes ? Use::VolatileStore : Use::VolatileLoad;
  return Use(uint32_t(writes ? Use::AtomicWrite : Use::AtomicLoad) +
             uint32_t(getScope(flags)));
}

inline Stamp makeStamp(SiteId site, unsigned thread, Use use, Epoch epoch) {
  return {site < Stamp::numSites ? site : 0, thread, use, epoch};
}

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_RACECHECK_H
