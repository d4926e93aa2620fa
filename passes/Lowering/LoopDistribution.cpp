//===- LoopDistribution.cpp - Sharing out a mapped loop -------------------===//
//
// Each processor starts at its id and steps by the number of processors, so
// every iteration runs once in a launch of any size:
//
//   scf.forall (%i) in (100) {...} {mapping = [#gpu.thread<x>]}
//
// becomes
//
//   scf.for %i = %thread_id_x to %c100 step %block_dim_x {...}
//   gpu.barrier
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Lowering/MappedLoop.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/Threads.h"
#include <deque>

using namespace mlir;
using namespace mlir::gpulsp;

using Axis = MappedLoop::Axis;

static constexpr unsigned gridDimensions = 0b111, blockDimensions = 0b111000;

/// One bit for each dimension of the grid, and one for each of the block.
static unsigned getDimensions(const MappedLoop &loop, const Axis &axis) {
  if (!axis.processor)
    return 0;
  unsigned dimensions = loop.isLinear ? 0b111 : 1 << axis.dimension;
  return axis.processor == Processor::Block ? dimensions : dimensions << 3;
}

static unsigned getDimensions(ArrayRef<MappedLoop> loops) {
  unsigned dimensions = 0;
  for (const MappedLoop &loop : loops)
    for (const Axis &axis : loop.axes)
      dimensions |= getDimensions(loop, axis);
  return dimensions;
}

/// Whether an op that touches memory may follow `op` within `scope`.
static bool isFollowedIn(Operation *op, Operation *scope) {
  for (; op != scope; op = op->getParentOp()) {
    Operation *parent = op->getParentOp();
    if (!op->getParentRegion()->hasOneBlock() ||
        (parent != scope && isa<LoopLikeOpInterface>(parent)))
      return true;
    for (Operation *next = op->getNextNode(); next; next = next->getNextNode())
      if (!next->hasTrait<OpTrait::IsTerminator>() && !isMemoryEffectFree(next))
        return true;
  }
  return false;
}

/// The mapped loops in the functions that `loop` calls, however indirectly.
static std::vector<MappedLoop> findCalledLoops(const MappedLoop &loop) {
  std::vector<MappedLoop> loops;
  for (Operation *callee : findNeededSymbols(loop.op))
    if (callee != loop.op)
      llvm::append_range(loops, MappedLoop::findAll(callee));
  return loops;
}

/// The one op that combines two values in `reduction`, if it has an identity.
static Operation *getCombiner(Region &reduction) {
  Block &block = reduction.front();
  Operation *first = &block.front();
  bool isSimple =
      first->getNextNode() == block.getTerminator() &&
      first->getNumOperands() == 2 &&
      block.getTerminator()->getOperand(0).getDefiningOp() == first &&
      first->getResult(0).getType().isIntOrFloat() &&
      llvm::all_of(block.getArguments(), std::mem_fn(&Value::hasOneUse));
  return isSimple && arith::getNeutralElement(first) ? first : nullptr;
}

namespace {
class Distributor : public ImplicitLocOpBuilder {
public:
  explicit Distributor(const MappedLoop &loop)
      : ImplicitLocOpBuilder(loop.op->getLoc(), loop.op), loop(loop),
        outer(loop.getOuterLoops()), inner(loop.getInnerLoops()) {}

  LogicalResult check();
  /// The loops within must have been distributed, and those around it not.
  void run();

private:
  /// One of `count` processors.
  struct Share {
    Value id, count;
  };

  Value getIndex(int64_t value) {
    return arith::ConstantIndexOp::create(*this, value);
  }
  Value isBelow(Value left, Value right) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, left, right);
  }
  Share getShare(Processor processor, unsigned dimension);
  Share getLinearShare(Processor processor);
  Share applyMask(Share share);
  /// These go on in the new op, and make `sums` its arguments.
  Value enterLoop(Value first, Value end, Value step);
  void enterIf(Value condition);
  void leaveOutIdleProcessors();
  void enterLinearAxes();
  void enterAxis(const Axis &axis);
  void setVariable(const Axis &axis, Value iteration);
  Value combine(Region &reduction, Value left, Value right);
  void synchronize();

  MappedLoop loop;
  std::vector<MappedLoop> outer, inner;
  /// What this thread has reduced so far.
  SmallVector<Value> sums;
  /// The ops that were entered, outermost first.
  SmallVector<Operation *> entered;
};
} // namespace

