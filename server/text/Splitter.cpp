//===- Splitter.cpp - Cut a file into units -------------------------------===//

#include "server/text/Splitter.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;
using Kind = UnitLayout::Kind;

/// Modules nested deeper stay whole, which bounds the recursion.
static constexpr unsigned maxModuleDepth = 32;

/// `// -----`, alone or as in the banner of an IR dump. A ruler is longer.
static bool isChunkMarker(const Token &token) {
  StringRef rest = token.text;
  if (!token.is(TokenKind::Comment) || !rest.consume_front("// -----"))
    return false;
  rest = rest.ltrim();
  return rest.empty() || rest.starts_with("//");
}

static Kind getKind(const Token &first) {
  StringRef name = getOpName(first);
  if (name == "module" || name == "builtin.module")
    return Kind::Module;
  if (name == "gpu.module")
    return Kind::GpuModule;
  return first.is("{-#") ? Kind::Resources : Kind::Operations;
}

/// Ops that use no value from outside, and that no function holds.
static bool isDefinition(const Token &first) {
  return getKind(first) != Kind::Operations ||
         llvm::is_contained({"func.func", "llvm.func", "gpu.func",
                             "memref.global", "llvm.mlir.global", "fir.global",
                             "spirv.module", "tt.func", "util.func",
                             "transform.named_sequence"},
                            getOpName(first));
}

namespace {

class Splitter {
public:
  /// `byIndentation` is for text whose braces do not pair up.
  Splitter(StringRef text, TextRange range, bool byIndentation)
      : text(text), lexer(text, range), end(range.end),
        byIndentation(byIndentation) {
    chunk.range.begin = range.begin;
  }

  /// Fails if the braces do not pair up, unless it goes by indentation.
  bool run(std::vector<ChunkLayout> &chunks);

private:
  void advance();
  bool hasFailed() const { return !isBalanced && !byIndentation; }
  bool startsAlias() const;
  bool startsOp() const;
  unsigned getIndentation(Offset offset) const;

  /// Reads the items of the module `parent`, or of the chunk.
  void readScope(int parent, unsigned depth);
  void readItem(int parent, unsigned depth);
  /// Reads to the end of the item, or through the `{` of a module's body.
  /// Returns whether it stopped at a body.
  bool readTokens(UnitLayout &unit, const Token &first, int &brackets,
                  bool looksForBody);
  /// Goes to the `}` of this `{` at speed, if nothing between them matters.
  bool skipBody();
  bool endsItem(const Token &first, int parent, int braces, int brackets) const;
  bool closesScope(int parent) const;
  void mergeSharers(size_t firstChild, int parent);

  StringRef text;
  Lexer lexer;
  Offset end;
  bool byIndentation;
  ChunkLayout chunk;
  Token token, previous;
  /// Markers between `previous` and `token`.
  SmallVector<TextRange, 1> markers;
  bool isBalanced = true;
};

} // namespace

void Splitter::advance() {
  previous = token;
  markers.clear();
  for (lexer.readOrComment(token); token.is(TokenKind::Comment);
       lexer.readOrComment(token))
    if (isChunkMarker(token))
      markers.push_back(token.range);
}

unsigned Splitter::getIndentation(Offset offset) const {
  // Bounded, as a line may be megabytes long.
  StringRef before = text.take_front(offset).take_back(256);
  return before.size() - before.rtrim(" \t").size();
}

bool Splitter::startsAlias() const {
  if (!token.is(TokenKind::Attribute) && !token.is(TokenKind::Type))
    return false;
  // As in `memref.global @g : !type = dense<0>`.
  return !previous.is(':') && lexer.peek().is('=');
}

bool Splitter::startsOp() const {
  switch (token.kind) {
  case TokenKind::Identifier:
    return token.text.contains('.') || token.is("module");
  case TokenKind::String:
    return lexer.peek().is('(');
  case TokenKind::Value: {
    Lexer ahead = lexer;
    Token next = ahead.next();
    for (unsigned budget = 64; budget && !next.is('='); --budget) {
      if (!next.is(':') && !next.is(',') && !next.is(TokenKind::Number) &&
          !next.is(TokenKind::Value))
        return false;
      next = ahead.next();
    }
    return next.is('=');
  }
  default:
    return token.is("{-#");
  }
}

bool Splitter::closesScope(int parent) const {
  if (parent < 0 || !token.is('}'))
    return false;
  return !byIndentation || !token.startsLine ||
         getIndentation(token.range.begin) <=
             getIndentation(chunk.units[parent].range.begin);
}

