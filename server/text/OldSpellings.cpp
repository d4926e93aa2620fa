//===- OldSpellings.cpp - What older versions of MLIR took ----------------===//

#include "server/text/OldSpellings.h"
#include "server/text/OpSyntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The ops that have a new name, and are otherwise written as they were.
static llvm::StringMap<std::string> listRenamedOps() {
  // The ops of the standard dialect, by where they went. Some are `old=new`.
  constexpr std::pair<StringRef, StringRef> standard[] = {
      {"func", "func call call_indirect"},
      {"arith",
       "constant addf addi subf subi mulf muli divf remf negf cmpf cmpi select "
       "index_cast sitofp uitofp fptosi fptoui bitcast and=andi or=ori "
       "xor=xori "
       "divi_signed=divsi divi_unsigned=divui remi_signed=remsi "
       "remi_unsigned=remui ceildivi_signed=ceildivsi "
       "floordivi_signed=floordivsi shift_left=shli shift_right_signed=shrsi "
       "shift_right_unsigned=shrui sexti=extsi zexti=extui trunci fpext=extf "
       "fptrunc=truncf"},
      {"math", "absf ceilf=ceil floorf=floor copysign fmaf=fma sqrt rsqrt exp "
               "exp2 log log2 log10 sin cos tanh atan atan2 powf"},
      {"memref", "alloc alloca dealloc load store dim subview view "
                 "memref_cast=cast global_memref=global "
                 "get_global_memref=get_global"},
      {"cf", "br cond_br switch assert"}};
  llvm::StringMap<std::string> renamed = {
      {"builtin.func", "func.func"},
      {"std.return", "func.return"},
      {"loop.for", "scf.for"},
      {"loop.if", "scf.if"},
      {"loop.parallel", "scf.parallel"},
      {"loop.yield", "scf.yield"},
      {"scf.foreach_thread", "scf.forall"},
      {"scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"},
      {"arith.maxf", "arith.maximumf"},
      {"arith.minf", "arith.minimumf"},
      {"math.abs", "math.absf"},
      {"bufferization.to_memref", "bufferization.to_buffer"}};
  for (auto [dialect, ops] : standard) {
    for (StringRef entry : llvm::split(ops, ' ')) {
      auto [old, now] = entry.split('=');
      renamed[old] = renamed[("std." + old).str()] =
          (dialect + "." + (now.empty() ? old : now)).str();
    }
  }
  return renamed;
}

namespace {

/// Looks at each token in turn. `ahead` stands behind that token.
class OldSpellingFinder {
public:
  explicit OldSpellingFinder(StringRef text) : text(text) {}

  void visit(const Token &token, Lexer ahead);

  std::vector<OldSpelling> found;
  Token beforePrevious, previous;

private:
  void replace(TextRange range, const Twine &replacement);
  void readOpName(const Token &name, bool hasResults, Lexer ahead);
  void readPredicate(Lexer ahead);
  void readGridQuery(const Token &name, Lexer ahead);
  void readPrintf(Lexer ahead);
  void readLlvmType(const Token &name, Lexer ahead);

  StringRef text;
  /// The op that is being read names an element type only in its pointer's.
  bool needsPointee = false;
};

} // namespace

void OldSpellingFinder::replace(TextRange range, const Twine &replacement) {
  found.push_back(
      {range, replacement.str(),
       llvm::formatv("'{0}' is now '{1}'", range.in(text), replacement.str())});
}

void OldSpellingFinder::readOpName(const Token &name, bool hasResults,
                                   Lexer ahead) {
  static const llvm::StringMap<std::string> renamed = listRenamedOps();
  auto entry = renamed.find(name.text);
  if (entry == renamed.end())
    return;
  // Without results before it, a plain word may be a key or a keyword.
  Token next = ahead.next();
  if (!hasResults && !name.text.contains('.') &&
      (next.is(TokenKind::Punctuation) ||
       !llvm::is_contained({"func", "call", "call_indirect", "store", "dealloc",
                            "global_memref", "br", "cond_br", "switch",
                            "assert"},
                           name.text)))
    return;
  if (entry->second == "arith.constant" && next.is(TokenKind::Symbol)) {
    if (name.is("std.constant"))
      replace(name.range, "func.constant");
    return;
  }
  while (next && !next.startsLine && !next.is(':'))
    next = ahead.next();
  bool isOfTensor = entry->second == "memref.dim" && ahead.next().is("tensor");
  replace(name.range, isOfTensor ? StringRef("tensor.dim") : entry->second);
  found.back().mayBeRight = name.is("call") || name.is("call_indirect");
}

