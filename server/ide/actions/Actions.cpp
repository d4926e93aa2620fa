//===- Actions.cpp - The list of code actions -----------------------------===//

#include "server/ide/actions/Actions.h"

using namespace mlir;
using namespace mlir::gpulsp;

CodeActionList gpulsp::getActions(const Query &query, TextRange selection) {
  CodeActionList actions;
#define CODE_ACTION(function) function(query, selection, actions);
#include "server/ide/actions/Actions.def"
  return actions;
}

bool CodeAction::answers(const Finding &finding) const {
  auto isOnSubject = [&](const Finding::Related &note) {
    return note.range == subject;
  };
  return finding.code == fixes && (!subject || finding.related.empty() ||
                                   llvm::any_of(finding.related, isOnSubject));
}

/// Those of `findings` that touch `range` and have the worst severity of them.
static SmallVector<const Finding *> findGravest(ArrayRef<Finding> findings,
                                                TextRange range) {
  SmallVector<const Finding *> gravest;
  for (const Finding &finding : findings) {
    if (finding.range.end < range.begin || range.end < finding.range.begin)
      continue;
    if (!gravest.empty() && finding.severity < gravest.front()->severity)
      gravest.clear();
    if (gravest.empty() || finding.severity == gravest.front()->severity)
      gravest.push_back(&finding);
  }
  return gravest;
}

const CodeAction *gpulsp::choosePreferred(const CodeActionList &actions,
                                          ArrayRef<Finding> findings,
                                          const TextBuffer &buffer,
                                          TextRange selection) {
  SmallVector<const Finding *> gravest = findGravest(findings, selection);
  if (gravest.empty())
    gravest = findGravest(findings, {buffer.getLineAt(selection.begin).begin,
                                     buffer.getLineAt(selection.end).end});
  auto chosen = llvm::find_if(actions, [&](const CodeAction &action) {
    if (gravest.empty())
      return action.title == outlineTitle;
    return action.isCure && llvm::any_of(gravest, [&](const Finding *finding) {
             return action.answers(*finding);
           });
  });
  return chosen == actions.end() ? nullptr : &*chosen;
}
