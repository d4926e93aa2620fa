//===- OpRequirements.cpp - What each op needs of an NVIDIA chip ----------===//
//
// An op needs a chip for which LLVM's back end selects it and ptxas accepts the
// result; test/run/targets/ops.test holds this file to both. What sm_75 and
// PTX 6.3 have is not listed.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "passes/Analysis/ChipRequirements.h"

using namespace mlir;
using namespace mlir::gpulsp;
using NVVM::MMATypes;

static Requirement since(StringRef chip, unsigned ptxVersion) {
  return {chip, ptxVersion};
}

/// The families with tensor memory.
static Requirement needTensorMemory() { return {{"sm_100f", "sm_110f"}, 86}; }

/// The families with 4-bit and 6-bit floats.
static Requirement needNarrowFloats() {
  return {{"sm_100f", "sm_110f", "sm_120f"}, 86};
}

/// Whether `op` has a value of an enumeration in any of its attributes.
template <typename Attr, typename... Values>
static bool hasEnum(Operation *op, Values... values) {
  return llvm::any_of(op->getAttrDictionary(), [&](NamedAttribute named) {
    auto attribute = dyn_cast<Attr>(named.getValue());
    return attribute && ((attribute.getValue() == values) || ...);
  });
}

static bool isClusterPointer(Type type) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
  return pointer &&
         pointer.getAddressSpace() == NVVM::NVVMMemorySpace::SharedCluster;
}

//===----------------------------------------------------------------------===//
// Matrices
//===----------------------------------------------------------------------===//

/// An operand of `f32` is multiplied as `tf32`.
static MMATypes getMultiplicandType(Type element) {
  if (element.isInteger())
    return element.isInteger(8) ? MMATypes::s8 : MMATypes::s4;
  if (element.isF64() || element.isF32())
    return element.isF64() ? MMATypes::f64 : MMATypes::tf32;
  if (element.isBF16() || element.isF16())
    return element.isF16() ? MMATypes::f16 : MMATypes::bf16;
  return MMATypes::e4m3;
}

static Requirement getForWmma(MMATypes type) {
  if (llvm::is_contained({MMATypes::tf32, MMATypes::bf16, MMATypes::f64}, type))
    return since("sm_80", 70);
  return {};
}

static Requirement getForMma(MMATypes type, int64_t m, int64_t k,
                             bool sumsInHalf) {
  switch (type) {
  case MMATypes::e3m2:
  case MMATypes::e2m3:
  case MMATypes::e2m1:
    return since("sm_120f", 87);
  case MMATypes::e4m3:
  case MMATypes::e5m2:
    return since("sm_89", sumsInHalf || k == 16 ? 87 : 84);
  case MMATypes::f64:
    return m == 8 ? since("sm_80", 70) : since("sm_90", 78);
  case MMATypes::f16:
    return k > 8 ? since("sm_80", 70) : since("sm_75", m == 8 ? 64 : 65);
  case MMATypes::b1:
    return since("sm_80", 70);
  default:
    return m == 8 ? since("sm_75", 65) : since("sm_80", 70);
  }
}

/// `nvgpu.mma.sync` or its sparse form.
template <typename Op>
static Requirement getForVectorMma(Op op) {
  auto [m, n, k] = op.getMmaShapeAsArray();
  return getForMma(
      getMultiplicandType(op.getMatrixA().getType().getElementType()), m, k,
      op.getMatrixC().getType().getElementType().isF16());
}

/// `nvvm.mma.sync` or its sparse form.
template <typename Op>
static Requirement getForNvvmMma(Op op) {
  return getForMma(op.getMultiplicandAPtxType().value_or(MMATypes::f16),
                   op.getShape().getM(), op.getShape().getK(),
                   !op.getOperandC().empty() &&
                       isa<VectorType>(op.getOperandC().front().getType()));
}

