//===- AccessFaults.cpp - What may be wrong with an access ----------------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"
#include "server/runtime/simulator/PendingAccess.h"
#include "server/runtime/simulator/PrivateMemory.h"
#include "server/runtime/simulator/Taints.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Whether an address that is in no buffer was yet not meant for the host's
/// memory. Without a subscript, only its neighbourhood can tell.
bool PendingAccess::isStray() const {
  if (subscript)
    return false;
  Block &block = *thread.block;
  const Buffer *last = block.getRoute(info).buffer;
  return (last && last->isNear(address, 4096)) ||
         block.core.memory.isNeverHost(address);
}

/// `memref.load at [3, 16] of 16x16 by thread ...`.
std::string PendingAccess::describe() const {
  Block &block = *thread.block;
  std::string text = getManifest().sites[info.site].op;
  if (subscript && subscript->rank) {
    std::vector<std::string> indices, sizes;
    for (const Subscript::Axis &axis : *subscript) {
      indices.push_back(concat(axis.index));
      sizes.push_back(concat(axis.size));
    }
    if (subscript->extent > 1)
      indices.back() +=
          concat("..", subscript->end()[-1].index + subscript->extent - 1);
    text += concat(" at [", joinWith(indices, ", "), "] of shape ",
                   joinWith(sizes, "x"));
  } else if (Buffer *buffer = block.findBuffer(address)) {
    text += concat(" at byte ", address - buffer->begin, " of ", buffer->size);
  }
  return concat(text, " by ", block.describe(block.number, thread.id));
}

/// `what` follows the description of the access.
void PendingAccess::report(const char *code, SiteId other,
                           const std::function<std::string()> &what) const {
  thread.block->requireOrder();
  addFinding(code, info.site, other, [&] { return describe() + what(); });
}

/// Reports an access that is not allowed. Returns where it takes place.
char *PendingAccess::fault() {
  Block &block = *thread.block;
  const char *base = subscript ? subscript->base : address;
  Buffer *buffer = block.findBuffer(base);
  if (!buffer)
    buffer = block.findBuffer(address);

  if (buffer && buffer->kind == Buffer::Kind::Freed)
    report("out-of-bounds", buffer->site, [&] {
      return concat(" uses memory that was freed on line ",
                    getManifest().sites[buffer->site].line);
    });
  else if (!isInBounds(subscript))
    report("out-of-bounds", 0, [] { return " is out of bounds"; });
  else if (buffer || isPrivate(thread, base, 0) || isStray())
    report("out-of-bounds", 0,
           [] { return " is outside the memory that was allocated"; });
  else
    report("host-memory", 0, [] {
      return " touches memory that a GPU cannot reach; allocate it with "
             "gpu.alloc, "
             "or register it with gpu.host_register";
    });

  // As on a GPU, a near miss in global memory takes effect.
  if (buffer &&
      (buffer->isFromAlloc() || buffer->kind == Buffer::Kind::Registered) &&
      size_t(address - buffer->begin) < buffer->capacity &&
      address + info.bytes <= buffer->begin + buffer->capacity)
    return address;
  static std::vector<char> nowhere;
  nowhere.assign(info.bytes + alignof(std::max_align_t), 0);
  return nowhere.data();
}

void PendingAccess::reportMisaligned() {
  report("misaligned", 0, [&] {
    return concat(" needs an address that is a multiple of ", info.alignment,
                  " bytes, but is ", uintptr_t(address) % info.alignment,
                  " past one");
  });
}

static const char *describeKind(const Buffer &buffer) {
  return buffer.kind == Buffer::Kind::Device      ? "device"
         : buffer.kind == Buffer::Kind::Workgroup ? "workgroup"
                                                  : "host";
}

/// Called if it reads a byte that is not written.
void PendingAccess::checkUnwritten(const Buffer &buffer) {
  // PTX updates a narrow value through its word, whose rest may be unwritten.
  if (info.flags & IsStrong &&
      std::memchr(buffer.written + (address - buffer.begin), 1, info.bytes))
    return;
  report("uninitialized-read", buffer.site, [&] {
    return concat(" reads ", describeKind(buffer),
                  " memory that nothing has written");
  });
}

void PendingAccess::checkPrivate() {
  std::span flags = getUnwrittenFlags(thread, address, info.bytes);
  if (info.flags & Reads && !info.isTracked && std::ranges::count(flags, true))
    report("uninitialized-read", 0, [] {
      return " reads private memory that its thread has not written";
    });
  if (!(info.flags & Writes))
    return;
  std::ranges::fill(flags, false);
  for (size_t done = 0; !info.isTracked && done < flags.size(); done += 8)
    gpulspStoreTaint(address + done, std::min<size_t>(flags.size() - done, 8),
                     0, 0);
}

extern "C" void gpulspReportAxis(SiteId site, int64_t axis, int64_t first,
                                 int64_t last, int64_t size, int64_t isParent) {
  reportAccess("out-of-bounds", site,
               describeAxis(axis, first, last, size, isParent));
}

extern "C" void gpulspCheckAlignment(SiteId site, char *address,
                                     uint64_t alignment) {
  if (uintptr_t(address) % alignment)
    runtime::reportMisaligned(site, "an address", uintptr_t(address),
                              alignment);
}
