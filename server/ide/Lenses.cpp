//===- Lenses.cpp - What is offered above a launch ------------------------===//

#include "server/ide/Lenses.h"
#include "server/ide/FortranLenses.h"
#include "server/ide/LaunchSummary.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Editors ask for the lenses of the whole file after every keystroke.
static constexpr size_t maxDetailedLaunches = 100;

static Lens createLens(const OpText &launch, std::string title,
                       StringRef command) {
  return {launch.name, std::move(title), {command, launch.name.begin}};
}

static Lens createSummary(const Unit &unit, const OpText &launch,
                          const Settings &settings) {
  Lens lens = createLens(
      launch, summarizeLaunch(unit, cast<gpu::LaunchOp>(launch.op), settings),
      commands::preview);
  lens.kind = Lens::Kind::Summary;
  return lens;
}

std::vector<Lens> gpulsp::getLenses(const Document &document,
                                    const Settings &settings, Offset focus) {
  std::vector<std::pair<const Unit *, OpText>> launches;
  for (const Chunk &chunk : document.getChunks())
    for (const Unit &unit : chunk.getUnits())
      if (unit.isValid())
        for (const OpText &launch : unit.getLaunches())
          launches.emplace_back(&unit, launch);

  size_t nearest =
      llvm::partition_point(
          launches,
          [&](const auto &entry) { return entry.second.name.begin < focus; }) -
      launches.begin();
  size_t end =
      std::min(launches.size(), std::max(nearest + maxDetailedLaunches / 2,
                                         maxDetailedLaunches));
  size_t begin = end - std::min(end, maxDetailedLaunches);

  std::vector<Lens> lenses;
  for (auto [i, entry] : llvm::enumerate(launches)) {
    const auto &[unit, launch] = entry;
    if (i < begin || i >= end) {
      lenses.push_back(createLens(launch, "", commands::preview));
      lenses.back().kind = Lens::Kind::Summary;
      continue;
    }
    lenses.push_back(createLens(launch, previewTitle.str(), commands::preview));
    lenses.push_back(createLens(launch, outlineTitle.str(), commands::outline));
    lenses.push_back(createSummary(*unit, launch, settings));
  }
  addFortranLenses(document, settings, focus, lenses);
  return lenses;
}

std::optional<Lens> gpulsp::resolveLens(const Query &query) {
  gpu::LaunchOp launch = query.findLaunch();
  if (!launch)
    return std::nullopt;
  const Unit &unit = *query.chunk->getUnit(launch);
  return createSummary(unit, unit.getText(launch), query.settings);
}

void ShownLenses::follow(TextChange change) {
  for (Lens &lens : lenses) {
    lens.range = change.follow(lens.range);
    lens.command.position = lens.range.begin;
  }
}

ArrayRef<Lens> ShownLenses::update(const Document &document,
                                   std::vector<Lens> fresh) {
  for (Lens &lens : lenses) {
    Offset place = lens.range.begin;
    const Unit *unit = document.getChunkAt(place).getUnitAt(place);
    if (!unit || unit->isValid() || lens.range.empty() ||
        (lens.title.empty() && lens.kind == Lens::Kind::Resources))
      continue;
    if (lens.title.empty())
      lens.title = "Its function has an error";
    fresh.push_back(std::move(lens));
  }
  lenses = std::move(fresh);
  std::ranges::stable_sort(lenses, {}, &Lens::kind);
  return lenses;
}

void ShownLenses::resolve(const Lens &resolved) {
  for (Lens &lens : lenses)
    if (lens.range == resolved.range && lens.kind == resolved.kind)
      lens = resolved;
}
