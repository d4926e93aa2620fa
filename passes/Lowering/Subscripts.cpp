//===- Subscripts.cpp - Keeping indices for the simulator -----------------===//
//
// An address cannot show that an index has left its row, and a finding should
// speak in indices, so they are noted before memrefs turn into pointers.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Lowering/Markers.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/TypeSwitch.h"
#include <numeric>

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
struct Access {
  Value memref;
  ValueRange indices;
  /// Set if it takes several elements of the last axis.
  VectorType vector;
  Value mask;
  /// The elements that the mask lets through are side by side in memory.
  bool isPacked = false;
};
} // namespace

static Access getAccess(Operation *op) {
  return TypeSwitch<Operation *, Access>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp>(
          [](auto op) { return Access{op.getMemref(), op.getIndices()}; })
      .Case<vector::LoadOp, vector::StoreOp>([](auto op) {
        return Access{op.getBase(), op.getIndices(), op.getVectorType()};
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([](auto op) {
        return Access{op.getBase(), op.getIndices(), op.getVectorType(),
                      op.getMask()};
      })
      .Case<vector::ExpandLoadOp, vector::CompressStoreOp>([](auto op) {
        return Access{op.getBase(), op.getIndices(), op.getVectorType(),
                      op.getMask(), /*isPacked=*/true};
      })
      .Case([](gpu::SubgroupMmaLoadMatrixOp op) {
        return Access{op.getSrcMemref(), op.getIndices()};
      })
      .Case([](gpu::SubgroupMmaStoreMatrixOp op) {
        return Access{op.getDstMemref(), op.getIndices()};
      })
      .Default(Access());
}

static OpFoldResult createExtent(ImplicitLocOpBuilder &builder,
                                 const Access &access) {
  Type element = getElementTypeOrSelf(access.memref);
  if (!access.vector || access.vector.getRank() != 1 ||
      isa<VectorType>(element))
    return builder.getIndexAttr(1);
  int64_t length = access.vector.getNumElements();
  if (!access.mask)
    return builder.getIndexAttr(length);

  // Up to the last element that the mask lets through.
  SmallVector<int64_t> ends(length, 1);
  if (!access.isPacked)
    std::iota(ends.begin(), ends.end(), 1);
  Value all =
      arith::ConstantOp::create(builder, builder.getI64VectorAttr(ends));
  Value none =
      arith::ConstantOp::create(builder, builder.getZeroAttr(all.getType()));
  Value end = vector::ReductionOp::create(
      builder,
      access.isPacked ? vector::CombiningKind::ADD
                      : vector::CombiningKind::MAXSI,
      arith::SelectOp::create(builder, access.mask, all, none));
  return arith::IndexCastOp::create(builder, builder.getIndexType(), end)
      .getResult();
}

/// A tile spans rows of its memref only if its stride is theirs.
static void markTile(AxisMarkers &markers, ImplicitLocOpBuilder &builder,
                     const Access &access, gpu::MMAMatrixType tile,
                     const APInt &leadDimension, bool isTransposed) {
  size_t rank = access.indices.size();
  if (rank < 2 || getElementTypeOrSelf(access.memref) != tile.getElementType())
    return;
  auto layout =
      memref::ExtractStridedMetadataOp::create(builder, access.memref);
  Value spansRows = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq, layout.getStrides()[rank - 2],
      arith::ConstantIndexOp::create(builder, leadDimension.getSExtValue()));
  markers.mark(access.memref, access.indices,
               {builder.getIndexAttr(tile.getShape()[isTransposed]),
                builder.getIndexAttr(tile.getShape()[!isTransposed])},
               spansRows);
}

/// Whether `memref` goes where its accesses cannot be related to it. In a
/// kernel, only a call does that: lowered `nvgpu` ops have their own markers.
static bool escapes(Value memref) {
  return llvm::any_of(memref.getUsers(), [](Operation *user) {
    if (isa<memref::CastOp>(user))
      return escapes(user->getResult(0));
    if (user->getParentOfType<gpu::GPUModuleOp>())
      return isa<CallOpInterface>(user);
    return !getAccess(user).memref &&
           !isa<memref::SubViewOp, memref::DimOp>(user) &&
           !isOpTriviallyDead(user);
  });
}

/// All of a subview that escapes must be inside its source.
static void markEscapingViews(Operation *root, ImplicitLocOpBuilder &builder,
                              AxisMarkers &markers) {
  root->walk([&](memref::SubViewOp view) {
    if (!escapes(view))
      return;
    builder.setLoc(view.getLoc());
    builder.setInsertionPointAfter(view);
    SmallVector<Value> origin(view.getType().getRank(),
                              arith::ConstantIndexOp::create(builder, 0));
    markers.markParents(view, origin,
                        memref::getMixedSizes(builder, view.getLoc(), view));
  });
}

void gpulsp::markNvgpuAxes(gpu::GPUModuleOp module) {
  ImplicitLocOpBuilder builder(module.getLoc(), module.getBodyRegion());
  AxisMarkers markers(builder);
  module.walk([&](Operation *op) {
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    if (auto copy = dyn_cast<nvgpu::DeviceAsyncCopyOp>(op)) {
      OpFoldResult all = copy.getDstElementsAttr();
      Value read = copy.getSrcElements();
      markers.mark(copy.getSrc(), copy.getSrcIndices(),
                   read ? OpFoldResult(read) : all);
      markers.mark(copy.getDst(), copy.getDstIndices(), all);
    } else if (auto load = dyn_cast<nvgpu::LdMatrixOp>(op)) {
      // Eight lanes for each tile name its rows, of 128 bits.
      Value namesRow =
          arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                gpu::LaneIdOp::create(builder, nullptr),
                                arith::ConstantIndexOp::create(
                                    builder, int64_t(8) * load.getNumTiles()));
      unsigned bits = load.getRes().getType().getElementTypeBitWidth();
      markers.mark(load.getSrcMemref(), load.getIndices(),
                   {builder.getIndexAttr(128 / bits)}, namesRow);
    }
  });
}

