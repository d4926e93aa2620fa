//===- HostInterface.cpp - What host code calls ---------------------------===//
//
// Each `gpu` op of the host is lowered to one or two of these functions. Only
// one has a name from MLIR's runtime library, and with it MLIR's signature.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/Allocations.h"
#include "server/runtime/HostAccesses.h"
#include "server/runtime/LaunchBounds.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include <algorithm>
#include <cstdlib>
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Has `work` carry out an op on a stream, and returns the op's token.
template <typename Work>
static Token runAfter(SiteId site, Token after, Work work) {
  Backend &backend = getBackend();
  closeHostWindows();
  Stream stream = backend.beginWork(after);
  work(stream);
  Token token = backend.endWork(stream);
  if (after == noToken)
    backend.synchronize(site, noToken);
  return token;
}

extern "C" {

Token gpulspCreateToken() { return getBackend().createToken(); }

Token gpulspJoinTokens(SiteId site, Token first, Token second) {
  return getBackend().joinTokens(site, first, second);
}

void gpulspSynchronize(SiteId site, Token token) {
  getBackend().synchronize(site, token);
}

void gpulspSetDefaultDevice(SiteId site, int32_t index) {
  getBackend().selectDevice(site, index);
}

void gpulspAssert(SiteId site, int32_t holds, const char *message) {
  if (!holds)
    fail(site, concat("assertion fails: ", message));
}

char *gpulspMemAlloc(SiteId site, int32_t hostShared, int64_t elementBytes,
                     int64_t rank, const int64_t *sizes) {
  std::span shape(sizes, rank);
  int64_t bytes = elementBytes;
  for (int64_t size : shape)
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes))
      fail(site,
           concat("cannot allocate a buffer of shape ", joinWith(shape, "x")),
           size < 0 ? "run-failed" : "too-large");
  return allocateOnGpu(site, bytes, hostShared);
}

Token gpulspMemFree(SiteId site, Token after, int64_t elementBytes,
                    int64_t rank, void *descriptor) {
  char *data = MemRefView(rank, descriptor, elementBytes).allocation;
  return runAfter(site, after,
                  [&](Stream stream) { freeOnGpu(site, stream, data); });
}

Token gpulspMemcpy(SiteId site, Token after, int64_t elementBytes, int64_t rank,
                   void *toDescriptor, void *fromDescriptor) {
  MemRefView to(rank, toDescriptor, elementBytes);
  MemRefView from(rank, fromDescriptor, elementBytes);
  if (!std::ranges::equal(to.sizes, from.sizes))
    fail(site,
         concat("gpu.memcpy from shape ", joinWith(from.sizes, "x"),
                " to shape ", joinWith(to.sizes, "x")),
         "out-of-bounds");
  return runAfter(site, after, [&](Stream stream) {
    if (!checkAllocated(site, from.getSpan()) ||
        !checkAllocated(site, to.getSpan()))
      return;
    int64_t run = std::min(to.getRunLength(), from.getRunLength());
    if (run == to.getNumElements() && to.data != from.data &&
        (Bytes(to.getSpan()) & from.getSpan()).size())
      addFinding("data-race", site, 0, [] {
        return "gpu.memcpy between ranges that overlap, which a GPU copies in "
               "no fixed order";
      });
    for (int64_t i = 0, end = to.getNumElements(); i < end; i += run)
      getBackend().copy(site, stream, to.data + to.getOffset(i),
                        from.data + from.getOffset(i), run * elementBytes);
  });
}

Token gpulspMemset(SiteId site, Token after, int64_t elementBytes, int64_t rank,
                   void *descriptor, const char *value) {
  MemRefView to(rank, descriptor, elementBytes);
  return runAfter(site, after, [&](Stream stream) {
    if (checkAllocated(site, to.getSpan()))
      to.forEachRun([&](char *run, int64_t count) {
        getBackend().fill(site, stream, run, count * elementBytes,
                          {value, size_t(elementBytes)});
      });
  });
}

void gpulspMemHostRegister(SiteId site, int64_t elementBytes, int64_t rank,
                           void *descriptor) {
  std::span span = MemRefView(rank, descriptor, elementBytes).getSpan();
  closeHostWindows();
  if (!span.empty() && checkAllocated(site, span))
    getBackend().registerHost(site, span.data(), span.size());
}

void gpulspMemHostUnregister(SiteId site, int64_t elementBytes, int64_t rank,
                             void *descriptor) {
  std::span span = MemRefView(rank, descriptor, elementBytes).getSpan();
  closeHostWindows();
  // It takes the memory from the device, as freeing it does.
  getBackend().checkHostOrder(site, span, Writes);
  getBackend().unregisterHost(site, span.data(), span.size());
}

// These three stand in for those of the C library.
void *gpulspHostAlloc(size_t bytes) {
  return allocateOnHeap(gpulspHostSite, bytes);
}

void gpulspHostFree(char *data) { freeOnHeap(gpulspHostSite, data); }

void *gpulspHostRealloc(char *data, size_t bytes) {
  Allocation *old = findAllocation(data);
  if (!old)
    return std::realloc(data, bytes);
  char *moved = allocateOnHeap(gpulspHostSite, bytes);
  std::memcpy(moved, data, std::min(bytes, old->size));
  getBackend().noteHostWrite({moved, std::min(bytes, old->size)});
  gpulspHostFree(data);
  return moved;
}

Token gpulspLaunchKernel(SiteId site, Token after, uint32_t kernel,
                         const LaunchShape *shape, void **parameters) {
  if (std::string why =
          findBrokenBound(getManifest().kernels[kernel].bounds, *shape);
      !why.empty())
    fail(site, why, "launch-limit");
  return runAfter(site, after, [&](Stream stream) {
    getBackend().launch(site, stream, kernel, *shape, parameters);
  });
}

/// The signature is the one that MLIR lowers `nvgpu.tma.create.descriptor` to.
char *mgpuTensorMapEncodeTiledMemref(int64_t rank, void *descriptor,
                                     int64_t elementType, int64_t interleave,
                                     int64_t swizzle, int64_t l2Promotion,
                                     int64_t outOfBoundsFill, int64_t *box) {
  // By CUtensorMapDataType.
  constexpr int64_t elementBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  MemRefView tensor(rank, descriptor, elementBytes[elementType]);
  // The driver takes no stride for the last axis.
  if (rank == 0 || tensor.strides.back() != 1)
    fail(0,
         "nvgpu.tma.create.descriptor needs a memref whose last stride is 1");
  std::vector<int64_t> strides;
  for (int64_t stride : tensor.strides)
    strides.push_back(stride * tensor.elementBytes);
  return getBackend().createTensorMap(
      {tensor.data, elementType, interleave, swizzle, l2Promotion,
       outOfBoundsFill, std::vector(tensor.sizes.begin(), tensor.sizes.end()),
       strides, std::vector(box, box + rank)});
}

} // extern "C"
