//===- Limits.cpp - Launches that the driver would refuse -----------------===//
//
//   gpu.launch ... threads(...) in (%x = %c64, %y = %c32, %z = %c1) {
//   ^~~~~~~~~~ launch-limit: a block has 2048 threads, but the limit is 1024
//
//===----------------------------------------------------------------------===//

#include "passes/Analysis/Parameters.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"
#include "server/ide/checks/StaticShape.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr StringLiteral axisNames = "xyz";

static ModuleTarget findTargetOf(CheckContext &context, Operation *op,
                                 const StaticShape &shape) {
  TargetChoice choice = context.settings.getTargetChoice();
  // The ops may call for another chip, but the chips that they can call for
  // differ only in shared memory. So most kernels need not be read.
  Operation *kernel = nullptr;
  if (shape.dynamicShared ||
      shape.staticShared > uint64_t(choice.chip->maxStaticSharedMemory))
    kernel = op->getNumRegions() ? op : resolveCall(op, context.symbols);
  return findTarget(op, context.symbols, choice,
                    kernel ? findRequirement(kernel) : Requirement());
}

namespace {

class LimitChecker {
public:
  LimitChecker(CheckContext &context, Operation *op, const StaticShape &shape)
      : context(context), op(op), shape(shape),
        target(findTargetOf(context, op, shape)), chip(*target.chip) {}

  /// Returns false if a size is not positive.
  bool checkPositive(StringRef what, const Sizes &sizes);
  void checkPromises();
  void checkDivisibility();
  void checkSizes(ValueRange inputs);
  void checkClusterAndSharedMemory();

private:
  template <typename... Args>
  void report(const char *format, Args &&...args) {
    context.report(Severity::Error, codes::launchLimit, op,
                   llvm::formatv(format, std::forward<Args>(args)...));
  }
  bool exceeds(uint64_t amount, uint64_t limit) {
    return amount > limit && !target.isForeign;
  }
  void checkAxes(StringRef what, const Sizes &sizes,
                 std::array<int64_t, 3> limits);

  CheckContext &context;
  Operation *op;
  const StaticShape &shape;
  ModuleTarget target;
  const Target &chip;
};

} // namespace

bool LimitChecker::checkPositive(StringRef what, const Sizes &sizes) {
  for (auto [axis, size] : llvm::zip(axisNames, sizes.axes)) {
    if (size && *size <= 0) {
      report("the {0}'s {1} size is {2}, but it must be at least 1", what, axis,
             *size);
      return false;
    }
  }
  return true;
}

void LimitChecker::checkAxes(StringRef what, const Sizes &sizes,
                             std::array<int64_t, 3> limits) {
  for (auto [axis, size, limit] : llvm::zip(axisNames, sizes.axes, limits))
    if (size && exceeds(*size, limit))
      report("the {0}'s {1} size is {2}, but NVIDIA GPUs allow at most {3}",
             what, axis, *size, limit);
}

void LimitChecker::checkPromises() {
  for (const StaticShape::Promise &promise : shape.promises) {
    const Sizes &given = shape.*promise.sizes;
    if (llvm::any_of(llvm::zip(given.axes, promise.exact.axes), [](auto pair) {
          auto [actual, promised] = pair;
          return actual && promised && actual != promised;
        }))
      report("the {0} is {1}, but the kernel's {2} requires {3}", promise.what,
             given.spell(), promise.source, promise.exact.spell());
  }
  if (std::optional<ThreadLimit> limit = shape.threadLimit;
      limit && shape.block.getLeastTotal() > limit->threads)
    report("a block has {0}, but the kernel's {1} allows at most {2}",
           shape.block.spellTotal("thread"), limit->source, limit->threads);
}

void LimitChecker::checkDivisibility() {
  for (auto [axis, blocks, size] :
       llvm::zip(axisNames, shape.grid.axes, shape.cluster.axes))
    if (blocks && size && *blocks % *size && !target.isForeign)
      report(
          "the grid's {0} size, {1}, is not a multiple of the cluster's, {2}",
          axis, *blocks, *size);
}

void LimitChecker::checkSizes(ValueRange inputs) {
  checkAxes("grid", shape.grid, chip.maxGridSize);
  if (exceeds(shape.block.getLeastTotal(), chip.maxThreadsPerBlock))
    report("a block has {0}, but NVIDIA GPUs allow at most {1}",
           shape.block.spellTotal("thread"), chip.maxThreadsPerBlock);
  else
    checkAxes("block", shape.block, chip.maxBlockSize);

  // A kernel that is a function answers for these itself.
  if (!op->getNumRegions())
    return;
  if (exceeds(shape.staticShared, chip.maxStaticSharedMemory))
    report("the kernel has {0} bytes of static shared memory, but {1} allows "
           "at most {2}{3}",
           shape.staticShared, chip.name, chip.maxStaticSharedMemory,
           chip.maxStaticSharedMemory < chip.maxSharedMemory
               ? "; only dynamic shared memory can be larger"
               : "");
  if (exceeds(shape.localMemory, chip.maxLocalMemory))
    report("a thread needs {0} bytes of local memory, but NVIDIA GPUs allow at "
           "most {1}",
           shape.localMemory, chip.maxLocalMemory);
  if (uint64_t bytes = getParameterBytes(inputs.getTypes()).value_or(0);
      exceeds(bytes, chip.maxParameterBytes))
    report("the kernel's arguments take {0} bytes, but NVIDIA GPUs allow at "
           "most {1}",
           bytes, chip.maxParameterBytes);
}

void LimitChecker::checkClusterAndSharedMemory() {
  if (int64_t blocks = shape.cluster.getLeastTotal();
      blocks > 1 && !shape.isClusterInherited) {
    if (exceeds(blocks, chip.maxBlocksPerCluster))
      report("a cluster has {0}, but {1} {2}",
             shape.cluster.spellTotal("block"), chip.name,
             chip.maxBlocksPerCluster
                 ? "allows at most " + std::to_string(chip.maxBlocksPerCluster)
                 : "has no clusters");
  }

  if (shape.dynamicShared < 0)
    return report("the size of dynamic shared memory is {0}",
                  shape.dynamicShared);
  if (!shape.dynamicShared)
    return;
  uint64_t total =
      llvm::SaturatingAdd<uint64_t>(shape.staticShared, shape.dynamicShared);
  if (exceeds(total, chip.maxSharedMemory))
    report(
        "a block needs {0} bytes of shared memory ({1} static, {2} dynamic), "
        "but {3} allows at most {4}",
        total, shape.staticShared, shape.dynamicShared, chip.name,
        chip.maxSharedMemory);
}

void gpulsp::checkLimits(CheckContext &context, const Subject &subject) {
  StaticShape shape(subject.op, context.symbols);
  LimitChecker checker(context, subject.op, shape);
  if (!checker.checkPositive("grid", shape.grid) ||
      !checker.checkPositive("block", shape.block) ||
      !checker.checkPositive("cluster", shape.cluster))
    return;
  checker.checkSizes(subject.inputs);
  checker.checkClusterAndSharedMemory();
  checker.checkDivisibility();
  checker.checkPromises();
}
