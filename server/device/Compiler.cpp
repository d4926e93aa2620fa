//===- Compiler.cpp - From a module to a program --------------------------===//

#include "server/device/Compiler.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "passes/Lowering/Pipeline.h"
#include "passes/Lowering/Translation.h"
#include "passes/Lowering/simulator/Simulate.h"
#include "server/device/PtxCompiler.h"
#include "server/device/Ptxas.h"
#include "server/runtime/Manifest.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Constants.h"

using namespace mlir;
using namespace mlir::gpulsp;

const Target &gpulsp::findOldestTarget(ModuleOp module) {
  // Parts of the names of ops, newest target first.
  static const std::pair<StringRef, SmallVector<StringRef>> needs[] = {
      {"sm_100a", {"tcgen05"}},
      {"sm_90a", {"wgmma", "warpgroup", "setmaxregister"}},
      {"sm_90", {"tma", "cluster", "mbarrier", "bulk", "elect.", "stmatrix"}},
      {"sm_80", {"nvgpu.", "mma", "cp.async", "redux"}}};
  llvm::SmallDenseSet<StringRef> names;
  module.walk([&](Operation *op) {
    names.insert(op->getName().getStringRef());
    if (op->getName().getDialectNamespace() == "gpu")
      TypeSwitch<Operation *>(op).Case<gpu::LaunchOp, gpu::LaunchFuncOp>(
          [&](auto launch) {
            if (launch.hasClusterSize())
              names.insert("gpu.cluster");
          });
  });
  for (const auto &[target, parts] : needs)
    for (StringRef name : names)
      if (name.contains("gpu.") || name.starts_with("nvvm."))
        for (StringRef part : parts)
          if (name.contains(part))
            return llvm::cantFail(Target::lookup(target));
  return Target::getAll().front();
}

LogicalResult gpulsp::assignTargets(ModuleOp module, const Target &target) {
  MLIRContext *context = module.getContext();
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    kernels.setTargetsAttr(ArrayAttr::get(
        context, NVVM::NVVMTargetAttr::get(context, 3, "nvptx64-nvidia-cuda",
                                           target.name)));
  return success();
}

static Limits getLimits(const Target &target) {
  return {.arch = target.name.str(),
          .grid = Target::maxGridSize,
          .block = Target::maxBlockSize,
          .blockThreads = Target::maxThreadsPerBlock,
          .clusterBlocks = std::max<int64_t>(target.maxBlocksPerCluster, 1),
          .staticSharedBytes = Target::maxStaticSharedMemory,
          .sharedBytes = target.getMaxSharedMemory()};
}

static Manifest startManifest(const ProgramOptions &options) {
  Manifest manifest = {.file = options.file,
                       .runsOnGpu = options.runsOnGpu,
                       .arch = options.target->name.str(),
                       .runsOnSimulator = options.runsOnSimulator,
                       .whyNoGpu = options.whyNoGpu,
                       .limits = getLimits(*options.simulatedTarget)};
  if (FunctionOpInterface called = options.entry;
      called.getName() != "main" || !options.settings.empty())
    manifest.call = StringRef("Calling @" + called.getName().str() + " " +
                              joinSettings(options.settings))
                        .rtrim();
  return manifest;
}

static LogicalResult addPtx(ModuleOp module, const Target &target,
                            SiteTable &sites, Manifest &manifest) {
  PtxCompiler compiler(target, sites, /*linksLibdevice=*/true);
  for (auto kernels : module.getOps<gpu::GPUModuleOp>()) {
    FailureOr<std::string> ptx = compiler.compile(kernels);
    if (failed(ptx) || failed(checkPtx(*ptx, target, sites)))
      return failure();
    manifest.ptx.push_back(std::move(*ptx));
  }
  return success();
}

/// Keeps the program's names apart from those of libc and the runtime.
static void prepareHost(llvm::Module &host, StringRef main) {
  for (llvm::GlobalValue &global : host.global_values()) {
    StringRef name = global.getName();
    if (name == main) {
      global.setName("gpulspMain");
    } else if (!global.isDeclaration() && !name.starts_with("llvm.")) {
      global.setName("host." + name.str());
      global.setLinkage(llvm::GlobalValue::InternalLinkage);
      // The driver cannot register pages that are read-only.
      if (auto *variable = dyn_cast<llvm::GlobalVariable>(&global))
        variable->setConstant(false);
    } else if (name == "malloc" || name == "free") {
      global.setName(name == "free" ? "gpulspHostFree" : "gpulspHostAlloc");
    }
  }
}

/// Translates and links a module that is all lowered.
static FailureOr<Program> emitProgram(ModuleOp module, StringRef main,
                                      SiteTable &sites, Manifest &manifest) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine = createHostMachine();
  SmallVector<std::unique_ptr<llvm::Module>> simulated;
  for (auto kernels :
       llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>())) {
    if (manifest.runsOnSimulator &&
        !simulated.emplace_back(translate(kernels, context, *machine)))
      return failure();
    kernels.erase();
  }
  std::unique_ptr<llvm::Module> host = translate(module, context, *machine);
  if (!host)
    return failure();
  prepareHost(*host, main);
  if (failed(addSimulatedKernels(*host, simulated, manifest.kernels, sites)))
    return failure();

  manifest.sites = sites.getSites();
  llvm::Constant *text =
      llvm::ConstantDataArray::getString(context, manifest.toJson());
  new llvm::GlobalVariable(*host, text->getType(), /*isConstant=*/true,
                           llvm::GlobalValue::ExternalLinkage, text,
                           "gpulspManifest");
  // A short pipeline: most programs take longer to compile than to run.
  runLLVMPasses(*host,
                "function(sroa,early-cse,simplifycfg,loop-mssa(licm),adce)",
                machine.get());
  return linkProgram(*host, *machine, sites);
}

FailureOr<Program> gpulsp::buildProgram(const ProgramOptions &options) {
  auto module = options.entry->getParentOfType<ModuleOp>();
  const Target &target = *options.target;
  SiteTable sites(module);
  Manifest manifest = startManifest(options);
  FailureOr<Entry> entry =
      createEntry(options.entry, options.argumentNames, options.settings);
  if (failed(entry))
    return failure();
  std::string main = entry->main.getName().str();
  manifest.buffers = entry->buffers;

  if (failed(applyTransformScript(module)) ||
      failed(keepOnlyNeededBy(entry->main, module)) ||
      failed(separateKernels(module, options.sink)) ||
      failed(assignTargets(module, target)) ||
      failed(lowerKernels(module, options.runsOnSimulator, sites)) ||
      failed(lowerHost(module, sites, manifest.kernels)) ||
      failed(addLineInformation(module, options.runsOnGpu)) ||
      (options.runsOnGpu && failed(addPtx(module, target, sites, manifest))))
    return failure();
  return emitProgram(module, main, sites, manifest);
}