/// `cmpi "slt", %a, %b`
void OldSpellingFinder::readPredicate(Lexer ahead) {
  if (Token predicate = ahead.next();
      predicate.is(TokenKind::String) && ahead.next().is(','))
    replace(predicate.range, predicate.text.trim('"'));
}

/// `"gpu.thread_id"() {dimension = "x"} : () -> index`
void OldSpellingFinder::readGridQuery(const Token &name, Lexer ahead) {
  auto takes = [&](ArrayRef<StringRef> spellings) {
    return llvm::all_of(
        spellings, [&](StringRef wanted) { return ahead.next().is(wanted); });
  };
  if (!takes({"(", ")", "{", "dimension", "="}))
    return;
  Token axis = ahead.next();
  if (!axis.is(TokenKind::String) || !takes({"}", ":", "(", ")", "->"}))
    return;
  Token type = ahead.next();
  if (type.is('(') && takes({"index"}))
    type = ahead.next();
  if (type.is("index") || type.is(')'))
    replace({name.range.begin, type.range.end},
            getOpName(name) + " " + axis.text.trim('"'));
}

/// `gpu.printf "%d" %i : i32`
void OldSpellingFinder::readPrintf(Lexer ahead) {
  Token format = ahead.next(), after;
  if (!format.is(TokenKind::String))
    return;
  do {
    if (!readValueUse(ahead))
      return;
    after = ahead.next();
  } while (after.is(','));
  // `%pair:2 = ...` would be the next op.
  if (after.is(':') && !ahead.next().is(TokenKind::Number))
    found.push_back({{format.range.end, format.range.end},
                     ",",
                     "a comma now follows the format"});
}

/// `!llvm.float`, `!llvm.i32`, and `!llvm.ptr<f32>` or `!llvm.ptr<f32, 3>`.
void OldSpellingFinder::readLlvmType(const Token &name, Lexer ahead) {
  StringRef type = name.text.split('.').second;
  for (auto [old, now] : {std::pair("half", "f16"),
                          {"bfloat", "bf16"},
                          {"float", "f32"},
                          {"double", "f64"}})
    if (type == old)
      return replace(name.range, now);
  if (unsigned bits;
      type.starts_with('i') && !type.substr(1).getAsInteger(10, bits))
    return replace(name.range, type);

  if (type != "ptr" || needsPointee || !ahead.next().is('<') ||
      ahead.peek().is(TokenKind::Number))
    return;
  Token close = skipAngleBrackets(ahead);
  if (!close)
    return;
  StringRef space =
      text.slice(name.range.end, close.range.begin).rsplit(',').second.trim();
  bool hasSpace = !space.empty() && llvm::all_of(space, llvm::isDigit);
  replace({name.range.begin, close.range.end},
          hasSpace ? ("!llvm.ptr<" + space + ">").str() : "!llvm.ptr");
}

void OldSpellingFinder::visit(const Token &token, Lexer ahead) {
  if (token.is(TokenKind::Identifier) && token.text.contains('.'))
    needsPointee = llvm::is_contained(
        {"llvm.load", "llvm.store", "llvm.alloca", "llvm.getelementptr"},
        token.text);
  if (!found.empty() && token.range.begin < found.back().range.end)
    return;
  if (token.text.starts_with("!llvm."))
    return readLlvmType(token, ahead);
  if (token.is("gpu.printf"))
    return readPrintf(ahead);
  if (token.text.starts_with("\"gpu."))
    return readGridQuery(token, ahead);
  // `%a = name` or `%a:2 = name`, but not `key = name`.
  bool hasResults = previous.is('=') && (beforePrevious.is(TokenKind::Value) ||
                                         beforePrevious.is(TokenKind::Number));
  bool followsLabel = previous.is(':') && beforePrevious.is(TokenKind::Block);
  if (!token.is(TokenKind::Identifier) ||
      !(hasResults || followsLabel || previous.is('{') || token.startsLine))
    return;
  readOpName(token, hasResults, ahead);
  if (token.text.ends_with("cmpi") || token.text.ends_with("cmpf"))
    readPredicate(ahead);
}

std::vector<OldSpelling> gpulsp::findOldSpellings(StringRef text,
                                                  TextRange range) {
  OldSpellingFinder finder(text);
  Lexer lexer(text, {range.begin, static_cast<Offset>(text.size())});
  for (Token token; (token = lexer.next()) && token.range.begin < range.end;) {
    finder.visit(token, lexer);
    finder.beforePrevious = std::exchange(finder.previous, token);
  }
  return std::move(finder.found);
}