static bool hasMxf8(Operation *op) {
  return hasEnum<NVVM::MMABlockScaleKindAttr>(
      op, NVVM::MMABlockScaleKind::MXF8F6F4);
}

static std::optional<Requirement> getForMatrixOp(Operation *op) {
  using namespace NVVM;
  if (auto mma = dyn_cast<MmaOp>(op))
    return getForNvvmMma(mma) &
           (mma.getB1Op() == MMAB1Op::and_popc ? since("sm_80", 71)
                                               : Requirement());
  if (auto mma = dyn_cast<MmaSpOp>(op))
    return mma.getKind()
               ? since("sm_120f", 87)
               : getForNvvmMma(mma) &
                     since("sm_80", mma.getOrderedMetadata() ? 85 : 71);
  if (isa<MmaSpBlockScaleOp>(op) && !hasMxf8(op))
    return Requirement({"sm_120a", "sm_121a"}, 87);
  if (isa<MmaBlockScaleOp, MmaSpBlockScaleOp>(op))
    return since("sm_120f", 87);
  if (isa<WMMALoadOp, WMMAStoreOp, WMMAMmaOp>(op))
    // The fragments of the sums are told by their shape.
    return hasEnum<MMATypesAttr>(op, MMATypes::tf32, MMATypes::bf16,
                                 MMATypes::f64) ||
                   op->getAttrOfType<IntegerAttr>("k").getInt() == 8
               ? since("sm_80", 70)
               : Requirement();
  if (isa<LdMatrixOp, StMatrixOp>(op)) {
    if (!hasEnum<LdStMatrixEltTypeAttr>(op, LdStMatrixEltType::B16))
      return needNarrowFloats();
    return isa<LdMatrixOp>(op) ? since("sm_75", 65) : since("sm_90", 78);
  }
  if (auto mma = dyn_cast<WgmmaMmaAsyncOp>(op))
    return since("sm_90a", mma.getTypeD() == WGMMATypes::s32 &&
                                   mma.getTypeA() != mma.getTypeB()
                               ? 84
                               : 80);
  return std::nullopt;
}

/// The ops declare fewer chips than have them.
static std::optional<Requirement> getForTensorMemoryOp(Operation *op) {
  using namespace NVVM;
  if (isa<Tcgen05ShiftOp>(op))
    return Requirement({"sm_100a", "sm_103a", "sm_110a"}, 86);
  if (isa<Tcgen05AllocOp, Tcgen05DeallocOp, Tcgen05RelinquishAllocPermitOp,
          Tcgen05FenceOp, Tcgen05WaitOp, Tcgen05CommitOp, Tcgen05CpOp,
          Tcgen05LdOp, Tcgen05StOp>(op))
    return needTensorMemory();
  if (!isa<Tcgen05MMAOp, Tcgen05MMASparseOp, Tcgen05MMAWsOp,
           Tcgen05MMAWsSparseOp, Tcgen05MMABlockScaleOp,
           Tcgen05MMASparseBlockScaleOp>(op))
    return std::nullopt;
  if (hasEnum<Tcgen05MMAKindAttr>(op, Tcgen05MMAKind::I8))
    return Requirement({"sm_100a", "sm_110a"}, 86);
  if (isa<Tcgen05MMASparseBlockScaleOp>(op) && !hasMxf8(op))
    return Requirement({"sm_100a", "sm_103a", "sm_110a"}, 88);
  if (isa<Tcgen05MMABlockScaleOp, Tcgen05MMASparseBlockScaleOp>(op))
    return Requirement({"sm_100f", "sm_110f"}, 88);
  auto dense = dyn_cast<Tcgen05MMAOp>(op);
  auto sparse = dyn_cast<Tcgen05MMASparseOp>(op);
  if ((dense && dense.getScaleInputD()) || (sparse && sparse.getScaleInputD()))
    return since("sm_100f", 86);
  return needTensorMemory();
}

