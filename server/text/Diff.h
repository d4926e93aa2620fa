//===- Diff.h - The places where two texts differ -------------------------===//

#ifndef GPULSP_SERVER_TEXT_DIFF_H
#define GPULSP_SERVER_TEXT_DIFF_H

#include "server/text/TextRange.h"

namespace mlir::gpulsp {

struct Hunk {
  /// In the old text, and in the new.
  TextRange before, after;
};

struct Difference {
  /// In order.
  SmallVector<Hunk, 1> hunks;
  /// The new text from the first of them to the last.
  std::string spanned;
};

/// What it changes to replace `range` of `old` by `text`. When a file is
/// reloaded or formatted, an editor replaces most of it; this finds the lines
/// that have only moved or been indented.
Difference findDifference(StringRef old, TextRange range, StringRef text);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_DIFF_H
