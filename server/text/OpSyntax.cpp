//===- OpSyntax.cpp - Find the parts of an op in its text -----------------===//

#include "server/text/OpSyntax.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

static Lexer lexFrom(StringRef text, Offset offset) {
  return Lexer(text, {offset, static_cast<Offset>(text.size())});
}

Token gpulsp::skipToRegion(Lexer &lexer) {
  Token previous = lexer.next();
  bool isGeneric = previous.is(TokenKind::String);
  for (Token token; (token = lexer.next()); previous = token) {
    if (token.is('{') &&
        (isGeneric ? previous.is('(') : !previous.is("attributes")))
      return token;
    if (token.is('<'))
      skipAngleBrackets(lexer);
    else if (token.opens() && !(token.is('(') && lexer.peek().is('{')))
      lexer.skipToClose();
  }
  return {};
}

TextRange gpulsp::findRegion(StringRef text, TextRange op) {
  Lexer lexer(text, op);
  Token open = skipToRegion(lexer);
  if (!open)
    return {op.end, op.end};
  return {open.range.begin, lexer.skipBraces().range.end};
}

Token gpulsp::skipBlockLabel(Lexer &lexer) {
  if (!lexer.peek().is(TokenKind::Block))
    return {};
  Token token;
  while ((token = lexer.next()) && !token.is(':'))
    if (token.opens())
      lexer.skipToClose();
  return token;
}

SmallVector<TextRange> gpulsp::readDictionary(Lexer &lexer) {
  SmallVector<TextRange> entries;
  bool startsEntry = true;
  for (Token token; (token = lexer.next()) && !token.is('}');) {
    if (token.is(',')) {
      startsEntry = true;
      continue;
    }
    if (std::exchange(startsEntry, false))
      entries.push_back(token.range);
    if (token.opens())
      token = lexer.skipToClose();
    else if (token.is('<'))
      token = skipAngleBrackets(lexer);
    entries.back().end = token.range.end;
  }
  return entries;
}

Token gpulsp::skipAngleBrackets(Lexer &lexer) {
  for (unsigned depth = 1;;) {
    Token token = lexer.next();
    if (token.opens())
      lexer.skipToClose();
    depth += token.is('<') - token.is('>');
    if (!token || !depth || token.closes())
      return token;
  }
}

TextEdit gpulsp::addModuleAttribute(StringRef text, TextRange op,
                                    StringRef entry) {
  Lexer lexer(text, op);
  bool isGeneric = lexer.next().is(TokenKind::String);
  if (isGeneric) {
    lexer = Lexer(text, {findRegion(text, op).end, op.end});
    lexer.skipToClose();
  }
  Token token = lexer.next();
  if (token.is(TokenKind::Symbol))
    token = lexer.next();
  if (isGeneric ? !token.is('{') : !token.is("attributes")) {
    Offset at = token.range.begin;
    return {{at, at},
            (Twine(llvm::isSpace(text[at - 1]) ? "" : " ") +
             (isGeneric ? "{" : "attributes {") + entry + "} ")
                .str()};
  }

  Offset inside = (isGeneric ? token : lexer.next()).range.end;
  SmallVector<TextRange> entries = readDictionary(lexer);
  if (entries.empty())
    return {{inside, inside}, entry.str()};
  return {{entries.back().end, entries.back().end}, (", " + entry).str()};
}

TextRange gpulsp::withResultNumber(StringRef text, TextRange name) {
  Token next = lexFrom(text, name.end).next();
  if (next.is(TokenKind::Attribute) && llvm::isDigit(next.text.back()) &&
      llvm::isDigit(next.text[1]))
    name.end = next.range.end;
  return name;
}

Offset gpulsp::skipTrailingComment(StringRef text, Offset offset) {
  StringRef rest = text.substr(offset).ltrim(" \t");
  if (rest.starts_with("//"))
    rest = rest.substr(rest.find_first_of("\r\n"));
  bool endsLine = rest.empty() || rest.front() == '\r' || rest.front() == '\n';
  return endsLine ? text.size() - rest.size() : offset;
}

std::optional<TextRange> gpulsp::readValueUse(Lexer &lexer) {
  Token name = lexer.next();
  if (!name.is(TokenKind::Value))
    return std::nullopt;
  if (Token number = lexer.peek();
      number.is(TokenKind::Attribute) && number.range.begin == name.range.end)
    name.range.end = lexer.next().range.end;
  return name.range;
}
