//===- Collector.h - Gathers completions ----------------------------------===//

#ifndef GPULSP_SERVER_IDE_COMPLETION_COLLECTOR_H
#define GPULSP_SERVER_IDE_COMPLETION_COLLECTOR_H

#include "server/ide/completion/Completion.h"
#include "server/text/Lexer.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpulsp {

/// What has been typed of the thing to complete.
struct Prefix {
  /// It ends with the cursor. Empty if the cursor is after no word.
  Token word;
  /// After the word's sigil or its dialect. The parser is asked about this
  /// place, as it completes nothing in the middle of a name.
  Offset point = 0;
};

class Collector {
public:
  Collector(const Query &query, Prefix prefix) : query(query), prefix(prefix) {}

  /// Adds an item that replaces what follows the point. Returns null if it does
  /// not suit the word, or is there already.
  Completion *add(Completion::Kind kind, const Twine &label,
                  const Twine &detail = "");
  /// For the lists that are as long as the file. Once it is full, and for a
  /// name that cannot be what is being typed, returns false.
  bool admits(StringRef name);
  bool isFull() const { return result.isIncomplete; }
  /// Adds the summary of the entry `name` in the reference, if there is one.
  static void document(Completion *item, const Twine &name);

  const Query &query;
  const Prefix prefix;
  Completions result;
  /// Typing on may bring items that are not there now.
  bool dependsOnWord = false;

private:
  llvm::StringSet<> labels;
  unsigned numAdmitted = 0;
};

/// How much of the text before the cursor MLIR's parser read.
enum class Coverage : uint8_t { None, Partial, Whole };

/// Adds what MLIR's parser expects at the point.
Coverage askParser(Collector &collector);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_COMPLETION_COLLECTOR_H
