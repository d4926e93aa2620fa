//===- HostInterface.cpp - What host code calls ---------------------------===//
//
// Each `gpu` op of the host is lowered to one or two of these functions. Only
// one has a name from MLIR's runtime library, and with it MLIR's signature.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/Buffers.h"
#include "server/runtime/LaunchBounds.h"
#include "server/runtime/MemRefs.h"
#include "server/runtime/Program.h"
#include "server/runtime/Text.h"
#include <algorithm>
#include <cstdlib>
#include <malloc.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static void completeIfSynchronous(SiteId site, Stream stream) {
  if (stream == defaultStream)
    getBackend().synchronize(site, stream);
}

extern "C" {

/// Streams are handed out in turn, so that a loop cannot use them up. Sharing
/// one only orders work that could have overlapped.
Stream gpulspStreamCreate() {
  static Stream last;
  return last = last % (numStreams - 1) + 1;
}

void gpulspStreamWaitStream(SiteId site, Stream stream, Stream other) {
  if (stream != other)
    getBackend().waitFor(site, stream, other);
}

void gpulspStreamSynchronize(SiteId site, Stream stream) {
  getBackend().synchronize(site, stream);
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
  return getBackend().allocate(site, bytes, hostShared);
}

void gpulspMemFree(SiteId site, Stream stream, int64_t elementBytes,
                   int64_t rank, void *descriptor) {
  char *allocation = MemRefView(rank, descriptor, elementBytes).allocation;
  forgetInput(allocation);
  getBackend().deallocate(site, stream, allocation);
}

void gpulspMemcpy(SiteId site, Stream stream, int64_t elementBytes,
                  int64_t rank, void *toDescriptor, void *fromDescriptor) {
  MemRefView to(rank, toDescriptor, elementBytes);
  MemRefView from(rank, fromDescriptor, elementBytes);
  if (!std::ranges::equal(to.sizes, from.sizes))
    fail(site,
         concat("gpu.memcpy from shape ", joinWith(from.sizes, "x"),
                " to shape ", joinWith(to.sizes, "x")),
         "out-of-bounds");
  int64_t run = std::min(to.getRunLength(), from.getRunLength());
  for (int64_t i = 0, end = to.getNumElements(); i < end; i += run)
    getBackend().copy(site, stream, to.data + to.getOffset(i),
                      from.data + from.getOffset(i), run * elementBytes);
  completeIfSynchronous(site, stream);
}

void gpulspMemset(SiteId site, Stream stream, int64_t elementBytes,
                  int64_t rank, void *descriptor, const char *value) {
  MemRefView to(rank, descriptor, elementBytes);
  int64_t run = to.getRunLength();
  // Doubling what is already set serves elements of any size.
  for (int64_t i = 0, end = to.getNumElements(); i < end; i += run) {
    char *row = to.data + to.getOffset(i);
    getBackend().copy(site, stream, row, value, elementBytes);
    for (int64_t done = 1; done < run; done *= 2)
      getBackend().copy(site, stream, row + done * elementBytes, row,
                        std::min(done, run - done) * elementBytes);
  }
  completeIfSynchronous(site, stream);
}

void gpulspMemHostRegister(SiteId site, int64_t elementBytes, int64_t rank,
                           void *descriptor) {
  std::span span = MemRefView(rank, descriptor, elementBytes).getSpan();
  if (!span.empty())
    getBackend().registerHost(site, span.data(), span.size());
}

void gpulspMemHostUnregister(SiteId site, int64_t elementBytes, int64_t rank,
                             void *descriptor) {
  std::span span = MemRefView(rank, descriptor, elementBytes).getSpan();
  getBackend().unregisterHost(site, span.data(), span.size());
}

/// Stands in for `malloc`. Aligned like device memory, so that the sectors
/// which a warp touches do not depend on the heap.
void *gpulspHostAlloc(size_t bytes) {
  void *data;
  if (posix_memalign(&data, 256, bytes))
    fail(0, concat("cannot allocate ", bytes, " bytes of host memory"));
  return data;
}

/// Stands in for `free`, since programs seldom unregister what they free.
void gpulspHostFree(char *data) {
  if (forgetInput(data))
    return;
  getBackend().unregisterHost(0, data, malloc_usable_size(data));
  std::free(data);
}

void gpulspLaunchKernel(SiteId site, Stream stream, uint32_t kernel,
                        const LaunchShape *shape, void **parameters) {
  if (std::string why =
          findBrokenBound(getManifest().kernels[kernel].bounds, *shape);
      !why.empty())
    fail(site, why, "launch-limit");
  getBackend().launch(site, stream, kernel, *shape, parameters);
  completeIfSynchronous(site, stream);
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
