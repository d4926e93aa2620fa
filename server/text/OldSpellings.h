//===- OldSpellings.h - What older versions of MLIR took ------------------===//

#ifndef GPULSP_SERVER_TEXT_OLDSPELLINGS_H
#define GPULSP_SERVER_TEXT_OLDSPELLINGS_H

#include "server/text/TextRange.h"

namespace mlir::gpulsp {

/// Text that has another spelling now, with the same meaning.
struct OldSpelling {
  TextRange range;
  std::string replacement;
  /// Such as `'func' is now 'func.func'`.
  std::string explanation;
  /// It is still taken right inside a function, though not further in.
  bool mayBeRight = false;
};

/// Those that start in `range`, in order. A name without a dialect may be right
/// in some op's region, so this is only for text that does not parse.
std::vector<OldSpelling> findOldSpellings(StringRef text, TextRange range);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_OLDSPELLINGS_H
