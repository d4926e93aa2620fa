//===- TrafficReport.cpp - Notes on accesses, and totals of kernels -------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Traffic.h"
#include <algorithm>
#include <bit>
#include <cmath>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// How many times the best possible cost is worth a hint.
static constexpr double badRatio = 1.5;
/// The widest access that every chip has.
static constexpr uint32_t widestAccess = 16;

void TrafficReport::add(SiteId launch, const KernelInfo &kernel, SiteId access,
                        const TrafficTotal &total) {
  if (access)
    ofAccesses[access] += total;
  auto entry = ofKernels.try_emplace({kernel.module, kernel.name},
                                     KernelTotal{launch, {}});
  entry.first->second.total += total;
}

/// To one decimal.
static double getMean(uint64_t sum, uint64_t count) {
  return std::round(10 * double(sum) / double(count)) / 10;
}

static uint64_t countWholes(uint64_t shares) {
  return (shares + TrafficCost::whole - 1) / TrafficCost::whole;
}

static void addFigures(Event &event, const TrafficCost &cost, bool isShared) {
  std::string memory = isShared ? "workgroup" : "global";
  event.figures[memory + "Requests"] = countWholes(cost.requests);
  event.figures[memory + "Bytes"] = countWholes(cost.bytes);
  event.figures[isShared ? "wavefronts" : "sectors"] =
      countWholes(cost.transfers);
  event.figures[isShared ? "fewestWavefronts" : "fewestSectors"] =
      countWholes(cost.fewestTransfers);
}

namespace {
/// What is said of a request. Only a bad one has a label.
struct TrafficNote {
  std::string text, label;
};
} // namespace

static TrafficNote describeSectors(const TrafficCost &cost) {
  double sectors = getMean(cost.transfers, cost.requests);
  double fewest = getMean(cost.fewestTransfers, cost.requests);
  // A row that is merely misaligned costs one more.
  bool isBad = sectors >= badRatio * fewest && sectors > fewest + 1;
  return {concat("touches ", sectors, " sectors a warp, where ", fewest,
                 " would do"),
          isBad ? concat(sectors, " sectors, ", fewest, " would do") : ""};
}

static TrafficNote describeBanks(const TrafficCost &cost) {
  double ways = getMean(cost.transfers, cost.fewestTransfers);
  std::string conflict = concat(ways, "-way bank conflict");
  return {ways == 1 ? "has no bank conflict" : "has a " + conflict,
          ways >= badRatio ? conflict : ""};
}

static std::string describeAccesses(uint32_t count, uint32_t bytes) {
  return concat(count, count == 1 ? " access of " : " accesses of ", bytes,
                bytes == 1 ? " byte" : " bytes");
}

/// How to tell LLVM the alignment of `op`. `memref.assume_alignment` is no
/// sure cure, since it says nothing of the indices and strides.
static std::string describeCure(const std::string &op, uint32_t alignment) {
  std::string attribute = concat("`alignment = ", alignment, '`');
  for (const char *ending : {".load", ".store", "maskedload", "maskedstore"})
    if (op.ends_with(ending) && !op.starts_with("affine."))
      return "give it " + attribute;
  return "use vector.load or vector.store with " + attribute;
}

static void explainSplit(TrafficNote &note, const Site &site,
                         const PtxAccess &access, uint32_t addressBits) {
  uint32_t count = 0;
  access.forEachPart([&](uint32_t, uint32_t) { ++count; });
  std::string parts = describeAccesses(count, access.bytes);
  bool isUneven = count * access.bytes > access.writtenBytes;
  if (isUneven)
    parts = concat(count, " accesses of up to ", access.bytes, " bytes");
  note.text = concat("becomes ", parts, " in PTX, and ",
                     count == 1 ? "that " : "each ", note.text);

  uint32_t best = std::min(std::bit_floor(access.writtenBytes), widestAccess);
  if (count == 1 || access.alignment >= best)
    return;
  uint32_t had = 1u << std::countr_zero(addressBits | best);
  if (had > access.alignment) {
    note.text +=
        concat("; its addresses in this run were multiples of ", had,
               ", so if they always are, ", describeCure(site.op, had));
    note.label = concat(parts, ", for want of alignment = ", had);
  } else {
    note.text += concat("; a wider access needs addresses that are multiples "
                        "of ",
                        2 * access.alignment, ", which these are not");
  }
}

/// Returns whether the traffic is bad.
static bool printAccess(SiteId id, const TrafficCost &cost, bool isShared) {
  if (!cost.requests)
    return false;
  const Site &site = getManifest().sites[id];
  TrafficNote note = isShared ? describeBanks(cost) : describeSectors(cost);
  bool invitesPadding = isShared && !note.label.empty();
  auto access =
      std::ranges::find(site.ptxAccesses, isShared, &PtxAccess::isShared);
  if (access != site.ptxAccesses.end()) {
    if (access->isSplit())
      explainSplit(note, site, *access, cost.addressBits);
    else
      note.text += concat(" (PTX merges it with its neighbours, ",
                          access->bytes, " bytes at a time)");
  }
  if (invitesPadding && site.rowAlignment)
    note.text +=
        concat("; pad rows only to a multiple of ", site.rowAlignment,
               " bytes, which ", describeSite(site.alignedAccess), " needs");

  Event event = makeEvent(Event::Kind::Traffic, id, site.op + ' ' + note.text);
  event.count = countWholes(cost.requests);
  event.label = note.label;
  addFigures(event, cost, isShared);
  report(event);
  return !note.label.empty();
}

static std::string describeTotal(const TrafficCost &cost, bool isShared) {
  uint64_t requests = countWholes(cost.requests);
  return concat(requests, isShared ? " workgroup" : " global",
                requests == 1 ? " request, " : " requests, ",
                countWholes(cost.bytes), " bytes, ",
                countWholes(cost.transfers),
                isShared ? " wavefronts" : " sectors", " (fewest ",
                countWholes(cost.fewestTransfers), ')');
}

void TrafficReport::print() const {
  bool isAnyBad = false;
  for (const auto &[site, total] : ofAccesses) {
    isAnyBad |= printAccess(site, total.global, /*isShared=*/false);
    isAnyBad |= printAccess(site, total.shared, /*isShared=*/true);
  }
  for (const auto &[key, kernel] : ofKernels) {
    Event event = makeEvent(Event::Kind::Totals, kernel.firstLaunch, "");
    std::vector<std::string> parts;
    for (bool isShared : {false, true}) {
      const TrafficCost &cost =
          isShared ? kernel.total.shared : kernel.total.global;
      addFigures(event, cost, isShared);
      if (cost.requests)
        parts.push_back(describeTotal(cost, isShared));
    }
    std::string name = '@' + key.second;
    event.message = concat(name, " in all: ", joinWith(parts, "; "));
    if (isAnyBad)
      event.label = name;
    report(event);
  }
}
