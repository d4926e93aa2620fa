//===- Occurrences.cpp - Definitions and uses of a name -------------------===//

#include "server/ide/navigation/Occurrences.h"
#include "server/text/NameScopes.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

static bool isLocal(const Token &token) {
  return token.is(TokenKind::Value) || token.is(TokenKind::Block);
}

std::optional<Name> gpulsp::findParsedName(const Query &query,
                                           const Token &token) {
  if (!query.unit || !isLocal(token))
    return std::nullopt;
  SmallVector<Name> names = query.unit->getNamesIn(token.range);
  if (!names.empty())
    return names.front();
  // In an affine map, as in `[%i, %i + 1]`, the parser notes only the first.
  if (std::optional<OpText> text = query.unit->getOpAt(token.range.begin)) {
    for (Name name :
         query.unit->getNamesIn({text->name.end, token.range.begin})) {
      if (query.buffer[std::exchange(name.range, token.range)] == token.text &&
          !name.isDefinition())
        return name;
    }
  }
  return std::nullopt;
}

std::optional<OpText> gpulsp::findOpNamed(const Query &query,
                                          const Token &token) {
  std::optional<OpText> text = token && query.unit
                                   ? query.unit->getOpAt(token.range.begin)
                                   : std::nullopt;
  return text && text->name.begin == token.range.begin ? text : std::nullopt;
}

std::optional<TextRange> gpulsp::findAlias(const Query &query,
                                           const Token &token) {
  const AliasTable &aliases = query.chunk->getAliases();
  std::optional<AliasTable::Index> alias = aliases.lookup(token.text);
  // `#name<...>` belongs to a dialect.
  if (!alias || query.buffer.getText().substr(token.range.end).starts_with('<'))
    return std::nullopt;
  return aliases.getRanges()[*alias];
}

/// The same for all the results of an op, which may share one name.
static const void *getOwner(const Name &name) {
  if (Value value = name.getValue())
    return value.getDefiningOp() ? value.getDefiningOp()
                                 : value.getAsOpaquePointer();
  return name.getBlock();
}

/// Adds the later uses of the value at `use` in the same affine map, which the
/// index does not have.
static void addRepeats(StringRef text, TextRange use,
                       std::vector<Occurrence> &found) {
  Lexer lexer(text, {use.end, static_cast<Offset>(text.size())});
  // The tokens of a map, as far as they go. What else they take in is a plain
  // list of operands, or the start of the next op.
  for (Token token; (token = lexer.next());) {
    if (token.is(TokenKind::Value) &&
        (startsResults(token, lexer) || lexer.peek().is('=')))
      return;
    if (token.is(use.in(text)))
      found.push_back({token.range});
    else if (!token.is(TokenKind::Value) && !token.is(TokenKind::Number) &&
             !token.is(TokenKind::Attribute) &&
             !llvm::is_contained({",", "(", ")", "+", "-", "*", "floordiv",
                                  "ceildiv", "mod", "symbol", "min", "max"},
                                 token.text))
      return;
  }
}

/// Where a name of the index is in the file, if it still is.
using Locator = function_ref<std::optional<TextRange>(const Name &)>;

static std::vector<Occurrence> findIndexed(const Query &query, const Name &name,
                                           StringRef spelling, Locator locate) {
  const SourceIndex &index = query.unit->getIndex();
  Value value = name.getValue();
  const OpText *scope = index.find(
      (value ? value.getParentBlock() : name.getBlock())->getParentOp());
  std::vector<Occurrence> found;
  for (const Name &other :
       index.getNames(scope ? scope->range : TextRange{0, ~Offset(0)})) {
    std::optional<TextRange> range =
        other.range.size() == spelling.size() ? locate(other) : std::nullopt;
    if (!range || query.buffer[*range] != spelling ||
        getOwner(other) != getOwner(name) ||
        (!found.empty() && found.back().range.begin >= range->begin))
      continue;
    found.push_back({*range, other.isDefinition()});
    if (value && !other.isDefinition())
      addRepeats(query.buffer.getText(), *range, found);
  }
  return found;
}

static std::vector<Occurrence> findParsed(const Query &query,
                                          const Name &name) {
  return findIndexed(query, name, query.buffer[name.range],
                     [&](const Name &other) {
                       return std::optional(query.unit->toFile(other.range));
                     });
}

static std::vector<ScopedName>
resolveLike(const Query &query, const Token &token, TextRange range) {
  return resolveNames(query.buffer.getText(), range,
                      [&](StringRef name) { return name == token.text; });
}

/// The start of the definition of `token`, which may not be among `names`.
static Offset getDefinition(ArrayRef<ScopedName> names, const Token &token) {
  const ScopedName *own = llvm::find_if(
      names, [&](const ScopedName &name) { return name.range == token.range; });
  return own == names.end() ? ScopedName::undefined : own->definition;
}

static std::vector<Occurrence> select(ArrayRef<ScopedName> names,
                                      Offset definition) {
  std::vector<Occurrence> found;
  for (const ScopedName &name : names)
    if (name.definition == definition)
      found.push_back({name.range, name.isDefinition()});
  return found;
}

