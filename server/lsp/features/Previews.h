//===- Previews.h - What the two kinds of preview share -------------------===//

#ifndef GPULSP_SERVER_LSP_FEATURES_PREVIEWS_H
#define GPULSP_SERVER_LSP_FEATURES_PREVIEWS_H

#include "server/lsp/Session.h"

namespace mlir::gpulsp {

class Previewer : public Feature {
public:
  /// For the request `mlir-gpu/preview`.
  virtual void answer(FileRequest &request) = 0;
  /// For the command `mlir-gpu.preview`.
  virtual void show(FileRequest &request) = 0;
};

Previewer &serveOutlinedPreviews(Session &session);
Previewer &serveStagePreviews(Session &session);

constexpr StringRef outlinedStage = "outlined";

/// Answers `mlir-gpu/preview` where there is nothing to preview.
void sendNoPreview(FileRequest &request, StringRef what);

/// The stage that the request asks for, which need not exist.
StringRef getStage(const FileRequest &request);

/// Answers a command for which there is no `what` to preview.
void failForLack(FileRequest &request, StringRef what);

/// The `Preview` of docs/protocol.md.
struct PreviewAnswer {
  /// Both count from 0.
  struct Link {
    unsigned previewLine, sourceLine;
  };

  StringRef stage, text;
  bool isStale;
  TextRange range;
  StringRef error, whyStale, passes;
  std::vector<Link> links;

  void send(Reply &reply, const OpenFile &file) const;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_LSP_FEATURES_PREVIEWS_H
