//===- Allocations.cpp - Memory, and copies -------------------------------===//

#include "server/ptx/driver/Context.h"
#include "server/runtime/simulator/Limits.h"
#include <cstring>
#include <unistd.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::Buffer;

static char *toPointer(CUdeviceptr address) {
  return reinterpret_cast<char *>(address);
}

static char *allocate(Context &context, Buffer::Kind kind, size_t bytes) {
  require(bytes);
  refuseFor(runtime::findExceededLimit(bytes), CUDA_ERROR_OUT_OF_MEMORY,
            "too-large");
  return context.simulator.getMemory()
      .add(Buffer(kind, getCurrentSite(), bytes))
      .begin;
}

static void deallocate(Context &context, char *data, bool isPinned) {
  if (!data)
    return;
  Buffer *buffer = context.simulator.getMemory().find(data);
  require(buffer && buffer->isFromAlloc() && buffer->begin == data &&
          context.pinned.contains(data) == isPinned);
  context.waitForAll();
  context.simulator.deallocate(getCurrentSite(), data);
  context.pinned.erase(data);
  context.managed.erase(data);
}

/// The buffer that the bytes are in; null if they are in pageable memory.
static Buffer *findRange(Context &context, const char *data, size_t bytes) {
  Buffer *buffer = context.simulator.findLive(getCurrentSite(), data, bytes);
  if (buffer && buffer->contains(data, bytes))
    return buffer;
  require(!buffer || buffer->kind == Buffer::Kind::Registered);
  require(!context.simulator.getMemory().isNeverHost(data));
  return nullptr;
}

namespace {
enum CopyFlags { ToDevice = 1, FromDevice = 2, Waits = 4 };
} // namespace

/// As NVIDIA's driver does, reads pageable memory at once, and waits for a copy
/// to it. `flags` say which side must be known to the device.
static void enqueueCopy(Context &context, char *to, const char *from,
                        size_t bytes, CUstream stream, unsigned flags) {
  Queue &queue = context.getQueue(stream);
  if (!bytes)
    return;
  Buffer *target = findRange(context, to, bytes);
  Buffer *source = findRange(context, from, bytes);
  require((target || !(flags & ToDevice)) && (source || !(flags & FromDevice)));
  bool waits = flags & Waits || !target;
  std::vector<char> staged;
  if (!source && !waits)
    staged.assign(from, from + bytes);
  context.enqueue(queue, [=, &context, &queue, site = getCurrentSite(),
                          staged = std::move(staged)] {
    context.simulator.copy(site, queue.stream, to,
                           staged.empty() ? from : staged.data(), bytes);
  });
  if (waits)
    context.waitFor(queue.getEnd());
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                     CUstream stream, unsigned flags) {
  return callInContext([&](Context &context) {
    enqueueCopy(context, toPointer(to), toPointer(from), bytes, stream, flags);
  });
}

static CUresult fill(CUdeviceptr to, uint32_t value, size_t size, size_t count,
                     CUstream stream) {
  return callInContext([&](Context &context) {
    require(to % size == 0 && count <= runtime::getMaxBufferBytes());
    std::vector<char> bytes(size * count);
    for (size_t at = 0; at < bytes.size(); at += size)
      std::memcpy(&bytes[at], &value, size);
    enqueueCopy(context, toPointer(to), bytes.data(), bytes.size(), stream,
                ToDevice);
  });
}

