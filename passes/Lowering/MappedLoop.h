//===- MappedLoop.h - Loops with a GPU mapping ----------------------------===//

#ifndef GPULSP_PASSES_LOWERING_MAPPEDLOOP_H
#define GPULSP_PASSES_LOWERING_MAPPEDLOOP_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::gpulsp {

struct Target;

/// What runs the iterations of a loop, largest first.
enum class Processor { Block, Warpgroup, Warp, Thread, Lane };

/// An `scf.forall` or `scf.parallel` with a mapping to GPU processors.
struct MappedLoop {
  struct Axis {
    Value variable;
    OpFoldResult lower, upper, step;
    /// Unset for an axis that is sequential.
    std::optional<Processor> processor;
    /// 0 for x. In a linear mapping, 0 for the axis that varies fastest.
    unsigned dimension = 0;
    /// If set, from an id to an iteration, and from their count to that of ids.
    AffineMap map, bound;
  };

  /// Nothing for any other op, and for a loop that is all sequential.
  static std::optional<MappedLoop> get(Operation *op);
  /// Those in `root`, and then `root` if it is one. Inner ones come first.
  static std::vector<MappedLoop> findAll(Operation *root);

  Block *getBody() const { return &op->getRegion(0).front(); }
  bool uses(Processor processor) const {
    return llvm::any_of(
        axes, [&](const Axis &axis) { return axis.processor == processor; });
  }
  /// Whether any axis is spread over the threads of a block.
  bool dividesBlock() const {
    return llvm::any_of(axes, [](const Axis &axis) {
      return axis.processor > Processor::Block;
    });
  }
  std::vector<MappedLoop> getOuterLoops() const;
  std::vector<MappedLoop> getInnerLoops() const;
  /// Starts an error: `the mapping of this 'scf.forall' cannot be carried out:
  /// `.
  InFlightDiagnostic refuse() const;

  Operation *op;
  SmallVector<Axis, 3> axes;
  /// Whether all axes share one id, which counts through x, y and z.
  bool isLinear = false;
  /// The linear ids that take part, one in each bit.
  std::optional<uint64_t> mask;
};

/// How many threads make one `processor` within a block.
int64_t getNumThreads(Processor processor, const Target &chip);

Value countIterations(ImplicitLocOpBuilder &builder,
                      const MappedLoop::Axis &axis);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_MAPPEDLOOP_H
