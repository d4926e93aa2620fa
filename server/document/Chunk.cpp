//===- Chunk.cpp - Keep a chunk's units up with its text ------------------===//

#include "server/document/Chunk.h"
#include "server/document/Patch.h"
#include "server/text/Lexer.h"

using namespace mlir;
using namespace mlir::gpulsp;

Chunk::~Chunk() {
  // A module must not take its children's ops with it.
  for (std::unique_ptr<Unit> &unit : units)
    unit->detach();
}

Chunk::Position Chunk::findUnitAfter(Offset offset) const {
  return llvm::partition_point(units, [&](const std::unique_ptr<Unit> &unit) {
    return unit->layout.range.begin <= offset;
  });
}

Chunk::Position Chunk::findUnitFrom(Offset offset) const {
  return offset ? findUnitAfter(offset - 1) : units.begin();
}

const Unit *Chunk::getUnitAt(Offset cursor) const {
  auto after = findUnitAfter(cursor);
  const Unit *unit = after == units.begin() ? nullptr : after[-1].get();
  while (unit && !unit->getRange().touches(cursor))
    unit = unit->parent;
  return unit;
}

void Chunk::forEach(ArrayRef<Unit *> some, function_ref<void(size_t)> work) {
  size_t bytes = 0;
  for (Unit *unit : some)
    bytes += unit->layout.range.size();
  // A unit with much of the work can share the cores out among its own parts.
  auto isLarge = [&](size_t i) {
    Offset size = some[i]->layout.range.size();
    return size >= environment.hugeUnitSize && size > bytes / 4;
  };
  size_t bytesLeft = bytes;
  for (size_t i : llvm::make_filter_range(llvm::seq(some.size()), isLarge)) {
    work(i);
    bytesLeft -= some[i]->layout.range.size();
  }
  context->forEach(some.size(), bytesLeft, [&](size_t i) {
    if (!isLarge(i))
      work(i);
  });
}

bool Chunk::chooseContext() {
  uint64_t now = aliases.getNamedTypes();
  for (const std::unique_ptr<Unit> &unit : units)
    now += unit->namedTypes;
  // The body of a named type may be written with aliases.
  if (now)
    now += aliases.getHash();
  if (now == namedTypes)
    return true;
  if (llvm::any_of(units, [](const auto &unit) { return unit->table; }))
    return false;

  namedTypes = now;
  root = nullptr;
  context = now ? std::make_shared<Context>(environment.registry,
                                            /*hasNamedTypes=*/true)
                : environment.sharedContext;
  root = ModuleOp::create(UnknownLoc::get(context->get()));
  return true;
}

uint64_t Chunk::getCrashKey(const Unit &unit) {
  // A verifier may crash on an op only in some modules.
  llvm::hash_code key = llvm::hash_value(unit.aliasKey);
  for (const Unit *around = &unit; around; around = around->parent)
    key = llvm::hash_combine(key, around->textHash);
  return key;
}

void Chunk::rememberCrashes(ArrayRef<Unit *> some) {
  for (Unit *unit : some)
    if (unit->hasCrashed)
      environment.crashes.try_emplace(getCrashKey(*unit), *unit->error);
}

void Chunk::parse(ArrayRef<Unit *> fresh, ArrayRef<Mentions> mentions) {
  DenseSet<StringRef> dialects;
  for (const Mentions &some : mentions)
    for (StringRef name : some.dialects)
      if (dialects.insert(name).second)
        context->loadDialects(name);

  forEach(fresh, [&](size_t i) {
    Unit &unit = *fresh[i];
    unit.bindNames(*context, mentions[i], aliases);
    auto crash = environment.crashes.find(getCrashKey(unit));
    unit.hasCrashed = crash != environment.crashes.end();
    if (unit.hasCrashed)
      unit.error = crash->second;
    else
      unit.parse(*context, aliases, mentions[i].hazard);
  });
  for (Unit *unit : fresh)
    environment.bytesParsed += unit->layout.range.size();
  rememberCrashes(fresh);
}

void Chunk::verify(ArrayRef<Unit *> some) {
  forEach(some, [&](size_t i) {
    Unit &unit = *some[i];
    if (unit.hasIR())
      unit.verify(*context);
    else
      unit.edit.reset();
    unit.symbolErrors.clear();
    unit.checks.clear();
  });
  rememberCrashes(some);
}