/// Has the system store the byte again, which it refuses without a crash.
static bool isWritable(char *byte) {
  int ends[2];
  require(pipe(ends) == 0, CUDA_ERROR_OUT_OF_MEMORY);
  bool result = write(ends[1], byte, 1) == 1 && read(ends[0], byte, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return result;
}

extern "C" {

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  return callInContext([&](Context &context) {
    give(address, CUdeviceptr(allocate(context, Buffer::Kind::Device, bytes)));
  });
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream) {
  return cuMemAlloc_v2(address, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned) {
  return callInContext([&](Context &context) {
    char *data = allocate(context, Buffer::Kind::HostShared, bytes);
    context.managed.insert(data);
    give(address, CUdeviceptr(data));
  });
}

CUresult cuMemHostAlloc(void **result, size_t bytes, unsigned) {
  return callInContext([&](Context &context) {
    char *data = allocate(context, Buffer::Kind::HostShared, bytes);
    context.pinned.insert(data);
    give(result, data);
  });
}

CUresult cuMemAllocHost_v2(void **result, size_t bytes) {
  return cuMemHostAlloc(result, bytes, 0);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return callInContext([&](Context &context) {
    deallocate(context, toPointer(address), /*isPinned=*/false);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) {
  return cuMemFree_v2(address);
}

CUresult cuMemFreeHost(char *data) {
  return callInContext(
      [&](Context &context) { deallocate(context, data, /*isPinned=*/true); });
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  return callInContext([&](Context &) {
    give(available, runtime::getMaxBufferBytes());
    give(total, runtime::getMaxBufferBytes());
  });
}

CUresult cuMemHostRegister_v2(char *data, size_t bytes, unsigned) {
  return callInContext([&](Context &context) {
    require(bytes && isWritable(data) && isWritable(data + bytes - 1));
    runtime::GlobalMemory &memory = context.simulator.changeMemory();
    require(!memory.find(data) && memory.findRegistered(data, bytes).empty(),
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    memory.registerHost(getCurrentSite(), data, bytes);
  });
}

CUresult cuMemHostUnregister(char *data) {
  return callInContext([&](Context &context) {
    require(!context.simulator.getMemory().findRegistered(data, 1).empty(),
            CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    context.waitForAll();
    context.simulator.changeMemory().remove(data);
  });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, char *data,
                                      unsigned) {
  return callInContext([&](Context &context) {
    require(findRange(context, data, 1));
    give(address, CUdeviceptr(data));
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice,
                            CUstream stream) {
  return callInContext([&](Context &context) {
    context.getQueue(stream);
    Buffer *buffer = findRange(context, toPointer(address), bytes);
    require(buffer && context.managed.contains(buffer->begin));
  });
}

// A pointer of the host is passed as an address of the device is.
#define GPULSP_COPY(name, asyncName, flags, waits)                             \
  CUresult name(CUdeviceptr to, CUdeviceptr from, size_t bytes) {              \
    return copy(to, from, bytes, nullptr, (flags) | (waits));                  \
  }                                                                            \
  CUresult asyncName(CUdeviceptr to, CUdeviceptr from, size_t bytes,           \
                     CUstream stream) {                                        \
    return copy(to, from, bytes, stream, flags);                               \
  }
GPULSP_COPY(cuMemcpy, cuMemcpyAsync, 0, Waits)
GPULSP_COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, ToDevice, Waits)
GPULSP_COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, FromDevice, Waits)
GPULSP_COPY(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, ToDevice | FromDevice, 0)
#undef GPULSP_COPY

#define GPULSP_FILL(bits)                                                      \
  CUresult cuMemsetD##bits##_v2(CUdeviceptr to, uint##bits##_t value,          \
                                size_t count) {                                \
    return fill(to, value, sizeof(value), count, nullptr);                     \
  }                                                                            \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, uint##bits##_t value,        \
                                  size_t count, CUstream stream) {             \
    return fill(to, value, sizeof(value), count, stream);                      \
  }
GPULSP_FILL(8)
GPULSP_FILL(16)
GPULSP_FILL(32)
#undef GPULSP_FILL

/// Checks what NVIDIA's driver does. No kernel here can use the descriptor.
CUresult cuTensorMapEncodeTiled(CUtensorMap *map, int, uint32_t rank,
                                void *data, const uint64_t *sizes,
                                const uint64_t *strides, const uint32_t *box,
                                const uint32_t *steps, int, int, int, int) {
  return callInContext([&](Context &) {
    require(map && uintptr_t(map) % 64 == 0 && uintptr_t(data) % 16 == 0 &&
            rank >= 1 && rank <= 5);
    for (uint32_t axis = 0; axis < rank; ++axis)
      require(sizes[axis] && box[axis] - 1 < 256 && steps[axis] - 1 < 8 &&
              (axis == 0 || strides[axis - 1] % 16 == 0));
    std::memset(static_cast<void *>(map), 0, sizeof(*map));
  });
}

} // extern "C"
