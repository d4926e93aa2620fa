//===- Verifier.h - MLIR's verdicts, placed in the text -------------------===//

#ifndef GPULSP_SERVER_DOCUMENT_VERIFIER_H
#define GPULSP_SERVER_DOCUMENT_VERIFIER_H

#include "passes/Analysis/SymbolIndex.h"
#include "server/document/Context.h"
#include "server/document/Finding.h"

namespace mlir::gpulsp {

class Unit;
struct Part;

/// Runs `verifier`, which looks at the ops in `roots`, and places its first
/// error by where the op stands in `unit`, whatever its `loc(...)` says.
std::optional<Finding> runVerifier(Context &context, const Unit &unit,
                                   ArrayRef<Operation *> roots,
                                   function_ref<LogicalResult()> verifier);

/// Why MLIR's verifier must not see `launch`, whose block and arguments it
/// would read without looking whether they are there.
std::optional<std::string> findMissingParts(Operation *launch);

struct SymbolVerdict {
  std::vector<Finding> errors;
  /// An op refers to a symbol that it may look up in its own verifier.
  bool hasDirectLookups = false;
};

/// Verifies what the ops of `part` say of symbols, except of those whose text
/// is broken, and that their module's targets have them. Unlike MLIR, checks a
/// gpu.launch_func at any depth.
SymbolVerdict verifySymbolUses(Context &context, const Unit &unit,
                               const Part &part, SymbolIndex &symbols);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DOCUMENT_VERIFIER_H
