//===- Document.h - A file's text and its IR ------------------------------===//

#ifndef GPULSP_SERVER_DOCUMENT_DOCUMENT_H
#define GPULSP_SERVER_DOCUMENT_DOCUMENT_H

#include "server/document/Chunk.h"

namespace mlir::gpulsp {

/// Text past this size is not read at all.
constexpr uint64_t maxDocumentSize = uint64_t(512) << 20;

struct DocumentOptions {
  /// If not, each chunk is one unit, as MLIR's own tools read it. Only then do
  /// `dense_resource` attributes have their data.
  bool splitsUnits = true;
  /// A function of this many bytes is read in passages.
  Offset hugeUnitSize = 64 << 10;
  /// The text stands in for a file past `maxDocumentSize`.
  bool isTooLarge = false;
};

/// Edits change the text at once. The IR follows on `update`, so edits that
/// come in a burst are paid for once.
class Document {
public:
  /// Does not parse yet. `registry` must outlive the document.
  Document(const DialectRegistry &registry, std::string text,
           DocumentOptions options = {});

  const TextBuffer &getBuffer() const { return buffer; }
  StringRef getText() const { return buffer.getText(); }

  TextChange replace(TextRange range, StringRef text);
  /// Brings the IR up to date. All below is only valid between this and the
  /// next edit.
  void update();
  /// Has the next update start afresh, as after a crash.
  void dropIR();

  auto getChunks() const {
    return llvm::map_range(
        chunks, [](const std::unique_ptr<Chunk> &chunk) -> const Chunk & {
          return *chunk;
        });
  }
  /// Text that is refused has one chunk, which is empty.
  const Chunk &getChunkAt(Offset cursor) const;

  /// Runs `checker` wherever its last findings may no longer hold.
  void runChecks(Checker checker);
  /// For when the checker's settings change.
  void forgetChecks();
  /// What parsing, verifying and the last `runChecks` found, unit by unit.
  void forEachFinding(function_ref<void(FindingRef)> visit) const;

private:
  /// Takes the cheapest step that gives the right result.
  void follow(TextChange change);
  void relayout(std::vector<ChunkLayout> layouts);
  bool hasCrashed() const;
  void refuse(StringRef code, std::string message);

  TextBuffer buffer;
  DocumentOptions options;
  ChunkEnvironment environment;
  std::vector<std::unique_ptr<Chunk>> chunks;
  /// All edits since the last update.
  std::optional<TextChange> pending;
  std::optional<Finding> refusal;
};

/// A copy of the program in a chunk without errors. The location of each op is
/// where it stands in the file called `fileName`, in bytes from 1.
OwningOpRef<ModuleOp> cloneWithTextLocations(const Document &document,
                                             const Chunk &chunk,
                                             StringRef fileName);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DOCUMENT_DOCUMENT_H
