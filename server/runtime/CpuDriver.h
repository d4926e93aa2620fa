//===- CpuDriver.h - What the CPU driver has beyond CUDA ------------------===//
//
// A program knows the driver by this, and never takes it for a GPU. The two may
// have different C++ libraries, so only C's types pass between them.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_CPUDRIVER_H
#define GPULSP_SERVER_RUNTIME_CPUDRIVER_H

#include <cstdint>

namespace mlir::gpulsp {

struct CpuDriver {
  /// The name of the driver's one instance.
  static constexpr char symbol[] = "gpulspCpuDriver";

  /// Takes an `Event`, as JSON.
  using Listener = void (*)(const char *event);

  /// From now on the driver has the limits and sites of `manifest`, which is
  /// JSON. As on the simulator, a run goes on after a bad access, and what
  /// cannot go on is passed to `fail`, which must not return.
  void (*attach)(const char *manifest, Listener report, Listener fail);
  /// Names the op that makes the next calls.
  void (*setSite)(uint32_t site);
  /// Reports the faults that were found. May be called from any thread.
  void (*summarize)();
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_RUNTIME_CPUDRIVER_H