//===----------------------------------------------------------------------===//
// The other NVVM ops
//===----------------------------------------------------------------------===//

static std::optional<Requirement> getForConversion(Operation *op) {
  using namespace NVVM;
  bool saturates = hasEnum<SaturationModeAttr>(op, SaturationMode::SATFINITE);
  if (isa<ConvertF32x4ToF8x4Op, ConvertF32x4ToF6x4Op, ConvertF32x4ToF4x4Op>(op))
    return Requirement({"sm_100a", "sm_103a"}, 87);
  if (isa<ConvertF32x2ToF16x2Op, ConvertF32x2ToBF16x2Op>(op))
    return hasEnum<FPRoundingModeAttr>(op, FPRoundingMode::RS)
               ? Requirement({"sm_100a", "sm_103a"}, 87)
               : since("sm_80", saturates ? 81 : 70);
  if (auto convert = dyn_cast<ConvertFloatToTF32Op>(op)) {
    if (convert.getRnd() == FPRoundingMode::RNA)
      return since("sm_80", saturates ? 81 : 70);
    return saturates ? since("sm_100", 86) : since("sm_90", 78);
  }
  if (auto convert = dyn_cast<ConvertF32x2ToF8x2Op>(op);
      convert && isa<Float8E8M0FNUType>(convert.getDstTy()))
    return needNarrowFloats();
  if (isa<ConvertF32x2ToF8x2Op, ConvertF16x2ToF8x2Op, ConvertF8x2ToF16x2Op>(op))
    return since("sm_89", 78);
  if (isa<ConvertF32x2ToF4x2Op, ConvertF32x2ToF6x2Op, ConvertF4x2ToF16x2Op,
          ConvertF6x2ToF16x2Op, ConvertBF16x2ToF8x2Op, ConvertF8x2ToBF16x2Op>(
          op))
    return needNarrowFloats();
  return std::nullopt;
}

static std::optional<Requirement> getForCopy(Operation *op) {
  using namespace NVVM;
  if (isa<CpAsyncOp, CpAsyncCommitGroupOp, CpAsyncWaitGroupOp,
          CpAsyncMBarrierArriveOp>(op))
    return since("sm_80", 70);
  auto load = dyn_cast<CpAsyncBulkTensorGlobalToSharedClusterOp>(op);
  if (load && load.getIsCTAOnly() &&
      hasEnum<TMALoadModeAttr>(op, TMALoadMode::IM2COL_W,
                               TMALoadMode::TILE_GATHER4))
    return since("sm_100", 86);
  if (hasEnum<TMALoadModeAttr>(op, TMALoadMode::IM2COL_W,
                               TMALoadMode::IM2COL_W_128,
                               TMALoadMode::TILE_GATHER4) ||
      hasEnum<TMAStoreModeAttr>(op, TMAStoreMode::TILE_SCATTER4))
    return needTensorMemory();
  if (load)
    return load.getGroup() ? needTensorMemory()
                           : since("sm_90", load.getIsCTAOnly() ? 86 : 80);
  if (auto copy = dyn_cast<CpAsyncBulkGlobalToSharedClusterOp>(op))
    return since("sm_90",
                 isClusterPointer(copy.getDstMem().getType()) ? 80 : 86);
  if (auto copy = dyn_cast<CpAsyncBulkSharedCTAToGlobalOp>(op))
    return copy.getByteMask() ? since("sm_100", 86) : since("sm_90", 80);
  if (isa<CpAsyncBulkCommitGroupOp, CpAsyncBulkWaitGroupOp, PrefetchOp,
          CpAsyncBulkPrefetchOp, CpAsyncBulkSharedCTAToSharedClusterOp,
          CpAsyncBulkTensorPrefetchOp, CpAsyncBulkTensorReduceOp,
          CpAsyncBulkTensorSharedCTAToGlobalOp>(op))
    return since("sm_90", 80);
  if (isa<BulkStoreOp>(op))
    return since("sm_100", 86);

  return std::nullopt;
}

