//===- FirstIndices.h - Indices that an access surely has -----------------===//

#ifndef GPULSP_PASSES_ANALYSIS_FIRSTINDICES_H
#define GPULSP_PASSES_ANALYSIS_FIRSTINDICES_H

#include "mlir/IR/Operation.h"

namespace mlir::gpulsp {

/// Indices from `first` to `last`.
struct IndexRun {
  int64_t first, last;
};

/// Evaluates indices for the first thread and the first round of each loop, and
/// for those that follow while the index counts up by one.
class FirstIndices {
public:
  /// For code of the host.
  FirstIndices() = default;
  /// `kernel` is the gpu.launch, or the function of the gpu.launch_func.
  FirstIndices(Operation *launch, Operation *kernel)
      : launch(launch), kernel(kernel) {}

  std::optional<SmallVector<IndexRun, 2>> find(Operation *access,
                                               ValueRange indices) const;
  /// The host's value that `value` is, or null if the kernel makes it.
  Value findOnHost(Value value) const;

private:
  std::optional<IndexRun> evaluate(Value value, unsigned depth = 0) const;
  std::optional<IndexRun> evaluateCounter(Value value, unsigned depth) const;
  /// Whether `condition` holds at first; a bound that is unknown is not zero.
  bool holds(Value condition, unsigned depth = 0) const;

  Operation *launch = nullptr, *kernel = nullptr;
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_FIRSTINDICES_H
