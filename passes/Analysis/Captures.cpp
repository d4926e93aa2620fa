//===- Captures.cpp - What a kernel takes from the host -------------------===//

#include "passes/Analysis/Captures.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "passes/Analysis/Parameters.h"
#include "passes/Analysis/SymbolIndex.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Past this many elements, a constant costs every thread more than reading it
/// from memory would.
static constexpr int64_t maxConstantElements = 256;

using ValueSet = llvm::SmallSetVector<Value, 16>;

static bool isBuffer(Type type) {
  if (isa<BaseMemRefType, PtrLikeTypeInterface, LLVM::LLVMPointerType>(type))
    return true;
  // By name, so that this library does not depend on flang.
  return llvm::is_contained(
      {"fir.ref", "fir.ptr", "fir.heap", "fir.box", "fir.class", "fir.boxchar"},
      type.getAbstractType().getName());
}

static bool isLargeConstant(Operation *op) {
  ElementsAttr elements;
  if (!matchPattern(op, m_Constant(&elements)))
    return false;
  // One register holds a whole splat vector.
  if (isa<VectorType>(elements.getType()) && elements.isSplat())
    return false;
  return elements.getNumElements() > maxConstantElements;
}

static bool refersToSymbol(Operation *op) {
  bool found = false;
  forEachSymbolRef(op, [&](SymbolRefAttr) { found = true; });
  return found;
}

/// All but its rank is behind a pointer to the host's stack.
static bool readsUnrankedMemRef(Operation *op) {
  return !isa<memref::RankOp, arith::SelectOp>(op) &&
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>);
}

/// Why `op` stays whatever its operands are, or nothing if it may be sunk.
static std::optional<StayReason> judge(Operation *op, SinkPolicy policy) {
  if (!op->isRegistered())
    return StayReason::UnknownOp;
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op)) {
    if (policy != SinkPolicy::Arithmetic)
      return StayReason::Policy;
    return std::nullopt;
  }

  if (policy != SinkPolicy::Upstream && readsUnrankedMemRef(op) &&
      isMemoryEffectFree(op))
    return StayReason::ReadsMemory;
  bool isConstant = op->hasTrait<OpTrait::ConstantLike>();
  if (isConstant && !op->getResult(0).getType().isIntOrIndexOrFloat()) {
    if (isa<BaseMemRefType>(op->getResult(0).getType()) || refersToSymbol(op))
      return StayReason::Address;
    if (isLargeConstant(op))
      return StayReason::LargeConstant;
  } else if (isConstant && !isa<arith::ConstantOp>(op) && refersToSymbol(op)) {
    return StayReason::Address;
  }
  if (isConstant || isa<memref::DimOp, arith::SelectOp, arith::CmpIOp>(op)) {
    if (policy == SinkPolicy::None)
      return StayReason::Policy;
    return std::nullopt;
  }

  std::optional<SmallVector<MemoryEffects::EffectInstance>> effects =
      getEffectsRecursively(op);
  if (!effects || llvm::any_of(*effects, [](const auto &effect) {
        return !isa<MemoryEffects::Read>(effect.getEffect());
      }))
    return StayReason::SideEffects;
  if (!effects->empty())
    return StayReason::ReadsMemory;
  if (refersToSymbol(op))
    return StayReason::Address;
  if (llvm::is_contained({"gpu", "nvvm", "rocdl"},
                         op->getName().getDialectNamespace()))
    return StayReason::Placement;
  return StayReason::Costly;
}

static StayReason judgeArgument(BlockArgument argument) {
  Block *block = argument.getOwner();
  if (block->isEntryBlock() && isa<FunctionOpInterface>(block->getParentOp()))
    return StayReason::FunctionArgument;
  return StayReason::ControlFlow;
}

/// Adds the values from above `body` that `region` uses, in the order that
/// upstream's outlining gives them.
static void collectUses(Region &region, Region &body, SinkPolicy policy,
                        ValueSet &used) {
  auto use = [&](Value value) {
    if (!body.isAncestor(value.getParentRegion()))
      used.insert(value);
  };
  for (Operation &op : region.getOps()) {
    auto inner = dyn_cast<gpu::LaunchOp>(op);
    if (!inner)
      for (Region &nested : op.getRegions())
        collectUses(nested, body, policy, used);
    llvm::for_each(op.getOperands(), use);
    if (inner)
      llvm::for_each(analyzeCaptures(inner.getBody(), policy).arguments, use);
  }
}

