//===- Definition.cpp - Go to definition ----------------------------------===//

#include "server/ide/navigation/Definition.h"
#include "server/ide/FortranAttributes.h"
#include "server/ide/navigation/Occurrences.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

static SmallVector<SourcePlace, 1> getOrigins(Operation *op) {
  SmallVector<SourcePlace, 1> origins;
  op->getLoc()->walk([&](Location part) {
    // An op without a `loc(...)` has its place in an excerpt.
    if (auto place = dyn_cast<FileLineColRange>(part);
        place && place.getFilename() != Excerpt::bufferName)
      origins.push_back({place.getFilename().str(), place.getStartLine(),
                         place.getStartColumn()});
    return WalkResult::advance();
  });
  return origins;
}

/// Reads the `"path":line:column` that starts with `path`.
static std::optional<SourcePlace> readPlace(const Query &query,
                                            const Token &path) {
  Lexer lexer(query.buffer.getText(), {path.range.end, query.buffer.size()});
  SourcePlace place = {decodeName(path.text)};
  if (!path.is(TokenKind::String) || !lexer.next().is(':') ||
      lexer.next().text.getAsInteger(10, place.line))
    return std::nullopt;
  if (lexer.next().is(':'))
    lexer.next().text.getAsInteger(10, place.column);
  return place;
}

static std::optional<Symbol> findSymbol(const Query &query,
                                        const Token &token) {
  SymbolResolver resolver(query.buffer, *query.chunk);
  std::optional<Symbol> symbol = resolver.resolve(token);
  if (symbol || !token.is(TokenKind::Symbol))
    return symbol;
  // The kernels of a gpu.binary are not in the text.
  symbol = resolver.resolve(getSymbolPath(query.buffer, token).front());
  return symbol && !symbol->getBody() ? symbol : std::nullopt;
}

Definition gpulsp::findDefinition(const Query &query) {
  Token token = getTokenAt(query.buffer, query.cursor);
  if (std::optional<OpText> text = findOpNamed(query, token))
    return {.origins = getOrigins(text->op)};
  if (std::optional<SourcePlace> place = readPlace(query, token))
    return {.origins = {*place}};
  if (token.is(TokenKind::String))
    if (std::optional<TextRange> variable = findGridVariable(query))
      return {variable};
  std::optional<Symbol> symbol = findSymbol(query, token);
  if (!symbol)
    return {findDefiningToken(query, token)};
  Definition definition = {symbol->getText(query.buffer).name};
  if (symbol->op)
    definition.origins = getOrigins(symbol->op);
  return definition;
}
