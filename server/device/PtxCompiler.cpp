//===- PtxCompiler.cpp - From NVVM to PTX ---------------------------------===//

#include "server/device/PtxCompiler.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/Translation.h"
#include "server/device/FloatModes.h"
#include "server/device/Libraries.h"
#include "server/device/PrintfCounter.h"
#include "server/device/Toolkit.h"

using namespace mlir;
using namespace mlir::gpulsp;

PtxCompiler::PtxCompiler(gpu::GPUModuleOp kernels, SiteTable &sites,
                         bool linksLibdevice)
    : kernels(kernels), target(getAssignedTarget(kernels)), sites(sites),
      linksLibdevice(linksLibdevice),
      machine(createPtxMachine(target.chip->name, target.ptxVersion)) {}

/// LLVM widens accesses in the belief that an array of over 16 bytes is aligned
/// to 16, but unless that is stated, declares it with its elements' alignment.
static void stateAssumedAlignments(llvm::Module &code) {
  for (llvm::GlobalVariable &global : code.globals())
    if (!global.isDeclaration())
      global.setAlignment(global.getPointerAlignment(code.getDataLayout()));
}

std::unique_ptr<llvm::Module>
PtxCompiler::optimize(function_ref<void(llvm::Module &)> prepare) {
  if (failed(checkPtxOps(kernels, sites)))
    return nullptr;
  std::unique_ptr<llvm::Module> code = translate(kernels, context, *machine);
  if (!code)
    return nullptr;
  if (target.usesFastMath)
    allowFastMath(*code);
  if (failed(addLibraries(*code, kernels, /*isSimulated=*/false)))
    return nullptr;
  replaceSquareRoots(*code);
  if (target.flushesToZero)
    selectFlushingInstructions(*code);
  std::string libdevice;
  if (llvm::Instruction *call = findLibdeviceCall(*code);
      call && linksLibdevice)
    if (llvm::Error error =
            findInToolkit(ToolkitPart::Libdevice).moveInto(libdevice)) {
      sites.emitOpError(sites.getLocation(*call))
          << "needs libdevice, but " << toString(std::move(error));
      return nullptr;
    }
  if (prepare)
    prepare(*code);
  if (failed(optimizeForPtx(*code, *machine, libdevice, sites)))
    return nullptr;
  stateAssumedAlignments(*code);
  return code;
}

FailureOr<std::string> PtxCompiler::emit(llvm::Module &optimized) {
  addPrintfCounter(optimized);
  return emitCode(optimized, *machine, sites);
}

FailureOr<std::string> PtxCompiler::compile() {
  std::unique_ptr<llvm::Module> code = optimize();
  if (!code)
    return failure();
  return emit(*code);
}