bool Splitter::endsItem(const Token &first, int parent, int braces,
                        int brackets) const {
  if (byIndentation && token.startsLine) {
    unsigned indentation = getIndentation(token.range.begin);
    unsigned own = getIndentation(first.range.begin);
    if (indentation > own && !isDefinition(token))
      return false;
    if (braces > 0)
      return token.is('}')
                 ? indentation < own && closesScope(parent)
                 : indentation <= own && (isDefinition(token) || startsAlias());
  }
  if (braces > 0)
    return false;
  if (closesScope(parent) || (parent < 0 && !markers.empty()))
    return true;
  if (token.startsLine && isDefinition(token) && startsOp())
    return true;
  if (brackets > 0)
    return token.startsLine && startsAlias();
  if (startsAlias())
    return true;
  if (previous.is('=') || previous.is(',') || previous.is(':') ||
      previous.is("->"))
    return false;
  bool isAlias = first.is(TokenKind::Attribute) || first.is(TokenKind::Type);
  return (token.startsLine || isAlias || previous.is('}') ||
          previous.is("#-}")) &&
         startsOp();
}

bool Splitter::skipBody() {
  Lexer ahead = lexer;
  Token close = ahead.skipBraces();
  if (!close || contains(text.slice(token.range.end, close.range.end), ".func"))
    return false;
  lexer = ahead;
  token = close;
  return true;
}

bool Splitter::readTokens(UnitLayout &unit, const Token &first, int &brackets,
                          bool looksForBody) {
  int braces = 0;
  bool mayHoldFunctions = !isFunctionName(first);
  do {
    if (token.is('{') ||
        (token.is(TokenKind::Punctuation) && token.is("{-#"))) {
      if (!token.is('{') && !braces && !unit.fileLevelItem)
        unit.fileLevelItem = token.range.begin - first.range.begin;
      bool isBody = looksForBody && !braces &&
                    (first.is(TokenKind::String)
                         ? brackets == 1 && previous.is('(')
                         : !brackets && !previous.is("attributes"));
      // A labelled block has to be parsed with its module, and the transform
      // dialect verifies a module's children through its attributes.
      if (isBody && !lexer.peek().is(TokenKind::Block) &&
          !text.slice(first.range.begin, token.range.begin)
               .contains("transform.")) {
        advance();
        return true;
      }
      if (braces || byIndentation || !token.is('{') || !isDefinition(first) ||
          !skipBody())
        ++braces;
    } else if (token.is('}') ||
               (token.is(TokenKind::Punctuation) && token.is("#-}"))) {
      // One that is indented is not the last, whatever the count says.
      bool isInner =
          byIndentation && braces == 1 && token.startsLine &&
          getIndentation(token.range.begin) > getIndentation(first.range.begin);
      if (!braces)
        unit.isClosed = isBalanced = false;
      else if (!isInner)
        --braces;
    } else if (braces && token.is(TokenKind::Identifier)) {
      // A missing brace and a later extra one add up, but give a function right
      // inside a function.
      mayHoldFunctions |= token.text.ends_with("module");
      if (!mayHoldFunctions && token.startsLine && isFunctionName(token) &&
          getIndentation(token.range.begin) <=
              getIndentation(first.range.begin))
        isBalanced = false;
    } else if (!braces) {
      // Inside braces nothing else counts, so a slip there stays there.
      brackets += token.opens() || token.is('<');
      brackets -= brackets && (token.closes() || token.is('>'));
    }
    unit.sharesValues |= token.is(TokenKind::Value);
    advance();
  } while (token && !hasFailed() &&
           ((braces && !byIndentation) ||
            !endsItem(first, unit.parent, braces, brackets)));
  isBalanced &= !braces;
  unit.isClosed &= !braces && !brackets;
  return false;
}

void Splitter::readItem(int parent, unsigned depth) {
  Token first = token;
  bool isAlias = startsAlias();
  UnitLayout unit;
  if (isAlias)
    unit.fileLevelItem = 0;
  unit.kind = getKind(first);
  unit.parent = parent;
  int brackets = 0;
  bool hasBody = readTokens(unit, first, brackets,
                            unit.isModule() && depth < maxModuleDepth);
  unit.range = {first.range.begin, previous.range.end};
  if (isAlias && parent < 0) {
    chunk.aliases.push_back(unit.range);
    return;
  }
  unit.sharesValues &= !isDefinition(first);
  if (!hasBody) {
    if (unit.isModule())
      unit.kind = Kind::Operations;
    chunk.units.push_back(unit);
    return;
  }

  int index = chunk.units.size();
  chunk.units.push_back(unit);
  readScope(index, depth + 1);
  unit.footer = {previous.range.end, previous.range.end};
  if (token) {
    unit.footer.begin = token.range.begin;
    advance();
    if (token && !endsItem(first, parent, /*braces=*/0, brackets))
      readTokens(unit, first, brackets, /*looksForBody=*/false);
    unit.footer.end = previous.range.end;
  } else {
    unit.isClosed = isBalanced = false;
  }
  unit.sharesValues = false;
  chunk.units[index] = unit;
}

