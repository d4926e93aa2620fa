//===- Finding.h - Something to tell about a piece of text ----------------===//

#ifndef GPULSP_SERVER_DOCUMENT_FINDING_H
#define GPULSP_SERVER_DOCUMENT_FINDING_H

#include "server/text/TextRange.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::gpulsp {

enum class Severity : uint8_t { Error, Warning, Information };

/// The codes of findings that come from reading the text.
namespace codes {
constexpr StringLiteral syntax = "syntax";
constexpr StringLiteral verify = "verify";
constexpr StringLiteral unknownDialect = "unknown-dialect";
constexpr StringLiteral tooLarge = "too-large";
} // namespace codes

struct Finding {
  struct Related {
    TextRange range;
    std::string message;
    /// MLIR gave it as a further error, not as a note.
    bool isError = false;

    bool operator==(const Related &) const = default;
  };

  Severity severity = Severity::Error;
  /// A string literal.
  StringRef code;
  TextRange range;
  /// Stands alone: not every editor shows `related`.
  std::string message;
  std::vector<Related> related;
  /// The text is for an older MLIR, so more of it may be.
  bool isOldSpelling = false;

  void mapRanges(function_ref<TextRange(TextRange)> map) {
    range = map(range);
    for (Related &note : related)
      note.range = map(note.range);
  }

  bool operator==(const Finding &) const = default;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DOCUMENT_FINDING_H
