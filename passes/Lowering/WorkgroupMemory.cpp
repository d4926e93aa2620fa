//===- WorkgroupMemory.cpp - The buffers that a block shares --------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace mlir;
using namespace mlir::gpulsp;

bool gpulsp::isInWorkgroupMemory(Type type) {
  constexpr unsigned shared = llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
    return pointer.getAddressSpace() == shared;
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref)
    return false;
  Attribute space = memref.getMemorySpace();
  if (auto number = dyn_cast_if_present<IntegerAttr>(space))
    return number.getValue() == shared;
  if (auto named = dyn_cast_if_present<NVVM::NVVMMemorySpaceAttr>(space))
    return named.getValue() == NVVM::NVVMMemorySpace::Shared;
  return gpu::GPUDialect::isWorkgroupMemoryAddressSpace(space);
}

Value gpulsp::createWorkgroupBuffer(ImplicitLocOpBuilder &builder,
                                    StringRef name, MemRefType type,
                                    IntegerAttr alignment) {
  OpBuilder detached(builder.getContext());
  auto global = memref::GlobalOp::create(
      detached, builder.getLoc(), name, builder.getStringAttr("private"), type,
      builder.getUnitAttr(), /*constant=*/false, alignment);
  auto module =
      builder.getBlock()->getParent()->getParentOfType<gpu::GPUModuleOp>();
  return memref::GetGlobalOp::create(
      builder, type,
      SymbolTable(module).insert(global, module.getBody()->begin()));
}

/// Whether the buffer of `alloc` may still be in use when `alloc` runs again.
static bool outlivesNextAllocation(Operation *alloc) {
  Operation *function = alloc->getParentOfType<FunctionOpInterface>();
  bool runsOnce =
      alloc->getParentOp() == function && alloc->getBlock()->isEntryBlock();
  llvm::SetVector<Value> views;
  views.insert(alloc->getResult(0));
  for (size_t i = 0; i < views.size(); ++i)
    for (Operation *user : views[i].getUsers()) {
      if (user->getNumSuccessors()) {
        if (!runsOnce)
          return true;
      } else if (user->hasTrait<OpTrait::IsTerminator>()) {
        user = user->getParentOp();
        if (user == function ||
            (isa<LoopLikeOpInterface>(user) && user->isAncestor(alloc)))
          return true;
      }
      for (Value result : user->getResults())
        if (isa<BaseMemRefType>(result.getType()))
          views.insert(result);
    }
  return false;
}

template <typename Alloc>
static LogicalResult placeAllocation(Alloc alloc) {
  auto refuse = [&] {
    return emitError(alloc.getLoc(), "'")
           << alloc->getName() << "' in workgroup memory ";
  };
  MemRefType type = alloc.getType();
  SmallVector<int64_t> shape(type.getShape());
  for (auto [axis, size] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(size))
      size = getConstantIntValue(
                 alloc.getDynamicSizes()[type.getDynamicDimIndex(axis)])
                 .value_or(-1);
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return refuse() << "needs a static size; use gpu.dynamic_shared_memory";
  if (outlivesNextAllocation(alloc))
    return refuse() << "is one buffer for the block, so it cannot be passed "
                       "out of its loop or function; use a workgroup "
                       "attribution";

  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  auto create = [&](ArrayRef<int64_t> sizes) {
    return createWorkgroupBuffer(builder, "workgroup_buffer",
                                 MemRefType::get(sizes, type.getElementType(),
                                                 AffineMap(),
                                                 type.getMemorySpace()),
                                 alloc.getAlignmentAttr());
  };
  Value buffer;
  if (type.getLayout().isIdentity()) {
    buffer = create(shape);
  } else {
    SmallVector<int64_t> strides;
    int64_t offset;
    if (failed(type.getStridesAndOffset(strides, offset)) || offset < 0 ||
        llvm::any_of(strides, [](int64_t stride) { return stride < 0; }))
      return refuse() << "needs a layout with static, positive strides";
    int64_t span = offset + 1;
    for (auto [size, stride] : llvm::zip(shape, strides))
      span += std::max<int64_t>(size - 1, 0) * stride;
    buffer = memref::ReinterpretCastOp::create(
        builder, MemRefType(MemRefType::Builder(type).setShape(shape)),
        create(span), offset, shape, strides);
  }
  alloc.getResult().replaceAllUsesWith(
      builder.createOrFold<memref::CastOp>(type, buffer));
  alloc.erase();
  return success();
}

