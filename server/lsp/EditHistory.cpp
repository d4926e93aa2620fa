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
    return {position, Fate::Retyped};
  Fate fate = Fate::Kept;
  for (const Edit &edit : edits) {
    if (edit.version < version || position < edit.begin)
      continue;
    // What is put back where its text was deleted is most likely that text.
    if (position == edit.begin && fate != Fate::Kept) {
      if (edit.newEnd.line > edit.oldEnd.line + 1)
        fate = Fate::Retyped;
      continue;
    }
    if (position < edit.oldEnd) {
      fate = std::max(fate, edit.oldEnd.line > position.line ? Fate::Deleted
                                                             : Fate::Retyped);
      position = edit.begin;
      continue;
    }
    if (position.line == edit.oldEnd.line)
      position.column += edit.newEnd.column - edit.oldEnd.column;
    position.line += edit.newEnd.line - edit.oldEnd.line;
  }
  return {position, fate};
}
