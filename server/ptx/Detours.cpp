//===- Detours.cpp - Branches that only choose values ---------------------===//

#include "server/ptx/Detours.h"
#include "server/ptx/Frame.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

bool ptx::hasEffect(const Instruction &i, const Flow &flow) {
  if (flow.kind == Flow::Stores)
    return i.space != Space::Local && i.space != Space::Param;
  return flow.kind > Flow::Branches;
}

/// The same for the instruction at `index`, but a call of a function that only
/// computes, and calls no other, has none.
static bool hasEffectAt(const Function &function, size_t index) {
  const Instruction &i = function.code[index];
  if (function.flows[index].kind != Flow::Calls)
    return hasEffect(i, function.flows[index]);
  // Null if the call is indirect.
  const auto *callee =
      reinterpret_cast<const Function *>(function.initialSlots[i.operands[0]]);
  if (!callee || callee->code.empty())
    return true;
  return std::ranges::any_of(callee->code, [&](const Instruction &inner) {
    return inner.execute != executeReturn &&
           hasEffect(inner, callee->flows[&inner - callee->code.data()]);
  });
}

/// The instructions that follow `start`, nearest first, up to and with `end`
/// and each one that has an effect.
static std::vector<size_t> findReachable(const Function &function, size_t start,
                                         std::optional<size_t> end) {
  std::vector<size_t> reached = {start};
  std::vector<bool> isReached(function.code.size());
  isReached[start] = true;
  auto reach = [&](size_t index) {
    if (!isReached[index])
      reached.push_back(index);
    isReached[index] = true;
  };
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t k = 0; k < reached.size(); ++k) {
    size_t index = reached[k];
    const Instruction &i = function.code[index];
    bool branches = function.flows[index].kind == Flow::Branches;
    if (index == end || hasEffectAt(function, index))
      continue;
    if (branches)
      reach(i.operands[0]);
    if (!branches || i.guard != trueSlot)
      reach(index + 1);
  }
  reached.erase(reached.begin());
  return reached;
}

std::optional<Detour> ptx::findDetour(const Function &function,
                                      const Instruction &branch) {
  size_t start = &branch - function.code.data();
  for (size_t end : findReachable(function, start, std::nullopt)) {
    std::vector<size_t> inside = findReachable(function, start, end);
    std::erase(inside, end);
    if (std::ranges::any_of(
            inside, [&](size_t index) { return hasEffectAt(function, index); }))
      continue;
    Detour detour = {&function.code[end], {}};
    for (size_t index : inside)
      std::ranges::copy(function.flows[index].results,
                        std::back_inserter(detour.results));
    return detour;
  }
  return std::nullopt;
}
