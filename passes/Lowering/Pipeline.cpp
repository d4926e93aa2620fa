//===- Pipeline.cpp - From what people write to NVVM ----------------------===//

#include "passes/Lowering/Pipeline.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/UserPipeline.h"
#include "passes/Transforms/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The passes go by name, so they must have been registered.
static LogicalResult runPasses(Operation *root, StringRef pipeline) {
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

static bool usesDialect(Operation *root, StringRef name) {
  return root
      ->walk([&](Operation *op) {
        return op->getName().getDialectNamespace() == name
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

bool gpulsp::hasTransformScript(ModuleOp module) {
  bool hasScript = false;
  module.walk([&](SymbolOpInterface symbol) {
    hasScript |= symbol.getName() ==
                 transform::TransformDialect::kTransformEntryPointSymbolName;
  });
  return hasScript;
}

LogicalResult gpulsp::applyTransformScript(ModuleOp module) {
  if (hasTransformScript(module) &&
      failed(runUserPipeline(module, "transform-interpreter")))
    return failure();
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<ModuleOp>(op) || op.getName().getDialectNamespace() == "transform")
      op.erase();
  return success();
}

LogicalResult gpulsp::keepOnlyNeededBy(Operation *root, ModuleOp module) {
  SymbolTableCollection tables;
  llvm::SetVector<Operation *> needed;
  needed.insert(root);
  for (size_t i = 0; i < needed.size(); ++i)
    needed[i]->walk([&](Operation *user) {
      user->getAttrDictionary().walk<WalkOrder::PreOrder>(
          [&](SymbolRefAttr name) {
            Operation *used = tables.lookupNearestSymbolFrom(user, name);
            // The kernels of a `gpu.binary` are no ops.
            if (!used)
              used =
                  tables.lookupNearestSymbolFrom(user, name.getRootReference());
            if (used)
              needed.insert(used);
            return WalkResult::skip();
          });
    });
  llvm::SmallPtrSet<Operation *, 4> parents = {module};
  for (Operation *op : needed)
    parents.insert(op->getParentOp());
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (parents.contains(op) && !needed.contains(op))
      return WalkResult::advance();
    if (isa<SymbolOpInterface, LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op) &&
        !needed.contains(op) && !usesDialect(op, "transform"))
      op->erase();
    return WalkResult::skip();
  });
  return verify(module);
}

LogicalResult gpulsp::separateKernels(ModuleOp module, SinkPolicy sink) {
  MLIRContext *context = module.getContext();
  context
      ->loadDialect<affine::AffineDialect, arith::ArithDialect,
                    func::FuncDialect, gpu::GPUDialect, linalg::LinalgDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect, NVVM::NVVMDialect,
                    scf::SCFDialect, vector::VectorDialect>();
  WalkResult unknown = module.walk([](Operation *op) -> WalkResult {
    if (op->isRegistered())
      return success();
    return emitError(op->getLoc())
           << "'" << op->getName() << "' is of an unknown dialect, and cannot "
           << "be lowered";
  });
  if (unknown.wasInterrupted())
    return failure();
  inlineAsyncOps(module);
  pinLoops(module);
  PassManager passes(module->getName());
  passes.enableVerifier(false);
  passes.addPass(createOutlineLaunches({.sink = sink}));
  return passes.run(module);
}

