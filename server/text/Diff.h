//===- Diff.h - The places where two texts differ -------------------------===//

#ifndef GPULSP_SERVER_TEXT_DIFF_H
#define GPULSP_SERVER_TEXT_DIFF_H

#include "server/text/TextRange.h"

namespace mlir::gpulsp {

struct Hunk {
  /// In the old text, and in the new.
  TextRange before, after;
};

/// In order. When a file is reloaded or formatted, an editor replaces most of
/// it; this finds the lines that have only moved or been indented.
SmallVector<Hunk, 1> findHunks(StringRef before, StringRef after);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_DIFF_H