void Chunk::relayout(ChunkLayout layout) {
  StringRef text = environment.buffer.getText();
  if (!context) {
    if (!environment.sharedContext)
      environment.sharedContext =
          std::make_shared<Context>(environment.registry);
    context = environment.sharedContext;
    root = ModuleOp::create(UnknownLoc::get(context->get()));
  }
  range = layout.range;
  isBalanced = layout.isBalanced;
  bool haveAliasesChanged = aliases.assign(text, layout.aliases);

  // Units are found again by their text. Those that keep their order too keep
  // their findings, unless what they depend on has changed.
  std::vector<std::unique_ptr<Unit>> old = std::exchange(units, {});
  DenseMap<uint64_t, SmallVector<unsigned, 1>> byText;
  for (unsigned position = old.size(); position--;) {
    old[position]->detach();
    byText[old[position]->textHash].push_back(position);
  }

  Changes changes;
  std::vector<Unit *> fresh;
  DenseSet<Unit *> moved;
  unsigned nextInOrder = 0;
  for (const UnitLayout &unitLayout : layout.units) {
    Unit *parent =
        unitLayout.parent < 0 ? nullptr : units[unitLayout.parent].get();
    auto unit = std::make_unique<Unit>(environment.buffer, unitLayout,
                                       environment.hugeUnitSize);
    auto same = byText.find(unit->textHash);
    if (same != byText.end() && !same->second.empty()) {
      unsigned position = same->second.pop_back_val();
      Unit &kept = *old[position];
      uint64_t oldKey = kept.aliasKey;
      kept.layout = unitLayout;
      kept.resolveAliases(aliases);
      if (kept.aliasKey == oldKey && !kept.hasCrashed) {
        if (position < nextInOrder || kept.parent != parent ||
            moved.contains(parent)) {
          moved.insert(&kept);
          changes.add(kept);
        }
        nextInOrder = std::max(nextInOrder, position + 1);
        unit = std::move(old[position]);
      }
    }
    if (!unit->table) {
      fresh.push_back(unit.get());
      moved.insert(unit.get());
    }
    unit->parent = parent;
    units.push_back(std::move(unit));
  }
  for (std::unique_ptr<Unit> &gone : old)
    if (gone)
      changes.add(*gone);
  old.clear();

  std::vector<Mentions> mentions(fresh.size());
  forEach(fresh, [&](size_t i) { mentions[i] = fresh[i]->scan(); });
  if (!chooseContext()) {
    units.clear();
    aliases = AliasTable();
    return relayout(std::move(layout));
  }
  for (StringRef dialect : aliases.getDialects())
    context->loadDialects(dialect);
  parse(fresh, mentions);
  mentions = {};

  if (haveAliasesChanged) {
    llvm::BitVector areSound(aliases.getRanges().size());
    for (const std::unique_ptr<Unit> &unit : units)
      if (unit->hasIR())
        for (AliasTable::Index alias : unit->usedAliases)
          areSound.set(alias);
    aliases.validate(text, *context, areSound);
  }

  std::vector<Unit *> unverified;
  for (const std::unique_ptr<Unit> &unit : units) {
    Operation *table = unit->parent ? unit->parent->getModuleOp() : getRoot();
    Block &block = table->getRegion(0).front();
    unit->attach(*context, block, block.end());
    if (!moved.contains(unit.get()))
      continue;
    // While it is empty: its verifier would go through all its children.
    if (unit->layout.isModule())
      verify(unit.get());
    else
      unverified.push_back(unit.get());
  }
  verify(unverified);

  symbols.reset(getRoot());
  for (const std::unique_ptr<Unit> &unit : units) {
    symbols.add(*unit);
    if (moved.contains(unit.get()))
      changes.add(*unit);
  }
  propagate(std::move(changes));
}

void Chunk::shift(TextChange change) {
  range = {range.begin > change.before.begin ? change.follow(range.begin)
                                             : range.begin,
           change.follow(range.end)};
  aliases.follow(change);
  auto after = findUnitFrom(change.before.end);
  for (Unit *unit = after == units.begin() ? nullptr : after[-1].get(); unit;
       unit = unit->parent) {
    unit->layout.range = change.follow(unit->layout.range);
    if (unit->layout.isModule())
      unit->layout.footer = change.follow(unit->layout.footer);
  }
  for (const std::unique_ptr<Unit> &unit :
       llvm::make_range(after, units.cend())) {
    UnitLayout &layout = unit->layout;
    layout.range = layout.range.shifted(change.getGrowth());
    if (layout.isModule())
      layout.footer = layout.footer.shifted(change.getGrowth());
  }
}

