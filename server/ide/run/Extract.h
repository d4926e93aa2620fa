//===- Extract.h - The text that compiling one op needs -------------------===//
//
// Compiling is done by a child, which would otherwise have to read a whole
// file, and outline a whole function, to show one kernel.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_IDE_RUN_EXTRACT_H
#define GPULSP_SERVER_IDE_RUN_EXTRACT_H

#include "server/ide/run/RunTarget.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace mlir::gpulsp {

class Extract {
public:
  /// For a kernel or a function at the cursor. Without one, it has the broken
  /// unit there, or else the chunk.
  static Extract forPreview(const Query &query, Operation *subject);
  /// Also has the functions that do not parse or verify, as these stop a run.
  static Extract forRun(const Document &document, const RunTarget &target);

  /// The file with the rest left blank, so that lines and columns hold. It
  /// ends as `KernelNames.h` says.
  std::string getText() const;
  /// What is kept, without the comments above it.
  std::vector<TextRange> getCode() const;
  bool hasBrokenText() const;
  /// Changes with the code that is kept, and with which of its tokens is at
  /// `place`, but not with layout, comments or the names of values.
  uint64_t hash(Offset place) const;

private:
  struct Piece {
    TextRange range;
    /// What is written there, which is as a rule what the file has.
    StringRef text;
  };

  Extract(const TextBuffer &buffer, const Chunk &chunk)
      : buffer(buffer), chunk(&chunk) {}

  void add(TextRange range) { pieces.push_back({range, buffer[range]}); }
  /// Adds the unit, the modules around it and those units that it holds.
  void keep(const Unit &unit);
  /// Of a huge function, keeps only the ops whose values lead to `op`.
  void keepFor(Operation *op);
  void keepSliceOf(const Unit &unit, Operation *op);
  /// Keeps the symbols and aliases that the pieces name, and so on.
  void close();
  void keepAll();

  const TextBuffer &buffer;
  const Chunk *chunk;
  /// Those that have pieces, and those that `keep` has been given.
  llvm::SmallPtrSet<const Unit *, 8> units, wholes;
  std::vector<Piece> pieces;
  /// Those that will be compiled.
  std::vector<OpText> launches;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_RUN_EXTRACT_H
