//===- WorkgroupAlignment.cpp - Where a buffer may start ------------------===//
//
// MLIR aligns a workgroup buffer only for its elements. Padding takes up shared
// memory, so each buffer gets no more than the ops that it reaches need.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Analysis/Parameters.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// A swizzle repeats after eight rows, and counts them from an address of zero.
static constexpr uint64_t widestSwizzle = 1024;

static std::optional<uint64_t> getTensorMapAlignment(Operation *op) {
  for (Type type : op->getOperandTypes())
    if (auto map = dyn_cast<nvgpu::TensorMapDescriptorType>(type))
      switch (map.getSwizzle()) {
      case nvgpu::TensorMapSwizzleKind::SWIZZLE_NONE:
        return 128;
      case nvgpu::TensorMapSwizzleKind::SWIZZLE_32B:
        return widestSwizzle / 4;
      case nvgpu::TensorMapSwizzleKind::SWIZZLE_64B:
        return widestSwizzle / 2;
      case nvgpu::TensorMapSwizzleKind::SWIZZLE_128B:
        return widestSwizzle;
      }
  return std::nullopt;
}

/// What `op` needs of an address that it is given.
static uint64_t getNeededAlignment(Operation *op) {
  if (std::optional<uint64_t> forMap = getTensorMapAlignment(op))
    return *forMap;
  StringRef name = op->getName().getStringRef();
  for (StringRef text : {"asm_string", "ptxCode", "intrin"})
    if (auto instruction = op->getAttrOfType<StringAttr>(text))
      name = instruction;
  if (name.contains("bulk.tensor") || name.contains("wgmma") ||
      name.contains("tcgen05.mma") || name.contains("tcgen05.cp"))
    return widestSwizzle;
  if (name.contains("wmma") || name.contains("subgroup_mma"))
    return 32;

  // These may access up to 16 bytes at once, whatever the elements are.
  bool isWide = llvm::is_contained({"nvgpu", "nvvm", "llvm"},
                                   op->getName().getDialectNamespace()) ||
                isa<memref::ViewOp, vector::TypeCastOp>(op);
  auto stated = op->getAttrOfType<IntegerAttr>("alignment");
  return std::max<uint64_t>(isWide ? 16 : 1, stated ? stated.getInt() : 1);
}

/// What `use` needs of the distance between the rows of its buffer. An access
/// that states no alignment needs none: LLVM splits it to suit the rows.
static uint64_t getNeededRowAlignment(OpOperand &use) {
  Operation *op = use.getOwner();
  StringRef name = op->getName().getStringRef();
  for (StringRef matrixOp : {"ldmatrix", "stmatrix", "wmma", "subgroup_mma"})
    if (name.contains(matrixOp))
      return 16;
  if (auto copy = dyn_cast<nvgpu::DeviceAsyncCopyOp>(op))
    return copy.getDstElements().getZExtValue() *
           copy.getDst().getType().getElementTypeBitWidth() / 8;
  if (auto copy = dyn_cast<NVVM::CpAsyncOp>(op))
    return copy.getSize();
  auto stated = op->getAttrOfType<IntegerAttr>("alignment");
  // An assumption about a whole buffer says nothing of its rows.
  if (!stated || (isa<memref::AssumeAlignmentOp>(op) &&
                  !use.get().getDefiningOp<OffsetSizeAndStrideOpInterface>()))
    return 1;
  auto memref = dyn_cast<MemRefType>(use.get().getType());
  uint64_t elementBytes =
      memref ? getParameterBytes(memref.getElementType()).value_or(1) : 1;
  return uint64_t(stated.getInt()) > elementBytes ? stated.getInt() : 1;
}

/// Adds the values that `use` may hand an address on to.
static void followAddress(OpOperand &use, llvm::SetVector<Value> &reached) {
  Operation *user = use.getOwner();
  Type type = use.get().getType();
  auto addAlike = [&](ValueRange values) {
    for (Value value : values)
      if (value.getType() == type)
        reached.insert(value);
  };
  for (Block *successor : user->getSuccessors())
    addAlike(successor->getArguments());
  if (auto call = dyn_cast<CallOpInterface>(user))
    if (auto callee =
            dyn_cast_if_present<FunctionOpInterface>(call.resolveCallable());
        callee && !callee.isExternal())
      addAlike(callee.getArguments());
  if (user->hasTrait<OpTrait::IsTerminator>())
    user = user->getParentOp();
  for (Region &region : user->getRegions())
    addAlike(region.getArguments());
  addAlike(user->getResults());

  if (isa<FunctionOpInterface>(user)) {
    if (auto calls = SymbolTable::getSymbolUses(user, user->getParentOp()))
      for (const SymbolTable::SymbolUse &call : *calls)
        addAlike(call.getUser()->getResults());
  } else if (!user->getNumRegions() && !isa<memref::DimOp>(user) &&
             isMemoryEffectFree(user)) {
    reached.insert_range(user->getResults());
  }
}

