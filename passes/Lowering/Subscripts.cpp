//===- Subscripts.cpp - Keeping indices for the simulator -----------------===//
//
// An address cannot show that an index has left its row, and a finding should
// speak in indices, so they are noted before memrefs turn into pointers.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
struct Access {
  Value memref;
  ValueRange indices;
  /// Set if it takes several elements of the last axis.
  VectorType vector;
  Value mask;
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
      .Case([](gpu::SubgroupMmaLoadMatrixOp op) {
        return Access{op.getSrcMemref(), op.getIndices()};
      })
      .Case([](gpu::SubgroupMmaStoreMatrixOp op) {
        return Access{op.getDstMemref(), op.getIndices()};
      })
      .Default(Access());
}

static Value createExtent(ImplicitLocOpBuilder &builder, const Access &access) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 64);
  };
  Type element = getElementTypeOrSelf(access.memref);
  if (!access.vector || access.vector.getRank() != 1 ||
      isa<VectorType>(element))
    return constant(1);
  int64_t length = access.vector.getNumElements();
  if (!access.mask)
    return constant(length);

  // Up to the last element that the mask lets through.
  auto ends = llvm::to_vector(llvm::seq_inclusive<int64_t>(1, length));
  Value all =
      arith::ConstantOp::create(builder, builder.getI64VectorAttr(ends));
  Value none =
      arith::ConstantOp::create(builder, builder.getZeroAttr(all.getType()));
  return vector::ReductionOp::create(
      builder, vector::CombiningKind::MAXSI,
      arith::SelectOp::create(builder, access.mask, all, none));
}

void gpulsp::markSubscripts(gpu::GPUModuleOp module) {
  ImplicitLocOpBuilder builder(module.getLoc(), module.getBodyRegion());
  auto takesAnything = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(module.getContext()), {}, /*isVarArg=*/true);
  auto marker =
      LLVM::LLVMFuncOp::create(builder, subscriptMarker, takesAnything);
  auto use = LLVM::LLVMFuncOp::create(builder, useMarker, takesAnything);
  module.walk([&](Operation *op) {
    Access access = getAccess(op);
    if (!access.memref)
      return;
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    SmallVector<Value> fields;
    auto addIndex = [&](Value index) {
      fields.push_back(
          arith::IndexCastOp::create(builder, builder.getI64Type(), index));
    };
    addIndex(
        memref::ExtractAlignedPointerAsIndexOp::create(builder, access.memref));
    fields.push_back(createExtent(builder, access));
    addIndex(arith::ConstantIndexOp::create(builder, access.indices.size()));
    for (auto [axis, index] : llvm::enumerate(access.indices)) {
      addIndex(index);
      addIndex(memref::DimOp::create(builder, access.memref, axis));
    }
    LLVM::CallOp::create(builder, marker, fields);

    if (!isa<memref::LoadOp, vector::LoadOp>(op))
      return;
    builder.setInsertionPointAfter(op);
    Value loaded = op->getResult(0);
    if (loaded.getType().isIndex())
      loaded =
          arith::IndexCastOp::create(builder, builder.getI64Type(), loaded);
    if (LLVM::isCompatibleType(loaded.getType()))
      LLVM::CallOp::create(builder, use, loaded);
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
