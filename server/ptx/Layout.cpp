//===- Layout.cpp - The memory that a kernel needs ------------------------===//

#include "server/ptx/Names.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

static std::vector<const Function *> findReachable(const Function &kernel) {
  std::vector<const Function *> found = {&kernel};
  auto add = [&](const Function *function) {
    if (!function->isKernel && !std::ranges::count(found, function))
      found.push_back(function);
  };
  for (size_t next = 0; next < found.size(); ++next) {
    std::ranges::for_each(found[next]->callees, add);
    if (found[next]->callsIndirectly)
      for (const Function &function : kernel.module->functions)
        if (function.isAddressTaken)
          add(&function);
  }
  return found;
}

void ptx::layOutKernel(Function &kernel) {
  const auto &variables = kernel.module->sharedVariables;
  std::vector<bool> isUsed(variables.size());
  std::vector<const Function *> functions = findReachable(kernel);
  for (const Function *function : functions) {
    for (const Binding &binding : function->bindings)
      if (binding.kind == Binding::Shared)
        isUsed[binding.value] = true;
    kernel.totalLocalBytes += function->localBytes;
    kernel.stackBytes += function->initialSlots.size() * sizeof(uint64_t) +
                         function->localBytes + function->localAlignment;
  }
  // Room for recursion and `alloca`.
  if (functions.size() > 1 || kernel.hasAlloca)
    kernel.stackBytes += 1 << 20;

  // As ptxas does: static arrays in the order of their declarations, and each
  // dynamic one at the first place after those that suits its own alignment.
  kernel.sharedOffsets.resize(variables.size());
  uint64_t end = 0;
  for (size_t i = 0; i < variables.size(); ++i)
    if (isUsed[i] && !variables[i].isDynamic) {
      end = alignTo(end, variables[i].alignment);
      kernel.sharedOffsets[i] = end;
      end += variables[i].bytes;
    }
  uint64_t paddedEnd = end;
  for (size_t i = 0; i < variables.size(); ++i)
    if (variables[i].isDynamic) {
      uint64_t start = alignTo(end, std::max(variables[i].alignment, 16u));
      kernel.sharedOffsets[i] = start;
      paddedEnd = std::max(paddedEnd, start);
    }
  kernel.staticSharedBytes = std::min<uint64_t>(paddedEnd, INT32_MAX);
}
