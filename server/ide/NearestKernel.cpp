//===- NearestKernel.cpp - The kernel that a command is meant for ---------===//

#include "server/ide/NearestKernel.h"
#include "server/text/Lexer.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

Offset gpulsp::findNearestKernel(const Query &query,
                                 function_ref<bool(Operation *)> isWanted) {
  if (query.findOp(isWanted))
    return query.cursor;
  const TextBuffer &buffer = query.buffer;
  const Unit *own = query.findUnit();
  unsigned line = buffer.getLine(query.cursor);
  Offset nearest = query.cursor;
  std::pair<bool, unsigned> best = {true, UINT_MAX};
  auto consider = [&](const Unit &unit, TextRange range, Offset name) {
    unsigned closest = std::clamp(line, buffer.getLine(range.begin),
                                  buffer.getLine(range.end));
    std::pair distance = {&unit != own,
                          llvm::AbsoluteDifference(line, closest)};
    if (distance < best) {
      best = distance;
      nearest = name;
    }
  };
  auto visitBroken = [&](const Unit &unit, TextRange within) {
    Lexer lexer(buffer.getText(), within);
    while (Token token = lexer.next())
      if (getOpName(token) == "gpu.launch")
        consider(unit, {token.range.begin, unit.getLayout().range.end},
                 token.range.begin);
  };
  for (const Chunk &chunk : query.document.getChunks()) {
    for (const Unit &unit : chunk.getUnits()) {
      if (!unit.isValid()) {
        visitBroken(unit, unit.getLayout().range);
        continue;
      }
      for (const OpText &text : unit.getIndex().getOps())
        if (isWanted(text.op))
          consider(unit, unit.toFile(text.range), unit.toFile(text.name).begin);
    }
  }
  return nearest;
}

std::optional<std::string> gpulsp::describeBrokenFunction(const Query &query) {
  const Unit *unit = query.findUnit();
  if (!unit || unit->isValid())
    return std::nullopt;
  std::string cause = "its function uses an alias that has an error";
  query.chunk->forEachFinding([&](FindingRef finding) {
    if (finding.unit == unit)
      cause = llvm::formatv("its function cannot be read; line {0}: {1}",
                            query.buffer.getLine(finding.getRange().begin) + 1,
                            finding.stored->message);
  });
  return cause;
}