/// While some ops of a huge function are typed in, only they are lexed. The
/// index still holds for the rest. Fails for a name that both may define.
static std::optional<std::vector<Occurrence>>
findAroundBrokenOps(const Query &query, const Token &token, TextChange broken) {
  const SourceIndex &index = query.unit->getIndex();
  TextRange ops = {broken.before.begin, broken.newEnd};
  std::vector<ScopedName> inner = resolveLike(query, token, ops);
  int64_t start = query.unit->getRange().begin;
  int64_t shiftAfter = start + broken.getGrowth();
  TextRange old = broken.before.shifted(-start);
  auto locate = [&](const Name &name) -> std::optional<TextRange> {
    if (old.contains(name.range.begin))
      return std::nullopt;
    return name.range.shifted(name.range.begin < old.begin ? start
                                                           : shiftAfter);
  };
  Region *region = index.getOps(old).front().op->getParentRegion();
  auto isSeenInOps = [&](const Name &name) {
    return name.isDefinition() && name.range.size() == token.range.size() &&
           query.buffer[*locate(name)] == token.text && name.getValue() &&
           name.getValue().getParentRegion()->isAncestor(region);
  };
  ArrayRef<Name> before = index.getNames({0, old.begin});
  const Name *seen = llvm::find_if(before, isSeenInOps);
  // Without the outer name, the resolver may take a use for a region's
  // argument.
  if (llvm::any_of(inner, [&](const ScopedName &name) {
        return name.isDefinition() &&
               (name.scopeEnd == ops.end || seen != before.end());
      }))
    return std::nullopt;
  if (Offset definition = getDefinition(inner, token);
      definition != ScopedName::undefined)
    return select(inner, definition);

  ArrayRef<Name> own = {seen, before.end()};
  if (!ops.contains(token.range))
    own = index.getNames(token.range.shifted(
        token.range.begin < ops.begin ? -start : -shiftAfter));
  if (own.empty())
    return select(inner, ScopedName::undefined);

  std::vector<Occurrence> found =
      findIndexed(query, own.front(), token.text, locate);
  if (seen != before.end() && getOwner(*seen) == getOwner(own.front()))
    llvm::append_range(found, select(inner, ScopedName::undefined));
  std::ranges::sort(found, {},
                    [](Occurrence place) { return place.range.begin; });
  return found;
}

static std::vector<Occurrence> findLocal(const Query &query,
                                         const Token &token) {
  if (!query.unit)
    return {};
  if (std::optional<Name> name = findParsedName(query, token))
    return findParsed(query, *name);
  if (std::optional<TextChange> broken = query.unit->getBrokenOps())
    if (auto found = findAroundBrokenOps(query, token, *broken))
      return *found;
  std::vector<ScopedName> names =
      resolveLike(query, token, query.unit->getRange());
  return select(names, getDefinition(names, token));
}

static std::vector<Occurrence> findOfAlias(const Query &query, StringRef name,
                                           Offset definition) {
  std::vector<Occurrence> found;
  forEachLineWith(
      query.buffer, query.chunk->getRange(), name, [&](TextRange line) {
        Lexer lexer(query.buffer.getText(), line);
        while (Token token = lexer.next())
          if (token.is(name) && findAlias(query, token))
            found.push_back({token.range, token.range.begin == definition});
      });
  return found;
}

static std::vector<Occurrence> findOfSymbol(const Query &query,
                                            const Symbol &symbol) {
  TextRange definition = symbol.getNameToken(query.buffer).range;
  std::vector<Occurrence> found;
  for (TextRange range :
       SymbolResolver(query.buffer, *query.chunk).findTokens(symbol))
    found.push_back({range, range == definition});
  return found;
}

std::vector<Occurrence> gpulsp::findOccurrences(const Query &query,
                                                const Token &token) {
  if (isLocal(token))
    return findLocal(query, token);
  if (std::optional<TextRange> alias = findAlias(query, token))
    return findOfAlias(query, token.text, alias->begin);
  if (std::optional<Symbol> symbol =
          SymbolResolver(query.buffer, *query.chunk).resolve(token))
    return findOfSymbol(query, *symbol);
  return {};
}

std::optional<TextRange> gpulsp::findDefiningToken(const Query &query,
                                                   const Token &token) {
  if (std::optional<TextRange> alias = findAlias(query, token))
    return TextRange{alias->begin, alias->begin + token.range.size()};
  if (!isLocal(token))
    return std::nullopt;
  if (std::optional<Name> name = findParsedName(query, token);
      name && name->getValue())
    return query.unit->getDefinition(name->getValue());
  for (Occurrence place : findLocal(query, token))
    if (place.isDefinition)
      return place.range;
  return std::nullopt;
}

std::vector<Occurrence> gpulsp::findReferences(const Query &query) {
  Token token = getTokenAt(query.buffer, query.cursor);
  std::optional<OpText> text = findOpNamed(query, token);
  if (!text)
    return findOccurrences(query, token);

  std::vector<Occurrence> found;
  for (const Name &result :
       query.unit->getNamesIn({text->range.begin, text->name.begin}))
    llvm::append_range(found, findParsed(query, result));
  if (StringAttr name = getDefinedName(text->op))
    llvm::append_range(found,
                       findOfSymbol(query, {query.unit, text->op,
                                            text->op->getParentOp(), name}));
  return found;
}
