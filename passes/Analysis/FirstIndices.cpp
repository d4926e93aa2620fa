//===- FirstIndices.cpp - Indices that an access surely has ---------------===//

#include "passes/Analysis/FirstIndices.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "passes/Analysis/GridQuery.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr unsigned maxIndexDepth = 6;

/// Small enough that sums and products of two cannot overflow.
static std::optional<IndexRun> makeRun(int64_t first, int64_t last) {
  if (first < 0 || last < first || last > INT32_MAX)
    return std::nullopt;
  return IndexRun{first, last};
}

Value FirstIndices::findOnHost(Value value) const {
  if (!kernel || !kernel->isAncestor(value.getParentBlock()->getParentOp()))
    return value;
  auto call = dyn_cast<gpu::LaunchFuncOp>(launch);
  auto argument = dyn_cast<BlockArgument>(value);
  if (call && argument &&
      argument.getOwner() == &kernel->getRegion(0).front() &&
      argument.getArgNumber() < call.getNumKernelOperands())
    return call.getKernelOperand(argument.getArgNumber());
  return {};
}

static Value getLaunchSize(Operation *launch, bool isOfBlock, unsigned axis) {
  auto get = [&](auto op) {
    gpu::KernelDim3 sizes = isOfBlock ? op.getBlockSizeOperandValues()
                                      : op.getGridSizeOperandValues();
    return std::array{sizes.x, sizes.y, sizes.z}[axis];
  };
  auto call = dyn_cast<gpu::LaunchFuncOp>(launch);
  return call ? get(call) : get(cast<gpu::LaunchOp>(launch));
}

/// For a thread's ids and sizes, and a loop's variable.
std::optional<IndexRun> FirstIndices::evaluateCounter(Value value,
                                                      unsigned depth) const {
  auto get = [&](OpFoldResult bound) -> std::optional<int64_t> {
    if (!isa<Value>(bound))
      return getConstantIntValue(bound);
    std::optional<IndexRun> run = evaluate(cast<Value>(bound), depth + 1);
    return run ? std::optional(run->first) : std::nullopt;
  };
  if (value.getDefiningOp<gpu::GlobalIdOp>())
    return IndexRun{0, 0};
  if (std::optional<GridQuery> query =
          launch ? getGridQuery(value) : std::nullopt) {
    using enum GridQuery::Kind;
    if (query->kind == ClusterId || query->kind == ClusterSize)
      return std::nullopt;
    std::optional<int64_t> size = get(getLaunchSize(
        launch, query->kind == ThreadId || query->kind == BlockSize,
        query->axis));
    if (query->kind == ThreadId || query->kind == BlockId)
      return makeRun(0, size.value_or(1) - 1);
    return size ? makeRun(*size, *size) : std::nullopt;
  }

  auto loop =
      dyn_cast<LoopLikeOpInterface>(value.getParentBlock()->getParentOp());
  if (!loop || loop.getSingleInductionVar() != value)
    return std::nullopt;
  auto lower = loop.getSingleLowerBound(), upper = loop.getSingleUpperBound();
  std::optional<int64_t> first = lower ? get(*lower) : std::nullopt;
  if (!first)
    return std::nullopt;
  std::optional<OpFoldResult> step = loop.getSingleStep();
  std::optional<int64_t> end = upper ? get(*upper) : std::nullopt;
  if (end && *end <= *first)
    return std::nullopt;
  return makeRun(*first, end && step && get(*step) == 1 ? *end - 1 : *first);
}

std::optional<IndexRun> FirstIndices::evaluate(Value value,
                                               unsigned depth) const {
  if (depth > maxIndexDepth)
    return std::nullopt;
  if (Value outer = findOnHost(value))
    value = outer;
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return makeRun(constant.getLimitedValue(), constant.getLimitedValue());
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return evaluate(op->getOperand(0), depth + 1);
  if (!isa_and_present<arith::AddIOp, arith::MulIOp>(op))
    return evaluateCounter(value, depth);

  std::optional<IndexRun> a = evaluate(op->getOperand(0), depth + 1);
  std::optional<IndexRun> b = evaluate(op->getOperand(1), depth + 1);
  if (isa<arith::MulIOp>(op)) {
    if ((a && !a->first) || (b && !b->first))
      return IndexRun{0, 0};
    return a && b ? makeRun(a->first * b->first, a->first * b->first)
                  : std::nullopt;
  }
  if (!a || !b)
    return std::nullopt;
  // Two that both count may be the same, and then their sum has gaps.
  bool bothCount = a->first != a->last && b->first != b->last;
  int64_t first = a->first + b->first;
  return makeRun(first, bothCount ? first : a->last + b->last);
}

bool FirstIndices::holds(Value condition, unsigned depth) const {
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return depth < maxIndexDepth && holds(both.getLhs(), depth + 1) &&
           holds(both.getRhs(), depth + 1);
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  std::optional<IndexRun> left =
      compare ? evaluate(compare.getLhs()) : std::nullopt;
  if (!left)
    return false;
  if (std::optional<IndexRun> right = evaluate(compare.getRhs()))
    return arith::applyCmpPredicate(compare.getPredicate(),
                                    APInt(64, left->first),
                                    APInt(64, right->first));
  using enum arith::CmpIPredicate;
  return !left->first &&
         llvm::is_contained({slt, sle, ult, ule}, compare.getPredicate());
}

std::optional<SmallVector<IndexRun, 2>>
FirstIndices::find(Operation *access, ValueRange indices) const {
  bool isGuarded = false;
  for (Operation *op = access; op != kernel && !isa<FunctionOpInterface>(op);
       op = op->getParentOp()) {
    if (!op->getBlock() || (kernel && !op->getBlock()->isEntryBlock()))
      return std::nullopt;
    Operation *parent = op->getParentOp();
    if (auto branch = dyn_cast<scf::IfOp>(parent)) {
      if (op->getBlock() != branch.thenBlock() || !holds(branch.getCondition()))
        return std::nullopt;
      isGuarded = true;
    } else if (parent != kernel &&
               !isa<LoopLikeOpInterface, FunctionOpInterface>(parent)) {
      return std::nullopt;
    }
  }

  SmallVector<IndexRun, 2> runs;
  for (Value index : indices) {
    std::optional<IndexRun> run = evaluate(index);
    if (!run)
      return std::nullopt;
    // Only the first is known to pass a guard, or to lie on a diagonal.
    if (isGuarded || llvm::count(indices, index) > 1)
      run->last = run->first;
    runs.push_back(*run);
  }
  return runs;
}
