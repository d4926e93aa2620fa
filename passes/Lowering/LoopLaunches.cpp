//===- LoopLaunches.cpp - Launching a mapped loop -------------------------===//
//
// The launch has a processor for each iteration, as far as that is known and
// allowed. `LoopDistribution.cpp` makes up for the difference.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Lowering/MappedLoop.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/Threads.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// A value from outside `nest` that is likely the most that `bound` can be, as
/// the size of a tile is. Null if there is none.
static OpFoldResult estimate(OpFoldResult bound, Operation *nest) {
  if (std::optional<int64_t> constant = getConstantIntValue(bound))
    return Builder(nest->getContext()).getIndexAttr(*constant);
  Value value = cast<Value>(bound);
  if (!nest->isAncestor(value.getParentRegion()->getParentOp()))
    return value;
  if (auto minimum = value.getDefiningOp<affine::AffineMinOp>())
    for (AffineExpr result : minimum.getMap().getResults())
      if (auto constant = dyn_cast<AffineConstantExpr>(result))
        return Builder(nest->getContext()).getIndexAttr(constant.getValue());
  if (isa_and_present<arith::MinSIOp, arith::MinUIOp>(value.getDefiningOp()))
    for (Value operand : value.getDefiningOp()->getOperands())
      if (OpFoldResult known = estimate(operand, nest))
        return known;
  return {};
}

/// The sizes of the grid, and then those of the block.
static std::array<Value, 6> chooseSizes(ImplicitLocOpBuilder &builder,
                                        ArrayRef<MappedLoop> loops,
                                        Operation *nest) {
  auto getIndex = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  auto multiply = [&](Value a, Value b) {
    return builder.createOrFold<arith::MulIOp>(a, b);
  };
  const Target &chip = getChipAt(builder);
  std::array<Value, 6> sizes;
  sizes.fill(getIndex(1));
  for (const MappedLoop &loop : loops) {
    std::array<Value, 6> wanted;
    wanted.fill(getIndex(1));
    for (MappedLoop::Axis axis : loop.axes) {
      if (!axis.processor)
        continue;
      bool isKnown = true;
      for (OpFoldResult *bound : {&axis.lower, &axis.upper, &axis.step})
        isKnown &= bool(*bound = estimate(*bound, nest));
      Value &size = wanted[(axis.processor == Processor::Block ? 0 : 3) +
                           (loop.isLinear ? 0 : axis.dimension)];
      size = multiply(size, isKnown ? countIterations(builder, axis)
                                    : getIndex(chip.subgroupSize));
    }
    if (loop.mask)
      wanted[loop.dividesBlock() ? 3 : 0] =
          getIndex(llvm::bit_width(*loop.mask));
    for (Processor group : {Processor::Warpgroup, Processor::Warp})
      if (loop.uses(group))
        wanted[3] = multiply(wanted[3], getIndex(getNumThreads(group, chip)));
    if (loop.uses(Processor::Lane))
      wanted[3] = getIndex(chip.subgroupSize);
    for (auto [size, other] : llvm::zip(sizes, wanted))
      size = builder.createOrFold<arith::MaxSIOp>(size, other);
  }

  auto limits =
      llvm::concat<const int64_t>(chip.maxGridSize, chip.maxBlockSize);
  for (auto [size, limit] : llvm::zip(sizes, limits))
    size = builder.createOrFold<arith::MinSIOp>(size, getIndex(limit));
  Value room = getIndex(chip.maxThreadsPerBlock);
  for (Value &size : llvm::drop_begin(sizes, 3)) {
    size = builder.createOrFold<arith::MinSIOp>(size, room);
    room = builder.createOrFold<arith::DivUIOp>(room, size);
  }
  return sizes;
}

static bool onlyReads(Operation *op) {
  std::optional<SmallVector<MemoryEffects::EffectInstance>> effects =
      getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, [](const auto &effect) {
           return isa<MemoryEffects::Read>(effect.getEffect());
         });
}

