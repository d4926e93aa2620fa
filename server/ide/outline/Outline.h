//===- Outline.h - Outlining, on the text ---------------------------------===//

#ifndef GPULSP_SERVER_IDE_OUTLINE_OUTLINE_H
#define GPULSP_SERVER_IDE_OUTLINE_OUTLINE_H

#include "passes/Analysis/OutlinePlan.h"
#include "server/document/Document.h"

namespace mlir::gpulsp {

struct Outlining {
  /// For the launches that can be outlined.
  TextEdits edits;
  /// A `cannot-outline` for those that cannot.
  std::vector<Finding> refusals;
};

/// Outlines `launch` and the launches in it, or none of them.
Outlining outlineLaunch(const Document &document, const Chunk &chunk,
                        gpu::LaunchOp launch, SinkPolicy policy);

Outlining outlineAllLaunches(const Document &document, SinkPolicy policy);

struct Preview {
  struct Link {
    unsigned previewLine;
    /// Somewhere in the line of the source.
    Offset source;
  };

  std::string text;
  std::vector<Link> links;
  /// If set, `text` only says so.
  std::optional<Finding> refusal;
  /// As `Refusal::isForBrokenText`.
  bool isForBrokenText = false;
};

/// The gpu.launch_func and the gpu.module that `outlineLaunch` would write.
Preview previewLaunch(const Document &document, const Chunk &chunk,
                      gpu::LaunchOp launch, SinkPolicy policy);

Finding describeRefusal(const Unit &unit, const Refusal &refusal);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_OUTLINE_OUTLINE_H
