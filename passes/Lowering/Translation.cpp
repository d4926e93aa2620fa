//===- Translation.cpp - From the LLVM dialect to code --------------------===//

#include "passes/Lowering/Translation.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "passes/Lowering/Atomics.h"
#include "passes/Lowering/OpenResults.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/StackSlots.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr StringLiteral libdevicePrefix = "__nv_";

/// PTX has no way to write a quote in the name of a file.
static void dropQuotesFromPaths(ModuleOp module) {
  module.walk([](Operation *op) {
    auto position = dyn_cast<FileLineColLoc>(op->getLoc());
    if (!position || !position.getFilename().strref().contains('"'))
      return;
    std::string path = position.getFilename().str();
    std::ranges::replace(path, '"', '_');
    op->setLoc(FileLineColLoc::get(op->getContext(), path, position.getLine(),
                                   position.getColumn()));
  });
}

LogicalResult gpulsp::addLineInformation(ModuleOp module, bool isForPtx) {
  if (isForPtx)
    dropQuotesFromPaths(module);
  PassManager passes(module->getName());
  passes.enableVerifier(false);
  passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass(
      {isForPtx ? LLVM::DIEmissionKind::DebugDirectivesOnly
                : LLVM::DIEmissionKind::LineTablesOnly}));
  return passes.run(module);
}

static void restoreDeclarations(llvm::Module &module) {
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (StringRef name = function.getName();
        name.consume_front(redeclarationPrefix)) {
      function.replaceAllUsesWith(
          module.getOrInsertFunction(name, function.getFunctionType())
              .getCallee());
      function.eraseFromParent();
    }
}

std::unique_ptr<llvm::Module>
gpulsp::translate(Operation *module, llvm::LLVMContext &context,
                  const llvm::TargetMachine &machine) {
  MLIRContext &dialects = *module->getContext();
  registerBuiltinDialectTranslation(dialects);
  registerGPUDialectTranslation(dialects);
  registerLLVMDialectTranslation(dialects);
  registerNVVMDialectTranslation(dialects);
  // Translation takes default alignments from the layout.
  module->removeAttr("dlti.dl_spec");
  module->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(&dialects,
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context);
  if (!translated)
    return nullptr;
  translated->setTargetTriple(machine.getTargetTriple());
  restoreDeclarations(*translated);
  return translated;
}

static std::unique_ptr<llvm::TargetMachine>
createMachine(StringRef name, StringRef cpu, const Twine &features,
              llvm::CodeGenOptLevel level) {
  llvm::Triple triple(name);
  std::string error;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, error);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, cpu, features.str(), options,
                                  llvm::Reloc::PIC_, std::nullopt, level));
}

/// For the generic CPU, since the program may be copied to another machine.
std::unique_ptr<llvm::TargetMachine> gpulsp::createHostMachine() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  return createMachine(llvm::sys::getProcessTriple(), "", "",
                       llvm::CodeGenOptLevel::Less);
}

std::unique_ptr<llvm::TargetMachine>
gpulsp::createPtxMachine(StringRef chip, unsigned ptxVersion) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  return createMachine("nvptx64-nvidia-cuda", chip, "+ptx" + Twine(ptxVersion),
                       llvm::CodeGenOptLevel::Aggressive);
}

