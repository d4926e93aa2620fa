//===- Compilable.cpp - An input, ready to be lowered ---------------------===//

#include "server/cli/Compilable.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "passes/Lowering/Sites.h"
#include "passes/Registry/Registry.h"
#include "server/document/Guard.h"
#include "server/ide/Diagnostics.h"
#include "server/ide/run/KernelNames.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

FormatFlag::FormatFlag(cl::SubCommand &sub, StringRef description)
    : opt("format", cl::sub(sub), cl::desc(description),
          cl::init(ReportFormat::Text),
          cl::values(clEnumValN(ReportFormat::Text, "text", "for people"),
                     clEnumValN(ReportFormat::Json, "json", "for programs"))) {}

Event gpulsp::toEvent(const Input &input, const Finding &finding) {
  auto [line, column] = input.document.getBuffer().getPosition(
      finding.range.begin, Encoding::Utf8);
  return {finding.severity == Severity::Error ? Event::Kind::Error
                                              : Event::Kind::Warning,
          finding.message, line + 1, column + 1, finding.code.str()};
}

void gpulsp::printFinding(const Input &input, const Finding &finding,
                          ReportFormat format) {
  if (format == ReportFormat::Text)
    return input.print(llvm::errs(), finding);
  printEvent(toEvent(input, finding), input.name, format);
}

bool gpulsp::reportReadErrors(const Input &input, ReportFormat format) {
  std::vector<Finding> errors = getReadErrors(input.document);
  for (const Finding &error : errors)
    printFinding(input, error, format);
  return !errors.empty();
}

/// In an order that a copy shares.
static SmallVector<Operation *> collect(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) { ops.push_back(op); });
  return ops;
}

Compilable::Compilable(Input &input, const Settings &settings,
                       const Chunk &chunk, Operation *original,
                       StringRef fileName, ReportFormat format)
    : input(input), settings(settings), format(format),
      module(cloneWithTextLocations(input.document, chunk, fileName).release()),
      op(module), handler(module.getContext(), [this](Diagnostic &diagnostic) {
        report(diagnostic);
      }) {
  registerPasses();
  module.getContext()->printOpOnDiagnostic(false);
  // The copy may lack the outermost module, which a walk visits last.
  for (auto [from, to] : llvm::zip(collect(chunk.getRoot()), collect(module))) {
    if (from == original)
      op = to;
    // An assertion's text ends so only if it has a `loc(...)`.
    if (isa<cf::AssertOp>(from) &&
        input.document.getBuffer()[chunk.getUnit(from)->getText(from).range]
            .ends_with(")"))
      to->setLoc(CallSiteLoc::get(from->getLoc(), to->getLoc()));
  }
  applyKernelNames(input.document.getBuffer().getText(), module);
  subject = getPosition(op->getLoc());
}

void Compilable::report(Diagnostic &diagnostic) {
  std::string message = diagnostic.str();
  if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
    return printEvent({Event::Kind::Note, message}, input.name, format);

  // An error with no place of its own goes on what was asked for.
  const TextBuffer &buffer = input.document.getBuffer();
  FileLineColLoc position = getPosition(diagnostic.getLocation());
  if (!position || !position.getLine())
    position = subject;
  Offset offset = buffer.getOffset(
      {position.getLine() - 1, std::max(position.getColumn(), 1u) - 1},
      Encoding::Utf8);
  errors.push_back({Severity::Error, "lowering", {offset, offset}, message});
}

LogicalResult Compilable::guard(function_ref<LogicalResult()> work) {
  LogicalResult result = failure();
  bool hasCrashed = !runGuarded([&] { result = work(); });
  if (failed(result) && errors.empty())
    emitError(subject, hasCrashed ? "MLIR crashed while lowering this"
                                  : "this cannot be lowered");
  // A check speaks of the text, and lowering of what it has made of that.
  if (failed(result) && !hasCrashed)
    if (std::vector<Finding> causes = getErrors(input.document, settings);
        !causes.empty())
      errors = std::move(causes);
  for (const Finding &error : std::exchange(errors, {}))
    printFinding(input, error, format);
  return result;
}
