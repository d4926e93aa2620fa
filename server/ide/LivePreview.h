//===- LivePreview.h - A preview that follows its launch ------------------===//

#ifndef GPULSP_SERVER_IDE_LIVEPREVIEW_H
#define GPULSP_SERVER_IDE_LIVEPREVIEW_H

#include "server/ide/KernelPreview.h"

namespace mlir::gpulsp {

/// The last good preview of one launch, and where that launch is now.
class LivePreview {
public:
  LivePreview(const Query &query, Operation *launch) { show(query, launch); }

  /// Takes `launch` for its own. Stays with the last good preview if only an
  /// error in other text is in the way.
  void show(const Query &query, Operation *launch);
  void follow(TextChange change);
  /// Previews the launch again, or turns stale if it cannot be read.
  void refresh(const Document &document, const Settings &settings);

  const Preview &get() const { return preview; }
  /// The text of the launch, as well as can be told.
  TextRange getRange() const { return range; }
  bool isStale() const { return !whyStale.empty(); }
  StringRef getWhyStale() const { return whyStale; }

private:
  Preview preview;
  TextRange range;
  std::string whyStale;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_LIVEPREVIEW_H
