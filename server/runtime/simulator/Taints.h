//===- Taints.h - Undefined values ----------------------------------------===//
//
// What a shuffle reads from an absent lane is undefined, as is unwritten
// private memory. That does no harm while the kernel discards it. So such a
// value is tainted, as is all that is computed from it, and only its use is a
// fault.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_TAINTS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_TAINTS_H

#include "server/runtime/Program.h"
#include <map>
#include <span>

namespace mlir::gpulsp::runtime {

/// The bits of a value that are undefined.
struct Taint {
  /// The taint of what the shuffle at `site` reads from `lane`.
  static Taint ofAbsentLane(SiteId site, unsigned lane, bool isInMask);

  explicit operator bool() const { return bits; }
  /// The same origin with other bits, if there is a taint at all.
  Taint spreadTo(uint64_t others) const { return {bits ? others : 0, origin}; }
  Taint &operator|=(Taint other) {
    origin = bits ? origin : other.origin;
    bits |= other.bits;
    return *this;
  }

  uint64_t bits;
  /// One of the loads, or shuffles and lanes, that they come from.
  uint32_t origin;
};

/// The taints of the memory that only one thread can reach.
class PrivateTaints {
public:
  /// Those of the running thread. They may be left from an earlier one.
  static PrivateTaints &ofThread();

  bool empty() const { return words.empty(); }
  /// These two are for up to 8 bytes.
  Taint get(const void *address, size_t bytes) const;
  void set(const void *address, size_t bytes, Taint taint);
  /// The first that any of the bytes has.
  Taint find(std::span<const char> bytes) const;
  void copy(std::span<const char> to, std::span<const char> from);
  /// For whole words.
  void forget(std::span<const char> bytes);

private:
  /// By the address, divided by 8. None is clean.
  std::map<uintptr_t, Taint> words;
};

} // namespace mlir::gpulsp::runtime

extern "C" {

/// Reports that the running thread uses a tainted value at `site`.
void gpulspUseTainted(uint32_t site, mlir::gpulsp::TaintUse use,
                      uint32_t origin);
mlir::gpulsp::runtime::Taint gpulspLoadTaint(uint32_t site, const char *address,
                                             uint32_t bytes);
void gpulspStoreTaint(const char *address, uint32_t bytes, uint64_t bits,
                      uint32_t origin);

} // extern "C"

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_TAINTS_H
