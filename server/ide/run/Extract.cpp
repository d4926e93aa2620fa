//===- Extract.cpp - The text that compiling one op needs -----------------===//

#include "server/ide/run/Extract.h"
#include "server/ide/run/KernelNames.h"
#include "server/ide/run/RunTarget.h"
#include "server/text/Lexer.h"
#include "server/text/Splitter.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// With the comments above it, which may have the arguments for a run.
static TextRange withComments(const TextBuffer &buffer, TextRange range) {
  if (!buffer.startsLine(range.begin))
    return range;
  for (unsigned line = buffer.getLine(range.begin);
       line-- && hasOnlyComments(buffer.getText(), buffer.getLineRange(line));)
    range.begin = buffer.getLineStart(line);
  return range;
}

void Extract::keep(const Unit &unit) {
  if (!wholes.insert(&unit).second)
    return;
  for (const Unit &inner : chunk->getUnits(unit.getRange())) {
    if (!unit.getRange().contains(inner.getRange()))
      continue;
    for (const Unit *next = &inner; next && units.insert(next).second;
         next = next->getParent()) {
      add(withComments(buffer, next->getLayout().range));
      add(next->getLayout().footer);
    }
  }
}

void Extract::keepSliceOf(const Unit &unit, Operation *op) {
  llvm::SetVector<Operation *> needed;
  llvm::SmallPtrSet<Block *, 4> thinned;
  auto needValues = [&](Operation *user) {
    for (Value value : user->getOperands())
      if (value.getDefiningOp() && thinned.contains(value.getParentBlock()))
        needed.insert(value.getDefiningOp());
  };
  for (Operation *inner = op; inner != unit.getOps().front();
       inner = inner->getParentOp())
    thinned.insert(inner->getBlock());

  needed.insert(op);
  for (Block *block : thinned) {
    Operation *parent = block->getParentOp(), *last = &block->back();
    // A terminator that the parser implied has no text, and no operands.
    if (!unit.getIndex().find(last))
      last = last->getPrevNode();
    else if (last->mightHaveTrait<OpTrait::IsTerminator>())
      needed.insert(last);
    TextRange whole = unit.getText(parent).range;
    add({whole.begin, unit.getText(&block->front()).range.begin});
    add({unit.getText(last).range.end, whole.end});
    needValues(parent);
  }

  for (size_t i = 0; i < needed.size(); ++i) {
    OpText text = unit.getText(needed[i]);
    if (text.op != op && isa<gpu::LaunchOp, gpu::LaunchFuncOp>(text.op)) {
      // Only its token is needed, and that leads to every launch before it.
      add({text.range.begin, text.name.begin});
      pieces.push_back({text.name, "gpu.wait async"});
      continue;
    }
    add(text.range);
    needed[i]->walk(needValues);
  }
}

void Extract::keepFor(Operation *op) {
  const Unit &unit = *chunk->getUnit(op);
  Operation *function = unit.getOps().front();
  bool canSlice = unit.isHugeFunction() && op != function;
  for (Operation *inner = op; canSlice && inner != function;
       inner = inner->getParentOp())
    canSlice = inner->getParentOp()->getNumRegions() == 1 &&
               inner->getParentRegion()->hasOneBlock() &&
               !isa<gpu::LaunchOp>(inner->getParentOp());
  if (!canSlice)
    return keep(unit);

  for (const Unit *around = &unit; around && units.insert(around).second;
       around = around->getParent()) {
    if (around != &unit)
      add(around->getLayout().range);
    add(around->getLayout().footer);
  }
  keepSliceOf(unit, op);
}

bool Extract::hasBrokenText() const {
  return !llvm::all_of(units, std::mem_fn(&Unit::isValid));
}

void Extract::keepAll() {
  units.insert_range(llvm::make_pointer_range(chunk->getUnits()));
  pieces.clear();
  add(chunk->getRange());
}

