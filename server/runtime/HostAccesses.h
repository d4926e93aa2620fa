//===- HostAccesses.h - Checking what the host touches --------------------===//

#ifndef GPULSP_SERVER_RUNTIME_HOSTACCESSES_H
#define GPULSP_SERVER_RUNTIME_HOSTACCESSES_H

#include "server/runtime/MemRefs.h"
#include "server/runtime/Program.h"

/// Compiled code sets this before it calls a function that takes no site, such
/// as `free` or `printMemrefF32`.
extern "C" mlir::gpulsp::runtime::SiteId gpulspHostSite;

namespace mlir::gpulsp::runtime {

/// Reports it, and returns false, if the op at `site` uses bytes that are freed
/// or are past the end of their allocation.
bool checkAllocated(SiteId site, Bytes bytes);

/// Checks an access of all elements by the op at `gpulspHostSite`.
void checkHostAccess(const MemRefView &memref, uint32_t flags);

/// To be called before memory or work is added or taken away.
void closeHostWindows();

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_HOSTACCESSES_H
