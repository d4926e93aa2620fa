//===- Shadow.h - The accesses that a later one may race with -------------===//
//
// Nearly every cell of a right program needs one stamp or two, so those take no
// memory but the cell and its spare.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_SHADOW_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_SHADOW_H

#include "server/runtime/Program.h"
#include <array>
#include <bit>

namespace mlir::gpulsp::runtime {

/// A stretch of one block's run in which it does not synchronize. Epochs are
/// numbered from 1 through all launches, and those of a block ascend.
using Epoch = uint32_t;
constexpr Epoch lastEpoch = (1 << 30) - 1;

/// What an access did. An atomic's is followed by those of the wider scopes.
enum class Use : uint32_t {
  Load,
  /// By a `cp.async` that has not been waited for.
  CopyLoad,
  /// One that does not poll.
  VolatileLoad,
  AtomicLoad,
  /// An access that the present value's stores have overwritten.
  PastLoad = AtomicLoad + numScopes,
  PastWrite,
  PastStrongWrite,
  Store,
  /// Stands for a `Store` and for its thread's `PastWrite` in the same epoch.
  StoreAfterUse,
  CopyStore,
  VolatileStore,
  AtomicWrite,
};

static_assert(unsigned(Use::AtomicWrite) + numScopes <= 16);

/// Who made an access, and when.
struct Stamp {
  static constexpr SiteId numSites = 1 << 18;

  bool writes() const { return use >= Use::PastWrite; }
  bool isStrong() const {
    return use >= Use::VolatileStore ||
           (use >= Use::VolatileLoad && use < Use::PastLoad);
  }
  bool isStrongWrite() const {
    return use >= Use::VolatileStore || use == Use::PastStrongWrite;
  }
  bool isInFlight() const {
    return use == Use::CopyLoad || use == Use::CopyStore;
  }

  SiteId site : 18;
  uint32_t thread : 10;
  Use use : 4;
  Epoch epoch;
};

/// The shadow of up to four bytes that have always been accessed together.
class Cell {
public:
  enum class Form : uint32_t {
    /// One stamp, or none if its epoch is 0.
    Single,
    /// A further stamp is in the cell's spare. If one writes, it is this one.
    Pair,
    /// A pair of loads that stands for any number of them. While blocks run in
    /// parallel, it marks global memory that they share.
    Settled,
    /// The index of a `History`.
    List,
  };

  Cell() = default;
  Cell(Stamp stamp, Form form = Form::Single)
      : Cell(stamp.epoch, form, std::bit_cast<uint64_t>(stamp)) {}
  static Cell makeList(Epoch epoch, uint32_t history, bool hasWrites) {
    return {epoch, Form::List, 2 * history + hasWrites};
  }
  bool operator==(const Cell &) const = default;

  Epoch getEpoch() const { return bits >> 34; }
  Form getForm() const { return Form(bits >> 32 & 3); }
  uint32_t getLowerHalf() const { return bits; }
  uint32_t getUpperHalf() const { return bits >> 32; }
  Stamp getStamp() const {
    return std::bit_cast<Stamp>(uint64_t(getEpoch()) << 32 | uint32_t(bits));
  }
  uint32_t getHistory() const { return uint32_t(bits) / 2; }
  bool hasWrites() const {
    return getForm() == Form::List ? bits & 1 : getStamp().writes();
  }

private:
  Cell(Epoch epoch, Form form, uint32_t rest)
      : bits(uint64_t(epoch) << 34 | uint64_t(form) << 32 | rest) {}

  uint64_t bits = 0;
};

/// The stamps of a cell, in a linked list for each group, newest first.
struct History {
  enum Group { Loads, StrongLoads, StrongWrites, Stores, Past, NumGroups };
  static Group getGroup(Use use);

  /// Indices of links; 0 ends a list.
  std::array<uint32_t, NumGroups> heads = {};
  /// A bit for each `Use` that it has held.
  uint32_t uses = 0;
  uint32_t numAddsUntilPruning = 64;
};

/// Holds the histories that do not fit into their cells.
class HistoryStore {
public:
  /// Links the stamps of a cell. The history must go back by `pack`.
  History unpack(Cell cell, const Cell &spare);
  /// `former` is what was unpacked, and `epoch` is the present.
  Cell pack(History &history, Cell former, Cell &spare, Epoch epoch);
  /// A cell with the same stamps that can be changed on its own.
  Cell clone(Cell list);
  void clear();

  void push(History &history, Stamp stamp);
  void pop(uint32_t &head);
  Stamp &get(uint32_t link) { return links[link].stamp; }
  uint32_t &getNext(uint32_t link) { return links[link].next; }

  /// The newest stamp from `link` on that `predicate` holds for, if any.
  template <typename Predicate>
  Stamp *find(uint32_t link, Predicate predicate) {
    for (; link; link = links[link].next)
      if (predicate(links[link].stamp))
        return &links[link].stamp;
    return nullptr;
  }
  template <typename Predicate>
  Stamp *find(Cell list, Predicate predicate) {
    for (uint32_t head : histories[list.getHistory()].heads)
      if (Stamp *found = find(head, predicate))
        return found;
    return nullptr;
  }
  template <typename Predicate>
  void removeIf(uint32_t &head, Predicate predicate) {
    for (uint32_t *link = &head; *link;)
      if (predicate(get(*link)))
        pop(*link);
      else
        link = &links[*link].next;
  }

private:
  struct Link {
    Stamp stamp;
    uint32_t next;
  };

  std::vector<History> histories;
  std::vector<Link> links{1};
  uint32_t firstFreeLink = 0;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_SHADOW_H
