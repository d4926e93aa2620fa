//===- SinkAnyway.cpp - Sink anyway ---------------------------------------===//
//
//   %half = arith.divui %n, %two : index
//   gpu.launch ... {                         gpu.launch ... {
//     memref.store %half, ...           =>     %half = arith.divui %n, %two ...
//                                              memref.store %half, ...
//
// If the host needs the value too, the launch gets a copy under a new name.
//
//===----------------------------------------------------------------------===//

#include "server/ide/actions/Actions.h"
#include "server/ide/checks/Codes.h"
#include "server/ide/outline/LaunchText.h"
#include "server/ide/outline/Recheck.h"
#include "server/text/OpSyntax.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// A value that is defined further down may have the name of one in the launch.
static bool keepsItsOperands(const TextBuffer &buffer, const Unit &unit,
                             gpu::LaunchOp launch, Operation *op) {
  LocalNames names(buffer, unit, unit.getText(launch).range);
  return llvm::none_of(op->getOperands(), [&](Value operand) {
    return names.isTaken(buffer[unit.getDefinition(operand)]);
  });
}

static TextEdits sink(const TextBuffer &buffer, const Unit &unit,
                      gpu::LaunchOp launch, Value value) {
  StringRef text = buffer.getText();
  LaunchParts parts(buffer, unit.getText(launch));
  OpText op = unit.getText(value.getDefiningOp());
  bool isMoved = llvm::all_of(value.getUsers(), [&](Operation *user) {
    return launch->isProperAncestor(user);
  });

  // A new name must not hide one from around the launch.
  LocalNames names(buffer, unit, isMoved ? parts.text.range : unit.getRange());
  names.import(value);
  TextEdits edits;
  names.renameUses(parts.body, edits);

  TextRange source = {op.name.begin, op.range.end};
  Writer out(buffer, parts.text.range);
  std::string indentation =
      out.deeper(buffer.getIndentation(parts.text.range.begin));
  if (isMoved) {
    source.end = skipTrailingComment(text, source.end);
    // An op that shares its line leaves the comment above to the others.
    Offset begin = source.end == buffer.getLineAt(source.end).end
                       ? includeCommentAbove(buffer, op.range.begin)
                       : op.range.begin;
    for (unsigned line :
         llvm::seq(buffer.getLine(begin), buffer.getLine(op.range.begin))) {
      out.startLine(indentation);
      out << buffer[buffer.getLineRange(line)].ltrim();
    }
    begin = source.end - buffer[{begin, source.end}].ltrim().size();
    edits.push_back({buffer.withWholeLines({begin, source.end}), ""});
  }
  out.startLine(indentation);
  out << names.spell(value) + " = ";
  TextEdits qualified;
  qualifyName(buffer, op, qualified);
  out.copy(source, qualified, buffer.getIndentation(op.range.begin),
           indentation);
  Offset top = skipTrailingComment(text, parts.body.begin);
  if (top != buffer.getLineAt(top).end)
    out.startLine(indentation);
  edits.push_back({{top, top}, out.takeText()});
  sortEdits(edits);
  return edits;
}

void gpulsp::addSinkAnyway(const Query &query, TextRange selection,
                           CodeActionList &actions) {
  gpu::LaunchOp launch = query.findLaunch();
  if (!launch)
    return;
  const Unit &unit = *query.chunk->getUnit(launch);
  SinkPolicy policy = query.settings.sink;
  Captures captures = analyzeCaptures(launch.getBody(), policy);

  // The cursor is rarely right on a value, so all on its lines are offered.
  TextRange body = LaunchParts(query.buffer, unit.getText(launch)).body;
  TextRange lines = {
      std::max(body.begin, query.buffer.getLineAt(selection.begin).begin),
      std::min(body.end, query.buffer.getLineAt(selection.end).end)};
  if (lines.begin > lines.end)
    return;
  llvm::SmallSetVector<Value, 4> candidates, selected;
  for (const Name &name : unit.getNamesIn(lines)) {
    Value value = name.getValue();
    if (!value || !llvm::is_contained(captures.arguments, value) ||
        !canSinkAnyway(value, captures.whyStays(value)) ||
        !keepsItsOperands(query.buffer, unit, launch, value.getDefiningOp()))
      continue;
    candidates.insert(value);
    if (name.range.begin <= selection.end && selection.begin <= name.range.end)
      selected.insert(value);
  }

  constexpr size_t maxOffered = 8;
  for (Value value : (selected.empty() ? candidates : selected)
                         .getArrayRef()
                         .take_front(maxOffered)) {
    size_t after =
        analyzeCaptures(launch.getBody(), policy, value.getDefiningOp())
            .arguments.size();
    actions.push_back(
        {.title =
             llvm::formatv("Sink anyway: {0} (kernel arguments: {1} → {2})",
                           unit.spell(value), captures.arguments.size(), after),
         .getEdits = [&query, &unit, launch,
                      value]() -> llvm::Expected<TextEdits> {
           TextEdits edits = sink(query.buffer, unit, launch, value);
           if (hasModuleValues(*query.chunk))
             if (std::optional<std::string> error =
                     findNewError(query.buffer, *query.chunk, edits))
               return llvm::createStringError(
                   "the edited text would not be valid: " + *error);
           return edits;
         },
         .fixes = codes::unsinkableArgument});
  }
}
