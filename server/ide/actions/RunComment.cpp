//===- RunComment.cpp - Add a gpu-run comment -----------------------------===//
//
// Before:
//   func.func @fill(%n: index, %out: memref<?xf32>) {
// After:
//   // gpu-run: n=64 out=64
//   func.func @fill(%n: index, %out: memref<?xf32>) {
//
//===----------------------------------------------------------------------===//

#include "server/ide/run/RunComment.h"
#include "passes/Lowering/Entry.h"
#include "server/ide/actions/Actions.h"
#include "server/ide/run/RunTarget.h"
#include "server/text/Lexer.h"

using namespace mlir;
using namespace mlir::gpulsp;

void gpulsp::addRunComment(const Query &query, TextRange,
                           CodeActionList &actions) {
  std::optional<RunTarget> target =
      isAboutKernel(query) ? findRunTarget(query) : std::nullopt;
  if (!target || RunComment(query.buffer, target->start).exists())
    return;
  SmallVector<Setting> defaults = llvm::cantFail(
      resolveSettings(target->function, target->argumentNames, {}));
  const TextBuffer &buffer = query.buffer;
  Offset start = target->start;
  if (defaults.empty())
    return;

  StringRef indentation = buffer.getIndentation(start);
  std::string lineBreak = (buffer.getLineEnding(start) + indentation).str();
  std::string text =
      ("// " + RunComment::prefix + " " + joinSettings(defaults) + lineBreak)
          .str();
  StringRef before = buffer[{buffer.getLineAt(start).begin, start}];
  if (before.size() != indentation.size() && before != byteOrderMark)
    text.insert(0, lineBreak);
  actions.push_back({.title = "Add a gpu-run comment with default arguments",
                     .kind = CodeAction::Kind::Rewrite,
                     .getEdits = [start, text]() -> llvm::Expected<TextEdits> {
                       return TextEdits{{{start, start}, text}};
                     }});
}
