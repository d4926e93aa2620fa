//===- Hover.cpp - What is under the cursor -------------------------------===//

#include "server/ide/hover/Hover.h"

using namespace mlir;
using namespace mlir::gpulsp;

std::optional<Hover> gpulsp::getHover(const Query &query) {
  for (auto *answer : {hoverFortranAttribute, hoverFortranLaunch, hoverLaunch,
                       hoverName, hoverOperation, hoverMangledName})
    if (std::optional<Hover> hover = answer(query))
      return hover;
  return std::nullopt;
}

std::optional<OpText> gpulsp::findValidOp(const Query &query) {
  return query.unit && query.unit->isValid() ? query.unit->getOpAt(query.cursor)
                                             : std::nullopt;
}