LogicalResult Distributor::check() {
  if (isa<scf::ForallOp>(loop.op) && loop.op->getNumResults())
    return loop.refuse() << "bufferize its tensors first";
  if (loop.uses(Processor::Block) && loop.op->getNumResults())
    return loop.refuse() << "blocks cannot reduce a value together";

  bool isLaneOfWarp = loop.uses(Processor::Lane);
  unsigned taken = 0;
  for (const MappedLoop &around : outer) {
    isLaneOfWarp &=
        !around.uses(Processor::Thread) && !around.uses(Processor::Lane);
    taken |= getDimensions(around);
  }
  if (isLaneOfWarp)
    taken = 0;
  for (const Axis &axis : loop.axes) {
    for (AffineMap map : {axis.map, axis.bound})
      if (map && (map.getNumInputs() != 1 || map.getNumResults() != 1))
        return loop.refuse() << "its maps must take and give one value";
    if (taken & getDimensions(loop, axis))
      return loop.refuse() << "two axes of its nest have the same processors";
    if (!loop.isLinear)
      taken |= getDimensions(loop, axis);
  }

  // A function's loops are shared out as if no loop were around them.
  if (unsigned called = getDimensions(findCalledLoops(loop)))
    if (loop.dividesBlock() || called & gridDimensions)
      return loop.refuse() << "the rest of its nest is in a function that it "
                              "calls; inline that";
  if (inner.empty() && !outer.empty()) {
    unsigned lacking =
        getDimensions(outer.back().getInnerLoops()) & ~getDimensions(outer);
    for (unsigned level : {gridDimensions, blockDimensions})
      if (lacking & level && !(getDimensions(loop) & level))
        return loop.refuse() << "a loop beside it has processors that it "
                                "lacks, and each of them would repeat it";
  }

  if (!outer.empty() && isFollowedIn(loop.op, outer.front().op) &&
      (loop.uses(Processor::Block) ||
       (!isLaneOfWarp &&
        llvm::any_of(outer, std::mem_fn(&MappedLoop::dividesBlock)))))
    return loop.refuse() << "what follows it in the outer loop would have to "
                            "wait for it, and no barrier can do that";
  if (!loop.op->getNumResults())
    return success();
  if (!inner.empty() ||
      llvm::any_of(outer, std::mem_fn(&MappedLoop::dividesBlock)))
    return loop.refuse() << "a reduction needs all the threads of a block";
  if (!llvm::all_of(loop.getBody()->getTerminator()->getRegions(), getCombiner))
    return loop.refuse() << "each reduction must be one 'arith' op that has an "
                            "identity, such as a sum";
  return success();
}

Distributor::Share Distributor::getShare(Processor processor,
                                         unsigned dimension) {
  auto axis = static_cast<gpu::Dimension>(dimension);
  if (processor == Processor::Block)
    return {gpu::BlockIdOp::create(*this, axis),
            gpu::GridDimOp::create(*this, axis)};
  Value size =
      getIndex(dimension == 0 ? getNumThreads(processor, getChipAt(*this)) : 1);
  return {
      createOrFold<arith::DivUIOp>(gpu::ThreadIdOp::create(*this, axis), size),
      createOrFold<arith::CeilDivUIOp>(gpu::BlockDimOp::create(*this, axis),
                                       size)};
}

Distributor::Share Distributor::getLinearShare(Processor processor) {
  if (processor == Processor::Block) {
    Share all = getShare(processor, 2);
    for (unsigned dimension : {1, 0}) {
      auto [id, count] = getShare(processor, dimension);
      all = {arith::AddIOp::create(
                 *this, arith::MulIOp::create(*this, all.id, count), id),
             arith::MulIOp::create(*this, all.count, count)};
    }
    return all;
  }
  Value thread = createThreadNumber(*this);
  if (processor == Processor::Lane)
    return {arith::RemUIOp::create(*this, thread,
                                   getIndex(getChipAt(*this).subgroupSize)),
            createWarpWidth(*this)};
  Value size = getIndex(getNumThreads(processor, getChipAt(*this)));
  return {createOrFold<arith::DivUIOp>(thread, size),
          createOrFold<arith::CeilDivUIOp>(createThreadCount(*this), size)};
}

