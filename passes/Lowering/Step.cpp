//===- Step.cpp - One named step of the lowering --------------------------===//

#include "passes/Lowering/Step.h"
#include "passes/Lowering/CrashSafe.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The op that MLIR's conversion driver gave up on, if `error` says that.
static Operation *findIllegalOp(Operation *root, Diagnostic &error) {
  std::string message = error.str();
  StringRef name = message;
  if (!name.consume_front("failed to legalize operation '"))
    return nullptr;
  Operation *illegal = nullptr;
  root->walk([&](Operation *op) {
    if (op->getLoc() == error.getLocation() &&
        op->getName().getStringRef() == name.split('\'').first)
      illegal = op;
  });
  return illegal;
}

LogicalResult gpulsp::runStep(const Step &step, Operation *root,
                              StepContext &context) {
  if (!step.dialect.empty() && !usesDialect(root, step.dialect))
    return success();

  // The first error on an op has the cause; later ones only follow from it.
  llvm::MapVector<Location, Diagnostic> errors;
  LogicalResult result = failure();
  {
    CrashSafe<ScopedDiagnosticHandler> collector(
        root->getContext(), [&](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
            return failure();
          Location location = diagnostic.getLocation();
          errors.try_emplace(location, std::move(diagnostic));
          return success();
        });
    result = step.run ? step.run(root, context) : runPasses(root, step.name);
  }
  if (failed(result) && errors.empty())
    return emitError(UnknownLoc::get(root->getContext()), "the step '")
           << step.name << "' cannot lower this";

  // An error without a place only adds to one that has a place.
  if (errors.size() > 1)
    errors.erase(UnknownLoc::get(root->getContext()));
  for (auto &[location, error] : errors) {
    if (Operation *op = context.sites ? findIllegalOp(root, error) : nullptr)
      reportUnlowered(op, *context.sites);
    else
      root->getContext()->getDiagEngine().emit(std::move(error));
  }
  return success(errors.empty());
}
