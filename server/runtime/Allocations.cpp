//===- Allocations.cpp - What the program has allocated and freed ---------===//

#include "server/runtime/Allocations.h"
#include "server/runtime/HostAccesses.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include <cstdlib>
#include <deque>
#include <map>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static std::map<const char *, Allocation> allocations;

Allocation *runtime::findAllocation(const char *address, Bytes *extent) {
  Bytes around = Bytes::getAll();
  Allocation *found = nullptr;
  auto next = allocations.upper_bound(address);
  if (next != allocations.end())
    around.end = next->first;
  if (next != allocations.begin()) {
    Allocation &last = std::prev(next)->second;
    around.begin = last.data + last.size + Allocation::paddingBytes;
    if (address < around.begin) {
      found = &last;
      around = {last.data, last.size};
    }
  }
  if (extent)
    *extent = around;
  return found;
}

static char *addAllocation(const Allocation &added) {
  closeHostWindows();
  // A GPU's driver hands out freed addresses again.
  auto first = allocations.lower_bound(added.data);
  if (first != allocations.begin())
    if (Allocation &last = std::prev(first)->second;
        last.data + last.size > added.data)
      --first;
  allocations.erase(first, allocations.lower_bound(added.data + added.size));
  allocations.insert_or_assign(added.data, added);
  return added.data;
}

/// Aligned like device memory, so that the sectors which a warp touches do not
/// depend on the heap.
char *runtime::allocateOnHeap(SiteId site, size_t bytes) {
  void *data;
  if (bytes > PTRDIFF_MAX ||
      posix_memalign(&data, 256, bytes + Allocation::paddingBytes))
    fail(site, concat("cannot allocate ", bytes, " bytes of host memory"));
  return addAllocation(
      {Allocation::Kind::Heap, static_cast<char *>(data), bytes, site});
}

char *runtime::allocateOnGpu(SiteId site, size_t bytes, bool hostShared) {
  using enum Allocation::Kind;
  return addAllocation({hostShared ? Shared : Device,
                        getBackend().allocate(site, bytes, hostShared), bytes,
                        site});
}

/// Roughly the memory that it takes to keep the addresses of `bytes`: the pages
/// at both ends, the page tables, and the records.
static size_t getCostOfKeeping(size_t bytes) {
  return std::min<size_t>(bytes, 8192) + bytes / 512 + 512;
}

/// Keeps freed addresses from being used again, until much more has been freed.
static void quarantine(const Allocation &freed) {
  constexpr size_t maxCost = 32 << 20;
  static std::deque<Bytes> kept;
  static size_t cost;
  for (; !kept.empty() && cost > maxCost; kept.pop_front()) {
    auto *oldest = const_cast<char *>(kept.front().begin);
    cost -= getCostOfKeeping(kept.front().size());
    getBackend().forgetFreed(oldest);
    allocations.erase(oldest);
    std::free(oldest);
  }
  kept.emplace_back(freed.data, freed.size);
  cost += getCostOfKeeping(freed.size);
  getBackend().noteFreed(*freed.freedAt, freed.data, freed.size);

  static const size_t pageBytes = sysconf(_SC_PAGESIZE);
  size_t head = -uintptr_t(freed.data) % pageBytes;
  if (freed.size >= head + pageBytes)
    madvise(freed.data + head, (freed.size - head) / pageBytes * pageBytes,
            MADV_DONTNEED);
}

static void markFreed(SiteId site, Allocation &allocation) {
  closeHostWindows();
  allocation.freedAt = site;
  bool isHeap = allocation.kind == Allocation::Kind::Heap;
  if (!getManifest().checksHost) {
    char *data = allocation.data;
    allocations.erase(data);
    if (isHeap)
      std::free(data);
  } else if (isHeap) {
    quarantine(allocation);
  }
}

/// The allocation at `data`, unless the op at `site` cannot free it.
static Allocation *findFreeable(SiteId site, char *data, bool isHeapOp) {
  using enum Allocation::Kind;
  auto refuse = [&](const char *code, SiteId other, const auto &...what) {
    addFinding(code, site, other,
               [&] { return concat(getManifest().sites[site].op, what...); });
    return nullptr;
  };
  Allocation *found = findAllocation(data);
  if (!found || found->data != data)
    return refuse(isHeapOp ? "out-of-bounds" : "device-memory", 0,
                  " of memory that ", isHeapOp ? "memref.alloc" : "gpu.alloc",
                  " did not allocate",
                  getManifest().checksHost ? "" : ", or that was freed");
  if (found->freedAt)
    return refuse("out-of-bounds", *found->freedAt,
                  " of memory that was already freed on line ",
                  getManifest().sites[*found->freedAt].line);
  if (found->kind != Input && isHeapOp != (found->kind == Heap))
    return refuse("device-memory", found->site, " cannot free the memory of ",
                  describeSite(found->site), "; use ",
                  isHeapOp ? "gpu.dealloc" : "memref.dealloc");
  return found;
}

void runtime::freeOnHeap(SiteId site, char *data) {
  // A call of `free` may be for what the C library has allocated.
  if (!data || (!findAllocation(data) &&
                getManifest().sites[site].op != "memref.dealloc"))
    return std::free(data);
  Allocation *allocation = findFreeable(site, data, /*isHeapOp=*/true);
  if (!allocation)
    return;
  Backend &backend = getBackend();
  if (allocation->kind == Allocation::Kind::Input) {
    Stream stream = backend.beginWork(backend.createToken());
    backend.deallocate(site, stream, data);
    backend.synchronize(site, backend.endWork(stream));
  } else {
    backend.checkHostOrder(site, {data, allocation->size}, Writes);
    // Programs seldom unregister what they free.
    backend.unregisterHost(site, data, allocation->size);
  }
  markFreed(site, *allocation);
}

void runtime::freeOnGpu(SiteId site, Stream stream, char *data) {
  if (Allocation *allocation = findFreeable(site, data, /*isHeapOp=*/false)) {
    getBackend().deallocate(site, stream, data);
    markFreed(site, *allocation);
  }
}
