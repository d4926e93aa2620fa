//===- Markers.cpp - Calls that only the checks see -----------------------===//

#include "passes/Lowering/Markers.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Analysis/Touches.h"
#include "passes/Lowering/Rewrites.h"

using namespace mlir;
using namespace mlir::gpulsp;

LLVM::LLVMFuncOp gpulsp::declareMarker(ImplicitLocOpBuilder &builder,
                                       StringRef name) {
  Operation *module = builder.getBlock()->getParentOp();
  if (Operation *declared = SymbolTable::lookupSymbolIn(module, name))
    return cast<LLVM::LLVMFuncOp>(declared);
  return LLVM::LLVMFuncOp::create(
      builder, name,
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(module->getContext()),
                                  {}, /*isVarArg=*/true));
}

void gpulsp::keepResult(ImplicitLocOpBuilder &builder, LLVM::LLVMFuncOp use,
                        Operation *load) {
  builder.setLoc(load->getLoc());
  builder.setInsertionPointAfter(load);
  Value loaded = load->getResult(0);
  if (loaded.getType().isIndex())
    loaded = arith::IndexCastOp::create(builder, builder.getI64Type(), loaded);
  if (LLVM::isCompatibleType(loaded.getType()))
    LLVM::CallOp::create(builder, use, loaded);
}

AxisMarkers::AxisMarkers(ImplicitLocOpBuilder &builder)
    : builder(builder), marker(declareMarker(builder, axisMarker)) {}

Value AxisMarkers::materialize(OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), index);
}

AxisMarkers::Reach AxisMarkers::getReach(Value memref, ValueRange indices,
                                         ArrayRef<OpFoldResult> extents,
                                         Value condition) {
  Value one = arith::ConstantIndexOp::create(builder, 1);
  Reach reach = {memref, condition
                             ? condition
                             : arith::ConstantIntOp::create(builder, 1, 1)};
  for (Value index : indices)
    reach.axes.push_back({index, index});
  for (auto [axis, extent] :
       llvm::zip(llvm::reverse(reach.axes), llvm::reverse(extents))) {
    Value count = materialize(extent);
    axis.last = builder.createOrFold<arith::AddIOp>(
        axis.first, builder.createOrFold<arith::SubIOp>(count, one));
    reach.condition = builder.createOrFold<arith::AndIOp>(
        reach.condition, builder.createOrFold<arith::CmpIOp>(
                             arith::CmpIPredicate::sge, count, one));
  }
  return reach;
}

void AxisMarkers::markAxes(const Reach &reach, bool isParent) {
  auto toWord = [&](Value index) {
    return builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(),
                                                    index);
  };
  for (auto [axis, range] : llvm::enumerate(reach.axes)) {
    Value size = builder.createOrFold<memref::DimOp>(reach.memref, axis);
    Value isOutside = builder.createOrFold<arith::AndIOp>(
        builder.createOrFold<arith::CmpIOp>(
            arith::CmpIPredicate::uge,
            builder.createOrFold<arith::MaxUIOp>(range.first, range.last),
            size),
        reach.condition);
    if (!matchPattern(isOutside, m_Zero()))
      LLVM::CallOp::create(
          builder, marker,
          ValueRange{isOutside, arith::ConstantIntOp::create(builder, axis, 64),
                     toWord(range.first), toWord(range.last), toWord(size),
                     arith::ConstantIntOp::create(builder, isParent, 64)});
  }
}

static memref::SubViewOp findSubview(Value memref) {
  return dropCasts(memref).getDefiningOp<memref::SubViewOp>();
}

/// A subview may reach past its source, as an edge tile does, while no access
/// goes there.
void AxisMarkers::markParents(Reach reach) {
  while (memref::SubViewOp view = findSubview(reach.memref)) {
    llvm::SmallBitVector dropped = view.getDroppedDims();
    SmallVector<Range> inner = std::exchange(reach.axes, {});
    const Range *next = inner.begin();
    for (auto [axis, offset, stride] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides())) {
      Value start = materialize(offset), step = materialize(stride);
      auto locate = [&](Value index) {
        return builder.createOrFold<arith::AddIOp>(
            builder.createOrFold<arith::MulIOp>(index, step), start);
      };
      if (dropped[axis]) {
        reach.axes.push_back({start, start});
        continue;
      }
      Value first = locate(next->first);
      reach.axes.push_back(
          {first, next->last == next->first ? first : locate(next->last)});
      ++next;
    }
    reach.memref = view.getSource();
    markAxes(reach, /*isParent=*/true);
  }
}

void AxisMarkers::mark(Value memref, ValueRange indices,
                       ArrayRef<OpFoldResult> extents, Value condition) {
  Reach reach = getReach(memref, indices, extents, condition);
  markAxes(reach, /*isParent=*/false);
  markParents(reach);
}

void AxisMarkers::markParents(Value memref, ValueRange indices,
                              ArrayRef<OpFoldResult> extents) {
  if (findSubview(memref))
    markParents(getReach(memref, indices, extents, {}));
}
