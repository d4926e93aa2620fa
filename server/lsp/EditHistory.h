//===- EditHistory.h - Where the places of older versions are now ---------===//

#ifndef GPULSP_SERVER_LSP_EDITHISTORY_H
#define GPULSP_SERVER_LSP_EDITHISTORY_H

#include "server/text/TextBuffer.h"
#include <deque>

namespace mlir::gpulsp {

/// A lens stays on screen, and can be clicked, for a while after the text has
/// changed. This says where the op that it was made for has gone.
class EditHistory {
public:
  /// From `begin` to `oldEnd` was replaced by text that ends at `newEnd`.
  struct Edit {
    /// Of the text that it was made to.
    int64_t version;
    LineColumn begin, oldEnd, newEnd;
  };
  enum class Fate : uint8_t {
    Kept,
    /// Its line was edited there, or the version is not known.
    Retyped,
    /// With the rest of its line, so that what is there now is something else.
    Deleted,
  };
  struct Place {
    LineColumn position;
    Fate fate;
  };

  explicit EditHistory(int64_t version) : oldestVersion(version) {}

  void add(Edit edit);
  /// Where `position` of an earlier `version` is now.
  Place follow(int64_t version, LineColumn position) const;

private:
  std::deque<Edit> edits;
  int64_t oldestVersion;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_LSP_EDITHISTORY_H
