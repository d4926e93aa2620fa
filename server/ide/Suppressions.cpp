//===- Suppressions.cpp - Findings that the user has turned off -----------===//

#include "server/ide/Suppressions.h"
#include "server/text/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr StringLiteral marker = "gpu-ignore:";

/// The line that `comment` speaks for, and the ops that start on it.
static TextRange findSubject(const Document &document, Token comment) {
  const TextBuffer &buffer = document.getBuffer();
  Offset anchor = comment.range.begin;
  if (comment.startsLine)
    anchor = Lexer(buffer.getText(), {comment.range.end, buffer.size()})
                 .next()
                 .range.begin;
  TextRange line = buffer.getLineAt(anchor), subject = line;
  for (const Unit &unit : document.getChunkAt(anchor).getUnits(line)) {
    if (line.touches(unit.getRange().begin))
      subject.end = std::max(subject.end, unit.getRange().end);
    SmallVector<OpText> ops = unit.getOpsIn(line);
    // The line may be the last of a header that takes several.
    std::optional<OpText> around =
        unit.getOpAt(line.begin + buffer.getIndentation(anchor).size());
    if (ops.empty() && around)
      ops.push_back(*around);
    for (const OpText &op : ops)
      subject = {std::min(subject.begin, op.range.begin),
                 std::max(subject.end, op.range.end)};
  }
  return subject;
}

void Suppressions::readComments() {
  const TextBuffer &buffer = document.getBuffer();
  StringRef text = buffer.getText();
  // Large files have few slashes, and one byte is the fastest thing to find.
  for (size_t at = 0; (at = text.find('/', at)) != StringRef::npos; ++at) {
    StringRef rest = text.substr(at);
    if (!rest.consume_front("//") || !rest.ltrim(" \t").starts_with(marker))
      continue;
    Lexer lexer(text, buffer.getLineAt(at));
    Token comment = lexer.nextOrComment();
    while (comment && !comment.is(TokenKind::Comment))
      comment = lexer.nextOrComment();
    // In a string, it is not a comment.
    if (!comment || comment.range.begin > at)
      continue;

    TextRange subject = findSubject(document, comment);
    for (StringRef item : llvm::split(comment.text.split(marker).second, ','))
      ranges[llvm::getToken(item).first].push_back(subject);
    at = comment.range.end;
  }

  for (auto &entry : ranges) {
    std::vector<TextRange> all = std::exchange(entry.second, {});
    std::ranges::sort(all, {}, &TextRange::begin);
    for (TextRange range : all) {
      if (entry.second.empty() || entry.second.back().end < range.begin)
        entry.second.push_back(range);
      entry.second.back().end = std::max(entry.second.back().end, range.end);
    }
  }
}

bool Suppressions::hides(FindingRef finding) {
  StringRef code = finding.stored->code;
  if (llvm::is_contained(settings.disabledCodes, code))
    return true;
  if (!std::exchange(hasRead, true))
    readComments();
  auto entry = ranges.empty() ? ranges.end() : ranges.find(code);
  if (entry == ranges.end())
    return false;
  Offset place = finding.getRange().begin;
  auto range = llvm::partition_point(
      entry->second, [&](TextRange other) { return other.end < place; });
  return range != entry->second.end() && range->touches(place);
}
