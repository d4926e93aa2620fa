//===- ChipRequirements.cpp - Ops that only some NVIDIA chips have --------===//

#include "passes/Analysis/ChipRequirements.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::gpulsp;

bool gpulsp::isSupportedOn(Operation *op, StringRef chip) {
  auto required = dyn_cast<NVVM::RequiresSMInterface>(op);
  return !required ||
         required.getRequiredMinSMVersion().isCompatibleWith(
             NVVM::NVVMCheckSMVersion::getTargetSMVersionFromStr(chip));
}

LogicalResult gpulsp::verifyTargetsHave(Operation *op) {
  auto module = op->getParentOfType<gpu::GPUModuleOp>();
  if (!module || !module.getTargets())
    return success();
  for (Attribute named : module.getTargetsAttr())
    if (auto target = dyn_cast<NVVM::NVVMTargetAttr>(named);
        target && target.getVerifyTarget() &&
        !isSupportedOn(op, target.getChip()))
      return op->emitOpError("is not supported on ") << target.getChip();
  return success();
}
