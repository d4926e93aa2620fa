//===- Query.cpp - What every feature starts from -------------------------===//

#include "server/ide/Query.h"

using namespace mlir;
using namespace mlir::gpulsp;

Offset Query::skipIndentation() const {
  return std::max<Offset>(cursor, buffer.getLineAt(cursor).begin +
                                      buffer.getIndentation(cursor).size());
}

Operation *Query::findOp(function_ref<bool(Operation *)> isWanted) const {
  auto findAround = [&](Offset offset) -> Operation * {
    const Unit *owner = chunk->getUnitAt(offset);
    std::optional<OpText> text =
        owner && owner->isValid() ? owner->getOpAt(offset) : std::nullopt;
    Operation *op = text ? text->op : nullptr;
    while (op && !isWanted(op))
      op = op->getParentOp();
    return op;
  };
  // The indentation before a launch, and a comment after it, are part of it to
  // the eye.
  TextRange line = buffer.getLineAt(cursor);
  Offset first = line.begin + buffer.getIndentation(cursor).size();
  if (cursor > first)
    if (Operation *op = findAround(cursor))
      return op;
  for (const Unit &candidate : chunk->getUnits(line)) {
    if (!candidate.isValid())
      continue;
    SmallVector<OpText> ops = candidate.getOpsIn(line);
    for (const OpText &text : llvm::reverse(ops))
      if (isWanted(text.op))
        return text.op;
  }
  return findAround(first);
}

Attribute gpulsp::parseAttributeAt(const Query &query, TextRange range) {
  StringRef text = query.buffer.getText();
  Mentions mentions = findMentions(text, range);
  if (mentions.hazard)
    return {};
  const AliasTable &aliases = query.chunk->getAliases();

  Excerpt excerpt(text);
  aliases.appendTo(excerpt, aliases.resolve(mentions.aliases),
                   query.chunk->getRange());
  excerpt.append("\"asked.for\"() {value = ");
  excerpt.appendLine(range);
  excerpt.append("} : () -> ()");
  Block block;
  if (!excerpt.parse(query.chunk->getContext(), block).succeeded)
    return {};
  return block.front().getAttr("value");
}
