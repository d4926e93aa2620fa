//===- RaceMessages.cpp - Saying what races, and why ----------------------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/RaceCheck.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

std::string RaceCheck::describeEarlier() const {
  uint32_t owner = findBlock(*racing);
  const Launch &other = core.findLaunch(owner);
  std::string text = describeSite(racing->site);
  if (other.kernel && thread)
    text += " by " + other.describe(owner, racing->thread);
  if (&other == &launch)
    return racing->isInFlight() ? text + ", which has not waited for its copy"
                                : text;
  if (!thread)
    return text + (now.epoch ? ", which it does not wait for"
                             : ", which the host has not waited for");
  if (other.kernel) {
    unsigned line = getManifest().sites[other.site].line;
    text += line ? concat(" of the launch on line ", line) : " of a launch";
  }
  return text + ", which this launch does not wait for";
}

/// Empty unless the two threads did communicate, or tried to.
std::string RaceCheck::describeCure() const {
  if (racing->isInFlight())
    return "";
  bool areStrong = now.isStrong() && racing->isStrong();
  if (areStrong && !areInScope(*racing))
    return "; the scope of one leaves out the other's thread";

  uint32_t owner = findBlock(*racing);
  const char *fence =
      owner == block ? "a fence" : "a fence for the whole device";
  std::vector<std::string> cures;
  for (const Point &point : core.order.findGaps(owner, *racing, after)) {
    std::string op = describeSite(point.site);
    std::string cure =
        point.gap == NarrowScope ? concat("the scope of ", op, " is too narrow")
        : point.gap == NoChange
            ? op + " signals nothing, as it leaves the value as it was"
            : concat(fence, " is missing ",
                     point.gap == NoAcquire ? "after " : "before ", op);
    if (!std::ranges::count(cures, cure))
      cures.push_back(cure);
  }
  if (!cures.empty())
    return "; " + joinWith(cures, ", and ");
  return areStrong ? "; being volatile orders nothing; if either value will "
                     "do, load atomically"
                   : "";
}

void RaceCheck::report(const std::function<std::string()> &subject) const {
  // Whichever ran first here, the finding goes on a kernel's load.
  bool isOnEarlier =
      thread && !racing->writes() && core.findLaunch(findBlock(*racing)).kernel;
  SiteId site = now.site, other = racing->site;
  if (isOnEarlier)
    std::swap(site, other);
  addFinding("data-race", site, other, [&] {
    return concat(subject(), " races with ", describeEarlier(), describeCure());
  });
}
