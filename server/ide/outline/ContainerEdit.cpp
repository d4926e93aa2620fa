//===- ContainerEdit.cpp - Make a module a GPU container ------------------===//

#include "server/ide/outline/ContainerEdit.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "server/text/OpSyntax.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The functions are not indented: that would touch every line of the file.
static void wrapInModule(const TextBuffer &buffer, const Chunk &chunk,
                         TextEdits &edits) {
  std::optional<TextRange> ops;
  SmallVector<TextRange> outside(chunk.getAliases().getRanges());
  for (const Unit &unit : chunk.getUnits()) {
    if (unit.getLayout().kind == UnitLayout::Kind::Resources)
      outside.push_back(unit.getRange());
    else if (!unit.getParent())
      ops = TextRange{ops.value_or(unit.getRange()).begin, unit.getRange().end};
  }

  // Only the top of a file can have an alias, so those between ops move up.
  StringRef lineEnding = buffer.getLineEnding(ops->begin);
  std::string opening;
  for (TextRange range : outside) {
    if (!ops->contains(range))
      continue;
    range = {includeCommentAbove(buffer, range.begin),
             skipTrailingComment(buffer.getText(), range.end)};
    range.begin = range.end - buffer[range].ltrim().size();
    opening += (buffer[range] + lineEnding).str();
    edits.push_back({buffer.withWholeLines(range), ""});
  }
  opening +=
      ("module attributes {" + gpu::GPUDialect::getContainerModuleAttrName() +
       "} {" + lineEnding)
          .str();

  Offset begin = includeCommentAbove(buffer, ops->begin);
  Offset end = skipTrailingComment(buffer.getText(), ops->end);
  edits.push_back({{begin, begin}, std::move(opening)});
  edits.push_back({{end, end}, (lineEnding + "}").str()});
}

void gpulsp::markAsContainer(const TextBuffer &buffer, const Chunk &chunk,
                             ModuleOp module, TextEdits &edits) {
  StringRef attribute = gpu::GPUDialect::getContainerModuleAttrName();
  if (module->hasAttr(attribute))
    return;
  const Unit *unit = chunk.getUnit(module);
  if (!unit)
    return wrapInModule(buffer, chunk, edits);
  OpText text = unit->getText(module);
  edits.push_back(addModuleAttribute(
      buffer.getText(), {text.name.begin, text.range.end}, attribute));
}