/// `op` is in the body of `loop`, or in that of a plain op there. All the
/// processors of the inner loops would run it, but it is meant to run once.
static LogicalResult runOnce(Operation *op, const MappedLoop &loop) {
  bool hasWholeBlock =
      !loop.dividesBlock() &&
      llvm::none_of(loop.getOuterLoops(),
                    std::mem_fn(&MappedLoop::dividesBlock)) &&
      llvm::none_of(loop.getInnerLoops(), [](const MappedLoop &inner) {
        return inner.uses(Processor::Block);
      });
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (!MappedLoop::findAll(op).empty()) {
    if (!MappedLoop::get(op)) {
      for (Region &region : op->getRegions())
        for (Operation &inner : llvm::make_early_inc_range(region.getOps()))
          if (failed(runOnce(&inner, loop)))
            return failure();
    } else if (hasWholeBlock) {
      // The loop may overwrite what other threads have yet to read.
      gpu::BarrierOp::create(builder);
    }
    return success();
  }
  if (op->hasTrait<OpTrait::IsTerminator>() || isa<gpu::BarrierOp>(op) ||
      onlyReads(op))
    return success();

  auto refuse = [&] {
    return emitError(op->getLoc(), "'")
           << op->getName() << "' stands between mapped loops, where ";
  };
  if (!hasWholeBlock)
    return refuse()
           << "it cannot be made to run once; move it into the inner loop";
  if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
    if (isInWorkgroupMemory(op->getResult(0).getType()))
      return success();
    return refuse() << "each thread would get a buffer of its own; put it in "
                       "workgroup memory";
  }
  if (isa<memref::DeallocOp>(op) &&
      isInWorkgroupMemory(op->getOperand(0).getType()))
    return success();
  if (!op->use_empty())
    return refuse() << "one thread runs it, so the others lack its result";

  gpu::BarrierOp::create(builder);
  Value thread = createThreadNumber(builder);
  auto first = scf::IfOp::create(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, thread,
                            arith::ConstantIndexOp::create(builder, 0)));
  gpu::BarrierOp::create(builder);
  op->moveBefore(first.thenYield());
  return success();
}

static LogicalResult launchNest(const MappedLoop &nest) {
  if (nest.op->getNumResults())
    return nest.refuse()
           << (isa<scf::ForallOp>(nest.op)
                   ? "bufferize its tensors first"
                   : "a kernel cannot return a value to the host");
  std::vector<MappedLoop> loops = MappedLoop::findAll(nest.op);
  for (const MappedLoop &loop : loops)
    if (!loop.getInnerLoops().empty())
      for (Operation &op : llvm::make_early_inc_range(*loop.getBody()))
        if (failed(runOnce(&op, loop)))
          return failure();

  ImplicitLocOpBuilder builder(nest.op->getLoc(), nest.op);
  auto [gridX, gridY, gridZ, blockX, blockY, blockZ] =
      chooseSizes(builder, loops, nest.op);
  auto launch = gpu::LaunchOp::create(builder, gridX, gridY, gridZ, blockX,
                                      blockY, blockZ);
  builder.setInsertionPointToEnd(&launch.getBody().front());
  nest.op->moveBefore(gpu::TerminatorOp::create(builder));
  return success();
}

LogicalResult gpulsp::launchMappedLoops(ModuleOp module) {
  std::vector<MappedLoop> nests;
  SmallVector<Operation *> kernels;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<gpu::GPUModuleOp>(op))
      return WalkResult::skip();
    if (std::optional<MappedLoop> loop = MappedLoop::get(op))
      nests.push_back(*loop);
    else if (!isa<gpu::LaunchOp>(op))
      return WalkResult::advance();
    kernels.push_back(op);
    return WalkResult::skip();
  });
  if (nests.empty())
    return success();

  llvm::SetVector<Operation *> onDevice = findNeededSymbols(kernels);
  for (const MappedLoop &nest : nests)
    if (!onDevice.contains(nest.op->getParentOfType<FunctionOpInterface>()) &&
        failed(launchNest(nest)))
      return failure();
  return success();
}