/// Ops that may share values become one unit, with all that is between them.
void Splitter::mergeSharers(size_t firstChild, int parent) {
  std::vector<UnitLayout> &units = chunk.units;
  auto shares = [&](const UnitLayout &unit) {
    return unit.parent == parent && unit.sharesValues;
  };
  auto children = MutableArrayRef(units).drop_front(firstChild);
  auto *first = llvm::find_if(children, shares);
  auto definesValue = [&](const UnitLayout &unit) {
    return shares(unit) && text[unit.range.begin] == '%';
  };
  // Without a definition there is nothing to share.
  if (llvm::none_of(children, definesValue))
    return;
  auto *last = llvm::find_if(llvm::reverse(children), shares).base() - 1;
  first->range.end = last->range.end;
  for (const UnitLayout &unit : llvm::make_range(first, last + 1))
    if (unit.fileLevelItem && !first->fileLevelItem && unit.parent == parent)
      first->fileLevelItem =
          unit.range.begin + *unit.fileLevelItem - first->range.begin;
  int kept = first - units.data(), removed = last - first;
  units.erase(units.begin() + kept + 1, units.begin() + kept + 1 + removed);
  for (UnitLayout &unit : llvm::drop_begin(units, kept + 1))
    if (unit.parent > kept)
      unit.parent -= removed;
}

void Splitter::readScope(int parent, unsigned depth) {
  size_t firstChild = chunk.units.size();
  while (token && !hasFailed() && !closesScope(parent) &&
         (parent >= 0 || markers.empty()))
    readItem(parent, depth);
  mergeSharers(firstChild, parent);
}

bool Splitter::run(std::vector<ChunkLayout> &chunks) {
  std::vector<ChunkLayout> found;
  auto finishChunk = [&](TextRange marker) {
    chunk.range.end = marker.begin;
    chunk.isBalanced = !byIndentation;
    found.push_back(std::exchange(chunk, {}));
    chunk.range.begin = marker.end;
  };
  advance();
  while (token || !markers.empty()) {
    llvm::for_each(std::exchange(markers, {}), finishChunk);
    readScope(/*parent=*/-1, /*depth=*/0);
    if (hasFailed())
      return false;
  }
  finishChunk({end, end});
  llvm::move(found, std::back_inserter(chunks));
  return true;
}

std::vector<ChunkLayout> gpulsp::splitFile(StringRef text) {
  std::vector<ChunkLayout> chunks;
  TextRange whole = {0, static_cast<Offset>(text.size())};
  if (Splitter(text, whole, /*byIndentation=*/false).run(chunks))
    return chunks;

  // With a brace amiss, a marker counts wherever it seems to be.
  SmallVector<TextRange> ranges = {whole};
  if (contains(text, "// -----")) {
    Lexer lexer(text);
    while (Token token = lexer.nextOrComment()) {
      if (isChunkMarker(token)) {
        ranges.back().end = token.range.begin;
        ranges.push_back({token.range.end, whole.end});
      }
    }
  }
  for (TextRange range : ranges)
    if (range == whole ||
        !Splitter(text, range, /*byIndentation=*/false).run(chunks))
      Splitter(text, range, /*byIndentation=*/true).run(chunks);
  return chunks;
}

bool gpulsp::remainsOneUnit(StringRef text, TextRange range,
                            TextChange change) {
  // Where the units beside it begin and end depends on its first and last
  // token.
  Lexer head(text, range);
  Token first = head.next();
  if (first.is(TokenKind::String))
    first = head.next();
  if (change.before.begin <= first.range.end || change.newEnd >= range.end ||
      !llvm::is_contained({'}', ')', '>'}, text[range.end - 1]))
    return false;
  std::vector<ChunkLayout> chunks;
  if (!Splitter(text, range, /*byIndentation=*/false).run(chunks) ||
      chunks.size() != 1 || chunks[0].units.size() != 1 ||
      !chunks[0].aliases.empty())
    return false;
  const UnitLayout &unit = chunks[0].units[0];
  if (unit.range != range || unit.kind != Kind::Operations || !unit.isClosed ||
      unit.sharesValues || unit.fileLevelItem)
    return false;
  // A comment or an unclosed string on the last line may go on past the range.
  Lexer lastLine(text,
                 {static_cast<Offset>(std::max<size_t>(
                      range.begin, text.find_last_of("\r\n", range.end) + 1)),
                  range.end});
  Token last;
  while (Token token = lastLine.nextOrComment())
    last = token;
  return last.punctuation != 0;
}

bool gpulsp::hasOnlyComments(StringRef text, TextRange lines) {
  Lexer lexer(text, lines);
  while (Token token = lexer.nextOrComment())
    if (!token.is(TokenKind::Comment) || isChunkMarker(token))
      return false;
  return true;
}
