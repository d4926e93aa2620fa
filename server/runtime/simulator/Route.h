//===- Route.h - Where an op's accesses go --------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_ROUTE_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_ROUTE_H

#include "server/runtime/simulator/Memory.h"
#include "server/runtime/simulator/Traffic.h"

namespace mlir::gpulsp::runtime {

/// Which accesses to a buffer a launch has to stamp.
enum class Stamping : uint8_t {
  /// Nothing can write to the buffer while the launch runs.
  None,
  /// Only another launch can, so one load stands for all of this one's.
  First,
  All,
};

inline uint16_t getIdMask(const AccessInfo &info) {
  return info.flags & IsByWarp ? UINT16_MAX / warpSize * warpSize : UINT16_MAX;
}

/// Where an op's last access went, which is mostly where its next will.
struct Route {
  bool isFor(const AccessInfo &info) const {
    return site == info.site && bytes == info.bytes;
  }

  SiteId site;
  uint32_t bytes;
  Buffer *buffer;
  /// As in `Window`.
  uint32_t key;
  /// The bits of a thread's id that its stamps have.
  uint16_t idMask;
  Stamping stamping;
  /// Whether a plain access may take the shortcut of QuickAccess.cpp.
  bool isQuick;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_ROUTE_H
