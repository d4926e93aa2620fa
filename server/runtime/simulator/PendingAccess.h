//===- PendingAccess.h - An access while it is checked --------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_PENDINGACCESS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_PENDINGACCESS_H

#include "server/runtime/simulator/RaceCheck.h"

namespace mlir::gpulsp::runtime {

/// The whole check of one access by the running thread.
struct PendingAccess {
  /// Returns where the access takes place. The log must have room for it.
  char *check(uint32_t round);
  /// `endsCopy` is as in `RaceCheck::add`.
  void stampCells(Buffer &buffer, Stamping stamping, bool endsCopy = false);

  Thread &thread;
  const AccessInfo &info;
  char *address;
  const Subscript *subscript = nullptr;
  /// What a plain store writes.
  const char *value = nullptr;
  /// Set by `check` if the access takes place in a buffer.
  const Buffer *shadowed = nullptr;

private:
  /// Returns null, with `route` set, or else where an access that has no shadow
  /// takes place.
  char *findRoute(Route &route);
  void splitCells(Buffer &buffer);
  void openWindow(const Route &route);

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
inline Stamping getStamping(const Launch &launch, const Buffer &buffer) {
  using enum Stamping;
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
