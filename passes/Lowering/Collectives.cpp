//===- Collectives.cpp - What threads compute together --------------------===//
//
// MLIR's own expansion of `gpu.all_reduce` lets the lanes of a partial warp
// store different values to one place, and reuses its buffer without a barrier.
// Its `gpu.shuffle` has the wrong bound for `up`, and lets lanes beyond the
// width run an instruction whose mask lacks them.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Transforms/VectorDistribution.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "passes/Analysis/ModuleTarget.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/Threads.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
/// Builds the replacement of one op.
class Expander : public ImplicitLocOpBuilder {
public:
  Expander(Location location, OpBuilder &builder)
      : ImplicitLocOpBuilder(location, builder),
        lanesPerWarp(getChipAt(builder).subgroupSize) {}

  using Combine = function_ref<Value(Value, Value)>;

  /// A value from another lane, and whether there was such a lane.
  using Shuffled = std::pair<Value, Value>;

  Shuffled shuffle(Value value, Value offset, Value width, NVVM::ShflKind kind);
  Shuffled rotate(Value value, int64_t offset, int64_t width);
  Value broadcast(gpu::SubgroupBroadcastOp op);
  Value reduceWarp(Value value, Combine combine);
  Value reduceBlock(Value value, Combine combine);
  Value applyRegion(Region &region, Value left, Value right);

  Value getWarp() {
    return create<arith::DivUIOp>(createThreadNumber(*this),
                                  getIndex(lanesPerWarp));
  }
  Value getNumWarps() {
    return create<arith::CeilDivUIOp>(createThreadCount(*this),
                                      getIndex(lanesPerWarp));
  }
  Value getInt(int64_t value) {
    return create<arith::ConstantIntOp>(value, 32);
  }
  Value getIndex(int64_t value) {
    return create<arith::ConstantIndexOp>(value);
  }
  /// Workgroup memory with `shape` for each warp.
  Value createBuffer(ArrayRef<int64_t> shape, Type element);

  const int64_t lanesPerWarp;
  /// Whether a lane beyond a shuffle's width is to read an absent lane, so that
  /// the simulator follows its result.
  bool marksUnspecified = false;

private:
  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(*this, getLoc(), std::forward<Arguments>(arguments)...);
  }
  Shuffled exchange(Value value, Value offset, Value lanes, Value bound,
                    NVVM::ShflKind kind);
  Shuffled shuffleAll(Value value, Value offset, Value width,
                      NVVM::ShflKind kind);
  Value getActiveLanes(Operation *op);
};
} // namespace

Value Expander::createBuffer(ArrayRef<int64_t> shape, Type element) {
  SmallVector<int64_t> sizes = {getChipAt(*this).maxThreadsPerBlock /
                                lanesPerWarp};
  llvm::append_range(sizes, shape);
  auto type = MemRefType::get(
      sizes, element, AffineMap(),
      gpu::AddressSpaceAttr::get(getContext(), gpu::AddressSpace::Workgroup));
  return createWorkgroupBuffer(*this, "collective", type);
}

/// PTX's `shfl.sync` among `lanes`, for a value of any type.
Expander::Shuffled Expander::exchange(Value value, Value offset, Value lanes,
                                      Value bound, NVVM::ShflKind kind) {
  Type type = value.getType(), word = getI32Type();
  Value isValid;
  auto exchangePart = [&](Value part) {
    std::tie(part, isValid) = exchange(part, offset, lanes, bound, kind);
    return part;
  };
  if (type == word || type.isF32()) {
    Value both = create<NVVM::ShflOp>(
        LLVM::LLVMStructType::getLiteral(getContext(), {type, getI1Type()}),
        lanes, value, offset, bound, kind, getUnitAttr());
    value = create<LLVM::ExtractValueOp>(both, 0);
    isValid = create<LLVM::ExtractValueOp>(both, 1);
  } else if (isa<VectorType>(type)) {
    value = create<vector::FromElementsOp>(
        type,
        llvm::map_to_vector(create<vector::ToElementsOp>(value).getResults(),
                            [&](Value part) { return exchangePart(part); }));
  } else if (type.isIndex()) {
    value = create<arith::IndexCastOp>(
        type, exchangePart(create<arith::IndexCastOp>(getI64Type(), value)));
  } else if (unsigned bits = type.getIntOrFloatBitWidth();
             isa<FloatType>(type)) {
    value = create<arith::BitcastOp>(
        type,
        exchangePart(create<arith::BitcastOp>(getIntegerType(bits), value)));
  } else if (bits % 32) {
    value = create<arith::TruncIOp>(
        type, exchangePart(create<arith::ExtUIOp>(
                  getIntegerType(llvm::alignTo(bits, 32)), value)));
  } else {
    value = create<LLVM::BitcastOp>(
        type, exchangePart(create<LLVM::BitcastOp>(
                  VectorType::get(bits / 32, word), value)));
  }
  return {value, isValid};
}