bool Chunk::replaceUnit(size_t position) {
  Unit &old = *units[position];
  auto unit = std::make_unique<Unit>(environment.buffer, old.layout,
                                     environment.hugeUnitSize);
  Mentions mentions = unit->scan();
  if (unit->namedTypes != old.namedTypes)
    return false;
  unit->parent = old.parent;
  parse(unit.get(), mentions);

  Block &block = old.table->getRegion(0).front();
  Block::iterator before = block.end();
  for (const std::unique_ptr<Unit> &later : llvm::drop_begin(units, position)) {
    if (later->table == old.table && !later->ops.empty()) {
      before = later->ops.front()->getIterator();
      break;
    }
    if (old.parent && later->layout.range.begin > old.parent->getRange().end)
      break;
  }
  unit->attach(*context, block, before);
  units[position] = std::move(unit);
  verify(units[position].get());
  return true;
}

bool Chunk::isInComments(TextChange change) const {
  const TextBuffer &buffer = environment.buffer;
  TextRange lines = {buffer.getLineAt(change.before.begin).begin,
                     change.newEnd};
  bool insertsWholeLines =
      change.before == TextRange{lines.begin, lines.begin} &&
      buffer.getLineAt(lines.end).begin == lines.end;
  if (!insertsWholeLines)
    lines.end = std::max(lines.end, buffer.getLineAt(lines.end).end);
  TextRange before = {lines.begin,
                      static_cast<Offset>(lines.end - change.getGrowth())};
  // A byte order mark is skipped only at the very start.
  if (!isBalanced || !range.contains(before) ||
      buffer.getText().substr(lines.end).starts_with(byteOrderMark) ||
      !hasOnlyComments(buffer.getText(), lines))
    return false;

  auto overlaps = [&](TextRange piece) {
    return piece.begin < before.end && before.begin <= piece.end;
  };
  auto after = findUnitFrom(before.end);
  for (const Unit *unit = after == units.begin() ? nullptr : after[-1].get();
       unit; unit = unit->parent)
    if (overlaps(unit->layout.range) ||
        (unit->layout.isModule() && overlaps(unit->layout.footer)))
      return false;
  return llvm::none_of(aliases.getRanges(), overlaps);
}

bool Chunk::adoptLayout(const ChunkLayout &layout) {
  if (layout.range != range || layout.units.size() != units.size() ||
      aliases.getRanges() != ArrayRef(layout.aliases))
    return false;
  for (auto [unit, now] : llvm::zip_equal(units, layout.units)) {
    unit->layout.isClosed = now.isClosed;
    if (unit->layout != now)
      return false;
  }
  isBalanced = layout.isBalanced;
  return true;
}

std::optional<Chunk::UnitEdit> Chunk::findUnitEdit(TextChange change) {
  auto after = findUnitFrom(change.before.begin);
  if (after == units.begin())
    return std::nullopt;
  Unit &unit = *after[-1];
  const UnitLayout &layout = unit.layout;
  if (layout.kind != UnitLayout::Kind::Operations || layout.sharesValues ||
      layout.fileLevelItem || change.before.end >= layout.range.end)
    return std::nullopt;

  std::unique_ptr<Patch> patch = Patch::find(unit, change);
  TextRange edited = {layout.range.begin, change.follow(layout.range.end)};
  bool keepsLayout =
      layout.isClosed &&
      (patch ? patch->keepsLayout()
             : remainsOneUnit(environment.buffer.getText(), edited, change));
  return UnitEdit{static_cast<size_t>(after - units.begin() - 1),
                  std::move(patch), keepsLayout};
}

bool Chunk::apply(UnitEdit edit) {
  Unit *unit = units[edit.position].get();
  unit->textHash = unit->hashText();
  Changes changes;
  changes.add(*unit);
  symbols.remove(*unit);
  if (edit.patch && edit.patch->apply(*context, aliases)) {
    environment.bytesParsed += edit.patch->getBytesParsed();
    rememberCrashes(unit);
  } else if (!replaceUnit(edit.position)) {
    // So that the next layout does not take its old IR for its new text.
    unit->textHash = 0;
    return false;
  }
  symbols.add(*units[edit.position]);
  changes.add(*units[edit.position]);
  propagate(std::move(changes));
  return true;
}
