//===- DeviceCode.cpp - What runs on the device, and on which -------------===//

#include "server/ide/checks/DeviceCode.h"
#include "flang/Optimizer/Dialect/CUF/CUFOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "passes/CUF/Procedures.h"

using namespace mlir;
using namespace mlir::gpulsp;

bool gpulsp::isKernelFunction(Operation *op) {
  return isa<FunctionOpInterface>(op) &&
         (op->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
          op->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()) ||
          isGlobalProcedure(op));
}

bool gpulsp::holdsDeviceCode(Operation *op) {
  if (isa<gpu::LaunchOp, gpu::GPUFuncOp, cuf::KernelOp>(op))
    return true;
  return isa<FunctionOpInterface>(op) &&
         (isa_and_nonnull<gpu::GPUModuleOp>(op->getParentOp()) ||
          isGlobalProcedure(op) ||
          getProcedureKind(op) == cuf::ProcAttribute::Device);
}

Operation *gpulsp::findDeviceCode(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !holdsDeviceCode(op));
  return op;
}

void gpulsp::walkDeviceCode(Operation *kernel,
                            function_ref<void(Operation *)> visit) {
  for (Region &region : kernel->getRegions()) {
    for (Operation &op : region.getOps()) {
      visit(&op);
      if (op.getNumRegions() && !isa<gpu::LaunchOp>(op))
        walkDeviceCode(&op, visit);
    }
  }
}

DenseI32ArrayAttr gpulsp::getKnownSizes(Operation *function, StringRef kind) {
  SmallString<32> name = {"gpu.known_", kind, "_size"};
  // Only a gpu.func has the attribute as its own, without the prefix.
  for (StringRef spelling : {name.substr(strlen("gpu.")), name.str()})
    if (auto sizes = function->getAttrOfType<DenseI32ArrayAttr>(spelling);
        sizes && sizes.size() == 3)
      return sizes;
  return {};
}

/// The gpu.module or gpu.binary that has, or will have, the code of `op`.
static Operation *findContainer(Operation *op, SymbolIndex &symbols) {
  auto module = op->getParentOfType<ModuleOp>();
  if (auto call = dyn_cast<gpu::LaunchFuncOp>(op))
    return symbols.lookupSymbolIn(module, call.getKernelModuleName());
  for (; op; op = op->getParentOp()) {
    if (isa<gpu::GPUModuleOp>(op))
      return op;
    if (auto launch = dyn_cast<gpu::LaunchOp>(op);
        launch && launch.getModuleAttr())
      return symbols.lookupSymbolIn(module, launch.getModuleAttr().getAttr());
  }
  return nullptr;
}

ModuleTarget gpulsp::findTarget(Operation *op, SymbolIndex &symbols,
                                TargetChoice choice, Requirement needed) {
  Operation *container = findContainer(op, symbols);
  return resolveTarget(container ? container : op, choice, needed);
}
