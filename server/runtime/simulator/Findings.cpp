//===- Findings.cpp - The faults found so far -----------------------------===//

#include "server/runtime/simulator/Findings.h"
#include "server/runtime/Text.h"
#include <map>
#include <mutex>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// A run that is stopped prints its findings from another thread.
static std::mutex mutex;
static std::map<std::pair<unsigned, std::string_view>, Event> findings;

void runtime::addFinding(const char *code, SiteId site, SiteId other,
                         const std::function<std::string()> &describe) {
  const std::vector<Site> &sites = getManifest().sites;
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = findings.try_emplace({sites[site].line, code});
  Event &finding = entry->second;
  if (!isNew) {
    ++finding.count;
    return;
  }
  finding = makeEvent(Event::Kind::Error, site, describe());
  finding.code = code;
  finding.otherLine = sites[other].line;
  finding.otherColumn = sites[other].column;
}

std::vector<Event> runtime::takeFindings() {
  std::scoped_lock lock(mutex);
  std::vector<Event> taken;
  for (auto &[key, finding] : std::exchange(findings, {})) {
    if (finding.count > 1)
      finding.message += concat(" (", finding.count, " times)");
    taken.push_back(std::move(finding));
  }
  return taken;
}

void runtime::printFindings() {
  for (const Event &finding : takeFindings())
    report(finding);
}

std::string runtime::describeSite(SiteId site) {
  const Site &place = getManifest().sites[site];
  return place.line ? concat(place.op, " on line ", place.line) : place.op;
}
