//===- PreviewStages.cpp - Preview the later stages -----------------------===//

#include "server/ide/actions/Actions.h"
#include "server/ide/run/RunLine.h"
#include "server/ide/run/RunTarget.h"

using namespace mlir;
using namespace mlir::gpulsp;

void gpulsp::addStagePreviews(const Query &query, TextRange,
                              CodeActionList &actions) {
  auto add = [&](StringRef title, StringRef stage) -> CommandCall & {
    actions.push_back({.title = title.str(),
                       .command = CommandCall{commands::preview,
                                              query.cursor,
                                              {{"stage", stage.str()}}}});
    return *actions.back().command;
  };
  if (findKernel(query)) {
    add("Preview NVVM", "nvvm");
    add("Preview LLVM IR", "llvm");
    add("Preview PTX", "ptx");
    add("Preview SASS", "sass");
    add("Show registers and occupancy", "resources");
  }
  if (!query.settings.passes.empty() && findFunction(query))
    add("Preview after the configured passes", "passes");
  std::string passes =
      readRunLinePasses(query.buffer, query.buffer.getLine(query.cursor));
  if (!passes.empty())
    add("Preview after this RUN line's passes", "passes")
        .options.append({{"passes", passes}, {"runLine", "here"}});
}
