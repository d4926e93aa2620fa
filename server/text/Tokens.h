//===- Tokens.h - Tokens at a place, and tokens by name -------------------===//
//
// No token goes past the end of its line, so any line can be lexed alone.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_TEXT_TOKENS_H
#define GPULSP_SERVER_TEXT_TOKENS_H

#include "server/text/Lexer.h"
#include "server/text/TextBuffer.h"

namespace mlir::gpulsp {

/// The token under `cursor`, comments included. Between two tokens, a word is
/// preferred to punctuation. The `#1` of `%pair#1` counts as `%pair`.
Token getTokenAt(const TextBuffer &buffer, Offset cursor);

/// As `StringRef::contains`, which is several times slower on a large text.
bool contains(StringRef text, StringRef needle);

/// Visits the part in `range` of each line that has `needle` there, once.
void forEachLineWith(const TextBuffer &buffer, TextRange range,
                     StringRef needle, function_ref<void(TextRange)> visit);

/// The start of the lines of the op at `offset`, with the comment that stands
/// right above it. A RUN line, a split marker or a banner is no such comment.
Offset includeCommentAbove(const TextBuffer &buffer, Offset offset);

/// Whether `token` is the first of the results of an op. `after` stands behind
/// it.
bool startsResults(const Token &token, Lexer after);

/// Whether `token` looks like the start of an op that begins its line.
bool startsOpLine(const Token &token, const Lexer &after);

/// Whether `token` names a block where the block begins.
bool isBlockLabel(const Token &previous, const Token &token, Lexer after);

/// Whether `name` has the letters of `typed` in order, as editors filter lists.
bool matchesLoosely(StringRef name, StringRef typed);

/// `text`, or its first `limit` bytes and an ellipsis.
std::string abbreviate(StringRef text, size_t limit);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_TOKENS_H
