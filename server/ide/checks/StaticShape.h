//===- StaticShape.h - The sizes of any launch or kernel ------------------===//

#ifndef GPULSP_SERVER_IDE_CHECKS_STATICSHAPE_H
#define GPULSP_SERVER_IDE_CHECKS_STATICSHAPE_H

#include "passes/Analysis/SymbolIndex.h"
#include <array>

namespace mlir::gpulsp {

/// The sizes of a grid, a block or a cluster, where they are certain.
struct Sizes {
  std::array<std::optional<int64_t>, 3> axes;

  bool isKnown() const { return !llvm::is_contained(axes, std::nullopt); }
  /// The product of the known sizes.
  int64_t getLeastTotal() const;
  /// `64 × ? × 1`
  std::string spell() const;
  /// `2048 threads (64 × 32 × 1)`, `at least 64 threads (64 × ? × 1)`
  std::string spellTotal(StringRef noun) const;
};

/// The most threads that a kernel allows a block.
struct ThreadLimit {
  int64_t threads;
  /// The attribute that says so.
  StringRef source;
};

/// What gpu.launch, gpu.launch_func, cuf.kernel, cuf.kernel_launch and the
/// attributes of a function each say in their own way.
struct StaticShape {
  /// Sizes that the kernel was compiled for.
  struct Promise {
    StringRef what;
    Sizes StaticShape::*sizes;
    /// The attribute that makes it.
    std::string source;
    Sizes exact;
  };

  StaticShape(Operation *op, SymbolIndex &symbols);

  Sizes grid, block, cluster;
  /// The cluster is the kernel's, not the launch's.
  bool isClusterInherited = false;
  /// At least so many bytes. For a call, `staticShared` is counted only where
  /// there is dynamic memory to add it to.
  uint64_t staticShared = 0;
  int64_t dynamicShared = 0;
  /// At least so many bytes for each thread. Not counted for a call.
  uint64_t localMemory = 0;

  SmallVector<Promise, 0> promises;
  std::optional<ThreadLimit> threadLimit;

private:
  void readOperands(Operation *op, SymbolIndex &symbols);
  void readCallee(Operation *kernel);
};

/// The grid and the block that the code in `kernel` can count on.
std::pair<Sizes, Sizes> getGridAndBlock(Operation *kernel,
                                        SymbolIndex &symbols);

std::optional<ThreadLimit> getThreadLimit(Operation *kernel);

/// The bytes of shared memory that `kernel` declares, as far as they are known.
uint64_t countStaticShared(Operation *kernel);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_CHECKS_STATICSHAPE_H