void gpulsp::markHostAxes(ModuleOp module, StepContext &context) {
  if (!context.isSimulated)
    return;
  ImplicitLocOpBuilder builder(module.getLoc(), module.getBodyRegion());
  AxisMarkers markers(builder);
  for (auto function : module.getOps<FunctionOpInterface>()) {
    markEscapingViews(function, builder, markers);
    function->walk([&](Operation *op) {
      Access access = getAccess(op);
      if (!access.memref)
        return;
      builder.setLoc(op->getLoc());
      builder.setInsertionPoint(op);
      markers.mark(access.memref, access.indices,
                   createExtent(builder, access));
    });
  }
}

void gpulsp::markSubscripts(gpu::GPUModuleOp module) {
  ImplicitLocOpBuilder builder(module.getLoc(), module.getBodyRegion());
  auto marker = declareMarker(builder, subscriptMarker);
  auto use = declareMarker(builder, useMarker);
  AxisMarkers markers(builder);
  markEscapingViews(module, builder, markers);
  module.walk([&](Operation *op) {
    Access access = getAccess(op);
    if (!access.memref)
      return;
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    OpFoldResult extent = createExtent(builder, access);
    markers.markParents(access.memref, access.indices, extent);
    if (auto load = dyn_cast<gpu::SubgroupMmaLoadMatrixOp>(op))
      markTile(markers, builder, access,
               cast<gpu::MMAMatrixType>(load.getType()),
               load.getLeadDimension(), load.getTranspose().value_or(false));
    if (auto store = dyn_cast<gpu::SubgroupMmaStoreMatrixOp>(op))
      markTile(markers, builder, access, store.getSrc().getType(),
               store.getLeadDimension(), store.getTranspose().value_or(false));

    SmallVector<Value> fields;
    auto addIndex = [&](Value index) {
      fields.push_back(
          arith::IndexCastOp::create(builder, builder.getI64Type(), index));
    };
    addIndex(
        memref::ExtractAlignedPointerAsIndexOp::create(builder, access.memref));
    addIndex(getValueOrCreateConstantIndexOp(builder, op->getLoc(), extent));
    addIndex(arith::ConstantIndexOp::create(builder, access.indices.size()));
    for (auto [axis, index] : llvm::enumerate(access.indices)) {
      addIndex(index);
      addIndex(memref::DimOp::create(builder, access.memref, axis));
    }
    LLVM::CallOp::create(builder, marker, fields);

    if (isa<memref::LoadOp, vector::LoadOp>(op))
      keepResult(builder, use, op);
  });
}

void gpulsp::keepBlocksApart(Operation *root) {
  Builder builder(root->getContext());
  int64_t count = 0;
  root->walk([&](Block *block) {
    if (!block->isEntryBlock())
      block->back().setAttr("gpulsp.block", builder.getI64IntegerAttr(count++));
  });
}
