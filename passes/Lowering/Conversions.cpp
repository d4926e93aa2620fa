//===- Conversions.cpp - The steps that MLIR provides ---------------------===//

#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::gpulsp;

LogicalResult gpulsp::runPasses(Operation *root, StringRef pipeline) {
  PassManager passes(root->getName());
  // The IR is verified once, when it is whole again.
  passes.enableVerifier(false);
  if (failed(parsePassPipeline(pipeline, passes)))
    return failure();
  return passes.run(root);
}

void gpulsp::replaceTypes(Operation *root, function_ref<Type(Type)> replace) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Type type) -> std::optional<Type> {
    if (Type replacement = replace(type))
      return replacement;
    return std::nullopt;
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

bool gpulsp::usesDialect(Operation *root, StringRef name) {
  return root
      ->walk([&](Operation *op) {
        return op->getName().getDialectNamespace() == name
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

LogicalResult gpulsp::outlineKernels(ModuleOp module, StepContext &context) {
  SmallVector<Operation *> launches;
  module.walk([&](gpu::LaunchOp launch) { launches.push_back(launch); });
  llvm::SetVector<Operation *> copied = findNeededSymbols(launches);
  copied.remove_if([&](Operation *op) {
    return !isa<FunctionOpInterface>(op) || op->getParentOp() != module;
  });

  PassManager passes(module->getName());
  passes.enableVerifier(false);
  passes.addPass(createOutlineLaunches({.sink = context.sink}));
  if (failed(passes.run(module)))
    return failure();
  // A function that only kernels call may have ops that the host lacks.
  if (!copied.empty())
    eraseUnneeded(module, copied);
  return success();
}

/// Leaves vectors only in ops that LLVM has, and transfers only of one axis.
static LogicalResult applyVectorPatterns(Operation *root,
                                         bool lowersTransfers) {
  using namespace vector;
  RewritePatternSet patterns(root->getContext());
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateVectorMultiReductionLoweringPatterns(
      patterns, VectorMultiReductionLowering::InnerParallel);
  populateVectorContractLoweringPatterns(patterns, VectorContractLowering::Dot);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorTransferPermutationMapLoweringPatterns(patterns);
  if (lowersTransfers) {
    populateVectorBitCastLoweringPatterns(patterns);
    populateVectorBroadcastLoweringPatterns(patterns);
    populateVectorFromElementsUnrollPatterns(patterns);
    populateVectorToElementsUnrollPatterns(patterns);
    populateVectorGatherLoweringPatterns(patterns);
    populateVectorInsertExtractStridedSliceTransforms(patterns);
    populateVectorInterleaveLoweringPatterns(patterns);
    populateVectorMaskMaterializationPatterns(patterns, false);
    populateVectorMaskOpLoweringPatterns(patterns);
    populateVectorRankReducingFMAPattern(patterns);
    populateVectorShapeCastLoweringPatterns(patterns);
    populateVectorStepLoweringPatterns(patterns);
    populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
    populateVectorTransposeLoweringPatterns(patterns,
                                            VectorTransposeLowering::EltWise);
  }
  return applyPatternsGreedily(root, std::move(patterns));
}

LogicalResult gpulsp::lowerVectorOps(Operation *root) {
  return failure(
      failed(applyVectorPatterns(root, /*lowersTransfers=*/false)) ||
      failed(runPasses(root, "convert-vector-to-scf{full-unroll}")) ||
      failed(applyVectorPatterns(root, /*lowersTransfers=*/true)));
}

static Type convertDescriptor(Type type) {
  if (isa<nvgpu::TensorMapDescriptorType>(type))
    return LLVM::LLVMPointerType::get(type.getContext());
  return {};
}

LogicalResult gpulsp::lowerNvgpuOps(Operation *root) {
  if (usesDialect(root, "nvgpu") &&
      failed(runPasses(root, "convert-nvgpu-to-nvvm")))
    return failure();
  // The pass leaves them in the signatures of functions.
  if (root->getContext()->getLoadedDialect<nvgpu::NVGPUDialect>())
    replaceTypes(root, convertDescriptor);
  // It puts the global of an mbarrier beside the host's functions.
  if (auto kernels = dyn_cast<gpu::GPUModuleOp>(root))
    kernels.walk([&](memref::GetGlobalOp use) {
      if (!SymbolTable::lookupSymbolIn(root, use.getName()))
        SymbolTable::lookupSymbolIn(root->getParentOp(), use.getName())
            ->moveBefore(&kernels.getBody()->front());
    });
  return success();
}

LogicalResult gpulsp::expandMemRefOps(Operation *root) {
  return runPasses(
      root,
      "expand-realloc,memref-expand,expand-strided-metadata,lower-affine");
}

LogicalResult gpulsp::expandArithmetic(Operation *root) {
  if (failed(runPasses(root, "arith-expand{include-f8e8m0}")))
    return failure();
  return expandSmallFloats(root);
}

LogicalResult gpulsp::callLibm(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                math::ErfOp, math::ErfcOp>(op);
  });
  return applyPartialConversion(module, target, std::move(patterns));
}

/// `convert-gpu-to-nvvm` gives each function a C interface, through which it
/// then calls those that are only declared.
static void dropCInterfaces(gpu::GPUModuleOp kernels) {
  SymbolTable symbols(kernels);
  for (auto wrapper :
       llvm::make_early_inc_range(kernels.getOps<LLVM::LLVMFuncOp>())) {
    StringRef name = wrapper.getName();
    auto function = name.consume_front("_mlir_ciface_")
                        ? symbols.lookup<LLVM::LLVMFuncOp>(name)
                        : nullptr;
    if (!function)
      continue;
    if (wrapper.isExternal()) {
      function.eraseBody();
      function.setLinkage(LLVM::Linkage::External);
      function.setPrivate();
    }
    symbols.erase(wrapper);
  }
}

LogicalResult gpulsp::convertGpuToNvvm(gpu::GPUModuleOp kernels) {
  DenseSet<Operation *> written;
  kernels.walk([&](Operation *op) {
    if (isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op))
      written.insert(op);
  });
  if (failed(runPasses(kernels, "convert-gpu-to-nvvm")))
    return failure();
  dropCInterfaces(kernels);
  // The pass marks only the kernels that were `gpu.func`s as entries of PTX.
  for (auto function : kernels.getOps<LLVM::LLVMFuncOp>())
    if (isKernel(function))
      function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                        UnitAttr::get(kernels.getContext()));

  // MLIR gives a memref's atomics the scope of the whole system, which is slow.
  auto narrowScope = [&](auto atomic) {
    if (!written.contains(atomic))
      atomic.setSyncscope(
          isInWorkgroupMemory(atomic.getPtr().getType()) ? "block" : "device");
  };
  kernels.walk([&](LLVM::AtomicRMWOp atomic) { narrowScope(atomic); });
  kernels.walk([&](LLVM::AtomicCmpXchgOp atomic) { narrowScope(atomic); });
  return success();
}

void gpulsp::configureTypes(LLVMTypeConverter &converter) {
  configureGpuToNVVMTypeConverter(converter);
  converter.addConversion([](nvgpu::TensorMapDescriptorType type) {
    return convertDescriptor(type);
  });
}

LogicalResult gpulsp::convertToLLVM(Operation *root) {
  MLIRContext *context = root->getContext();
  LLVMTypeConverter converter(context);
  configureTypes(converter);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect>();
  RewritePatternSet patterns(context);
  populateConversionTargetFromOperation(root, target, converter, patterns);
  target.addLegalOp<gpu::GPUModuleOp>();
  if (!isa<gpu::GPUModuleOp>(root))
    target.markOpRecursivelyLegal<gpu::GPUModuleOp>();
  if (failed(applyPartialConversion(root, target, std::move(patterns))))
    return failure();
  swapFloatsAsIntegers(root);
  return runPasses(root, "reconcile-unrealized-casts");
}

void gpulsp::keepOnlyPositions(Operation *root) {
  root->walk([](Operation *op) {
    if (FileLineColLoc position = getPosition(op->getLoc()))
      op->setLoc(position);
  });
}
