//===- Findings.h - The faults found so far -------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_FINDINGS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_FINDINGS_H

#include "server/runtime/Program.h"
#include <functional>

namespace mlir::gpulsp::runtime {

/// Counts a fault. Only the first with its code on its line is described.
/// `other` is the second op that it involves, if any.
void addFinding(const char *code, SiteId site, SiteId other,
                const std::function<std::string()> &describe);

struct Fault {
  SiteId site;
  Event event;
};
/// Those since the last call, in the order of their lines.
std::vector<Fault> takeFindings();
void printFindings();

/// Reports that `value`, which the running thread uses, is no multiple of
/// `alignment`. `what` is `an address` or the like.
void reportMisaligned(SiteId site, const char *what, uint64_t value,
                      size_t alignment);

/// Counts a fault of the running thread, as `OP by THREAD WHAT`.
void reportAccess(const char *code, SiteId site, const std::string &what);

/// `is out of bounds: ...`, for indices from `first` to `last`.
std::string describeAxis(int64_t axis, int64_t first, int64_t last,
                         int64_t size, bool isParent);

/// `memref.store on line 12`.
std::string describeSite(SiteId site);

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_FINDINGS_H