/// Leaves vectors only in ops that LLVM has, and transfers only of one axis.
static LogicalResult lowerVectorOps(Operation *root, bool lowersTransfers) {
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

static Type convertDescriptor(Type type) {
  if (isa<nvgpu::TensorMapDescriptorType>(type))
    return LLVM::LLVMPointerType::get(type.getContext());
  return {};
}

static LogicalResult lowerNvgpuOps(Operation *root) {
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

/// Lowers what host and device lower alike, to plain accesses in `scf` loops.
static LogicalResult lowerToLoops(Operation *root) {
  if (failed(lowerNvgpuOps(root)))
    return failure();
  if (usesDialect(root, "linalg") &&
      failed(runPasses(root, "convert-linalg-to-loops")))
    return failure();
  if (usesDialect(root, "complex") &&
      failed(runPasses(root, "convert-complex-to-standard")))
    return failure();
  expandUnloweredOps(root);
  if (failed(runPasses(root, "lower-affine")))
    return failure();
  if (usesDialect(root, "vector") &&
      (failed(lowerVectorOps(root, /*lowersTransfers=*/false)) ||
       failed(runPasses(root, "convert-vector-to-scf{full-unroll}")) ||
       failed(lowerVectorOps(root, /*lowersTransfers=*/true))))
    return failure();
  return success();
}

static LogicalResult lowerToBranches(Operation *root) {
  LogicalResult result =
      runPasses(root, "expand-realloc,memref-expand,expand-strided-metadata,"
                      "lower-affine,arith-expand,convert-scf-to-cf");
  unpinLoops(root);
  return result;
}

static LogicalResult convertToLLVM(Operation *root,
                                   LLVMTypeConverter &converter) {
  MLIRContext *context = root->getContext();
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

/// Reports the ops of `root` that LLVM IR has no counterpart for.
static LogicalResult checkLowered(Operation *root, SiteTable &sites) {
  llvm::MapVector<Location, Operation *> left, casts;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root ||
        isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(op->getDialect()))
      return WalkResult::advance();
    if (!isa<gpu::GPUModuleOp>(op))
      (isa<UnrealizedConversionCastOp>(op) ? casts : left)
          .try_emplace(op->getLoc(), op);
    return WalkResult::skip();
  });
  // A cast only tells of a neighbour that was not lowered.
  for (auto [location, op] : left.empty() ? casts : left) {
    InFlightDiagnostic error = sites.emitOpError(location);
    error << "cannot be lowered for "
          << (isa<ModuleOp>(root) ? "the host" : "an NVIDIA GPU");
    auto isTensor = llvm::IsaPred<TensorType>;
    if (llvm::any_of(op->getOperandTypes(), isTensor) ||
        llvm::any_of(op->getResultTypes(), isTensor))
      error << "; bufferize its tensors first";
  }
  return success(left.empty() && casts.empty());
}

static LogicalResult checkDeviceOps(gpu::GPUModuleOp kernels) {
  bool isValid = true;
  kernels.walk([&](Operation *op) {
    if (isa<vector::PrintOp>(op))
      emitError(op->getLoc(), "'vector.print' runs only on the host; use "
                              "gpu.printf on the device");
    else if (isa<gpu::LaunchFuncOp>(op))
      emitError(op->getLoc(), "a launch from the device cannot be lowered");
    else
      return;
    isValid = false;
  });
  return success(isValid);
}

/// Rewrites the ops that MLIR lowers only for the host, or wrongly.
static void adaptToDevice(gpu::GPUModuleOp kernels) {
  IRRewriter rewriter(kernels.getContext());
  kernels.walk([&](memref::CopyOp copy) {
    rewriter.setInsertionPoint(copy);
    if (isa<MemRefType>(copy.getSource().getType()))
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(copy, copy.getSource(),
                                                  copy.getTarget());
  });
  // printf reads at least an int.
  kernels.walk([&](gpu::PrintfOp print) {
    rewriter.setInsertionPoint(print);
    for (OpOperand &operand : print->getOpOperands()) {
      Value value = operand.get();
      Type type = value.getType(), wide = rewriter.getI32Type();
      if (type.isInteger(1))
        operand.set(
            arith::ExtUIOp::create(rewriter, print.getLoc(), wide, value));
      else if (type.isSignlessInteger() && type.getIntOrFloatBitWidth() < 32)
        operand.set(
            arith::ExtSIOp::create(rewriter, print.getLoc(), wide, value));
    }
  });
}

