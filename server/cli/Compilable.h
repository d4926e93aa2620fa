//===- Compilable.h - An input, ready to be lowered -----------------------===//

#ifndef GPULSP_SERVER_CLI_COMPILABLE_H
#define GPULSP_SERVER_CLI_COMPILABLE_H

#include "server/cli/Input.h"
#include "server/runtime/Event.h"

namespace mlir::gpulsp {

/// `--format text|json`.
class FormatFlag : public llvm::cl::opt<ReportFormat> {
public:
  FormatFlag(llvm::cl::SubCommand &sub, StringRef description);
};

Event toEvent(const Input &input, const Finding &finding);

/// Prints an error on stderr; in JSON, as an `Event`.
void printFinding(const Input &input, const Finding &finding,
                  ReportFormat format);

/// Prints the errors of parsing and verifying, and returns whether there are
/// any.
bool reportReadErrors(const Input &input, ReportFormat format);

/// A copy of a chunk for lowering to use up.
class Compilable {
public:
  /// `original` is an op of `chunk`; `fileName` goes into line information.
  Compilable(Input &input, const Settings &settings, const Chunk &chunk,
             Operation *original, StringRef fileName, ReportFormat format);

  /// The copy of `original`.
  Operation *getOp() const { return op; }

  /// Runs `work`, and prints its errors as findings, a crash of MLIR or LLVM
  /// too.
  LogicalResult guard(function_ref<LogicalResult()> work);

private:
  void report(Diagnostic &diagnostic);

  Input &input;
  const Settings &settings;
  ReportFormat format;
  /// Never freed: the process is about to end, and the IR may be broken.
  ModuleOp module;
  Operation *op;
  /// Where `op` stands.
  FileLineColLoc subject;
  ScopedDiagnosticHandler handler;
  std::vector<Finding> errors;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_CLI_COMPILABLE_H
