//===- Excerpt.cpp - Pieces of a file, put together to parse --------------===//

#include "server/document/Excerpt.h"
#include "mlir/AsmParser/AsmParser.h"
#include "server/document/ForeignDialect.h"
#include "server/text/OldSpellings.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

void Excerpt::append(TextRange range) {
  pieces.push_back({static_cast<Offset>(text.size()), range});
  text += range.in(file);
}

Outcome Excerpt::parse(Context &context, Block &block, AsmParserState *state,
                       AsmParserCodeCompleteContext *completion) {
  // MLIR counts lines by LF alone.
  for (size_t cr = text.find('\r'); cr != std::string::npos;
       cr = text.find('\r', cr + 1))
    if (text[cr + 1] != '\n')
      text[cr] = '\n';
  sourceMgr.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(text, bufferName), SMLoc());
  auto parseText = [&] {
    ParserConfig config(context.get(), /*verifyAfterParse=*/false);
    return parseAsmSourceFile(sourceMgr, &block, config, state, completion);
  };
  return contains(text, "_resource") ? context.runWithNewResources(parseText)
                                     : context.run(parseText);
}

Offset Excerpt::toFile(SMLoc location) const {
  auto offset = static_cast<Offset>(location.getPointer() - text.data());
  const Piece *piece =
      llvm::partition_point(llvm::drop_begin(pieces), [&](const Piece &next) {
        return next.start <= offset;
      });
  auto [start, source] = *std::prev(piece);
  return source.begin +
         std::min(std::max(offset, start) - start, source.size());
}

std::optional<Offset> Excerpt::toFile(Location location) const {
  auto place = dyn_cast<FileLineColLoc>(location);
  if (!place || place.getFilename() != bufferName)
    return std::nullopt;
  SMLoc found = sourceMgr.FindLocForLineAndColumn(
      sourceMgr.getMainFileID(), place.getLine(), place.getColumn());
  return found.isValid() ? std::optional(toFile(found)) : std::nullopt;
}

TextRange Excerpt::getTokenAt(Offset offset, TextRange within) const {
  Token token = Lexer(file, {offset, within.end}).next();
  if (token && token.range.begin == offset)
    return token.range;
  return {offset, offset};
}

/// MLIR does not say which character, and most such are invisible.
static void nameCharacter(StringRef file, Finding &finding) {
  StringRef rest = file.substr(finding.range.begin);
  if (rest.empty() || llvm::isPrint(rest.front()))
    return;
  if (rest.starts_with("\x1B[")) {
    finding.message =
        "unexpected colour code, as in output copied from a terminal";
    return;
  }
  const llvm::UTF8 *next = rest.bytes_begin();
  llvm::UTF32 code;
  if (llvm::convertUTF8Sequence(&next, rest.bytes_end(), &code,
                                llvm::strictConversion) != llvm::conversionOK) {
    finding.message = llvm::formatv("unexpected byte 0x{0:X-2}: the text is "
                                    "not UTF-8",
                                    rest.bytes_begin()[0]);
    return;
  }
  finding.range.end = finding.range.begin + (next - rest.bytes_begin());
  finding.message =
      llvm::formatv("unexpected character U+{0:X-4}: outside "
                    "strings and comments, MLIR takes only printable ASCII",
                    code);
}

/// What an older MLIR took, on the line of `error`.
static std::vector<OldSpelling> findOldSpellingsAt(StringRef file,
                                                   Offset error) {
  constexpr size_t reach = 256;
  StringRef before = file.take_front(error).take_back(reach);
  StringRef after = file.substr(error, reach).take_until([](char c) {
    return c == '\n' || c == '\r';
  });
  before = before.substr(before.find_last_of("\r\n") + 1);
  return findOldSpellings(file, {static_cast<Offset>(error - before.size()),
                                 static_cast<Offset>(error + after.size())});
}

Finding gpulsp::describeHazard(const Hazard &hazard) {
  return {Severity::Error, hazard.isPastLimit ? codes::tooLarge : codes::syntax,
          hazard.range, hazard.message};
}

std::string gpulsp::describeSilentFailure(const Outcome &outcome,
                                          StringRef activity) {
  return llvm::formatv("MLIR {0} while {1} this",
                       outcome.crashed ? "crashed" : "failed", activity);
}

Finding Excerpt::explain(const Outcome &outcome, TextRange range) const {
  Finding finding = {Severity::Error, codes::syntax,
                     getTokenAt(range.begin, range)};
  if (outcome.errors.empty()) {
    finding.message = describeSilentFailure(outcome, "parsing");
    return finding;
  }

  const Outcome::Error &error = outcome.errors.front();
  finding.message = error.text;
  if (std::optional<Offset> offset = toFile(error.location))
    finding.range =
        getTokenAt(std::clamp(*offset, range.begin, range.end), range);
  // A list of every dialect is no help with a slip.
  for (const Outcome::Message &note : error.notes)
    if (std::optional<Offset> offset = toFile(note.location);
        offset && range.contains(*offset) &&
        !StringRef(note.text).starts_with("Available dialects"))
      finding.related.push_back({getTokenAt(*offset, range), note.text});
  // Later errors say what the parser was in the middle of.
  for (const Outcome::Error &context : llvm::drop_begin(outcome.errors))
    if (std::optional<Offset> offset = toFile(context.location))
      finding.related.push_back(
          {getTokenAt(std::clamp(*offset, range.begin, range.end), range),
           context.text, /*isError=*/true});

  std::vector<OldSpelling> old = findOldSpellingsAt(file, finding.range.begin);
  llvm::erase_if(old, [&](const OldSpelling &spelling) {
    return spelling.mayBeRight && spelling.range != finding.range;
  });
  StringRef message = error.text, op = finding.range.in(file);
  bool isUnknownOp =
      message.starts_with("Dialect `") ||
      (message.starts_with("custom op '") && message.contains("' is unknown"));
  // A bare word is a slip, or an op of the enclosing op's own dialect.
  if (isUnknownOp && op.contains('.') &&
      (old.empty() || old.front().range != finding.range) &&
      isForeignDialect(*error.location.getContext(), op.split('.').first)) {
    finding.severity = Severity::Warning;
    finding.code = codes::unknownDialect;
    finding.related.clear();
    finding.message = llvm::formatv(
        "dialect '{0}' is not loaded, so a function that has its ops in custom "
        "form is not checked",
        op.split('.').first);
  } else if (message.starts_with("unexpected character")) {
    nameCharacter(file, finding);
  } else if (!old.empty()) {
    finding.message += "; " + old.front().explanation;
    finding.isOldSpelling = true;
  }
  return finding;
}
