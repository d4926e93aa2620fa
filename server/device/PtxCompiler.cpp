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

std::unique_ptr<llvm::Module> PtxCompiler::optimize() {
  if (failed(checkScopes(kernels, sites)))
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
  if (failed(optimizeForPtx(*code, *machine, libdevice, sites)))
    return nullptr;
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
