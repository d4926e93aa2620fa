//===- Findings.cpp - The faults found so far -----------------------------===//

#include "server/runtime/simulator/Findings.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Block.h"
#include <map>
#include <mutex>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// A run that is stopped prints its findings from another thread.
static std::mutex mutex;
static std::map<std::pair<unsigned, std::string_view>, Fault> findings;

void runtime::addFinding(const char *code, SiteId site, SiteId other,
                         const std::function<std::string()> &describe) {
  const std::vector<Site> &sites = getManifest().sites;
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = findings.try_emplace({sites[site].line, code});
  Event &finding = entry->second.event;
  if (!isNew) {
    ++finding.count;
    return;
  }
  entry->second.site = site;
  finding = makeEvent(Event::Kind::Error, site, describe());
  finding.code = code;
  finding.otherLine = sites[other].line;
  finding.otherColumn = sites[other].column;
}

std::vector<Fault> runtime::takeFindings() {
  std::scoped_lock lock(mutex);
  std::vector<Fault> taken;
  for (auto &[key, finding] : std::exchange(findings, {})) {
    if (uint64_t count = finding.event.count; count > 1)
      finding.event.message += concat(" (", count, " times)");
    taken.push_back(std::move(finding));
  }
  return taken;
}

void runtime::printFindings() {
  for (const Fault &finding : takeFindings())
    report(finding.event);
}

std::string runtime::describeSite(SiteId site) {
  const Site &place = getManifest().sites[site];
  return place.line ? concat(place.op, " on line ", place.line) : place.op;
}

std::string runtime::describeAxis(int64_t axis, int64_t first, int64_t last,
                                  int64_t size, bool isParent) {
  return concat("is out of bounds: it reaches index ",
                first < 0 || first >= size ? first : last, " of axis ", axis,
                isParent ? " of the memref that it has a subview of" : "",
                ", whose size is ", size);
}

void runtime::reportAccess(const char *code, SiteId site,
                           const std::string &what) {
  Block &block = *currentThread->block;
  block.requireOrder();
  addFinding(code, site, 0, [&] {
    return concat(getManifest().sites[site].op, " by ",
                  block.describe(block.number, currentThread->id), ' ', what);
  });
}

void runtime::reportMisaligned(SiteId site, const char *what, uint64_t value,
                               size_t alignment) {
  reportAccess("misaligned", site,
               concat("needs ", what, " that is a multiple of ", alignment,
                      " bytes, but is ", value % alignment, " past one"));
}