static std::optional<Requirement> getForSynchronization(Operation *op) {
  using namespace NVVM;
  bool spansCluster = hasEnum<MemScopeKindAttr>(op, MemScopeKind::CLUSTER);
  if (auto relaxed = op->getAttrOfType<BoolAttr>("relaxed");
      relaxed && relaxed.getValue())
    return since("sm_90", 86);
  if (isa<MBarrierInitOp, MBarrierInvalOp, MBarrierArriveNocompleteOp,
          MBarrierArriveDropNocompleteOp>(op))
    return since("sm_80", 70);
  if (auto arrive = dyn_cast<MBarrierArriveOp>(op);
      arrive && !spansCluster && !arrive.getCount() &&
      !isClusterPointer(arrive.getAddr().getType()))
    return since("sm_80", 70);
  if (auto test = dyn_cast<MBarrierTestWaitOp>(op); test && !spansCluster)
    return since("sm_80",
                 test.getStateOrPhase().getType().isInteger(32) ? 71 : 70);
  if (isa<MBarrierTryWaitOp>(op) && !spansCluster)
    return since("sm_90", 78);
  if (isa<MBarrierArriveOp, MBarrierArriveDropOp, MBarrierTestWaitOp,
          MBarrierTryWaitOp, MBarrierExpectTxOp, MBarrierCompleteTxOp,
          MBarrierArriveExpectTxOp, MBarrierArriveDropExpectTxOp,
          ClusterArriveRelaxedOp, FenceMbarrierInitOp, ElectSyncOp>(op))
    return since("sm_90", 80);
  if (isa<MBarrierTryWaitParityOp, ClusterArriveOp, FenceScClusterOp,
          GriddepcontrolOp>(op) ||
      (isa<MembarOp>(op) && spansCluster))
    return since("sm_90", 78);
  if (auto fence = dyn_cast<FenceProxyOp>(op))
    return fence.getKind() == ProxyKind::alias ? since("sm_75", 75)
                                               : since("sm_90", 80);
  if (isa<FenceProxyAcquireOp, FenceProxyReleaseOp>(op))
    return since("sm_90", 83);
  if (isa<FenceSyncRestrictOp, FenceProxySyncRestrictOp>(op))
    return since("sm_90", 86);
  return std::nullopt;
}

static Requirement getDeclared(NVVM::RequiresSMInterface op) {
  NVVM::NVVMCheckSMVersion declared = op.getRequiredMinSMVersion();
  if (declared.isCompatibleWith({false, Target::getAll().front().capability}))
    return {};
  SmallVector<std::string> names;
  for (int version : declared.smVersionList)
    names.push_back("sm_" + std::to_string(version) +
                    (declared.archAccelerated ? "a" : ""));
  return {llvm::to_vector_of<StringRef>(names), 0};
}

static Requirement getForNvvmOp(Operation *op) {
  using namespace NVVM;
  for (auto get : {getForMatrixOp, getForTensorMemoryOp, getForConversion,
                   getForCopy, getForSynchronization})
    if (std::optional<Requirement> found = get(op))
      return *found;
  if (isa<ClusterIdYOp, ClusterIdZOp, ClusterDimXOp, ClusterDimYOp,
          ClusterDimZOp, ClusterDimBlocksZOp, ClusterDim>(op))
    return since("sm_90", 78);
  if (isa<SetMaxRegisterOp>(op))
    return {{"sm_90a", "sm_100f", "sm_110f", "sm_120f"}, 80};
  if (isa<AggrSmemSize>(op))
    return since("sm_90", 81);
  if (auto redux = dyn_cast<ReduxOp>(op); redux && redux.getType().isF32())
    return since("sm_100f", 86);
  if (auto cancel = dyn_cast<ClusterLaunchControlTryCancelOp>(op);
      cancel && cancel.getMulticast())
    return needNarrowFloats();
  if (auto declared = dyn_cast<RequiresSMInterface>(op))
    return getDeclared(declared);
  return {};
}

