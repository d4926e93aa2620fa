//===- Actions.h - The code actions, one file each ------------------------===//

#ifndef GPULSP_SERVER_IDE_ACTIONS_ACTIONS_H
#define GPULSP_SERVER_IDE_ACTIONS_ACTIONS_H

#include "server/ide/Query.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::gpulsp {

/// Something for the server to do at a place, other than to edit it.
struct CommandCall {
  StringRef name;
  Offset position;
  /// Further members of its argument.
  SmallVector<std::pair<StringRef, std::string>, 1> options;
};

namespace commands {
constexpr StringLiteral preview = "mlir-gpu.preview";
constexpr StringLiteral outline = "mlir-gpu.outline";
constexpr StringLiteral run = "mlir-gpu.run";
} // namespace commands

/// Offering an action is cheap. Its edits are computed only when asked for, and
/// only while the query that offered it lives.
struct CodeAction {
  enum class Kind : uint8_t {
    QuickFix,
    /// A quick fix, unless only refactorings are asked for.
    Extraction,
    Rewrite,
  };

  /// Differs from those of the other actions at the same place.
  std::string title;
  Kind kind = Kind::QuickFix;
  llvm::unique_function<llvm::Expected<TextEdits>()> getEdits;
  /// In place of edits.
  std::optional<CommandCall> command;
  /// The code of the findings that it answers.
  StringRef fixes;
  /// It is what should be done about such a finding.
  bool isCure = false;
  /// If set, it answers only the findings that have a note on this.
  std::optional<TextRange> subject;
  /// Its edits take time in proportion to the file.
  bool touchesWholeFile = false;

  bool answers(const Finding &finding) const;
};

using CodeActionList = std::vector<CodeAction>;

/// Those of all in Actions.def. `selection` starts at the query's cursor.
CodeActionList getActions(const Query &query, TextRange selection);

/// The action for an editor's Auto Fix: the cure of the gravest of `findings`
/// at the selection, or else on its lines. Where nothing is found, it is
/// outlining.
const CodeAction *choosePreferred(const CodeActionList &actions,
                                  ArrayRef<Finding> findings,
                                  const TextBuffer &buffer,
                                  TextRange selection);

#define CODE_ACTION(function)                                                  \
  void function(const Query &query, TextRange selection,                       \
                CodeActionList &actions);
#include "server/ide/actions/Actions.def"

/// Why there is no action to outline a launch at the cursor.
std::string explainNoOutlining(const Query &query);

/// The ways to run the program that has a kernel at `position`.
CodeActionList getRunActions(Offset position);

constexpr StringLiteral outlineTitle = "Outline this launch";
constexpr StringLiteral previewTitle = "Preview outlined kernel";
constexpr StringLiteral recordTitle =
    "Record the directive as cuf.launch_config";

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_ACTIONS_ACTIONS_H
