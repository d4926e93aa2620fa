//===- OldSpellings.cpp - Update what MLIR used to accept -----------------===//
//
//   %c = addf %a, %b : f32                =>  %c = arith.addf %a, %b : f32
//
//   gpu.host_register %m : memref<4xf32>  =>  %m_unranked = memref.cast %m ...
//                                             gpu.host_register %m_unranked ...
//
// Neither parses, so both are found in the text.
//
//===----------------------------------------------------------------------===//

#include "server/text/OldSpellings.h"
#include "server/ide/actions/Actions.h"
#include "server/ide/actions/Registration.h"
#include "server/text/OpSyntax.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The cast that a `gpu.host_register` of a ranked memref needs, and the end of
/// that op. `lexer` stands behind the op's name.
static std::optional<std::pair<TextEdits, Offset>>
castToUnranked(const Query &query, const Unit &unit, Token name, Lexer lexer) {
  std::optional<TextRange> value = readValueUse(lexer);
  if (!value || !lexer.next().is(':'))
    return std::nullopt;
  TextRange written = lexer.next().range;
  if (lexer.next().is('<'))
    written.end = skipAngleBrackets(lexer).range.end;
  auto parsed = dyn_cast_or_null<TypeAttr>(parseAttributeAt(query, written));
  auto type = parsed ? dyn_cast<MemRefType>(parsed.getValue()) : nullptr;
  if (!type)
    return std::nullopt;

  const TextBuffer &buffer = query.buffer;
  UnrankedCast unranked(buffer, unit.getRange(), buffer[*value], type,
                        buffer[written]);
  return {{{insertBefore(buffer, name.range.begin, unranked.definition),
            {*value, unranked.name},
            {written, unranked.unrankedType}},
           written.end}};
}

static void addCast(const Query &query, const Unit &unit, TextRange near,
                    TextRange lines, CodeActionList &actions) {
  Lexer lexer(query.buffer.getText(), {near.begin, unit.getRange().end});
  for (Token token; (token = lexer.next()) && token.range.begin <= near.end;) {
    if (!token.is("gpu.host_register") && !token.is("gpu.host_unregister"))
      continue;
    auto cast = castToUnranked(query, unit, token, lexer);
    if (!cast || cast->second < lines.begin)
      continue;
    return actions.push_back(
        {.title = "Cast to an unranked memref first",
         .getEdits = [edits = cast->first] { return edits; },
         .fixes = codes::syntax,
         .isCure = true});
  }
}

static TextEdits update(ArrayRef<OldSpelling> spellings) {
  TextEdits edits;
  for (const OldSpelling &old : spellings)
    edits.push_back({old.range, old.replacement});
  return edits;
}

/// Those in the units that fail to parse for one. Other text is left alone.
static std::vector<OldSpelling> findAllOldSpellings(const Document &document) {
  std::vector<OldSpelling> all;
  document.forEachFinding([&](FindingRef error) {
    if (error.unit && error.stored->isOldSpelling)
      llvm::append_range(all, findOldSpellings(document.getText(),
                                               error.unit->getLayout().range));
  });
  return all;
}

static std::string getUpdateTitle(const TextBuffer &buffer,
                                  const OldSpelling &old) {
  if (old.range.empty())
    return "Insert a comma after the format";
  return "Replace '" + abbreviate(buffer[old.range], 40) + "' with '" +
         old.replacement + "'";
}

void gpulsp::addOldSpellingFixes(const Query &query, TextRange selection,
                                 CodeActionList &actions) {
  const TextBuffer &buffer = query.buffer;
  const Unit *unit = query.findUnit();
  if (!unit || unit->isValid())
    return;
  // The op may start some lines before its error.
  constexpr unsigned maxLines = 8;
  unsigned line = buffer.getLine(selection.begin);
  TextRange lines = {buffer.getLineRange(line).begin,
                     buffer.getLineAt(selection.end).end};
  TextRange near = {buffer.getLineRange(line - std::min(line, maxLines)).begin,
                    lines.end};
  addCast(query, *unit, near, lines, actions);

  bool isOld = false;
  query.chunk->forEachFinding([&](FindingRef error) {
    isOld |= error.unit == unit && error.stored->isOldSpelling;
  });
  std::vector<OldSpelling> found = findOldSpellings(buffer.getText(), near);
  // A missing comma shows only at the operands, which may be further down.
  llvm::erase_if(found, [&](const OldSpelling &old) {
    return (old.range.end < lines.begin && !old.range.empty()) ||
           (old.mayBeRight && !isOld);
  });
  if (found.empty() || unit->hasIR())
    return;
  if (found.back().range.end >= lines.begin)
    llvm::erase_if(found, [&](const OldSpelling &old) {
      return old.range.end < lines.begin;
    });
  actions.push_back({.title = getUpdateTitle(buffer, found.front()),
                     .getEdits = [found] { return update(found.front()); },
                     .fixes = codes::syntax,
                     .isCure = true});
  if (isOld)
    actions.push_back(
        {.title = "Update all old spellings",
         .getEdits =
             [&query] { return update(findAllOldSpellings(query.document)); },
         .fixes = codes::syntax,
         .touchesWholeFile = true});
}
