//===- ChunkFindings.cpp - Findings that depend on other units ------------===//
//
// While a unit's findings are computed, it notes each symbol that is asked for.
// An edit then makes stale exactly the units that asked for what it changed.
//
//===----------------------------------------------------------------------===//

#include "passes/Analysis/Touches.h"
#include "server/document/Chunk.h"
#include "server/document/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

Finding FindingRef::get() const {
  Finding finding = *stored;
  if (unit)
    finding.mapRanges([&](TextRange own) { return unit->toFile(own); });
  return finding;
}

void Chunk::Changes::add(const Unit &unit) {
  for (StringAttr name : unit.definedNames)
    definitions.insert({unit.table, name});
  for (StringAttr name : unit.mentionedNames)
    users.insert({unit.table, name});
  units.insert(&unit);
}

void Chunk::refresh(Unit &unit, Unit::Cache &cache, Checker compute) {
  SmallVector<Part, 1> parts =
      cache.staleOp ? SmallVector<Part, 1>{Part(cache.staleOp, cache.staleOp)}
                    : unit.getParts();
  if (parts.size() > 1)
    unit.index.prepareSearches();
  SmallVector<std::pair<std::vector<Finding>, Watched>, 1> results(
      parts.size());
  context->forEach(parts.size(), unit.layout.range.size(), [&](size_t i) {
    auto &[found, watched] = results[i];
    SymbolMap::View view(symbols, &watched);
    compute(unit, parts[i], view, found);
  });

  for (auto &[found, watched] : results) {
    for (Finding &finding : found) {
      finding.mapRanges([&](TextRange range) { return unit.fromFile(range); });
      cache.findings.push_back(std::move(finding));
    }
    unit.watched.definitions.insert_range(watched.definitions);
    unit.watched.users.insert_range(watched.users);
  }
  cache.isStale = false;
  cache.staleOp = nullptr;
}

void Chunk::verifySymbols(Unit &unit) {
  std::atomic<bool> hasDirectLookups = false;
  auto verifyPart = [&](const Unit &, const Part &part, SymbolIndex &view,
                        std::vector<Finding> &found) {
    SymbolVerdict verdict = verifySymbolUses(*context, unit, part, view);
    found = std::move(verdict.errors);
    if (verdict.hasDirectLookups)
      hasDirectLookups = true;

    if (part.ops.begin()->getParentOp() != unit.table)
      return;
    for (Operation *op : llvm::make_pointer_range(part.ops)) {
      StringAttr name = getDefinedName(op);
      if (!name)
        continue;
      view.lookupSymbolIn(unit.table, name);
      if (symbols.getDefinitions({unit.table, name}).front().op != op)
        found.push_back({Severity::Error, codes::verify, unit.getText(op).name,
                         llvm::formatv("redefinition of symbol named '{0}'",
                                       name.getValue())});
    }
  };
  refresh(unit, unit.symbolErrors, verifyPart);
  unit.verifiesAcrossUnits |= hasDirectLookups;
}

void Chunk::propagate(Changes changes) {
  auto overlaps = [](const auto &watched, const auto &changed) {
    auto has = [](const auto &set) {
      return [&](SymbolKey key) { return set.contains(key); };
    };
    if (watched.empty())
      return false;
    return watched.size() < changed.size()
               ? llvm::any_of(watched, has(changed))
               : llvm::any_of(changed, has(watched));
  };
  auto mayHaveBeenCured = [&](const Unit &unit) {
    return unit.state == Unit::State::Invalid &&
           llvm::any_of(changes.definitions, [&](SymbolKey key) {
             return llvm::is_contained(unit.mentionedNames, key.second);
           });
  };

  // A unit whose own verifier looks at others may itself turn valid or invalid.
  std::vector<Unit *> stale;
  while (!changes.units.empty()) {
    Changes next;
    stale.clear();
    for (const std::unique_ptr<Unit> &unit : units) {
      // A changed unit has seen to its own caches.
      if (!changes.units.contains(unit.get()) &&
          (overlaps(unit->watched.definitions, changes.definitions) ||
           overlaps(unit->watched.users, changes.users) ||
           mayHaveBeenCured(*unit) || unit->endsBlock)) {
        unit->symbolErrors.clear();
        unit->checks.clear();
        unit->watched = {};
        if (unit->hasIR() && !unit->layout.isModule() &&
            (unit->verifiesAcrossUnits || unit->endsBlock ||
             !unit->isValid())) {
          Unit::State before = unit->state;
          symbols.remove(*unit);
          verify(unit.get());
          symbols.add(*unit);
          if (unit->state != before)
            next.add(*unit);
        }
      }
      if (unit->isValid() && unit->symbolErrors.isStale)
        stale.push_back(unit.get());
    }
    changes = std::move(next);
  }
  forEach(stale, [&](size_t i) { verifySymbols(*stale[i]); });
}

void Chunk::runChecks(Checker checker) {
  std::vector<Unit *> stale;
  for (const std::unique_ptr<Unit> &unit : units)
    if (unit->checks.isStale && unit->isValid() && !unit->layout.isModule())
      stale.push_back(unit.get());

  forEach(stale, [&](size_t i) {
    Unit::Cache &checks = stale[i]->checks;
    if (checks.staleOp &&
        checks.staleTouches != hashPendingTouches(checks.staleOp))
      checks.clear();
    refresh(*stale[i], checks,
            [&](const Unit &unit, const Part &part, SymbolIndex &view,
                std::vector<Finding> &found) {
              Outcome outcome = context->run([&] {
                checker(unit, part, view, found);
                return success();
              });
              if (outcome.crashed)
                found.push_back({Severity::Error, codes::verify,
                                 unit.getText(&*part.ops.begin()).name,
                                 describeSilentFailure(outcome, "analysing")});
            });
  });
}

void Chunk::forgetChecks() {
  for (const std::unique_ptr<Unit> &unit : units)
    unit->checks.clear();
}

void Chunk::forEachFinding(function_ref<void(FindingRef)> visit) const {
  for (const Finding &error : aliases.getErrors())
    visit({&error, nullptr});
  for (const std::unique_ptr<Unit> &unit : units) {
    // The alias has its own error, and this one only follows from it.
    if (unit->error && !aliases.isAnyBroken(unit->usedAliases))
      visit({&*unit->error, unit.get()});
    if (!unit->isValid())
      continue;
    for (const Unit::Cache *cache : {&unit->symbolErrors, &unit->checks})
      for (const Finding &finding : cache->findings)
        visit({&finding, unit.get()});
  }
}
