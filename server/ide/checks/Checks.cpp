//===- Checks.cpp - Run each check on its ops -----------------------------===//

#include "server/ide/checks/Checks.h"
#include "flang/Optimizer/Dialect/CUF/CUFOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "server/ide/checks/DeviceCode.h"
#include "server/text/OpSyntax.h"

using namespace mlir;
using namespace mlir::gpulsp;

Finding &CheckContext::report(Severity severity, StringRef code, Operation *op,
                              std::string message) {
  findings.push_back(
      {severity, code, unit.getText(op).name, std::move(message)});
  return findings.back();
}

void CheckContext::reportOnce(Operation *launch, Finding finding) {
  if (!launch->getParentOfType<gpu::LaunchOp>() ||
      !llvm::is_contained(findings, finding))
    findings.push_back(std::move(finding));
}

TextRange CheckContext::findUse(Operation *user, Value value) {
  if (isa<FunctionOpInterface>(user))
    return unit.getDefinition(value);
  OpText text = unit.getText(user);
  if (std::exchange(lastUser, user) != user) {
    firstUses.clear();
    auto call = dyn_cast<gpu::LaunchFuncOp>(user);
    unsigned inHeader = user->getNumRegions() ? user->getNumOperands() : 0;
    if (call)
      inHeader = user->getNumOperands() - call.getNumKernelOperands();
    for (const Name &name : unit.getNamesIn(text.range)) {
      if (name.isDefinition() || !name.getValue())
        continue;
      if (inHeader)
        --inHeader;
      else if (!user->isAncestor(
                   name.getValue().getParentBlock()->getParentOp()))
        firstUses.try_emplace(name.getValue(), name.range);
    }
  }
  auto use = firstUses.find(value);
  return use == firstUses.end()
             ? text.name
             : withResultNumber(buffer.getText(), use->second);
}

static void check(CheckContext &context, Operation *op, bool isOnDevice,
                  bool entersRegions = true) {
  Subject subject = {
      .op = op, .isOnDevice = isOnDevice, .inputs = op->getOperands()};
  subject.holdsDeviceCode = op->getNumRegions() && holdsDeviceCode(op);
  std::optional<Captures> captures;
  auto takeInputs = [&](ValueRange inputs) {
    subject.isKernel = true;
    subject.inputs = inputs;
  };
  if (isa<gpu::LaunchOp, cuf::KernelOp>(op)) {
    subject.captures = &captures.emplace(
        analyzeCaptures(op->getRegion(0), context.settings.sink));
    takeInputs(captures->arguments);
  } else if (auto call = dyn_cast<gpu::LaunchFuncOp>(op)) {
    takeInputs(call.getKernelOperands());
  } else if (isa<cuf::KernelLaunchOp>(op)) {
    takeInputs({});
  } else if (op->getNumRegions() && isKernelFunction(op)) {
    takeInputs(op->getRegion(0).getArguments());
  }

#define CHECK_FOR_ERRORS(function, condition)                                  \
  if (condition)                                                               \
    function(context, subject);
#define CHECK_OP(function, condition)                                          \
  CHECK_FOR_ERRORS(function, !context.settings.wantsOnlyErrors && (condition))
#include "server/ide/checks/Checks.def"

  if (!entersRegions)
    return;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      check(context, &nested, isOnDevice || subject.holdsDeviceCode);
}

void gpulsp::runChecks(CheckContext &context, const Part &part) {
  for (Operation &op : part.ops)
    check(context, &op, findDeviceCode(&op), part.entersRegions);
}