/// Renames the definitions whose names PTX cannot spell.
static LogicalResult legalizeNames(gpu::GPUModuleOp kernels, ModuleOp module) {
  for (auto symbol : kernels.getOps<SymbolOpInterface>()) {
    std::string name = symbol.getName().str();
    std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
    if (name.empty() || name == "_" || llvm::isDigit(name[0]))
      name.insert(0, "_");
    if (name == symbol.getName() || symbol.isDeclaration())
      continue;
    while (SymbolTable::lookupSymbolIn(kernels, name))
      name += '_';
    auto legal = StringAttr::get(module.getContext(), name);
    if (failed(symbol.replaceAllSymbolUses(legal, module)))
      return emitError(symbol.getLoc(), "PTX cannot spell this name");
    symbol.setName(legal);
  }
  return success();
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

/// MLIR's rewriters merge equal blocks, which would blame one line for the
/// faults of another, and hide barriers in two branches.
static void keepBlocksApart(Operation *root) {
  Builder builder(root->getContext());
  int64_t count = 0;
  root->walk([&](Block *block) {
    if (!block->isEntryBlock())
      block->back().setAttr("gpulsp.block", builder.getI64IntegerAttr(count++));
  });
}

static void keepOnlyPositions(Operation *root) {
  root->walk([](Operation *op) {
    if (FileLineColLoc position = getPosition(op->getLoc()))
      op->setLoc(position);
  });
}

LogicalResult gpulsp::lowerKernels(ModuleOp module, bool isSimulated,
                                   SiteTable &sites) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  configureGpuToNVVMTypeConverter(converter);
  for (auto kernels : module.getOps<gpu::GPUModuleOp>()) {
    if (failed(checkDeviceOps(kernels)) ||
        failed(legalizeNames(kernels, module)))
      return failure();
    adaptToDevice(kernels);
    if (isSimulated)
      keepBlocksApart(kernels);
    if (failed(expandCollectives(kernels)) || failed(lowerToLoops(kernels)))
      return failure();
    if (isSimulated)
      markSubscripts(kernels);
    if (failed(lowerToBranches(kernels)))
      return failure();
    if (isSimulated)
      keepBlocksApart(kernels);
    if (failed(runPasses(kernels, "convert-gpu-to-nvvm")) ||
        failed(convertToLLVM(kernels, converter)) ||
        failed(checkLowered(kernels, sites)) || failed(verify(kernels)))
      return failure();
    dropCInterfaces(kernels);
    keepOnlyPositions(kernels);
  }
  return success();
}

/// LLVM has intrinsics for the other math ops.
static LogicalResult callLibm(ModuleOp module) {
  // The patterns would call a function of the module that has libm's name.
  llvm::Regex inLibm("^(acosh|asinh|atanh|cbrt|erfc?)f?$");
  SymbolTable symbols(module);
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!function.isExternal() && inLibm.match(function.getName()) &&
        failed(symbols.renameToUnique(function, {})))
      return failure();

  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                math::ErfOp, math::ErfcOp>(op);
  });
  return applyPartialConversion(module, target, std::move(patterns));
}

/// Refuses host code that MLIR has lowered for its own runtime library, of
/// which ours has one function.
static LogicalResult checkHostOps(ModuleOp module) {
  for (auto binary : module.getOps<gpu::BinaryOp>())
    return emitError(binary.getLoc(), "a 'gpu.binary' cannot be run; use the "
                                      "IR from before gpu-module-to-binary");
  for (auto function : module.getOps<FunctionOpInterface>())
    if (StringRef name = function.getName();
        function.isExternal() && name.starts_with("mgpu") &&
        name != "mgpuTensorMapEncodeTiledMemref")
      return emitError(function.getLoc(), "@")
             << name << " is in MLIR's GPU runtime library, which is not "
             << "linked; use gpu ops, or the IR from before gpu-to-llvm";
  return success();
}

LogicalResult gpulsp::lowerHost(ModuleOp module, SiteTable &sites,
                                std::vector<KernelInfo> &kernels) {
  // The host's descriptors must agree with the device's on address spaces.
  LLVMTypeConverter converter(module.getContext());
  configureGpuToNVVMTypeConverter(converter);
  converter.addConversion([](nvgpu::TensorMapDescriptorType type) {
    return convertDescriptor(type);
  });
  if (failed(checkHostOps(module)) ||
      failed(callRuntime(module, converter, sites, kernels)) ||
      failed(lowerToLoops(module)) ||
      (usesDialect(module, "math") && failed(callLibm(module))) ||
      failed(lowerToBranches(module)) ||
      failed(convertToLLVM(module, converter)) ||
      failed(checkLowered(module, sites)))
    return failure();
  keepOnlyPositions(module);
  return success();
}
