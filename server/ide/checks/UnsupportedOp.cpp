//===- UnsupportedOp.cpp - Ops that the target lacks ----------------------===//
//
//   gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
//     ...
//       nvvm.griddepcontrol wait
//       ^~~~~~~~~~~~~~~~~~~ unsupported-op: it needs sm_90 or newer
//
//===----------------------------------------------------------------------===//

#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"

using namespace mlir;
using namespace mlir::gpulsp;

void gpulsp::checkUnsupportedOp(CheckContext &context, const Subject &subject) {
  Operation *op = subject.op;
  Requirement needed = getRequirement(op);
  // What MLIR's verifier rejects has a finding already.
  if (needed == Requirement() || findRejectingChip(op))
    return;
  ModuleTarget target = findTarget(op, context.symbols,
                                   context.settings.getTargetChoice(), needed);
  if (!target.isChipNamed || target.isForeign)
    return;
  if (std::optional<std::string> why = target.whyLacks(op))
    context.report(Severity::Error, codes::unsupportedOp, op,
                   ("'" + op->getName().getStringRef() + "' " + *why).str());
}