/// Leaves out the processors that the mask lacks, and numbers the others.
Distributor::Share Distributor::applyMask(Share share) {
  Type word = getIntegerType(128);
  auto getWord = [&](uint64_t value) -> Value {
    return arith::ConstantOp::create(*this,
                                     getIntegerAttr(word, APInt(128, value)));
  };
  auto countBelow = [&](Value id) -> Value {
    Value shift = arith::IndexCastUIOp::create(
        *this, word, arith::MinUIOp::create(*this, id, getIndex(64)));
    Value below = arith::SubIOp::create(
        *this, arith::ShLIOp::create(*this, getWord(1), shift), getWord(1));
    Value bits = arith::AndIOp::create(*this, below, getWord(*loop.mask));
    return arith::IndexCastUIOp::create(*this, getIndexType(),
                                        math::CtPopOp::create(*this, bits));
  };
  Value id = countBelow(share.id);
  Value next = countBelow(arith::AddIOp::create(*this, share.id, getIndex(1)));
  enterIf(isBelow(id, next));
  return {id, countBelow(share.count)};
}

Value Distributor::enterLoop(Value first, Value end, Value step) {
  auto strided =
      scf::ForOp::create(*this, first, end, step, sums,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  entered.push_back(strided);
  sums.assign(strided.getRegionIterArgs().begin(),
              strided.getRegionIterArgs().end());
  setInsertionPointToEnd(strided.getBody());
  return strided.getInductionVar();
}

void Distributor::enterIf(Value condition) {
  auto branch = scf::IfOp::create(*this, ValueRange(sums).getTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  entered.push_back(branch);
  setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(*this, sums);
  setInsertionPointToEnd(branch.thenBlock());
}

/// Along a dimension that the nest does not use, only the first one works.
void Distributor::leaveOutIdleProcessors() {
  unsigned used = getDimensions(loop) | getDimensions(outer);
  for (Processor level : {Processor::Block, Processor::Thread}) {
    bool isBlock = level == Processor::Block;
    unsigned all = isBlock ? gridDimensions : blockDimensions;
    if (!(getDimensions(loop) & all) || getDimensions(inner) & all)
      continue;
    for (unsigned dimension : {0, 1, 2}) {
      if (used & 1u << (std::countr_zero(all) + dimension))
        continue;
      const Axis &finest =
          *llvm::max_element(loop.axes, [](const Axis &a, const Axis &b) {
            return a.processor < b.processor;
          });
      enterIf(
          isBelow(getShare(isBlock ? level : *finest.processor, dimension).id,
                  getIndex(1)));
    }
  }
}

void Distributor::setVariable(const Axis &axis, Value iteration) {
  auto get = [&](OpFoldResult bound) {
    return getValueOrCreateConstantIndexOp(*this, getLoc(), bound);
  };
  Value distance = createOrFold<arith::MulIOp>(iteration, get(axis.step));
  Value(axis.variable)
      .replaceAllUsesWith(
          createOrFold<arith::AddIOp>(distance, get(axis.lower)));
}

void Distributor::enterLinearAxes() {
  SmallVector<Axis> axes = llvm::filter_to_vector(
      loop.axes, [](const Axis &axis) { return axis.processor.has_value(); });
  llvm::sort(axes, [](const Axis &a, const Axis &b) {
    return a.dimension < b.dimension;
  });
  Share share = getLinearShare(*axes.front().processor);
  if (loop.mask)
    share = applyMask(share);
  SmallVector<Value> counts;
  Value total = getIndex(1);
  for (const Axis &axis : axes)
    total = createOrFold<arith::MulIOp>(
        total, counts.emplace_back(countIterations(*this, axis)));
  Value rest = enterLoop(share.id, total, share.count);
  for (auto [axis, count] : llvm::zip(ArrayRef(axes).drop_back(), counts)) {
    setVariable(axis, createOrFold<arith::RemUIOp>(rest, count));
    rest = createOrFold<arith::DivUIOp>(rest, count);
  }
  setVariable(axes.back(), rest);
}

void Distributor::enterAxis(const Axis &axis) {
  Share share = axis.processor ? getShare(*axis.processor, axis.dimension)
                               : Share{getIndex(0), getIndex(1)};
  Value count = countIterations(*this, axis), numIds = count;
  if (axis.bound)
    numIds = createOrFold<affine::AffineApplyOp>(axis.bound, ValueRange(count));
  Value iteration = enterLoop(share.id, numIds, share.count);
  if (axis.map)
    iteration =
        createOrFold<affine::AffineApplyOp>(axis.map, ValueRange(iteration));
  if (axis.map || axis.bound)
    enterIf(isBelow(iteration, count));
  setVariable(axis, iteration);
}

Value Distributor::combine(Region &reduction, Value left, Value right) {
  Operation *copy = clone(*getCombiner(reduction));
  copy->setOperands({left, right});
  return copy->getResult(0);
}

/// What follows the loop must see what all its iterations have written.
void Distributor::synchronize() {
  if (!loop.dividesBlock())
    return;
  if (llvm::any_of(outer, std::mem_fn(&MappedLoop::dividesBlock))) {
    if (loop.uses(Processor::Lane))
      NVVM::SyncWarpOp::create(*this,
                               arith::ConstantIntOp::create(*this, -1, 32));
    return;
  }
  Operation *function = loop.op->getParentOfType<FunctionOpInterface>();
  if (!isKernel(function) || isFollowedIn(loop.op, function))
    gpu::BarrierOp::create(*this);
}

void Distributor::run() {
  Operation *terminator = loop.getBody()->getTerminator();
  MutableArrayRef<Region> reductions =
      terminator->getRegions().take_front(loop.op->getNumResults());
  for (Region &reduction : reductions)
    sums.push_back(arith::ConstantOp::create(
        *this, *arith::getNeutralElement(getCombiner(reduction))));

  leaveOutIdleProcessors();
  if (loop.isLinear)
    enterLinearAxes();
  for (const Axis &axis : loop.axes)
    if (!loop.isLinear || !axis.processor)
      enterAxis(axis);
  getBlock()->getOperations().splice(
      getBlock()->end(), loop.getBody()->getOperations(),
      loop.getBody()->begin(), terminator->getIterator());
  for (auto [sum, reduction, value] :
       llvm::zip(sums, reductions, terminator->getOperands()))
    sum = combine(reduction, sum, value);
  for (Operation *op : llvm::reverse(entered)) {
    scf::YieldOp::create(*this, sums);
    sums = op->getResults();
    setInsertionPointAfter(op);
  }

  for (auto [index, reduction] : llvm::enumerate(reductions)) {
    auto total = gpu::AllReduceOp::create(*this, sums[index],
                                          gpu::AllReduceOperationAttr());
    Type type = total.getType();
    Block *body =
        createBlock(&total.getBody(), {}, {type, type}, {getLoc(), getLoc()});
    gpu::YieldOp::create(
        *this, combine(reduction, body->getArgument(0), body->getArgument(1)));
    setInsertionPointAfter(total);
    Value initial = cast<scf::ParallelOp>(loop.op).getInitVals()[index];
    loop.op->getResult(index).replaceAllUsesWith(
        combine(reduction, initial, total));
  }
  synchronize();
  loop.op->erase();
}

LogicalResult gpulsp::distributeMappedLoops(gpu::GPUModuleOp kernels) {
  // Each loop must know its whole nest before any of that changes.
  std::deque<Distributor> distributors;
  for (const MappedLoop &loop : MappedLoop::findAll(kernels))
    distributors.emplace_back(loop);
  for (Distributor &distributor : distributors)
    if (failed(distributor.check()))
      return failure();
  for (Distributor &distributor : distributors)
    distributor.run();
  return success();
}
