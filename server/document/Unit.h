//===- Unit.h - A function, or another op parsed alone --------------------===//

#ifndef GPULSP_SERVER_DOCUMENT_UNIT_H
#define GPULSP_SERVER_DOCUMENT_UNIT_H

#include "mlir/IR/Block.h"
#include "server/document/AliasTable.h"
#include "server/document/SourceIndex.h"
#include "server/text/Splitter.h"
#include "server/text/TextBuffer.h"

namespace mlir::gpulsp {

/// A name in the symbol table of an op.
using SymbolKey = std::pair<Operation *, StringAttr>;

/// Ops of a unit that can be verified or checked beside its other ops.
struct Part {
  Part(Operation *first, Operation *last, bool entersRegions = true)
      : ops(first->getIterator(), std::next(last->getIterator())),
        entersRegions(entersRegions) {}

  /// At least one.
  llvm::iterator_range<Block::iterator> ops;
  /// If not, the ops in their regions are in other parts.
  bool entersRegions;
};

/// The symbols that findings were computed from.
struct Watched {
  llvm::SmallDenseSet<SymbolKey, 2> definitions;
  /// Those whose list of users was asked for.
  llvm::SmallDenseSet<SymbolKey, 1> users;
};

/// The text of one op, and all that is known of it. It lives until that text,
/// or an alias that it uses, changes.
///
/// What a unit stores is relative to its start, so that an edit elsewhere costs
/// it nothing. What it returns is in the offsets of the file, unless said.
class Unit {
public:
  enum class State : uint8_t {
    /// It does not parse, so there is only text.
    Unreadable,
    /// It has IR that does not verify: safe to navigate, not to analyse.
    Invalid,
    Valid,
  };

  /// A function of `hugeSize` bytes is read in passages.
  Unit(const TextBuffer &buffer, UnitLayout layout, Offset hugeSize);
  ~Unit();

  const TextBuffer &getBuffer() const { return buffer; }
  const UnitLayout &getLayout() const { return layout; }
  /// For a module, with its children.
  TextRange getRange() const {
    return {layout.range.begin,
            layout.isModule() ? layout.footer.end : layout.range.end};
  }
  /// The module that it stands in; null at the top of a chunk.
  const Unit *getParent() const { return parent; }
  /// The symbol table that holds its ops.
  Operation *getTable() const { return table; }
  /// For a module, the op that holds the ops of its children.
  Operation *getModuleOp() const { return ops.front(); }
  /// The ops of a huge function whose edit is all that keeps it from parsing:
  /// their old text as the index has it, which still holds for the rest.
  std::optional<TextChange> getBrokenOps() const;
  State getState() const { return state; }
  bool hasIR() const { return state != State::Unreadable; }
  bool isValid() const { return state == State::Valid; }
  /// One of a single block, and so large that work on all of it is to be
  /// avoided.
  bool isHugeFunction() const;

  /// Whether a function may start elsewhere than where the unit does.
  bool hasInnerFunctions() const { return mayHoldFunctions; }

  /// The hash of the text above it, once the comments there are known to suit
  /// its signature.
  mutable uint64_t soundComments = 0;

  /// The outermost ops. The ops of all units of a chunk are linked into one
  /// module, so a module's op holds those of its children.
  ArrayRef<Operation *> getOps() const {
    return hasIR() ? ArrayRef(ops) : ArrayRef<Operation *>();
  }
  /// In the order of the text, nested ones too.
  SmallVector<OpText> getLaunches() const;

  /// An op that the parser implied has the text of its parent.
  OpText getText(Operation *op) const;
  /// The innermost op that `cursor` touches.
  std::optional<OpText> getOpAt(Offset cursor) const;
  /// The ops that start in `range`.
  SmallVector<OpText> getOpsIn(TextRange range) const;
  /// The names of values and blocks that start in `range`.
  SmallVector<Name> getNamesIn(TextRange range) const;
  /// The name that defines `value`, or else the name of its op.
  TextRange getDefinition(Value value) const;
  /// As a use is written: `%x`, `%pair#1`. Empty for a value without a name.
  std::string spell(Value value) const;
  /// With the aliases that the unit has for it.
  std::string spell(Type type) const;

