//===- HostMemory.h - Buffers that the device cannot reach ----------------===//

#ifndef GPULSP_PASSES_ANALYSIS_HOSTMEMORY_H
#define GPULSP_PASSES_ANALYSIS_HOSTMEMORY_H

#include "passes/Analysis/Registrations.h"

namespace mlir::gpulsp {

/// Proves that a memref is plain host memory. Any doubt counts against that.
class HostMemoryAnalysis {
public:
  explicit HostMemoryAnalysis(SymbolIndex &symbols) : symbols(symbols) {}

  struct Exposure {
    /// What the input is a view of, in the same function.
    Value buffer;
    /// The memref.alloc, alloca or get_global that makes it, maybe in a callee.
    Operation *origin;
    /// The launch whose kernel gets it.
    Operation *launch;
  };

  /// Finds out whether `user`, a launch or a call on the host, gives the data
  /// of `input` to a kernel while nothing can have it registered.
  std::optional<Exposure> findExposure(Value input, Operation *user);
  /// The launch by which `user` gives the data of `input` to a kernel, or null.
  Operation *findLaunch(Value input, Operation *user);

  BufferFlow &getFlow() { return flow; }
  Registrations &getRegistrations() { return registrations; }

private:
  /// The same, for the function that has `argument`.
  Operation *findLaunch(BlockArgument argument);

  SymbolIndex &symbols;
  BufferFlow flow{symbols};
  Registrations registrations{symbols, flow};
  DenseMap<Value, Operation *> launchesOfArguments;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_HOSTMEMORY_H
