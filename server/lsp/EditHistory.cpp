//===- EditHistory.cpp - Where the places of older versions are now -------===//

#include "server/lsp/EditHistory.h"

using namespace mlir;
using namespace mlir::gpulsp;

void EditHistory::add(Edit edit) {
  constexpr size_t maxEdits = 4096;
  // The newest version stays whole, however many edits a reload brings.
  while (edits.size() >= maxEdits && edits.front().version != edit.version) {
    oldestVersion = edits.front().version + 1;
    edits.pop_front();
  }
  edits.push_back(edit);
}

EditHistory::Place EditHistory::follow(int64_t version,
                                       LineColumn position) const {
  if (version < oldestVersion)
    return {position, false};
  bool isExact = true;
  for (const Edit &edit : edits) {
    // What is put back where its text was deleted is most likely that text.
    if (edit.version < version || position < edit.begin ||
        (position == edit.begin && !isExact))
      continue;
    if (position < edit.oldEnd) {
      position = edit.begin;
      isExact = false;
      continue;
    }
    if (position.line == edit.oldEnd.line)
      position.column += edit.newEnd.column - edit.oldEnd.column;
    position.line += edit.newEnd.line - edit.oldEnd.line;
  }
  return {position, isExact};
}
