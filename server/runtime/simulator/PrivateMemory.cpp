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

/// Where the flags of these private bytes end.
static size_t findEndOfFlags(const Thread &thread, const char *data,
                             size_t bytes) {
  std::span<char> frame = thread.block->getFrame(thread);
  if (size_t offset = data - frame.data(); offset < frame.size())
    return offset + bytes;
  return frame.size() + (static_cast<char *>(thread.stack.sp) - data);
}

std::span<char> runtime::getUnwrittenFlags(Thread &thread, const char *data,
                                           size_t bytes) {
  size_t end = findEndOfFlags(thread, data, bytes);
  if (end > thread.unwritten.size())
    return {};
  return std::span(thread.unwritten).first(end).last(bytes);
}

void gpulspAddPrivateArray(char *data, uint64_t bytes) {
  // What it overlaps belonged to a call that is over.
  std::erase_if(currentThread->privateArrays, [&](std::span<char> array) {
    return array.data() < data + bytes && data < array.data() + array.size();
  });
  currentThread->privateArrays.emplace_back(data, bytes);
  std::memset(data, 0, bytes);
}

/// As `gpulspAddPrivateArray`, and has the reads of the array checked.
extern "C" void gpulspDeclareArray(char *data, uint64_t bytes) {
  gpulspAddPrivateArray(data, bytes);
  Thread &thread = *currentThread;
  size_t end = findEndOfFlags(thread, data, bytes);
  thread.unwritten.resize(std::max(thread.unwritten.size(), end));
  std::fill_n(thread.unwritten.begin() + (end - bytes), bytes, true);
}