/// For lanes that are all among the first `width`.
Expander::Shuffled Expander::shuffleAll(Value value, Value offset, Value width,
                                        NVVM::ShflKind kind) {
  Value lanes = createOrFold<arith::ShRUIOp>(
      getInt(-1), createOrFold<arith::SubIOp>(getInt(lanesPerWarp), width));
  // The farthest lane that may be read: the lowest for `up`, else the highest.
  Value bound = kind == NVVM::ShflKind::up
                    ? getInt(0)
                    : createOrFold<arith::SubIOp>(width, getInt(1));
  auto [result, isValid] = exchange(value, offset, lanes, bound, kind);
  if (kind == NVVM::ShflKind::idx)
    return {result, isValid};
  // The instruction reads only the offset's last five bits.
  Value isNear = createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, offset,
                                             getInt(lanesPerWarp));
  return {result, createOrFold<arith::AndIOp>(isValid, isNear)};
}

Expander::Shuffled Expander::shuffle(Value value, Value offset, Value width,
                                     NVVM::ShflKind kind) {
  width = createOrFold<arith::MinUIOp>(width, getInt(lanesPerWarp));
  if (getConstantIntValue(width) == lanesPerWarp)
    return shuffleAll(value, offset, width, kind);
  Value takesPart = create<arith::CmpIOp>(
      arith::CmpIPredicate::ult, create<NVVM::LaneIdOp>(getI32Type()), width);
  auto branch = create<scf::IfOp>(TypeRange{value.getType(), getI1Type()},
                                  takesPart, /*withElseRegion=*/true);
  setInsertionPointToEnd(branch.thenBlock());
  auto [result, isValid] = shuffleAll(value, offset, width, kind);
  create<scf::YieldOp>(ValueRange{result, isValid});
  setInsertionPointToEnd(branch.elseBlock());
  if (marksUnspecified) {
    Value alone =
        create<arith::ShLIOp>(getInt(1), create<NVVM::LaneIdOp>(getI32Type()));
    value = exchange(value, getInt(0), alone, getInt(lanesPerWarp - 1),
                     NVVM::ShflKind::idx)
                .first;
  }
  create<scf::YieldOp>(ValueRange{value, takesPart});
  setInsertionPointAfter(branch);
  return {branch.getResult(0), branch.getResult(1)};
}

Expander::Shuffled Expander::rotate(Value value, int64_t offset,
                                    int64_t width) {
  Value lane = create<NVVM::LaneIdOp>(getI32Type()), count = getInt(width);
  Value source = create<arith::RemUIOp>(
      create<arith::AddIOp>(lane, getInt(offset)), count);
  return shuffle(value, source, count, NVVM::ShflKind::idx);
}

/// Whether `value` is plainly the same in all threads.
static bool isConstantOrParameter(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return matchPattern(value, m_Constant()) ||
         (argument && argument.getOwner()->isEntryBlock() &&
          isKernel(argument.getOwner()->getParentOp()));
}

