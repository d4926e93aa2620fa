//===- Compiler.cpp - From a module to a program --------------------------===//

#include "server/device/Compiler.h"
#include "passes/Lowering/Pipeline.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/StackSlots.h"
#include "passes/Lowering/Translation.h"
#include "passes/Lowering/simulator/Hooks.h"
#include "passes/Lowering/simulator/HostAccesses.h"
#include "passes/Lowering/simulator/Simulate.h"
#include "server/device/AccessWidths.h"
#include "server/device/FloatModes.h"
#include "server/device/Libraries.h"
#include "server/device/PtxCompiler.h"
#include "server/device/Ptxas.h"
#include "server/runtime/Manifest.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The target of each `gpu.module`, in order.
static SmallVector<ModuleTarget> resolveTargets(ModuleOp module,
                                                TargetChoice choice) {
  // A launch in clusters, or a descriptor for TMA, stands in host code.
  Requirement ofHost = findRequirement(module);
  SmallVector<ModuleTarget> targets;
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    targets.push_back(
        resolveTarget(kernels, choice, ofHost & findRequirement(kernels)));
  return targets;
}

LogicalResult gpulsp::assignTargets(ModuleOp module, TargetChoice choice) {
  MLIRContext *context = module.getContext();
  bool isValid = true;
  auto report = [&](Operation *op, const Twine &message) {
    emitError(op->getLoc(), message);
    isValid = false;
  };
  SmallVector<ModuleTarget> targets = resolveTargets(module, choice);
  for (auto [kernels, target] :
       llvm::zip(module.getOps<gpu::GPUModuleOp>(), targets)) {
    if (!target.error.empty())
      report(kernels, target.error);
    kernels.walk([&](Operation *op) {
      if (std::optional<std::string> why = target.whyLacks(op))
        report(op, "'" + op->getName().getStringRef() + "' " + *why);
    });
    kernels.setTargetsAttr(
        ArrayAttr::get(context, target.toAttribute(context)));
  }
  return success(isValid);
}

static Limits getLimits(const ModuleTarget &target) {
  const Target &chip = *target.chip;
  return {.arch = chip.name.str(),
          .grid = chip.maxGridSize,
          .block = chip.maxBlockSize,
          .blockThreads = chip.maxThreadsPerBlock,
          .clusterBlocks = std::max<int64_t>(chip.maxBlocksPerCluster, 1),
          .staticSharedBytes = chip.maxStaticSharedMemory,
          .sharedBytes = chip.maxSharedMemory,
          .localBytes = chip.maxLocalMemory};
}

static Manifest startManifest(const ProgramOptions &options) {
  Manifest manifest = {.file = options.file,
                       .warnings = options.warnings,
                       .checksHost =
                           options.runsOnSimulator || options.runsOnCpuDriver,
                       .runsOnGpu = options.runsOnGpu,
                       .arch = options.target.chip->name.str(),
                       .runsOnSimulator = options.runsOnSimulator,
                       .whyNoGpu = options.whyNoGpu};
  if (FunctionOpInterface called = options.entry;
      called.getName() != "main" || !options.settings.empty())
    manifest.call = StringRef("Calling @" + called.getName().str() + " " +
                              joinSettings(options.settings))
                        .rtrim();
  return manifest;
}

/// The driver would refuse the launch, but name neither the cause nor the line.
static LogicalResult checkLocalMemory(llvm::Module &code, const Target &chip,
                                      SiteTable &sites) {
  for (llvm::Function &function : code)
    if (int64_t bytes = getFrameBytes(function); bytes > chip.maxLocalMemory)
      return emitError(sites.getLocation(function.back().back()),
                       "a thread needs ")
             << bytes << " bytes of local memory, but " << chip.name
             << " allows at most " << chip.maxLocalMemory;
  return success();
}

