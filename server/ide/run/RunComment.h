//===- RunComment.h - The arguments for a run, in a comment ---------------===//

#ifndef GPULSP_SERVER_IDE_RUN_RUNCOMMENT_H
#define GPULSP_SERVER_IDE_RUN_RUNCOMMENT_H

#include "server/document/Document.h"

namespace mlir::gpulsp {

/// The `// gpu-run: n=8 out=64` lines above a function, or else above the
/// `gpu.module` that it is the first of.
class RunComment {
public:
  static constexpr StringLiteral prefix = "gpu-run:";

  /// For the function whose text begins at `start`.
  RunComment(const TextBuffer &buffer, Offset start);

  bool exists() const { return isPresent; }
  /// Each `name=value`, in order.
  std::vector<std::string> getWords() const;
  /// The edits for an argument that gets a new name. Both are without `%`.
  TextEdits rename(StringRef name, StringRef newName) const;

  /// Reports each word that would stop a run of a function of `document`.
  static void check(const Document &document, std::vector<Finding> &findings);

private:
  const TextBuffer &buffer;
  SmallVector<TextRange> words;
  bool isPresent = false;
  bool isOfKernel;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_RUN_RUNCOMMENT_H
