//===- PtxCompiler.cpp - From NVVM to PTX ---------------------------------===//

#include "server/device/PtxCompiler.h"
#include "passes/Lowering/Translation.h"
#include "server/device/PrintfCounter.h"
#include "server/device/Toolkit.h"

using namespace mlir;
using namespace mlir::gpulsp;

PtxCompiler::PtxCompiler(const Target &target, SiteTable &sites,
                         bool linksLibdevice)
    : sites(sites), linksLibdevice(linksLibdevice),
      machine(createPtxMachine(target.name, target.ptxVersion)) {}

std::unique_ptr<llvm::Module> PtxCompiler::optimize(gpu::GPUModuleOp kernels) {
  std::unique_ptr<llvm::Module> code = translate(kernels, context, *machine);
  if (!code)
    return nullptr;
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

FailureOr<std::string> PtxCompiler::compile(gpu::GPUModuleOp kernels) {
  std::unique_ptr<llvm::Module> code = optimize(kernels);
  if (!code)
    return failure();
  addPrintfCounter(*code);
  return emitCode(*code, *machine, sites);
}
