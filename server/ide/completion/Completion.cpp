//===- Completion.cpp - What can be typed at the cursor -------------------===//
//
// MLIR's parser is asked first. This file adds what it cannot know: the names
// in text that it did not read, symbols, and the insides of attributes.
//
//===----------------------------------------------------------------------===//

#include "passes/CUF/LaunchConfig.h"
#include "server/ide/completion/Collector.h"
#include "server/ide/docs/Reference.h"
#include "server/ide/navigation/Symbols.h"
#include "server/text/NameScopes.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;
using Kind = Completion::Kind;

/// The tokens of the cursor's line, up to the cursor.
static SmallVector<Token> readLine(const Query &query) {
  SmallVector<Token> tokens;
  Lexer lexer(query.buffer.getText(),
              {query.buffer.getLineAt(query.cursor).begin, query.cursor});
  while (Token token = lexer.nextOrComment())
    tokens.push_back(token);
  return tokens;
}

/// Takes the word at the cursor off `line`. Nothing, where nothing completes.
static std::optional<Prefix> takePrefix(SmallVector<Token> &line,
                                        Offset cursor) {
  if (line.empty() || line.back().range.end < cursor ||
      line.back().is(TokenKind::Punctuation))
    return Prefix{{}, cursor};
  Token word = line.pop_back_val();
  auto at = [&](size_t into) {
    return Prefix{word, word.range.begin + static_cast<Offset>(into)};
  };
  // The element type of `4x8xf32` or `?xf32`.
  if (word.is(TokenKind::Number) ||
      (word.text.starts_with('x') && !line.empty() &&
       (line.back().is('?') || line.back().is('*') || line.back().is(']')))) {
    StringRef shape = word.text.take_while(
        [](char c) { return llvm::isDigit(c) || c == 'x'; });
    return shape.ends_with('x') ? std::optional(at(shape.size()))
                                : std::nullopt;
  }
  size_t dot = word.text.find('.');
  switch (word.kind) {
  case TokenKind::Identifier:
    return at(dot == StringRef::npos ? 0 : dot + 1);
  case TokenKind::String:
    if (word.text.drop_front().contains('"'))
      return std::nullopt;
    [[fallthrough]];
  case TokenKind::Attribute:
  case TokenKind::Type:
    return at(dot == StringRef::npos ? 1 : dot + 1);
  case TokenKind::Comment:
    return std::nullopt;
  default:
    return at(1);
  }
}

/// `around` is the innermost op at a place that comes after `value`.
static bool isInScope(Value value, Operation *around) {
  Region *region = value.getParentRegion();
  Operation *user = region->findAncestorOpInRegion(*around);
  return user ? user != value.getDefiningOp() : region->getParentOp() == around;
}

/// Adds the values that the IR has in scope at `offset`, the nearest first.
static void addParsedValues(Collector &collector, const Unit &unit,
                            Offset offset) {
  const SourceIndex &index = unit.getIndex();
  Offset own = unit.fromFile({offset, offset}).begin;
  const OpText *around = index.findAt(own);
  if (!around)
    return;
  for (const Name &name : llvm::reverse(index.getNames({0, own}))) {
    Value value = name.getValue();
    if (!name.isDefinition() || !value)
      continue;
    StringRef spelling = collector.query.buffer[unit.toFile(name.range)];
    if (isInScope(value, around->op) && collector.admits(spelling))
      collector.add(Kind::Value, spelling,
                    abbreviate(unit.spell(value.getType()), 200));
    if (collector.isFull())
      return;
  }
}

/// Adds the values that the tokens from `begin` on leave in scope.
static void addUnparsedValues(Collector &collector, Offset begin) {
  const TextBuffer &buffer = collector.query.buffer;
  TextRange range = {begin, collector.prefix.word.range.begin};
  std::vector<ScopedName> names =
      resolveNames(buffer.getText(), range,
                   [](StringRef name) { return name.starts_with('%'); });
  // The results of the op that is being written are not yet in scope.
  Offset line = buffer.getLineAt(range.end).begin;
  for (const ScopedName &name : llvm::reverse(names))
    if (name.isDefinition() && name.scopeEnd == range.end &&
        name.range.begin < line && collector.admits(buffer[name.range]))
      collector.add(Kind::Value, buffer[name.range]);
}

static void addValues(Collector &collector, const Unit &unit) {
  const Query &query = collector.query;
  if (unit.hasIR())
    return addParsedValues(collector, unit, collector.prefix.word.range.begin);
  std::optional<TextChange> broken = unit.getBrokenOps();
  if (!broken ||
      !TextRange{broken->before.begin, broken->newEnd}.touches(query.cursor))
    return addUnparsedValues(collector, unit.getRange().begin);
  addUnparsedValues(collector, broken->before.begin);
  // Just before those ops, whose own names are out of date.
  addParsedValues(collector, unit, broken->before.begin - 1);
}

