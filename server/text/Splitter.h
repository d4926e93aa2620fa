//===- Splitter.h - Cut a file into units ---------------------------------===//
//
// MLIR has no token that ends an op, so the cuts are a judgement. Cutting too
// little only costs speed, so a cut is made only where an op surely starts.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_TEXT_SPLITTER_H
#define GPULSP_SERVER_TEXT_SPLITTER_H

#include "server/text/TextRange.h"

namespace mlir::gpulsp {

/// Text that can be parsed alone, given the aliases that it uses.
struct UnitLayout {
  enum class Kind : uint8_t {
    /// One op as a rule; a run of them if they may share values.
    Operations,
    /// The text of a module around its children.
    Module,
    GpuModule,
    /// A `{-# #-}` section.
    Resources,
  };

  Kind kind = Kind::Operations;
  /// It holds ops that may define or use values of their enclosing module.
  bool sharesValues = false;
  /// Every bracket that it opens is closed.
  bool isClosed = true;
  /// The index of the enclosing module's unit, or -1.
  int parent = -1;
  /// For a module, up to the `{` of its body.
  TextRange range;
  /// For a module, from the `}` of its body on.
  TextRange footer;
  /// How far into `range` there is an alias's definition or a `{-# #-}`
  /// section, which only the top of a file may have.
  std::optional<Offset> fileLevelItem;

  bool isModule() const {
    return kind == Kind::Module || kind == Kind::GpuModule;
  }
  bool hasMisplacedItem() const { return fileLevelItem && parent >= 0; }
  bool operator==(const UnitLayout &) const = default;
};

/// What lies between two `// -----` lines.
struct ChunkLayout {
  TextRange range;
  /// If not, the cuts were made by indentation.
  bool isBalanced = true;
  /// In the order of the text, so a module comes before its children.
  std::vector<UnitLayout> units;
  /// Each `#name = ...` and `!name = ...`. One may lie inside a unit that
  /// shares values.
  std::vector<TextRange> aliases;
};

/// There is always at least one chunk.
std::vector<ChunkLayout> splitFile(StringRef text);

/// Whether `range`, which was a unit of a balanced chunk until `change` was
/// made inside it, still is one. If so, the rest of the layout holds too.
bool remainsOneUnit(StringRef text, TextRange range, TextChange change);

/// Whether `lines` have no code and no `// -----` marker.
bool hasOnlyComments(StringRef text, TextRange lines);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_SPLITTER_H