/// The lanes that reach `op`. PTX's `activemask` may lack some that have fallen
/// behind, so the lanes vote at each branch wherever the structure allows.
Value Expander::getActiveLanes(Operation *op) {
  InsertionGuard guard(*this);
  Operation *parent = op->getParentOp();
  if (isKernel(parent) && op->getBlock()->isEntryBlock()) {
    setInsertionPoint(op);
    return getInt(-1);
  }
  if (auto loop = dyn_cast<scf::ForOp>(parent);
      loop &&
      llvm::all_of(loop->getOperands().take_front(loop.getNumControlOperands()),
                   isConstantOrParameter))
    return getActiveLanes(loop);
  if (auto branch = dyn_cast<scf::IfOp>(parent)) {
    Value before = getActiveLanes(branch), isTaken = branch.getCondition();
    setInsertionPoint(branch);
    if (op->getBlock() != branch.thenBlock())
      isTaken =
          create<arith::XOrIOp>(isTaken, create<arith::ConstantIntOp>(1, 1));
    return create<NVVM::VoteSyncOp>(getI32Type(), before, isTaken,
                                    NVVM::VoteSyncKind::ballot);
  }
  setInsertionPoint(op);
  return create<LLVM::CallIntrinsicOp>(
             getI32Type(), getStringAttr("llvm.nvvm.activemask"), ValueRange())
      .getResult(0);
}

Value Expander::broadcast(gpu::SubgroupBroadcastOp op) {
  Value lanes = getActiveLanes(op), source = op.getLane();
  if (!source)
    source = createOrFold<math::CountTrailingZerosOp>(lanes);
  return exchange(op.getSrc(), source, lanes, getInt(lanesPerWarp - 1),
                  NVVM::ShflKind::idx)
      .first;
}

Value Expander::reduceWarp(Value value, Combine combine) {
  Value width =
      create<arith::IndexCastOp>(getI32Type(), createWarpWidth(*this));
  for (int64_t offset = 1; offset < lanesPerWarp; offset *= 2) {
    auto [other, isValid] =
        shuffleAll(value, getInt(offset), width, NVVM::ShflKind::down);
    value = create<arith::SelectOp>(isValid, combine(value, other), value);
  }
  return shuffleAll(value, getInt(0), width, NVVM::ShflKind::idx).first;
}

Value Expander::reduceBlock(Value value, Combine combine) {
  Value buffer = createBuffer({}, value.getType());
  // Every lane stores the same value.
  create<memref::StoreOp>(reduceWarp(value, combine), buffer, getWarp());
  create<gpu::BarrierOp>();

  Value one = getIndex(1), first = create<memref::LoadOp>(buffer, getIndex(0));
  auto loop = create<scf::ForOp>(one, getNumWarps(), one, ValueRange(first));
  setInsertionPointToStart(loop.getBody());
  Value next = create<memref::LoadOp>(buffer, loop.getInductionVar());
  create<scf::YieldOp>(combine(loop.getRegionIterArg(0), next));
  setInsertionPointAfter(loop);
  create<gpu::BarrierOp>();
  return loop.getResult(0);
}

Value Expander::applyRegion(Region &region, Value left, Value right) {
  auto execute = create<scf::ExecuteRegionOp>(left.getType());
  IRMapping arguments;
  arguments.map(region.getArguments(), ValueRange{left, right});
  region.cloneInto(&execute.getRegion(), arguments);
  IRRewriter rewriter(getContext());
  for (Block &block : execute.getRegion())
    if (auto yield = dyn_cast<gpu::YieldOp>(block.getTerminator())) {
      rewriter.setInsertionPoint(yield);
      rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield.getValues());
    }
  return execute.getResult(0);
}

static NVVM::ShflKind getKind(gpu::ShuffleMode mode) {
  return mode == gpu::ShuffleMode::XOR
             ? NVVM::ShflKind::bfly
             : *NVVM::symbolizeShflKind(stringifyEnum(mode));
}