/// The parser has not seen the blocks that come later in the region.
static void addLaterBlocks(Collector &collector, const Unit &unit) {
  Lexer lexer(collector.query.buffer.getText(),
              {collector.prefix.word.range.begin, unit.getRange().end});
  Token previous = lexer.next();
  int depth = 0;
  for (Token token; depth >= 0 && (token = lexer.next()); previous = token) {
    depth += token.is('{') - token.is('}');
    if (!depth && isBlockLabel(previous, token, lexer) &&
        collector.admits(token.text))
      collector.add(Kind::Block, token.text);
  }
}

static void addSymbols(Collector &collector) {
  const Query &query = collector.query;
  SymbolResolver resolver(query.buffer, *query.chunk);
  SmallVector<Token, 2> path =
      getSymbolPath(query.buffer, collector.prefix.word);
  Operation *table = resolver.getTablesAt(path.front().range.begin).front();
  if (path.size() > 1) {
    std::optional<Symbol> outer = resolver.resolve(ArrayRef(path).drop_back());
    table = outer ? outer->getBody() : nullptr;
  }
  if (table)
    resolver.forEachIn(table, [&](const Symbol &symbol) {
      if (!symbol.name.empty() && collector.admits(symbol.name.getValue()))
        collector.add(
            Kind::Symbol, formatSymbol(symbol.name.getValue()),
            query.buffer[symbol.getText(query.buffer).name].trim('"'));
    });
}

/// Adds the keys of the `#dialect.name<key = ..., ` that `line` ends in.
static void addKeys(Collector &collector, ArrayRef<Token> line) {
  if (line.empty() || !(line.back().is('<') || line.back().is(',')))
    return;
  int depth = 0;
  llvm::StringSet<> written;
  for (; line.size() > 1 && depth >= 0; line = line.drop_back()) {
    const Token &token = line.back();
    depth +=
        (token.closes() || token.is('>')) - (token.opens() || token.is('<'));
    written.insert(token.text);
  }
  const ReferenceEntry *entry = findReference(line.back().text);
  if (depth >= 0 || !entry || entry->keys.empty())
    return;
  for (StringRef key : llvm::split(entry->keys, ' '))
    if (!written.contains(key))
      if (Completion *item = collector.add(Kind::Keyword, key, entry->name))
        item->text = (key + " = ").str();
}

static void addLaunchConfig(Collector &collector, ArrayRef<Token> line) {
  static constexpr StringLiteral text =
      R"(cuf.launch_config = #cuf.launch_config<dims = 1 : i64, grid = ["*"]>)";
  static constexpr StringLiteral snippet =
      R"(cuf.launch_config = #cuf.launch_config<dims = ${1:1} : i64, )"
      R"(grid = [${2:"*"}]>)";
  const Token &word = collector.prefix.word;
  size_t skipped = 0;
  if (word.text.starts_with("#cuf."))
    skipped = text.rfind("launch_config");
  else if (!word.is(TokenKind::Identifier) || line.empty() ||
           !(line.back().is('{') || line.back().is(',')) ||
           !LaunchConfig::attributeName.starts_with(word.text))
    return;
  if (!collector.query.chunk->getContext().get()->getOrLoadDialect("cuf"))
    return;
  Completion *item =
      collector.add(Kind::Snippet, skipped ? "launch_config<dims, grid>"
                                           : LaunchConfig::attributeName);
  Collector::document(item, "#" + LaunchConfig::attributeName);
  item->text = text.drop_front(skipped);
  item->snippet = snippet.drop_front(skipped);
  if (!skipped)
    item->begin = word.range.begin;
}

Completions gpulsp::complete(const Query &query) {
  SmallVector<Token> line = readLine(query);
  std::optional<Prefix> prefix = takePrefix(line, query.cursor);
  if (!prefix)
    return {};
  Collector collector(query, *prefix);
  const Token &word = prefix->word;
  if (word.is(TokenKind::Symbol)) {
    addSymbols(collector);
    return std::move(collector.result);
  }

  Coverage coverage = askParser(collector);
  // At the start of a line, a name is being defined.
  if (query.unit && !line.empty()) {
    if (word.is(TokenKind::Value) && coverage != Coverage::Whole)
      addValues(collector, *query.unit);
    if (word.is(TokenKind::Block))
      addLaterBlocks(collector, *query.unit);
  }
  addKeys(collector, line);
  addLaunchConfig(collector, line);
  collector.result.isIncomplete |= collector.dependsOnWord;
  return std::move(collector.result);
}