static LogicalResult addPtx(ModuleOp module, SiteTable &sites,
                            Manifest &manifest) {
  llvm::SmallSetVector<StringRef, 2> chips;
  for (auto kernels : module.getOps<gpu::GPUModuleOp>()) {
    ModuleTarget target = getAssignedTarget(kernels);
    PtxCompiler compiler(kernels, sites, /*linksLibdevice=*/true);
    std::unique_ptr<llvm::Module> code = compiler.optimize();
    if (!code || failed(checkLocalMemory(*code, *target.chip, sites)))
      return failure();
    FailureOr<std::string> ptx = compiler.emit(*code);
    if (failed(ptx) || failed(checkPtx(*ptx, target, sites)))
      return failure();
    manifest.ptx.push_back(std::move(*ptx));
    chips.insert(target.chip->name);
  }
  if (!chips.empty())
    manifest.arch = llvm::join(chips, " and ");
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
    } else if (name == "malloc") {
      global.setName("gpulspHostAlloc");
    } else if (name == "realloc") {
      global.setName("gpulspHostRealloc");
    } else if (name == "free") {
      global.setName("gpulspHostFree");
    }
  }
}

/// Null after an error.
static std::unique_ptr<llvm::Module>
translateForSimulator(gpu::GPUModuleOp kernels, llvm::LLVMContext &context,
                      llvm::TargetMachine &machine) {
  std::unique_ptr<llvm::Module> code = translate(kernels, context, machine);
  if (!code || failed(addLibraries(*code, kernels, /*isSimulated=*/true)))
    return nullptr;
  if (getAssignedTarget(kernels).flushesToZero)
    flushDenormals(*code);
  return code;
}

/// Adds the simulator's kernels to `host` if it has all their ops. If not, the
/// program is for a GPU alone, and keeps the first error to say why.
static LogicalResult
addSimulatorIfPossible(std::unique_ptr<llvm::Module> &host,
                       MutableArrayRef<std::unique_ptr<llvm::Module>> simulated,
                       SiteTable &sites, Manifest &manifest) {
  std::unique_ptr<llvm::Module> plain = llvm::CloneModule(*host);
  ScopedDiagnosticHandler keepFirstError(
      sites.getLocation(0, 0).getContext(), [&](Diagnostic &diagnostic) {
        if (!manifest.whyNoSimulator.empty())
          return;
        manifest.whyNoSimulator = diagnostic.str();
        manifest.unsimulatedSite = sites.getId(diagnostic.getLocation());
      });
  hookHostAccesses(*host, sites);
  if (succeeded(addSimulatedKernels(*host, simulated, manifest.kernels, sites)))
    return success();
  manifest.runsOnSimulator = manifest.checksHost = false;
  host = std::move(plain);
  return addSimulatedKernels(*host, {}, manifest.kernels, sites);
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
        !simulated.emplace_back(
            translateForSimulator(kernels, context, *machine)))
      return failure();
    kernels.erase();
  }
  std::unique_ptr<llvm::Module> host = translate(module, context, *machine);
  if (!host)
    return failure();
  eraseCalls(*host, useMarker);
  announceLibraryCalls(*host, sites);
  manifest.sharesHeap = host->getFunction("gpulspMemHostRegister") ||
                        host->getFunction("gpulspMemcpy");
  prepareHost(*host, main);
  hoistReusableSlots(*host);
  hookAxes(*host, "gpulspReportHostAxis", sites);
  bool hasBothBackEnds = manifest.runsOnGpu && manifest.runsOnSimulator;
  if (manifest.checksHost && !hasBothBackEnds)
    hookHostAccesses(*host, sites);
  if (failed(
          hasBothBackEnds
              ? addSimulatorIfPossible(host, simulated, sites, manifest)
              : addSimulatedKernels(*host, simulated, manifest.kernels, sites)))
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
      failed(separateKernels(module, options.sink)))
    return failure();
  for (ModuleTarget &target : resolveTargets(module, options.simulatedTarget))
    manifest.limits.push_back(getLimits(target));
  if (manifest.checksHost)
    keepHostLoads(module);
  if (failed(assignTargets(module, options.target)) ||
      failed(lowerKernels(module, options.runsOnSimulator, sites)) ||
      failed(lowerHost(module, manifest.checksHost, sites, manifest.kernels)) ||
      failed(addLineInformation(module, options.runsOnGpu)) ||
      (options.runsOnGpu && failed(addPtx(module, sites, manifest))))
    return failure();
  if (options.runsOnSimulator)
    findAccessWidths(module, sites);
  return emitProgram(module, main, sites, manifest);
}
