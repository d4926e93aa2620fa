//===- PrivateMemory.cpp - A thread's own arrays --------------------------===//

#include "server/runtime/simulator/PrivateMemory.h"
#include "server/runtime/simulator/Intrinsics.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

bool runtime::isPrivate(const Thread &thread, const char *data, size_t bytes) {
  return std::ranges::any_of(thread.privateArrays, [&](std::span<char> array) {
    size_t offset = data - array.data();
    return offset <= array.size() && bytes <= array.size() - offset;
  });
}

/// How far from the end the flag of a private byte is. The frame's come last,
/// so that the stack's can grow downwards, as it does.
static size_t findDepth(const Thread &thread, const char *data) {
  std::span<char> frame = thread.block->getFrame(thread);
  if (size_t offset = data - frame.data(); offset < frame.size())
    return frame.size() - offset;
  return frame.size() + (static_cast<char *>(thread.stack.sp) - data);
}

std::span<char> runtime::getUnwrittenFlags(Thread &thread, const char *data,
                                           size_t bytes) {
  size_t depth = findDepth(thread, data);
  if (depth > thread.unwritten.size() || bytes > depth)
    return {};
  return std::span(thread.unwritten).last(depth).first(bytes);
}

void gpulspAddPrivateArray(char *data, uint64_t bytes) {
  // What it overlaps belonged to a call that is over.
  std::erase_if(currentThread->privateArrays, [&](std::span<char> array) {
    return array.data() < data + bytes && data < array.data() + array.size();
  });
  currentThread->privateArrays.emplace_back(data, bytes);
  std::memset(data, 0, bytes);
}

/// As `gpulspAddPrivateArray`, and has the reads of the array checked. If its
/// elements have padding, `pattern` has the flags of one.
extern "C" void gpulspDeclareArray(char *data, uint64_t bytes,
                                   const char *pattern, uint64_t patternBytes) {
  gpulspAddPrivateArray(data, bytes);
  if (!bytes)
    return;
  Thread &thread = *currentThread;
  std::vector<char> &all = thread.unwritten;
  size_t depth = findDepth(thread, data);
  if (depth > all.size())
    all.insert(all.begin(), std::max(depth - all.size(), all.size()), false);
  char *flags = all.data() + (all.size() - depth);
  std::fill_n(flags, bytes, true);
  for (size_t done = 0; pattern && done < bytes; done += patternBytes)
    std::copy_n(pattern, patternBytes, flags + done);
}
