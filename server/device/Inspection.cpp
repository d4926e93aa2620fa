//===- Inspection.cpp - What one kernel becomes ---------------------------===//

#include "server/device/Inspection.h"
#include "passes/Lowering/Pipeline.h"
#include "passes/Lowering/Translation.h"
#include "passes/Lowering/UserPipeline.h"
#include "server/device/Compiler.h"
#include "server/device/PtxCompiler.h"
#include "server/device/Toolkit.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Leaves only the kernel of `op`, lowered to NVVM. Null after an error.
static gpu::GPUModuleOp lowerAlone(Operation *op, TargetChoice target,
                                   SinkPolicy sink, SiteTable &sites) {
  auto module = op->getParentOfType<ModuleOp>();
  Location position = op->getLoc();
  Operation *root =
      isa<gpu::GPUFuncOp>(op) ? op : op->getParentOfType<FunctionOpInterface>();
  if ((root && failed(keepOnlyNeededBy(root, module))) ||
      failed(applyTransformScript(module)) ||
      failed(separateKernels(module, sink)))
    return nullptr;

  // A script may have replaced any op, so only positions can be trusted.
  Operation *kernel = nullptr;
  module.walk([&](Operation *other) {
    if (other->getLoc() != position)
      return;
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(other))
      kernel = module.lookupSymbol(launch.getKernel());
    else if (isa<gpu::GPUFuncOp>(other))
      kernel = other;
  });
  if (!kernel) {
    emitError(position, "the transform script removes this kernel");
    return nullptr;
  }
  auto kernels = kernel->getParentOfType<gpu::GPUModuleOp>();
  if (failed(keepOnlyNeededBy(kernel, module)) ||
      failed(assignTargets(module, target)) ||
      failed(lowerKernels(module, /*isSimulated=*/false, sites)))
    return nullptr;
  return kernels;
}

static LogicalResult addPtxLines(gpu::GPUModuleOp kernels) {
  return addLineInformation(kernels->getParentOfType<ModuleOp>(),
                            /*isForPtx=*/true);
}

static FailureOr<Assembly> assembleKernel(gpu::GPUModuleOp kernels,
                                          bool disassembles, SiteTable &sites) {
  FailureOr<std::string> ptx =
      PtxCompiler(kernels, sites, /*linksLibdevice=*/true).compile();
  if (failed(ptx))
    return failure();
  return assemble(*ptx, *getAssignedTarget(kernels).chip, disassembles, sites);
}

FailureOr<Listing> gpulsp::listKernel(Operation *op, Stage stage,
                                      TargetChoice target, SinkPolicy sink) {
  SiteTable sites(op->getParentOfType<ModuleOp>());
  gpu::GPUModuleOp kernels = lowerAlone(op, target, sink, sites);
  if (!kernels || (stage != Stage::Nvvm && failed(addPtxLines(kernels))))
    return failure();

  switch (stage) {
  case Stage::Nvvm:
    return listOp(kernels);
  case Stage::Llvm: {
    PtxCompiler compiler(kernels, sites, /*linksLibdevice=*/false);
    if (std::unique_ptr<llvm::Module> code = compiler.optimize())
      return listLLVM(*code);
    break;
  }
  case Stage::Ptx: {
    PtxCompiler compiler(kernels, sites, hasInToolkit(ToolkitPart::Libdevice));
    if (FailureOr<std::string> ptx = compiler.compile(); succeeded(ptx))
      return listPtx(*ptx);
    break;
  }
  case Stage::Sass:
    if (FailureOr<Assembly> assembly =
            assembleKernel(kernels, /*disassembles=*/true, sites);
        succeeded(assembly))
      return listSass(assembly->disassembly);
  }
  return failure();
}

FailureOr<std::pair<Resources, const Target *>>
gpulsp::measureKernel(Operation *op, TargetChoice target, SinkPolicy sink) {
  Location position = op->getLoc();
  SiteTable sites(op->getParentOfType<ModuleOp>());
  gpu::GPUModuleOp kernels = lowerAlone(op, target, sink, sites);
  if (!kernels || failed(addPtxLines(kernels)))
    return failure();
  FailureOr<Assembly> assembly =
      assembleKernel(kernels, /*disassembles=*/false, sites);
  if (failed(assembly))
    return failure();
  if (assembly->kernels.empty())
    return emitError(position, "this function is not a kernel");
  return std::pair(assembly->kernels.begin()->second,
                   getAssignedTarget(kernels).chip);
}

FailureOr<Listing> gpulsp::listAfterPasses(Operation *op, StringRef pipeline) {
  auto module =
      isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  if (module != op && failed(keepOnlyNeededBy(op, module)))
    return failure();
  // Its callers are gone, and a pass must not conclude that it has none.
  auto function = dyn_cast<FunctionOpInterface>(op);
  StringAttr name;
  if (function && function.isPrivate() && !function.isExternal()) {
    name = function.getNameAttr();
    function.setPublic();
  }
  if (failed(runUserPipeline(module, pipeline)))
    return failure();
  if (name)
    module.walk([&](FunctionOpInterface other) {
      if (other.getNameAttr() == name)
        other.setPrivate();
    });
  return listOp(module);
}
