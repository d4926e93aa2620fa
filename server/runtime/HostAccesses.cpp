//===- HostAccesses.cpp - Checking what the host touches ------------------===//
//
// Each load and store of the host has a window: addresses at which it is
// right, until memory is allocated or freed or the device is given work.
// Only an access outside its window is looked at.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/HostAccesses.h"
#include "server/runtime/Allocations.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

extern "C" {
SiteId gpulspHostSite;
HostWindow gpulspHostWindows[HostWindow::count];
}

static std::vector<HostWindow *> openWindows;

/// A store that fills memory for the first time makes its window grow, and the
/// back end is told later.
static struct {
  const char *firstUnnoted, *limit;
} growths[HostWindow::count];

static void noteGrowth(const HostWindow &window) {
  auto &[first, limit] = growths[&window - gpulspHostWindows];
  if (limit && first < window.end)
    getBackend().noteHostWrite({first, size_t(window.end - first)});
  first = window.end;
}

static void noteAllGrowth() {
  for (HostWindow *window : openWindows)
    noteGrowth(*window);
}

void runtime::closeHostWindows() {
  noteAllGrowth();
  for (HostWindow *window : openWindows) {
    *window = {};
    growths[window - gpulspHostWindows] = {};
  }
  openWindows.clear();
}

/// Keeps one access from being counted twice.
static SiteId siteOffAxis;

extern "C" void gpulspReportHostAxis(SiteId site, int64_t axis, int64_t first,
                                     int64_t last, int64_t size,
                                     int64_t isParent) {
  std::string message = concat(getManifest().sites[site].op, " on the host ",
                               describeAxis(axis, first, last, size, isParent));
  // All but a near miss could damage the runtime's own memory.
  if (first < 0 || last >= size + 8)
    fail(site, message, "out-of-bounds");
  addFinding("out-of-bounds", site, 0, [&] { return message; });
  siteOffAxis = site;
}

static bool checkWithin(SiteId site, Bytes bytes,
                        const Allocation &allocation) {
  const std::vector<Site> &sites = getManifest().sites;
  if (std::optional<SiteId> freedAt = allocation.freedAt) {
    addFinding("out-of-bounds", site, *freedAt, [&] {
      return concat(sites[site].op, " uses memory that was freed on line ",
                    sites[*freedAt].line);
    });
    return false;
  }
  if (bytes.end <= allocation.data + allocation.size)
    return true;
  if (site && std::exchange(siteOffAxis, 0) == site)
    return false;
  addFinding("out-of-bounds", site, allocation.site, [&] {
    return concat(sites[site].op, " is outside the memory that was allocated: ",
                  "it reaches byte ", bytes.end - allocation.data - 1, " of ",
                  allocation.size);
  });
  return false;
}

bool runtime::checkAllocated(SiteId site, Bytes bytes) {
  Allocation *allocation = bytes.size() ? findAllocation(bytes.begin) : nullptr;
  return !allocation || checkWithin(site, bytes, *allocation);
}

/// Returns a window around `bytes`; an empty one after a fault.
static Bytes checkHostBytes(SiteId site, Bytes bytes, uint32_t flags) {
  Bytes extent;
  Allocation *allocation = findAllocation(bytes.begin, &extent);
  if (allocation && !checkWithin(site, bytes, *allocation))
    return {};
  if (!allocation || allocation->kind != Allocation::Kind::Device)
    return extent & getBackend().checkHostOrder(site, bytes, flags);
  addFinding("device-memory", site, allocation->site, [&] {
    return concat(getManifest().sites[site].op, " on the host ",
                  flags & Writes ? "writes" : "reads", " the memory of ",
                  describeSite(allocation->site),
                  ", which only the device can use; copy it with gpu.memcpy, "
                  "or allocate it host_shared");
  });
  return {};
}

/// Returns a window around `bytes`.
static Bytes checkWritten(SiteId site, Bytes bytes) {
  std::optional<Bytes> readable = getBackend().findReadable(bytes);
  if (!readable) {
    noteAllGrowth();
    readable = getBackend().findReadable(bytes);
  }
  if (!readable)
    addFinding("uninitialized-read", site, 0, [&] {
      return getManifest().sites[site].op +
             " on the host reads a part of a kernel's results that nothing has "
             "written";
    });
  return readable.value_or(Bytes());
}

extern "C" void gpulspCheckHostAccess(SiteId site, const char *address,
                                      size_t size, uint32_t flags,
                                      HostWindow *window) {
  Bytes bytes(address, size);
  if (!size || (address >= window->begin && bytes.end <= window->end))
    return;
  auto &growth = growths[window - gpulspHostWindows];
  if (address == window->end && bytes.end <= growth.limit) {
    window->end = bytes.end;
    return;
  }
  noteGrowth(*window);
  Bytes safe = checkHostBytes(site, bytes, flags);
  growth = {};
  if (flags & Reads && !(flags & IsCopy))
    safe = safe & checkWritten(site, bytes);
  if (flags & Writes) {
    Bytes noted = safe & getBackend().noteHostWrite(bytes);
    if (safe.size() && noted.end < safe.end && noted.end <= bytes.end) {
      growth = {bytes.end, safe.end};
      noted = {noted.end == bytes.end ? noted.begin : address, 0};
      noted.end = bytes.end;
    }
    safe = noted;
  }
  if (!safe.size())
    return;
  if (!window->end)
    openWindows.push_back(window);
  *window = {safe.begin, safe.end};
}

/// A function of a library is given `address`, and may write there unseen.
extern "C" void gpulspExposeToLibrary(const char *address) {
  if (Allocation *allocation = findAllocation(address);
      allocation && !allocation->freedAt && allocation->size)
    getBackend().noteHostWrite({allocation->data, allocation->size});
}

void runtime::checkHostAccess(const MemRefView &memref, uint32_t flags) {
  if (!getManifest().checksHost)
    return;
  memref.forEachRun([&](char *run, int64_t count) {
    gpulspCheckHostAccess(gpulspHostSite, run, count * memref.elementBytes,
                          flags, &gpulspHostWindows[bool(flags & Writes)]);
  });
}
