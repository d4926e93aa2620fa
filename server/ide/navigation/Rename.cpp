//===- Rename.cpp - Rename a value, block, symbol or alias ----------------===//

#include "server/ide/navigation/Rename.h"
#include "server/ide/navigation/Occurrences.h"
#include "server/ide/run/RunComment.h"
#include "server/text/NameScopes.h"
#include "server/text/OpSyntax.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

static bool hasDefinition(ArrayRef<Occurrence> places) {
  return llvm::any_of(places,
                      [](Occurrence place) { return place.isDefinition; });
}

std::optional<TextRange> gpulsp::prepareRename(const Query &query) {
  Token token = getTokenAt(query.buffer, query.cursor);
  if (!hasDefinition(findOccurrences(query, token)))
    return std::nullopt;
  return token.range;
}

static llvm::Error refuseClash(const Query &query, StringRef name,
                               Offset other) {
  return llvm::createStringError("'" + name + "' is taken, on line " +
                                 Twine(query.buffer.getLine(other) + 1));
}

/// A place where `newName` is in scope together with the value or block that
/// is at `places`.
static std::optional<Offset> findLocalClash(const Query &query,
                                            ArrayRef<Occurrence> places,
                                            StringRef newName) {
  if (!contains(query.buffer[query.unit->getRange()], newName))
    return std::nullopt;
  StringRef oldName = query.buffer[places.front().range];
  std::vector<ScopedName> names = resolveNames(
      query.buffer.getText(), query.unit->getRange(),
      [&](StringRef name) { return name == oldName || name == newName; });
  auto isOwn = [&](const ScopedName &name) {
    return std::ranges::binary_search(
        places, name.range.begin, {},
        [](Occurrence place) { return place.range.begin; });
  };
  TextRange own = {places.front().range.begin, places.back().range.end};
  for (const ScopedName &name : names)
    if (isOwn(name))
      own.end = std::max(own.end, name.scopeEnd);

  for (const ScopedName &name : names) {
    if (query.buffer[name.range] != newName)
      continue;
    // Each region has blocks of its own, but sees the values around it.
    if (newName.starts_with('^')
            ? name.scopeEnd == own.end
            : own.contains(name.range.begin) ||
                  TextRange{name.range.begin, name.scopeEnd}.contains(
                      own.begin))
      return name.range.begin;
  }
  return std::nullopt;
}

static llvm::Expected<TextEdits> renameSymbol(const Query &query,
                                              const Token &token,
                                              ArrayRef<Occurrence> places,
                                              StringRef newName) {
  std::string name = decodeName(newName);
  if (name.empty())
    return llvm::createStringError("a symbol needs a name");
  SymbolResolver resolver(query.buffer, *query.chunk);
  Symbol symbol = *resolver.resolve(token);
  if (symbol.name == name)
    return TextEdits();
  std::string reference = formatSymbol(name);
  if (std::optional<Symbol> other = resolver.lookup(symbol.table, name))
    return refuseClash(query, reference,
                       other->getNameToken(query.buffer).range.begin);

  std::string quoted;
  llvm::raw_string_ostream(quoted)
      << StringAttr::get(symbol.name.getContext(), name);
  TextEdits edits;
  for (Occurrence place : places)
    edits.push_back({place.range, query.buffer[place.range].starts_with('@')
                                      ? reference
                                      : quoted});
  return edits;
}

/// The start of the function whose argument is defined at `definition`.
static std::optional<Offset> findOwner(const Query &query,
                                       TextRange definition) {
  const Unit &unit = *query.unit;
  if (!unit.hasIR()) {
    Lexer lexer(query.buffer.getText(), unit.getRange());
    Token name = Lexer(lexer).next();
    if (isFunctionName(name) &&
        definition.end <= skipToRegion(lexer).range.begin)
      return name.range.begin;
    return std::nullopt;
  }
  for (const Name &name : unit.getNamesIn(definition))
    if (auto argument = dyn_cast_or_null<BlockArgument>(name.getValue());
        argument && argument.getOwner()->isEntryBlock() &&
        isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
      return unit.getText(argument.getOwner()->getParentOp()).range.begin;
  return std::nullopt;
}

llvm::Expected<TextEdits> gpulsp::rename(const Query &query,
                                         StringRef newName) {
  Token token = getTokenAt(query.buffer, query.cursor);
  std::vector<Occurrence> places = findOccurrences(query, token);
  if (!hasDefinition(places))
    return llvm::createStringError(
        "only a value, block, symbol or alias that this file defines can be "
        "renamed");
  newName = newName.trim();
  if (token.is(TokenKind::Symbol) || token.is(TokenKind::String))
    return renameSymbol(query, token, places, newName);

  StringRef sigil = token.text.take_front();
  newName.consume_front(sigil);
  std::string name = (sigil + newName).str();
  bool isAlias = token.is(TokenKind::Attribute) || token.is(TokenKind::Type);
  if (newName.empty() || !Lexer(name).next().is(name))
    return llvm::createStringError(
        "'" + name +
        "' is not a valid name: use digits alone, or letters, digits and "
        "'_$.-' with no digit first");
  if (isAlias && (newName.contains('.') || llvm::isDigit(newName.front())))
    return llvm::createStringError(
        "the name of an alias cannot have a '.' or be a number");
  if (token.is(name))
    return TextEdits();

  const AliasTable &aliases = query.chunk->getAliases();
  if (std::optional<AliasTable::Index> other = aliases.lookup(name))
    return refuseClash(query, name, aliases.getRanges()[*other].begin);
  if (!isAlias)
    if (std::optional<Offset> other = findLocalClash(query, places, name))
      return refuseClash(query, name, *other);

  TextEdits edits;
  if (std::optional<Offset> function =
          token.is(TokenKind::Value) ? findOwner(query, places.front().range)
                                     : std::nullopt)
    edits = RunComment(query.buffer, *function)
                .rename(token.text.drop_front(), newName);
  for (Occurrence place : places)
    edits.push_back({place.range, name});
  return edits;
}
