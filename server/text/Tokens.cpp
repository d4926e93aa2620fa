//===- Tokens.cpp - Tokens at a place, and tokens by name -----------------===//

#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

Token gpulsp::getTokenAt(const TextBuffer &buffer, Offset cursor) {
  Lexer lexer(buffer.getText(), buffer.getLineAt(cursor));
  Token found, previous;
  for (Token token;
       (token = lexer.nextOrComment()) && token.range.begin <= cursor;
       previous = token) {
    if (!token.range.touches(cursor) ||
        (found && token.is(TokenKind::Punctuation)))
      continue;
    bool isResultNumber = token.is(TokenKind::Attribute) &&
                          previous.is(TokenKind::Value) &&
                          previous.range.end == token.range.begin;
    found = isResultNumber ? previous : token;
  }
  return found;
}

bool gpulsp::contains(StringRef text, StringRef needle) {
  return memmem(text.data(), text.size(), needle.data(), needle.size());
}

void gpulsp::forEachLineWith(const TextBuffer &buffer, TextRange range,
                             StringRef needle,
                             function_ref<void(TextRange)> visit) {
  const char *text = buffer.getText().data();
  while (range.begin < range.end) {
    // StringRef::find is several times slower.
    const void *found =
        memmem(text + range.begin, range.size(), needle.data(), needle.size());
    if (!found)
      return;
    TextRange line = buffer.getLineAt(static_cast<const char *>(found) - text);
    visit({std::max(line.begin, range.begin), std::min(line.end, range.end)});
    range.begin = line.end;
  }
}

Offset gpulsp::includeCommentAbove(const TextBuffer &buffer, Offset offset) {
  if (!buffer.startsLine(offset))
    return offset;
  offset = buffer.getLineAt(offset).begin;
  for (unsigned line = buffer.getLine(offset); line--;) {
    Token above =
        Lexer(buffer.getText(), buffer.getLineRange(line)).nextOrComment();
    if (!above.is(TokenKind::Comment) || above.text.contains("RUN:") ||
        above.text.starts_with("// -----") || above.text.starts_with("//==="))
      break;
    offset =
        above.range.begin - buffer.getIndentation(above.range.begin).size();
  }
  return offset;
}

bool gpulsp::startsResults(const Token &token, Lexer after) {
  if (!token.is(TokenKind::Value))
    return false;
  // Bounded, so that a long list of operands is not read once for each.
  Token next = after.next();
  for (unsigned budget = 1024; budget && !next.is('='); --budget) {
    if (next.is(':') ? !after.next().is(TokenKind::Number)
                     : !next.is(',') || !after.next().is(TokenKind::Value))
      return false;
    next = after.next();
  }
  // `%i = %first` and `%i = 0` name the argument of a region.
  Token name = after.next();
  if (name.is(TokenKind::String) ||
      (name.is(TokenKind::Identifier) && name.text.contains('.')))
    return true;
  return token.startsLine &&
         (!name || name.startsLine || name.is(TokenKind::Identifier));
}

bool gpulsp::startsOpLine(const Token &token, const Lexer &after) {
  if (!token.startsLine)
    return false;
  if (token.is(TokenKind::Identifier))
    return (token.text.contains('.') && !after.peek().is('=')) ||
           token.is("return") || token.is("call") ||
           (token.is("module") && !after.peek().is('('));
  return token.is(TokenKind::String) ? after.peek().is('(')
                                     : startsResults(token, after);
}

bool gpulsp::isBlockLabel(const Token &previous, const Token &token,
                          Lexer after) {
  if (!token.is(TokenKind::Block) || !(token.startsLine || previous.is('{')))
    return false;
  Token next = after.next();
  if (next.is('(')) {
    after.skipToClose();
    next = after.next();
  }
  return next.is(':');
}

bool gpulsp::matchesLoosely(StringRef name, StringRef typed) {
  for (char letter : typed) {
    size_t at = name.find_insensitive(letter);
    if (at == StringRef::npos)
      return false;
    name = name.drop_front(at + 1);
  }
  return true;
}

std::string gpulsp::abbreviate(StringRef text, size_t limit) {
  if (text.size() <= limit)
    return text.str();
  while (limit && (text[limit] & 0xC0) == 0x80)
    --limit;
  return text.take_front(limit).str() + "...";
}
