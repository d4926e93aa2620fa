//===- StackPool.cpp - The stacks of threads ------------------------------===//

#include "server/runtime/simulator/StackPool.h"
#include <boost/context/protected_fixedsize_stack.hpp>
#include <mutex>
#include <sys/mman.h>
#include <vector>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

using boost::context::stack_context;

static std::mutex stacksMutex;
static std::vector<stack_context> spareStacks;

stack_context runtime::takeStack(int64_t privateBytes) {
  std::scoped_lock lock(stacksMutex);
  size_t bytes = (1 << 18) + privateBytes;
  while (!spareStacks.empty()) {
    stack_context stack = spareStacks.back();
    spareStacks.pop_back();
    if (stack.size >= bytes)
      return stack;
    munmap(static_cast<char *>(stack.sp) - stack.size, stack.size);
  }
  stack_context stack =
      boost::context::protected_fixedsize_stack(bytes).allocate();
  // Tops at the same place in their pages would share a few cache sets.
  static size_t numCreated;
  size_t stagger = numCreated++ % 16 * 256;
  stack.sp = static_cast<char *>(stack.sp) - stagger;
  stack.size -= stagger;
  return stack;
}

void runtime::giveBackStack(stack_context stack) {
  std::scoped_lock lock(stacksMutex);
  spareStacks.push_back(stack);
}