namespace {

/// Decides for each value behind a kernel whether it can be computed there.
/// Both walks keep their own stack: a chain of ops can be as long as the file.
class SinkSolver {
public:
  SinkSolver(const ValueSet &used, SinkPolicy policy, Captures &result)
      : used(used), policy(policy), result(result) {}

  void decide(Value root);
  /// Lists the sunk ops that `root` needs. Separate from `decide`, so that what
  /// only an op that stays would need is never listed.
  void list(Value root);
  bool isSunk(Value value) const { return !result.stays.contains(value); }

private:
  enum class State : uint8_t { Open, Decided, Listed };
  struct Frame {
    Value value;
    unsigned nextOperand = 0;
  };

  /// Decides `value` at once, or returns true if that depends on its operands.
  bool open(Value value);
  void keep(Value value, StayReason reason, Value needs = {});

  const ValueSet &used;
  SinkPolicy policy;
  Captures &result;
  llvm::SmallDenseMap<Value, State, 32> states;
};

} // namespace

void SinkSolver::keep(Value value, StayReason reason, Value needs) {
  if (reason != StayReason::FunctionArgument && isBuffer(value.getType()))
    result.stays.try_emplace(value, Stay{StayReason::Buffer, {}});
  else
    result.stays.try_emplace(value, Stay{reason, needs});
}

bool SinkSolver::open(Value value) {
  Operation *op = value.getDefiningOp();
  std::optional<StayReason> reason =
      op ? judge(op, policy) : judgeArgument(cast<BlockArgument>(value));
  if (reason)
    keep(value, *reason);
  states[value] = reason ? State::Decided : State::Open;
  return !reason;
}

void SinkSolver::decide(Value root) {
  if (states.contains(root) || !open(root))
    return;
  SmallVector<Frame> stack = {{root}};
  while (!stack.empty()) {
    auto &[value, next] = stack.back();
    Operation *op = value.getDefiningOp();
    if (!isSunk(value) || next == op->getNumOperands()) {
      states[value] = State::Decided;
      stack.pop_back();
      continue;
    }
    Value operand = op->getOperand(next);
    auto known = states.find(operand);
    if (known == states.end()) {
      if (open(operand))
        stack.push_back({operand});
      continue;
    }
    if (known->second == State::Open) {
      keep(value, StayReason::Cycle);
      keep(operand, StayReason::Cycle);
    } else if (!isSunk(operand) && !used.contains(operand)) {
      keep(value, StayReason::NeedsValue, operand);
    }
    ++next;
  }
}

void SinkSolver::list(Value root) {
  SmallVector<Frame> stack;
  auto push = [&](Value value) {
    if (isSunk(value) &&
        std::exchange(states[value], State::Listed) != State::Listed)
      stack.push_back({value});
  };
  push(root);
  while (!stack.empty()) {
    auto &[value, next] = stack.back();
    Operation *op = value.getDefiningOp();
    if (next < op->getNumOperands()) {
      push(op->getOperand(next++));
      continue;
    }
    result.sunk.push_back(op);
    stack.pop_back();
  }
}

Captures gpulsp::analyzeCaptures(Region &body, SinkPolicy policy,
                                 Operation *forced) {
  ValueSet used;
  if (forced)
    used.insert_range(forced->getOperands());
  collectUses(body, body, policy, used);
  if (forced)
    used.remove_if(
        [&](Value value) { return value.getDefiningOp() == forced; });

  Captures result;
  SinkSolver solver(used, policy, result);
  for (Value value : used)
    solver.decide(value);
  for (Value value : used)
    solver.list(value);

  ValueSet arguments;
  auto pass = [&](Value value) {
    if (!solver.isSunk(value))
      arguments.insert(value);
  };
  for (Operation *op : result.sunk)
    llvm::for_each(op->getOperands(), pass);
  llvm::for_each(used, pass);
  result.arguments.assign(arguments.begin(), arguments.end());
  return result;
}

bool gpulsp::canSinkAnyway(Value value, Stay stay) {
  if (!llvm::is_contained({StayReason::Costly, StayReason::LargeConstant,
                           StayReason::Policy, StayReason::NeedsValue},
                          stay.reason))
    return false;
  Operation *op = value.getDefiningOp();
  return op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         !readsUnrankedMemRef(op) &&
         llvm::none_of(op->getOperands(), [&](Value operand) {
           return operand == value || whyNotAParameter(operand.getType());
         });
}