/// The uses of `buffer`, and of all that may point into it.
static SmallVector<OpOperand *> findUses(Value buffer) {
  SmallVector<OpOperand *> uses;
  llvm::SetVector<Value> reached;
  reached.insert(buffer);
  for (size_t i = 0; i < reached.size(); ++i)
    for (OpOperand &use : reached[i].getUses()) {
      uses.push_back(&use);
      followAddress(use, reached);
    }
  return uses;
}

/// Lets a note on a bank conflict say which paddings would not fault.
static void noteRowAlignment(ArrayRef<OpOperand *> uses, SiteTable &sites) {
  uint64_t alignment = 1;
  uint32_t alignedAccess = 0;
  for (OpOperand *use : uses)
    if (uint64_t needed = getNeededRowAlignment(*use); needed > alignment) {
      alignment = needed;
      alignedAccess = sites.getId(use->getOwner()->getLoc());
    }
  if (!alignedAccess)
    return;
  for (OpOperand *use : uses)
    if (Site &site = sites[sites.getId(use->getOwner()->getLoc())];
        alignment > site.rowAlignment) {
      site.rowAlignment = alignment;
      site.alignedAccess = alignedAccess;
    }
}

/// The alignment to give `buffer` in the place of `stated`, or null to keep it.
static IntegerAttr raiseAlignment(Value buffer, ArrayRef<OpOperand *> uses,
                                  Attribute stated) {
  uint64_t needed = 1;
  for (OpOperand *use : uses)
    needed = std::max(needed, getNeededAlignment(use->getOwner()));
  if (needed <=
      (stated ? cast<IntegerAttr>(stated).getValue().getZExtValue() : 1))
    return {};
  // An alignment that is stated replaces that of the elements.
  if (auto memref = dyn_cast<MemRefType>(buffer.getType()))
    needed = std::max(
        needed, llvm::bit_floor(
                    getParameterBytes(memref.getElementType()).value_or(1)));
  return Builder(buffer.getContext()).getI64IntegerAttr(needed);
}

void gpulsp::alignWorkgroupBuffers(gpu::GPUModuleOp kernels,
                                   StepContext &context) {
  StringAttr align = StringAttr::get(kernels.getContext(),
                                     LLVM::LLVMDialect::getAlignAttrName());
  for (auto function : kernels.getOps<gpu::GPUFuncOp>())
    for (auto [index, buffer] :
         llvm::enumerate(function.getWorkgroupAttributions())) {
      SmallVector<OpOperand *> uses = findUses(buffer);
      noteRowAlignment(uses, *context.sites);
      if (IntegerAttr raised = raiseAlignment(
              buffer, uses, function.getWorkgroupAttributionAttr(index, align)))
        function.setWorkgroupAttributionAttr(index, align, raised);
    }

  llvm::MapVector<Operation *, SmallVector<OpOperand *>> usesOfGlobals;
  kernels.walk([&](Operation *op) {
    if (!isa<memref::GetGlobalOp, LLVM::AddressOfOp>(op) ||
        !isInWorkgroupMemory(op->getResult(0).getType()))
      return;
    Operation *global = SymbolTable::lookupSymbolIn(
        kernels, op->getAttrOfType<FlatSymbolRefAttr>(
                     isa<LLVM::AddressOfOp>(op) ? "global_name" : "name"));
    SmallVector<OpOperand *> uses = findUses(op->getResult(0));
    usesOfGlobals[global].append(uses);
    if (IntegerAttr raised = raiseAlignment(op->getResult(0), uses,
                                            global->getAttr("alignment")))
      global->setAttr("alignment", raised);
  });
  for (auto &[global, uses] : usesOfGlobals)
    noteRowAlignment(uses, *context.sites);
}
