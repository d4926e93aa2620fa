//===- Outline.cpp - Outline this launch ----------------------------------===//
//
//   gpu.launch blocks(...) threads(...) {     gpu.launch_func @f_kernel::...
//     ...                                 =>  ...
//   }                                         gpu.module @f_kernel { ... }
//
//===----------------------------------------------------------------------===//

#include "server/ide/outline/Outline.h"
#include "server/ide/NearestKernel.h"
#include "server/ide/actions/Actions.h"
#include "server/ide/checks/Checks.h"

using namespace mlir;
using namespace mlir::gpulsp;

static llvm::Expected<TextEdits> takeEdits(Outlining outlining) {
  if (outlining.edits.empty() && !outlining.refusals.empty())
    return llvm::createStringError(outlining.refusals.front().message);
  return std::move(outlining.edits);
}

static bool hasSeveralLaunches(const Document &document) {
  size_t count = 0;
  for (const Chunk &chunk : document.getChunks())
    for (const Unit &unit : chunk.getUnits())
      if (unit.isValid() && (count += unit.getLaunches().size()) > 1)
        return true;
  return false;
}

std::string gpulsp::explainNoOutlining(const Query &query) {
  if (gpu::LaunchOp launch = query.findLaunch())
    for (const Finding &refusal : outlineLaunch(query.document, *query.chunk,
                                                launch, query.settings.sink)
                                      .refusals)
      return refusal.message;
  if (std::optional<std::string> cause = describeBrokenFunction(query))
    return "cannot outline this launch: " + *cause;
  return "there is no gpu.launch to outline here";
}

void gpulsp::addOutlineActions(const Query &query, TextRange,
                               CodeActionList &actions) {
  gpu::LaunchOp launch = query.findLaunch();
  if (!launch)
    return;
  SinkPolicy policy = query.settings.sink;
  SymbolMap::View symbols(query.chunk->getSymbols());
  OutlinePlanner planner(symbols, policy);
  if (planner.add(launch))
    return;

  auto outlineWith = [&query, launch](SinkPolicy chosen) {
    return [&query, launch, chosen] {
      return takeEdits(
          outlineLaunch(query.document, *query.chunk, launch, chosen));
    };
  };
  actions.push_back({.title = outlineTitle.str(),
                     .kind = CodeAction::Kind::Extraction,
                     .getEdits = outlineWith(policy),
                     .fixes = codes::unsinkableArgument,
                     .isCure = true});
  if (policy != SinkPolicy::None)
    actions.push_back({.title = "Outline without sinking",
                       .kind = CodeAction::Kind::Extraction,
                       .getEdits = outlineWith(SinkPolicy::None)});
  if (hasSeveralLaunches(query.document))
    actions.push_back({.title = "Outline all launches",
                       .kind = CodeAction::Kind::Extraction,
                       .getEdits =
                           [&query, policy] {
                             return takeEdits(
                                 outlineAllLaunches(query.document, policy));
                           },
                       .touchesWholeFile = true});
}