/// MLIR's own lowering gives the memref the size zero.
static void placeDynamicMemory(gpu::DynamicSharedMemoryOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  MemRefType type = op.getType();
  Value start = createWorkgroupBuffer(builder, "dynamic_shared_memory",
                                      MemRefType::Builder(type).setShape(0));
  Value bytes =
      LLVM::CallIntrinsicOp::create(
          builder, builder.getI32Type(),
          builder.getStringAttr("llvm.nvvm.read.ptx.sreg.dynamic_smem_size"),
          ValueRange())
          .getResult(0);
  OpFoldResult size =
      builder.createOrFold<arith::IndexCastOp>(builder.getIndexType(), bytes);
  OpFoldResult zero = builder.getIndexAttr(0), one = builder.getIndexAttr(1);
  op.getResult().replaceAllUsesWith(memref::ReinterpretCastOp::create(
      builder, type, start, zero, ArrayRef(size), ArrayRef(one)));
  op.erase();
}

LogicalResult gpulsp::placeWorkgroupBuffers(gpu::GPUModuleOp kernels) {
  bool isValid = true;
  kernels.walk([&](Operation *op) {
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op);
        dealloc && isInWorkgroupMemory(dealloc.getMemref().getType()))
      return dealloc.erase();
    if (llvm::none_of(op->getResultTypes(), isInWorkgroupMemory))
      return;
    TypeSwitch<Operation *>(op)
        .Case<memref::AllocOp, memref::AllocaOp>(
            [&](auto alloc) { isValid &= succeeded(placeAllocation(alloc)); })
        .Case<gpu::DynamicSharedMemoryOp>(placeDynamicMemory)
        .Case<memref::ReallocOp, gpu::AllocOp, LLVM::AllocaOp>([&](auto) {
          emitError(op->getLoc(), "'")
              << op->getName()
              << "' cannot make workgroup memory; use a workgroup attribution";
          isValid = false;
        });
  });
  return success(isValid);
}

static bool hasNoElements(Type type) {
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  return array &&
         (!array.getNumElements() || hasNoElements(array.getElementType()));
}

void gpulsp::declareSharedMemory(gpu::GPUModuleOp kernels) {
  // All arrays without a size start at one address, but LLVM would take two
  // names for two objects. It also deletes accesses beyond a definition's size.
  LLVM::GlobalOp dynamic;
  for (auto array :
       llvm::make_early_inc_range(kernels.getOps<LLVM::GlobalOp>())) {
    if (array.getAddrSpace() != llvm::NVPTXAS::ADDRESS_SPACE_SHARED)
      continue;
    if (!hasNoElements(array.getType())) {
      array.setLinkage(LLVM::Linkage::Internal);
      continue;
    }
    uint64_t alignment =
        std::max<uint64_t>(array.getAlignment().value_or(1), 16);
    if (!dynamic) {
      dynamic = array;
      dynamic.setLinkage(LLVM::Linkage::External);
      dynamic.removeValueAttr();
      dynamic.getInitializerRegion().getBlocks().clear();
    } else {
      (void)SymbolTable::replaceAllSymbolUses(array, dynamic.getSymNameAttr(),
                                              kernels);
      array.erase();
    }
    dynamic.setAlignment(
        std::max(dynamic.getAlignment().value_or(1), alignment));
  }
}
