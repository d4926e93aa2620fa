//===- ParserCompletion.cpp - What MLIR's parser expects ------------------===//
//
// The parser reads up to the cursor and says what could come next. It takes any
// unknown value for one that is defined later, so it can be started at any op.
// That keeps a huge function fast, and gets past an error in an earlier line.
//
//===----------------------------------------------------------------------===//

#include "mlir/AsmParser/CodeComplete.h"
#include "server/ide/completion/Collector.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;
using Kind = Completion::Kind;

/// More than this before the cursor is not parsed whole.
static constexpr Offset maxWholeSize = 32 << 10;
static constexpr Offset windowSize = 8 << 10;

namespace {

class Hooks : public AsmParserCodeCompleteContext {
public:
  Hooks(SMLoc location, Collector &collector, bool isPartial)
      : AsmParserCodeCompleteContext(location), collector(collector),
        context(*collector.query.chunk->getContext().get()),
        isPartial(isPartial) {}

  void completeDialectName(StringRef sigil) override {
    isReached = true;
    for (StringRef name : context.getAvailableDialects())
      collector.add(Kind::Dialect, sigil + name, "dialect");
  }

  void completeOperationName(StringRef dialect) override {
    isReached = true;
    if (!context.getOrLoadDialect(dialect))
      return;
    for (RegisteredOperationName op : context.getRegisteredOperations())
      if (op.getDialectNamespace() == dialect)
        Collector::document(
            collector.add(Kind::Operation, op.stripDialect(), "operation"),
            op.getStringRef());
  }

  void appendSSAValueCompletion(StringRef name, std::string origin) override {
    isReached = true;
    StringRef detail = origin;
    // What stands in for a value whose definition was not read.
    if (isPartial)
      detail.consume_front("builtin.unrealized_conversion_cast: ");
    collector.add(Kind::Value, name, abbreviate(detail, 200));
  }

  void appendBlockCompletion(StringRef name) override {
    isReached = true;
    collector.add(Kind::Block, name);
  }

  void completeExpectedTokens(ArrayRef<StringRef> tokens,
                              bool isOptional) override {
    isReached = true;
    const Prefix &prefix = collector.prefix;
    StringRef dialect =
        prefix.word.text.take_front(prefix.point - prefix.word.range.begin);
    for (StringRef token : tokens)
      Collector::document(
          collector.add(Kind::Keyword, token, isOptional ? "optional" : ""),
          dialect + token);
  }

  void completeAttribute(const llvm::StringMap<Attribute> &) override {
    for (StringRef name :
         {"affine_map", "affine_set", "array", "dense", "dense_resource",
          "false", "loc", "sparse", "strided", "true", "unit"})
      collector.add(Kind::Builtin, name);
    completeDialectOrAlias("#", /*isSigilTyped=*/false);
  }

  void completeType(const llvm::StringMap<Type> &) override {
    for (StringRef name :
         {"bf16",     "complex", "f16",  "f32",    "f64",  "f80",   "f128",
          "f8E4M3FN", "f8E5M2",  "i1",   "i8",     "i16",  "i32",   "i64",
          "index",    "memref",  "none", "tensor", "tf32", "tuple", "vector"})
      collector.add(Kind::Builtin, name);
    StringRef typed =
        collector.query
            .buffer[{collector.prefix.point, collector.query.cursor}];
    for (StringRef sign : {"i", "si", "ui"}) {
      if (Completion *item = collector.add(Kind::Builtin, sign + "<N>"))
        item->text = sign;
      // Otherwise `i64` is the best match for `i4`.
      if (unsigned bits; typed.starts_with(sign) &&
                         llvm::to_integer(typed.substr(sign.size()), bits, 10))
        collector.add(Kind::Builtin, typed);
      collector.dependsOnWord |=
          sign.starts_with(typed.rtrim("0123456789")) && !typed.empty();
    }
    completeDialectOrAlias("!", /*isSigilTyped=*/false);
  }

  void
  completeDialectAttributeOrAlias(const llvm::StringMap<Attribute> &) override {
    completeDialectOrAlias("#", /*isSigilTyped=*/true);
  }

  void completeDialectTypeOrAlias(const llvm::StringMap<Type> &) override {
    completeDialectOrAlias("!", /*isSigilTyped=*/true);
  }

  bool isReached = false;

private:
  /// The parser has seen only the aliases that the excerpt uses.
  void completeDialectOrAlias(StringRef sigil, bool isSigilTyped) {
    completeDialectName(isSigilTyped ? "" : sigil);
    const Query &query = collector.query;
    for (TextRange alias : query.chunk->getAliases().getRanges()) {
      if (alias.end >= query.cursor || collector.isFull())
        break;
      auto [name, value] = query.buffer[alias].split('=');
      if (name.starts_with(sigil) && collector.admits(name))
        collector.add(Kind::Alias, name.rtrim().drop_front(isSigilTyped),
                      "alias: " + abbreviate(value.ltrim(), 200));
    }
  }

  Collector &collector;
  MLIRContext &context;
  bool isPartial;
};

} // namespace

