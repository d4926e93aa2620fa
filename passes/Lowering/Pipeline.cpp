//===- Pipeline.cpp - From what people write to NVVM ----------------------===//
//
// The order of the steps. docs/lowering.md says what each does.
//
//===----------------------------------------------------------------------===//

#include "passes/Lowering/Pipeline.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "passes/Lowering/Rewrites.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Adapts a function that takes any kind of op, and perhaps no context, and
/// that perhaps cannot fail.
template <auto function>
static LogicalResult call(Operation *root, StepContext &context) {
  using Traits = llvm::function_traits<decltype(function)>;
  using Root = typename Traits::template arg_t<0>;
  auto invoke = [&](Root typed) {
    if constexpr (Traits::num_args == 2)
      return function(typed, context);
    else
      return function(typed);
  };
  auto getRoot = [&] {
    if constexpr (std::is_pointer_v<Root>)
      return root;
    else
      return cast<Root>(root);
  };
  if constexpr (std::is_void_v<typename Traits::result_t>) {
    invoke(getRoot());
    return success();
  } else {
    return invoke(getRoot());
  }
}

static LogicalResult verifyKernels(Operation *root) { return verify(root); }

static constexpr Step separationSteps[] = {
    {"check-dialects", call<checkDialects>},
    {"inline-async", call<inlineAsyncOps>},
    {"pin-loops", call<pinLoops>},
    {"launch-mapped-loops", call<launchMappedLoops>},
    {"outline-launches", call<outlineKernels>},
};

// A step without a function is the MLIR pass of its name.
static constexpr Step loweringSteps[] = {
    {"check-device-ops", call<checkDeviceOps>, Step::Device},
    {"check-host-ops", call<checkHostOps>, Step::Host},
    {"legalize-names", call<legalizeNames>, Step::Device},
    {"free-library-names", call<freeLibraryNames>},
    {"call-runtime", call<callRuntime>, Step::Host},
    {"distribute-mapped-loops", call<distributeMappedLoops>, Step::Device},
    {"place-workgroup-buffers", call<placeWorkgroupBuffers>, Step::Device},
    {"align-workgroup-buffers", call<alignWorkgroupBuffers>, Step::Nvidia},
    {"adapt-to-device", call<adaptToDevice>, Step::Device},
    {"keep-written-blocks-apart", call<keepBlocksApart>, Step::Simulator},
    {"expand-collectives", call<expandCollectives>, Step::Nvidia},
    {"expand-tensor-core-ops", call<expandTensorCoreOps>, Step::Nvidia},
    {"mark-nvgpu-axes", call<markNvgpuAxes>, Step::Simulator, "nvgpu"},
    {"lower-nvgpu", call<lowerNvgpuOps>, Step::Host | Step::Nvidia},
    {.name = "convert-linalg-to-loops", .dialect = "linalg"},
    {.name = "convert-complex-to-standard", .dialect = "complex"},
    {"expand-unlowered-ops", call<expandUnloweredOps>},
    {"lower-affine"},
    {.name = "lower-vectors", .run = call<lowerVectorOps>, .dialect = "vector"},
    {"mark-subscripts", call<markSubscripts>, Step::Simulator},
    {"mark-host-axes", call<markHostAxes>, Step::Host},
    {"call-libm", call<callLibm>, Step::Host, "math"},
    {"expand-memrefs", call<expandMemRefOps>},
    {"expand-arithmetic", call<expandArithmetic>},
    {"convert-scf-to-cf"},
    {"unpin-loops", call<unpinLoops>},
    {"copy-atomic-results", call<copyAtomicResults>},
    {"keep-blocks-apart", call<keepBlocksApart>, Step::Simulator},
    {"convert-gpu-to-nvvm", call<convertGpuToNvvm>, Step::Nvidia},
    {"convert-to-llvm", call<convertToLLVM>},
    {"check-lowered", call<checkLowered>},
    {"declare-shared-memory", call<declareSharedMemory>, Step::Nvidia},
    {"keep-open-results", call<keepOpenResults>, Step::Nvidia},
    {"widen-parameters", call<widenParameters>, Step::Device},
    {"verify", call<verifyKernels>, Step::Device},
    {"keep-only-positions", call<keepOnlyPositions>},
};

ArrayRef<Step> gpulsp::getSeparationSteps() { return separationSteps; }

SmallVector<Step> gpulsp::getLoweringSteps(unsigned audience) {
  return llvm::filter_to_vector(loweringSteps, [&](const Step &step) {
    return step.audience & audience;
  });
}

static LogicalResult runSteps(ArrayRef<Step> steps, Operation *root,
                              StepContext &context) {
  root->getContext()
      ->loadDialect<affine::AffineDialect, arith::ArithDialect,
                    func::FuncDialect, gpu::GPUDialect, linalg::LinalgDialect,
                    LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
                    NVVM::NVVMDialect, scf::SCFDialect,
                    vector::VectorDialect>();
  return success(llvm::all_of(steps, [&](const Step &step) {
    return succeeded(runStep(step, root, context));
  }));
}

LogicalResult gpulsp::separateKernels(ModuleOp module, SinkPolicy sink) {
  StepContext context = {.sink = sink};
  return runSteps(getSeparationSteps(), module, context);
}

LogicalResult gpulsp::lowerKernels(ModuleOp module, bool isSimulated,
                                   SiteTable &sites) {
  StepContext context = {.sites = &sites, .isSimulated = isSimulated};
  SmallVector<Step> steps =
      getLoweringSteps(Step::Nvidia | (isSimulated ? Step::Simulator : 0));
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    if (failed(runSteps(steps, kernels, context)))
      return failure();
  return success();
}

LogicalResult gpulsp::lowerHost(ModuleOp module, bool isChecked,
                                SiteTable &sites,
                                std::vector<KernelInfo> &kernels) {
  StepContext context = {.sites = &sites, .isSimulated = isChecked};
  LogicalResult result =
      runSteps(getLoweringSteps(Step::Host), module, context);
  kernels = std::move(context.kernels);
  return result;
}