  /// The names that it defines, as far as can be told if it is not valid.
  ArrayRef<StringAttr> getDefinedNames() const { return definedNames; }
  /// The names of all symbols in its text and its aliases.
  ArrayRef<StringAttr> getMentionedNames() const { return mentionedNames; }

  /// The unit among the aliases that it uses, for the parser.
  void appendTo(Excerpt &excerpt, const AliasTable &aliases) const;

  /// The index, in the unit's own offsets, for what would be slow to copy.
  const SourceIndex &getIndex() const { return index; }
  TextRange toFile(TextRange own) const;
  TextRange fromFile(TextRange range) const;

private:
  friend class Chunk;
  friend class Patch;
  friend class SliceReader;
  friend class SymbolMap;

  /// Findings that depend on other units, and how far they can be trusted.
  struct Cache {
    std::vector<Finding> findings;
    bool isStale = true;
    /// If set, only the findings in this op are stale, and they are gone.
    Operation *staleOp = nullptr;
    /// What `hashPendingTouches` gave for it when it was last checked. The
    /// checks of the host's later accesses depend on that.
    size_t staleTouches = 0;

    void clear() { *this = {}; }
  };

  Mentions scan();
  void resolveAliases(const AliasTable &aliases);
  void bindNames(Context &context, const Mentions &mentions,
                 const AliasTable &aliases);
  /// Whether the symbols and aliases of `mentions` are among those bound.
  bool hasNamesOf(const Mentions &mentions) const;
  void parse(Context &context, const AliasTable &aliases,
             const std::optional<Hazard> &hazard);
  SourceIndex makeIndex(const AsmParserState &parsed,
                        const Excerpt &excerpt) const;
  /// Takes the ops in `home` for its IR.
  void accept(SourceIndex newIndex);
  /// Makes it unreadable, for the reason `why`, in the file's offsets.
  void reject(Finding why);
  /// Links the ops into `block`, which makes a module's children possible.
  void attach(Context &context, Block &block, Block::iterator before);
  void detach();
  /// Verifies `only` that op, if given, as the others are known to be valid.
  void verify(Context &context, Operation *only = nullptr);
  bool verifyParts(Context &context) const;

  /// More than one only for a huge function.
  SmallVector<Part, 1> getParts() const;

  uint64_t hashText() const;

  const TextBuffer &buffer;
  UnitLayout layout;
  Offset hugeSize;
  Unit *parent = nullptr;
  uint64_t textHash;
  /// As `Mentions::namedTypes`.
  uint64_t namedTypes = 0;
  std::vector<std::string> aliasNames;
  std::vector<AliasTable::Index> usedAliases;
  uint64_t aliasKey = 0;

  State state = State::Unreadable;
  bool hasCrashed = false;
  /// Owns the ops while they are not attached. An unreadable module has an
  /// empty stand-in, and a unit with broken ops has its last IR.
  Block home;
  SmallVector<Operation *, 1> ops;
  SourceIndex index;
  /// From the parser or the verifier.
  std::optional<Finding> error;

  /// For a huge function that is not valid: the edits since it was, in the
  /// offsets of `index`, and the ops that were read for them.
  std::optional<TextChange> edit;
  TextRange brokenOps;

  Operation *table = nullptr;
  SmallVector<StringAttr, 1> definedNames;
  SmallVector<StringAttr, 1> mentionedNames;
  Watched watched;
  /// Its verifier may look symbols up for itself.
  bool verifiesAcrossUnits = false;
  /// Its last op is a terminator, so it is valid only while no op follows it.
  bool endsBlock = false;
  bool mayHoldFunctions = false;
  Cache symbolErrors;
  Cache checks;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DOCUMENT_UNIT_H