void gpulsp::runLLVMPasses(llvm::Module &module, StringRef pipeline,
                           llvm::TargetMachine *machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

namespace {
/// The errors of one run of LLVM's back end.
struct BackEndErrors {
  void add(Location location, StringRef message) {
    sites.emitOpError(location)
        << "cannot be compiled for " << machine << ": "
        << message.take_until([](char c) { return c == '\n'; });
    hasError = true;
  }

  /// A fatal error has no location, but often names an intrinsic.
  void addFatal(StringRef message) {
    Location location = sites.getLocation(0, 0);
    size_t longest = 0;
    for (auto [name, call] : intrinsics)
      if (message.contains(name) && name.size() > longest)
        std::tie(longest, location) = std::pair(name.size(), call);
    add(location, message);
  }

  SiteTable &sites;
  StringRef machine;
  SmallVector<std::pair<StringRef, Location>> intrinsics;
  bool hasError = false;
};
} // namespace

static void handleDiagnostic(const llvm::DiagnosticInfo *info, void *context) {
  if (info->getSeverity() != llvm::DS_Error)
    return;
  auto &errors = *static_cast<BackEndErrors *>(context);
  if (const auto *unsupported = dyn_cast<llvm::DiagnosticInfoUnsupported>(info))
    return errors.add(
        errors.sites.getLocation(unsupported->getLocation().getLine(),
                                 unsupported->getLocation().getColumn()),
        unsupported->getMessage().str());
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  errors.addFatal(message);
}

FailureOr<std::string> gpulsp::emitCode(llvm::Module &module,
                                        llvm::TargetMachine &machine,
                                        SiteTable &sites) {
  bool isPtx = machine.getTargetTriple().isNVPTX();
  BackEndErrors errors{sites, isPtx ? machine.getTargetCPU() : "the host"};
  for (llvm::Function &function : module)
    if (function.isIntrinsic() && !function.use_empty())
      errors.intrinsics.emplace_back(
          llvm::Intrinsic::getBaseName(function.getIntrinsicID()),
          sites.getLocation(*cast<llvm::Instruction>(function.user_back())));
  module.getContext().setDiagnosticHandlerCallBack(handleDiagnostic, &errors);
  llvm::ScopedFatalErrorHandler onFatalError(
      [](void *errors, const char *message, bool) {
        static_cast<BackEndErrors *>(errors)->addFatal(message);
        llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
      },
      &errors);

  SmallString<0> code;
  llvm::CrashRecoveryContext::Enable();
  bool hasFinished = llvm::CrashRecoveryContext().RunSafely([&] {
    llvm::raw_svector_ostream stream(code);
    llvm::legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, stream, nullptr,
                                isPtx ? llvm::CodeGenFileType::AssemblyFile
                                      : llvm::CodeGenFileType::ObjectFile);
    passes.run(module);
  });
  module.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (!hasFinished && !errors.hasError)
    errors.addFatal("LLVM's back end crashed");
  if (errors.hasError)
    return failure();
  return std::string(code);
}

LogicalResult
gpulsp::checkDeviceCalls(llvm::Module &module, SiteTable &sites,
                         function_ref<bool(llvm::Function &)> isProvided) {
  bool isValid = true;
  for (llvm::Function &function : module) {
    StringRef name = function.getName();
    if (!function.isDeclaration() || function.isIntrinsic() ||
        isProvidedByGpu(name) ||
        llvm::is_contained({subscriptMarker, axisMarker, useMarker}, name) ||
        isProvided(function))
      continue;
    for (llvm::User *user : function.users())
      if (auto *call = dyn_cast<llvm::Instruction>(user)) {
        sites.emitOpError(sites.getLocation(*call))
            << "needs @" << name << ", which has no definition for the device";
        isValid = false;
      }
  }
  return success(isValid);
}

bool gpulsp::isLibdeviceFunction(const llvm::Function &function) {
  return function.isDeclaration() &&
         function.getName().starts_with(libdevicePrefix);
}

llvm::Instruction *gpulsp::findLibdeviceCall(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (isLibdeviceFunction(function))
      for (llvm::User *user : function.users())
        if (auto *call = dyn_cast<llvm::Instruction>(user))
          return call;
  return nullptr;
}

void gpulsp::eraseCalls(llvm::Module &module, StringRef callee) {
  if (llvm::Function *function = module.getFunction(callee))
    while (!function->use_empty())
      cast<llvm::Instruction>(function->user_back())->eraseFromParent();
}

static LogicalResult linkLibdevice(llvm::Module &module, StringRef path,
                                   SiteTable &sites) {
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(path, error, module.getContext());
  if (!library)
    return emitError(sites.getLocation(0, 0), "cannot read ")
           << path << ": " << error.getMessage();
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  return failure(llvm::Linker::linkModules(module, std::move(library),
                                           llvm::Linker::LinkOnlyNeeded));
}

LogicalResult gpulsp::optimizeForPtx(llvm::Module &module,
                                     llvm::TargetMachine &machine,
                                     StringRef libdevice, SiteTable &sites) {
  eraseCalls(module, subscriptMarker);
  eraseCalls(module, axisMarker);
  eraseCalls(module, useMarker);
  hoistReusableSlots(module);
  defineConstantResults(module);
  if (!libdevice.empty() && findLibdeviceCall(module) &&
      failed(linkLibdevice(module, libdevice, sites)))
    return failure();
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        function.getCallingConv() != llvm::CallingConv::PTX_Kernel)
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  if (failed(checkDeviceCalls(module, sites, [&](llvm::Function &function) {
        StringRef name = function.getName();
        return name == "__nvvm_reflect" ||
               (libdevice.empty() && name.starts_with(libdevicePrefix));
      })))
    return failure();
  runLLVMPasses(module, "default<O3>", &machine);
  for (llvm::Function &function : module)
    keepAtomicOrderings(function);
  return success();
}