/// The cases in "... to be one of: a, b", or in "... enum values ... [a, b]".
static SmallVector<StringRef> readCases(StringRef error) {
  StringRef list = error.split("to be one of: ").second;
  if (list.empty() &&
      (error.contains("enum values") || error.contains("one of [")))
    list = error.split('[').second.split(']').first;
  SmallVector<StringRef> cases;
  list.split(cases, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return cases;
}

/// Parses from `begin` to the point, after `opening`. Returns whether the
/// parser got there.
static bool parseFrom(Collector &collector, Offset begin, StringRef opening,
                      bool isPartial) {
  const Query &query = collector.query;
  StringRef text = query.buffer.getText();
  Offset point = collector.prefix.point;
  TextRange range = {begin, point};
  Mentions mentions = findMentions(text, range);
  if (mentions.hazard)
    return false;
  const AliasTable &aliases = query.chunk->getAliases();
  std::vector<AliasTable::Index> used = aliases.resolve(mentions.aliases);
  llvm::erase_if(used, [&](auto alias) { return aliases.isBroken(alias); });

  auto fill = [&](Excerpt &excerpt) {
    aliases.appendTo(excerpt, used, {0, begin});
    excerpt.append(opening);
    excerpt.append(range);
    // The parser offers ops only at the start of a line.
    if (range.in(text).rtrim(" \t").ends_with("="))
      excerpt.append("\n");
  };
  Context &context = query.chunk->getContext();
  Excerpt excerpt(text), probe(text);
  fill(excerpt);
  Hooks hooks(excerpt.getEnd(), collector, isPartial);
  Block block;
  excerpt.parse(context, block, /*state=*/nullptr, &hooks);
  if (hooks.isReached)
    return true;

  // An enum's parser lists its cases only when it is given a wrong one.
  fill(probe);
  probe.append("_>");
  Outcome outcome = probe.parse(context, block);
  if (outcome.errors.empty() ||
      probe.explain(outcome, {begin, point}).range.begin + 1 < point)
    return false;
  SmallVector<StringRef> cases = readCases(outcome.errors.front().text);
  for (StringRef name : cases)
    collector.add(Kind::Keyword, name.trim());
  return !cases.empty();
}

/// The start of the alias or the unit that is being written at `point`.
static Offset findStart(const Query &query, const Prefix &prefix) {
  Offset word = prefix.word ? prefix.word.range.begin : prefix.point;
  TextRange last;
  bool isOpen = false;
  for (const Unit &unit : query.chunk->getUnits({word, word})) {
    const UnitLayout &layout = unit.getLayout();
    if (layout.range.begin > word)
      break;
    last = layout.range;
    isOpen = !layout.isClosed && !layout.isModule();
  }
  ArrayRef<TextRange> aliases = query.chunk->getAliases().getRanges();
  const TextRange *after = llvm::partition_point(
      aliases, [&](TextRange alias) { return alias.begin <= word; });
  if (after != aliases.begin() && after[-1].end > last.end) {
    last = after[-1];
    isOpen = false;
  }
  Offset line = query.buffer.getLineAt(word).begin;
  return !last.empty() && (isOpen || last.end > line) ? last.begin : word;
}

/// Two ops from which the text can be read up to the end of `range` with no
/// brace too many: the first such, and the last.
static std::optional<std::pair<Offset, Offset>> findOpStarts(StringRef text,
                                                             TextRange range) {
  // For each region that is open, from its first op to its last.
  SmallVector<std::optional<TextRange>> regions(1);
  Lexer lexer(text, range);
  while (Token token = lexer.next()) {
    if (token.is('{')) {
      regions.emplace_back();
    } else if (token.is('}')) {
      regions.pop_back();
      if (regions.empty())
        regions.emplace_back();
    } else if (startsOpLine(token, lexer)) {
      Offset op = token.range.begin;
      regions.back() =
          TextRange{regions.back() ? regions.back()->begin : op, op};
    }
  }
  llvm::erase(regions, std::nullopt);
  if (regions.empty())
    return std::nullopt;
  return std::pair(regions.front()->begin, regions.back()->end);
}

Coverage gpulsp::askParser(Collector &collector) {
  const Query &query = collector.query;
  const TextBuffer &buffer = query.buffer;
  const Prefix &prefix = collector.prefix;
  Offset start = findStart(query, prefix);
  bool isHuge = prefix.point - start > maxWholeSize;
  if (!isHuge && parseFrom(collector, start, "", /*isPartial=*/false))
    return Coverage::Whole;

  SmallVector<Offset, 3> restarts;
  Offset from =
      isHuge
          ? std::max(start, buffer.getLineAt(prefix.point - windowSize).begin)
          : start;
  if (auto ops = findOpStarts(buffer.getText(), {from, prefix.point})) {
    if (isHuge)
      restarts.push_back(ops->first);
    restarts.push_back(ops->second);
  }
  Offset word = prefix.word ? prefix.word.range.begin : prefix.point;
  if (buffer.getLineAt(word).begin + buffer.getIndentation(word).size() >= word)
    restarts.push_back(word);

  // Only there can `func.` be left out.
  bool isInFunction = buffer.getText().substr(start).starts_with("func.func");
  for (Offset restart : restarts) {
    bool isInside = restart > start;
    if ((isInside || isHuge) &&
        parseFrom(collector, restart,
                  isInside && isInFunction ? "func.func @f() {\n" : "",
                  /*isPartial=*/true))
      return Coverage::Partial;
  }
  return Coverage::None;
}
