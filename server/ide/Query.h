//===- Query.h - What every feature starts from ---------------------------===//

#ifndef GPULSP_SERVER_IDE_QUERY_H
#define GPULSP_SERVER_IDE_QUERY_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Analysis/Captures.h"
#include "passes/Analysis/ModuleTarget.h"
#include "server/document/Document.h"

namespace mlir::gpulsp {

struct Settings {
  SinkPolicy sink = SinkPolicy::Arithmetic;
  const Target *target = &Target::getDefault();
  /// If so, it overrides the targets of modules. If not, it is only assumed.
  bool isTargetChosen = false;
  /// The pipeline of the `passes` preview.
  std::string passes;
  /// Whether function arguments and buffers get `unsinkable-argument` too.
  bool reportsInputs = false;
  /// The codes of findings that are not reported.
  std::vector<StringRef> disabledCodes;
  /// The checks that can find no error are skipped.
  bool wantsOnlyErrors = false;

  TargetChoice getTargetChoice() const {
    using enum TargetChoice::Kind;
    return {isTargetChosen ? Chosen : Assumed, target};
  }
  bool operator==(const Settings &) const = default;
};

/// A question about a place in a document that is up to date.
struct Query {
  Query(const Document &document, const Settings &settings, Offset cursor)
      : document(document), buffer(document.getBuffer()), settings(settings),
        cursor(cursor), chunk(&document.getChunkAt(cursor)),
        unit(chunk->getUnitAt(cursor)) {}

  /// The cursor, or if that is in its line's indentation, the end of that.
  Offset skipIndentation() const;
  /// As `unit`, but the indentation before a unit counts as a part of it.
  const Unit *findUnit() const { return chunk->getUnitAt(skipIndentation()); }

  /// The innermost op of a kind at the cursor, or else one on its line. Null
  /// unless its unit is valid.
  Operation *findOp(function_ref<bool(Operation *)> isWanted) const;
  gpu::LaunchOp findLaunch() const {
    return cast_or_null<gpu::LaunchOp>(findOp(llvm::IsaPred<gpu::LaunchOp>));
  }

  const Document &document;
  const TextBuffer &buffer;
  const Settings &settings;
  Offset cursor;
  /// Never null.
  const Chunk *chunk;
  /// Null between units.
  const Unit *unit;
};

/// The attribute that is written in `range`, with or without aliases. Null if
/// it does not parse. Works whether or not the text around it does.
Attribute parseAttributeAt(const Query &query, TextRange range);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_QUERY_H
