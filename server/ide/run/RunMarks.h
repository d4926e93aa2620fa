//===- RunMarks.h - What a run leaves on the text -------------------------===//

#ifndef GPULSP_SERVER_IDE_RUN_RUNMARKS_H
#define GPULSP_SERVER_IDE_RUN_RUNMARKS_H

#include "server/ide/Query.h"
#include "server/runtime/Event.h"

namespace mlir::gpulsp {

/// The events of one run, on their ops. They stay until any of what was run is
/// edited.
class RunMarks {
public:
  struct Mark {
    Event event;
    /// The name of its op, and that of the other op of a race.
    TextRange range;
    std::optional<TextRange> otherRange;
  };

  /// For a run of `code` in the present text, which was asked for at the
  /// query's cursor, and starts from the function at `entry`.
  RunMarks(const Query &query, ArrayRef<TextRange> code, Offset entry);

  /// To be told of every edit, also while the program runs.
  void follow(TextChange change);
  /// To be called after edits, as the same run may now have another entry,
  /// other arguments or another target.
  void compare(const Document &document, const Settings &settings);
  /// Takes the events of the run, which speak of the text as it was.
  void place(ArrayRef<Event> events);

  std::vector<Mark> getMarks(Event::Kind kind) const;
  void addFindings(std::vector<Finding> &findings) const;

private:
  struct Piece {
    TextRange original, present;
  };

  TextRange findName(unsigned line, unsigned column) const;
  /// Where a range of the original text is now, if the marks still hold.
  std::optional<TextRange> toPresent(TextRange original) const;

  /// Dropped by `place`.
  TextBuffer text;
  /// Empty once the marks no longer hold.
  std::vector<Piece> pieces;
  Offset cursor, entry;
  const Target *target;
  std::vector<std::string> arguments;
  /// With the ranges of the original text.
  std::vector<Mark> marks;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_RUN_RUNMARKS_H