/// The values that replace `op`, or none to keep it.
static SmallVector<Value> expand(Operation *op, Expander &expander) {
  auto apply = [&](gpu::AllReduceOperation kind, Value left, Value right) {
    return vector::makeArithReduction(
        expander, op->getLoc(), gpu::convertReductionKind(kind), left, right);
  };
  using Values = SmallVector<Value>;
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](gpu::AllReduceOp reduce) -> Values {
        return {expander.reduceBlock(reduce.getValue(), [&](Value a, Value b) {
          return reduce.getOp() ? apply(*reduce.getOp(), a, b)
                                : expander.applyRegion(reduce.getBody(), a, b);
        })};
      })
      .Case([&](gpu::SubgroupReduceOp reduce) -> Values {
        if (reduce.getClusterSize())
          return {};
        return {expander.reduceWarp(reduce.getValue(), [&](Value a, Value b) {
          return apply(reduce.getOp(), a, b);
        })};
      })
      .Case([&](gpu::ShuffleOp shuffle) -> Values {
        auto [result, isValid] =
            expander.shuffle(shuffle.getValue(), shuffle.getOffset(),
                             shuffle.getWidth(), getKind(shuffle.getMode()));
        return {result, isValid};
      })
      .Case([&](gpu::RotateOp rotate) -> Values {
        auto [result, isValid] = expander.rotate(
            rotate.getValue(), rotate.getOffset(), rotate.getWidth());
        return {result, isValid};
      })
      .Case([&](gpu::SubgroupBroadcastOp broadcast) -> Values {
        if (!getElementTypeOrSelf(broadcast.getType()).isIntOrIndexOrFloat())
          return {};
        return {expander.broadcast(broadcast)};
      })
      .Case([&](gpu::SubgroupIdOp) -> Values { return {expander.getWarp()}; })
      .Case([&](gpu::SubgroupSizeOp) -> Values {
        return {expander.getIndex(expander.lanesPerWarp)};
      })
      .Case([&](gpu::NumSubgroupsOp) -> Values {
        return {expander.getNumWarps()};
      })
      .Default(Values());
}

/// Where the lanes of `gpu.warp_execute_on_lane_0` exchange a value of `type`.
static Value createWarpBuffer(Location location, OpBuilder &builder,
                              gpu::WarpExecuteOnLane0Op, Type type) {
  SmallVector<int64_t> shape = {1};
  if (auto vectorType = dyn_cast<VectorType>(type))
    shape.assign(vectorType.getShape().begin(), vectorType.getShape().end());
  Expander expander(location, builder);
  Value all = expander.createBuffer(shape, getElementTypeOrSelf(type));
  SmallVector<OpFoldResult> offsets(shape.size() + 1, builder.getIndexAttr(0));
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(builder, location, all);
  SmallVector<OpFoldResult> steps(sizes.size(), builder.getIndexAttr(1));
  offsets[0] = expander.getWarp();
  sizes[0] = steps[0];
  MemRefType own = memref::SubViewOp::inferRankReducedResultType(
      shape, cast<MemRefType>(all.getType()), offsets, sizes, steps);
  return memref::SubViewOp::create(builder, location, own, all, offsets, sizes,
                                   steps);
}

LogicalResult gpulsp::expandCollectives(gpu::GPUModuleOp module,
                                        StepContext &context) {
  IRRewriter rewriter(module.getContext());
  bool needsPatterns = false;
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    Expander expander(op->getLoc(), rewriter);
    expander.marksUnspecified = context.isSimulated && isa<gpu::ShuffleOp>(op);
    if (SmallVector<Value> values = expand(op, expander); !values.empty())
      rewriter.replaceOp(op, values);
    else
      needsPatterns |=
          isa<gpu::SubgroupReduceOp, gpu::WarpExecuteOnLane0Op>(op);
  });
  if (!needsPatterns)
    return success();

  RewritePatternSet patterns(module.getContext());
  populateGpuBreakDownSubgroupReducePatterns(patterns);
  populateGpuLowerClusteredSubgroupReduceToShufflePatterns(
      patterns, getAssignedTarget(module).chip->subgroupSize);
  vector::WarpExecuteOnLane0LoweringOptions options = {
      createWarpBuffer,
      [](Location location, OpBuilder &builder, gpu::WarpExecuteOnLane0Op) {
        NVVM::SyncWarpOp::create(builder, location,
                                 Expander(location, builder).getInt(-1));
      }};
  vector::populateWarpExecuteOnLane0OpToScfForPattern(patterns, options);
  return applyPatternsGreedily(module, std::move(patterns));
}
