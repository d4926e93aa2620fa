//===- PendingAccess.h - An access while it is checked --------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_PENDINGACCESS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_PENDINGACCESS_H

#include "server/runtime/simulator/RaceCheck.h"

namespace mlir::gpulsp::runtime {

/// The paths that find nothing are inlined into the entry points, in
/// Access.cpp. The rest is in AccessFaults.cpp, out of their way.
struct PendingAccess {
  enum class Kind { Load, Store, Other };

  /// Returns where the access takes place.
  template <Kind kind>
  [[gnu::always_inline]] inline char *check(uint32_t round);
  /// Returns null, with `route` set, or else where an access that has no shadow
  /// takes place.
  char *findRoute(Route &route);
  void splitCells(Buffer &buffer);
  /// Stamps the cells of `buffer` from `first` on, whatever they hold.
  void stampCells(const Route &route, Cell *first, bool endsCopy = false);

  Thread &thread;
  const AccessInfo &info;
  char *address;
  const Subscript *subscript;
  /// What a plain store writes.
  const char *value = nullptr;

private:
  template <Kind kind>
  [[gnu::always_inline]] inline bool stampQuickly(Block &block, Buffer &buffer,
                                                  Cell &cell);
  bool keepsValue(const Buffer &buffer, const Cell &cell) const;
  void openWindow(const Route &route);

  bool isPrivate(const char *first, size_t size) const;
  void checkPrivate();
  bool isStray() const;
  char *fault();
  void checkUnwritten(const Buffer &buffer);
  void reportMisaligned();
  void report(const char *code, SiteId other,
              const std::function<std::string()> &what) const;
  std::string describe() const;
};

/// Which of the loads of `launch` from `buffer` a store could race with.
inline Route::Stamps getStamps(const Launch &launch, const Buffer &buffer) {
  using enum Route::Stamps;
  return launch.mayWrite(buffer)                      ? All
         : launch.isSynchronous()                     ? None
         : launch.hasSimpleOrder && launch.firstEpoch ? First
                                                      : All;
}

inline bool isInBounds(const Subscript *subscript) {
  if (!subscript || !subscript->rank)
    return true;
  for (const Subscript::Axis &axis : *subscript)
    if (uint64_t(axis.index) >= uint64_t(axis.size))
      return false;
  const Subscript::Axis &last = subscript->end()[-1];
  return last.index + subscript->extent <= last.size;
}

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_PENDINGACCESS_H