//===----------------------------------------------------------------------===//
// Ops that lower to NVVM
//===----------------------------------------------------------------------===//

static Requirement getForNvgpuOp(Operation *op) {
  using namespace nvgpu;
  if (auto mma = dyn_cast<MmaSyncOp>(op))
    return getForVectorMma(mma);
  if (auto mma = dyn_cast<MmaSparseSyncOp>(op))
    return getForVectorMma(mma) & since("sm_80", 71);
  if (isa<LdMatrixOp>(op))
    return since("sm_75", 65);
  if (isa<DeviceAsyncCopyOp, DeviceAsyncCreateGroupOp, DeviceAsyncWaitOp,
          MBarrierInitOp, MBarrierArriveOp, MBarrierArriveNoCompleteOp,
          MBarrierTestWaitOp>(op))
    return since("sm_80", 70);
  if (isa<MBarrierTryWaitParityOp, TmaCreateDescriptorOp>(op))
    return since("sm_90", 78);
  if (isa<MBarrierArriveExpectTxOp, TmaAsyncLoadOp, TmaAsyncStoreOp,
          TmaPrefetchOp>(op))
    return since("sm_90", 80);
  if (isa<TmaFenceOp>(op))
    return since("sm_90", 83);
  if (isa<WarpgroupMmaOp>(op))
    return since("sm_90a", 80);
  return {};
}

static Requirement getForGpuOp(Operation *op) {
  if (isa<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp,
          gpu::SubgroupMmaComputeOp>(op)) {
    auto matrix = cast<gpu::MMAMatrixType>(isa<gpu::SubgroupMmaLoadMatrixOp>(op)
                                               ? op->getResult(0).getType()
                                               : op->getOperand(0).getType());
    if (matrix.getOperand() != "COp" || matrix.getElementType().isF64())
      return getForWmma(getMultiplicandType(matrix.getElementType()));
  }
  auto launch = dyn_cast<gpu::LaunchOp>(op);
  auto call = dyn_cast<gpu::LaunchFuncOp>(op);
  if ((launch && launch.hasClusterSize()) || (call && call.hasClusterSize()) ||
      isa<gpu::ClusterIdOp, gpu::ClusterDimOp, gpu::ClusterBlockIdOp,
          gpu::ClusterDimBlocksOp>(op))
    return since("sm_90", 78);
  return {};
}

static bool usesClusters(Operation *op) {
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(op))
    if (auto sizes = kernel.getKnownClusterSize();
        sizes && llvm::any_of(*sizes, [](int32_t size) { return size > 1; }))
      return true;
  if (op->getNumRegions())
    return op->hasAttr(NVVM::NVVMDialect::getClusterDimAttrName()) ||
           op->hasAttr(NVVM::NVVMDialect::getClusterMaxBlocksAttrName());
  if (isa<LLVM::FenceOp, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp, LLVM::LoadOp,
          LLVM::StoreOp>(op))
    if (auto scope = op->getAttrOfType<StringAttr>("syncscope");
        scope && scope == "cluster")
      return true;
  return llvm::any_of(op->getOperandTypes(), isClusterPointer);
}

Requirement gpulsp::getRequirement(Operation *op) {
  Dialect *dialect = op->getDialect();
  Requirement needed;
  if (!op->isRegistered())
    return needed;
  if (isa<NVVM::NVVMDialect>(dialect))
    needed = getForNvvmOp(op);
  else if (isa<nvgpu::NVGPUDialect>(dialect))
    needed = getForNvgpuOp(op);
  else if (isa<gpu::GPUDialect>(dialect))
    needed = getForGpuOp(op);
  else if (!isa<LLVM::LLVMDialect>(dialect))
    return needed;
  return usesClusters(op) ? needed & since("sm_90", 78) : needed;
}
