//===- RunMarks.cpp - What a run leaves on the text -----------------------===//

#include "server/ide/run/RunMarks.h"
#include "server/ide/run/RunComment.h"
#include "server/ide/run/RunTarget.h"
#include "server/text/Lexer.h"

using namespace mlir;
using namespace mlir::gpulsp;

RunMarks::RunMarks(const Query &query, ArrayRef<TextRange> code, Offset entry)
    : text(query.buffer), cursor(findFunction(query) ? query.cursor : entry),
      entry(entry), target(query.settings.target),
      arguments(RunComment(query.buffer, entry).getWords()) {
  for (TextRange range : code)
    pieces.push_back({range, range});
}

void RunMarks::follow(TextChange change) {
  cursor = change.follow(cursor);
  entry = change.follow(entry);
  for (Piece &piece : pieces) {
    if (change.before.begin >= piece.present.end)
      continue;
    if (change.before.end > piece.present.begin)
      return pieces.clear();
    piece.present = piece.present.shifted(change.getGrowth());
  }
}

void RunMarks::compare(const Document &document, const Settings &settings) {
  if (pieces.empty())
    return;
  std::optional<RunTarget> now =
      findRunTarget(Query(document, settings, cursor));
  if ((now && now->start != entry) || settings.target != target ||
      RunComment(document.getBuffer(), entry).getWords() != arguments)
    pieces.clear();
}

TextRange RunMarks::findName(unsigned line, unsigned column) const {
  Offset begin = text.getOffset({line - 1, column - 1}, Encoding::Utf8);
  return Lexer(text.getText(), {begin, text.size()}).next().range;
}

void RunMarks::place(ArrayRef<Event> events) {
  for (const Event &event : events) {
    if (!event.line)
      continue;
    marks.push_back({event, findName(event.line, event.column)});
    if (event.otherLine)
      marks.back().otherRange = findName(event.otherLine, event.otherColumn);
  }
  text = TextBuffer();
}

std::optional<TextRange> RunMarks::toPresent(TextRange original) const {
  for (const Piece &piece : pieces)
    if (piece.original.contains(original))
      return original.shifted(int64_t(piece.present.begin) -
                              piece.original.begin);
  return std::nullopt;
}

std::vector<RunMarks::Mark> RunMarks::getMarks(Event::Kind kind) const {
  std::vector<Mark> found;
  for (const Mark &mark : marks)
    if (std::optional<TextRange> range = toPresent(mark.range);
        range && mark.event.kind == kind)
      found.push_back(
          {mark.event, *range,
           mark.otherRange ? toPresent(*mark.otherRange) : std::nullopt});
  return found;
}

void RunMarks::addFindings(std::vector<Finding> &findings) const {
  static constexpr StringLiteral known[] = {
#define RUN_CODE(spelling) spelling,
#include "server/ide/checks/Codes.def"
  };
  for (const Mark &mark : getMarks(Event::Kind::Error)) {
    // Other codes are those of errors that reading the text finds anyway.
    const StringLiteral *code = llvm::find(known, mark.event.code);
    auto isAlike = [&](const Finding &other) {
      return other.range == mark.range && other.message == mark.event.message;
    };
    if (code == std::end(known) || llvm::any_of(findings, isAlike))
      continue;
    // The run has shown what a check could only warn of.
    llvm::erase_if(findings, [&](const Finding &other) {
      return other.severity == Severity::Warning && other.code == *code &&
             other.range == mark.range;
    });
    findings.push_back(
        {Severity::Error, *code, mark.range, mark.event.message});
    if (mark.otherRange)
      findings.back().related.push_back({*mark.otherRange, "the other op"});
  }
}
