//===- KernelSymbols.h - The symbols that a kernel needs ------------------===//

#ifndef GPULSP_PASSES_ANALYSIS_KERNELSYMBOLS_H
#define GPULSP_PASSES_ANALYSIS_KERNELSYMBOLS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Analysis/SymbolIndex.h"

namespace mlir::gpulsp {

/// Why a launch cannot be outlined without changing its meaning.
struct Refusal {
  /// The launch, or the op in it that is the cause.
  Operation *at;
  /// Completes "cannot outline this launch: ".
  std::string reason;
  /// Other text has an error, as while it is being typed.
  bool isForBrokenText = false;
};

struct KernelSymbol {
  Operation *definition;
  /// The op in the launch that leads to it.
  Operation *neededBy;
};

struct KernelSymbols {
  /// What the kernel refers to, transitively, each once.
  SmallVector<KernelSymbol, 2> needed;
  /// Names that it mentions and that must go on naming nothing in its module.
  SmallVector<StringAttr, 2> unresolved;
  /// Set if a copy of one of the symbols would not do what the original does.
  std::optional<Refusal> refusal;
};

/// A launch inside `launch` counts as outlined.
KernelSymbols collectKernelSymbols(gpu::LaunchOp launch, SymbolIndex &index);

/// Whether `symbol` holds memory that can be written and outlives a kernel.
bool isMutableGlobal(Operation *symbol);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_KERNELSYMBOLS_H
