//===- Manifest.h - What a program knows about itself ---------------------===//

#ifndef GPULSP_SERVER_RUNTIME_MANIFEST_H
#define GPULSP_SERVER_RUNTIME_MANIFEST_H

#include "passes/Lowering/RuntimeInterface.h"
#include "server/runtime/Event.h"
#include <array>
#include <string_view>

namespace mlir::gpulsp {

/// The most that `arch` allows, which the simulator holds a launch to.
struct Limits {
  std::string arch;
  std::array<int64_t, 3> grid, block;
  int64_t blockThreads, clusterBlocks, staticSharedBytes, sharedBytes,
      localBytes;
};

/// The tables that a built program carries beside its code.
struct Manifest {
  std::string file;
  /// What is run, and on which arguments.
  std::string call;
  std::vector<Site> sites;
  std::vector<KernelInfo> kernels;
  std::vector<BufferInfo> buffers;
  /// What `check` says of the code, to be shown at the end of a run.
  std::vector<Event> warnings;
  /// Whether the host's loads and stores are instrumented.
  bool checksHost = false;
  /// Whether it registers memory or copies, so that kernels may see its heap.
  bool sharesHeap = false;

  bool runsOnGpu = false;
  /// The chips that `ptx` is for: `sm_80 and sm_90a`.
  std::string arch;
  /// The PTX of each `gpu.module`.
  std::vector<std::string> ptx;

  bool runsOnSimulator = false;
  /// Set if the simulator stands in for a GPU that was looked for.
  std::string whyNoGpu;
  /// Set if a program for a GPU was to hold the simulator too, which lacks the
  /// op at `unsimulatedSite`.
  std::string whyNoSimulator;
  uint32_t unsimulatedSite = 0;
  /// For each `gpu.module`.
  std::vector<Limits> limits;

  std::string toJson() const;
  static Manifest fromJson(std::string_view text);
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_RUNTIME_MANIFEST_H