void Extract::close() {
  // A transform script may match any op. Its module is never split into units.
  if (llvm::any_of(chunk->getUnits(), [](const Unit &unit) {
        return !unit.getLayout().isModule() &&
               llvm::any_of(unit.getOps(), llvm::IsaPred<ModuleOp>);
      }))
    return keepAll();
  // What has no name, such as a section of resources, is not found by one.
  for (const Unit &unit : chunk->getUnits())
    if ((unit.getDefinedNames().empty() || unit.getLayout().sharesValues) &&
        !unit.getLayout().isModule() &&
        (!unit.getParent() || units.contains(unit.getParent())))
      keep(unit);

  const AliasTable &aliases = chunk->getAliases();
  DenseSet<AliasTable::Index> usedAliases;
  for (size_t i = 0; i < pieces.size(); ++i) {
    TextRange range = pieces[i].range;
    const Unit *owner = chunk->getUnitAt(range.end);
    if (range.empty() || !owner)
      continue;
    Mentions mentions = findMentions(buffer.getText(), range);
    SmallVector<std::string> names =
        llvm::map_to_vector(mentions.symbols, decodeName);
    for (AliasTable::Index alias : aliases.resolve(mentions.aliases)) {
      usedAliases.insert(alias);
      llvm::append_range(names, aliases.getSymbols(alias));
    }
    for (const std::string &name : names)
      for (const Unit *scope = owner; scope; scope = scope->getParent())
        for (SymbolMap::Definition found : chunk->getSymbols().getDefinitions(
                 {scope->getTable(),
                  StringAttr::get(chunk->getContext().get(), name)}))
          if (found.unit != owner)
            keep(*found.unit);
  }
  for (AliasTable::Index alias : usedAliases)
    add(aliases.getRanges()[alias]);
  std::ranges::stable_sort(
      pieces, {}, [](const Piece &piece) { return piece.range.begin; });
}

Extract Extract::forPreview(const Query &query, Operation *subject) {
  Extract extract(query.buffer, *query.chunk);
  if (subject) {
    extract.keepFor(subject);
    if (isa<gpu::LaunchOp>(subject))
      extract.launches = {query.chunk->getUnit(subject)->getText(subject)};
  } else if (query.unit && !query.unit->isValid()) {
    extract.keep(*query.unit);
  } else {
    extract.keepAll();
    return extract;
  }
  // The occupancy of a `gpu.func` depends on how it is launched.
  if (isa_and_present<gpu::GPUFuncOp>(subject))
    if (gpu::LaunchFuncOp launch = findFirstLaunch(*query.chunk, subject))
      extract.keepFor(launch);
  extract.close();
  return extract;
}

Extract Extract::forRun(const Document &document, const RunTarget &target) {
  Extract extract(document.getBuffer(), *target.chunk);
  extract.keep(*target.chunk->getUnit(target.function));
  for (const Unit &unit : target.chunk->getUnits())
    if (!unit.isValid())
      extract.keep(unit);
  extract.close();
  for (const Unit &unit : target.chunk->getUnits())
    if (unit.isValid() && extract.units.contains(&unit))
      llvm::append_range(extract.launches, unit.getLaunches());
  return extract;
}

std::vector<TextRange> Extract::getCode() const {
  std::vector<TextRange> code;
  for (const Piece &piece : pieces)
    if (Token first = Lexer(buffer.getText(), piece.range).next())
      code.push_back({first.range.begin, piece.range.end});
  return code;
}

std::string Extract::getText() const {
  std::string text;
  Offset done = 0;
  for (const Piece &piece : pieces) {
    if (piece.range.begin < done || piece.range.empty())
      continue;
    unsigned line = buffer.getLine(piece.range.begin);
    text.append(line - buffer.getLine(done), '\n');
    text.append(piece.range.begin - std::max(done, buffer.getLineStart(line)),
                ' ');
    text += piece.text;
    done = piece.range.end;
  }
  return text + writeKernelNames(buffer, *chunk, launches);
}

uint64_t Extract::hash(Offset place) const {
  std::string tokens;
  DenseMap<StringRef, size_t> numbers;
  for (const Piece &piece : pieces) {
    Lexer lexer(buffer.getText(), piece.range);
    while (Token token = lexer.next()) {
      if (token.is(TokenKind::Value)) {
        auto [entry, isNew] = numbers.try_emplace(token.text, numbers.size());
        tokens += '%' + std::to_string(entry->second);
      } else {
        tokens += token.text;
      }
      tokens += token.range.begin == place ? '\n' : ' ';
    }
  }
  return llvm::xxh3_64bits(tokens);
}
