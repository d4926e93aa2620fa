//===- Atomics.cpp - atom and red -----------------------------------------===//

#include "server/ptx/Decoder.h"
#include "server/runtime/simulator/Access.h"
#include <cmath>
#include <cstring>
#include <map>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::extend;

namespace {
/// Those from `And` on can change a part of a word.
enum class Update { Add, Min, Max, Inc, Dec, Exchange, And, Or, Xor, Swap };
} // namespace

static uint64_t updateFloats(const Instruction &i, uint64_t old,
                             uint64_t value) {
  uint64_t result = 0;
  for (unsigned lane = 0; lane < i.type.lanes; ++lane) {
    double a = readFloat(i, i.type, old, lane);
    double b = readFloat(i, i.type, value, lane);
    double next = Update(i.variant) == Update::Add   ? fuse(i, a, 1, b)
                  : Update(i.variant) == Update::Min ? std::fmin(a, b)
                                                     : std::fmax(a, b);
    result |= writeFloat(i, next) << lane * i.type.bits;
  }
  return result;
}

static uint64_t update(const Instruction &i, uint64_t old, uint64_t value) {
  if (i.type.isFloat() && Update(i.variant) <= Update::Max)
    return updateFloats(i, old, value);
  old = extend(i.type, old);
  value = extend(i.type, value);
  bool isLess = i.type.kind == NumberType::Signed
                    ? int64_t(old) < int64_t(value)
                    : old < value;
  switch (Update(i.variant)) {
  case Update::Add:
    return old + value;
  case Update::Min:
    return isLess ? old : value;
  case Update::Max:
    return isLess ? value : old;
  case Update::And:
    return old & value;
  case Update::Or:
    return old | value;
  case Update::Xor:
    return old ^ value;
  case Update::Inc:
    return isLess ? old + 1 : 0;
  case Update::Dec:
    return old == 0 || old > value ? value : old - 1;
  default:
    return value;
  }
}

/// The operands are the results, the address, for `cas` what is expected, and
/// the values.
static void executeAtomic(Frame &f, const Instruction &i) {
  size_t size = i.type.getBytes(), bytes = size * i.count;
  size_t alignment = bytes;
  if (bytes == 4 && Update(i.variant) >= Update::And)
    size = bytes = f.clipWord(i, 1);
  uint64_t old[8] = {};
  if (char *address = f.locate(i, i.count, bytes, alignment)) {
    char expected[sizeof(old)];
    bool isSwap = Update(i.variant) == Update::Swap;
    for (unsigned k = 0; isSwap && k < i.count; ++k)
      std::memcpy(expected + k * size, &f[i.operands[i.count + 2 + k]], size);
    AccessInfo info = {i.site, uint32_t(bytes), i.flags};
    char *place = gpulspAtomicBegin(&info, address, 0, nullptr,
                                    isSwap ? expected : nullptr);
    bool writes = !isSwap || !std::memcmp(place, expected, bytes);
    for (unsigned k = 0; k < i.count; ++k)
      std::memcpy(&old[k], place + k * size, size);
    for (unsigned k = 0; writes && k < i.count; ++k) {
      uint64_t next = update(i, old[k], f[i.operands.end()[int(k) - i.count]]);
      std::memcpy(place + k * size, &next, size);
    }
    gpulspAtomicEnd();
  }
  for (unsigned k = 0; k < i.count; ++k)
    f[i.operands[k]] = old[k];
}

/// An atomic whose result is not used orders nothing after it. LLVM widens
/// loads, and what they discard need not be written, nor ordered.
static void dropUnusedResults(Function &function) {
  std::vector<unsigned> numMentions(function.initialSlots.size());
  auto mention = [&](Slot slot) {
    // Some operands are no slots.
    if (slot < numMentions.size())
      ++numMentions[slot];
  };
  for (const Parameter &result : function.results)
    mention(result.slot);
  for (const Instruction &instruction : function.code) {
    std::ranges::for_each(instruction.operands, mention);
    mention(instruction.guard);
  }
  auto isUnused = [&](Slot slot) {
    return slot == sinkSlot || numMentions[slot] == 1;
  };
  for (Instruction &i : function.code) {
    if (i.execute == executeAtomic &&
        std::ranges::all_of(std::span(i.operands).first(i.count), isUnused))
      i.flags &= Update(i.variant) == Update::Exchange ? ~(UsesResult | Reads)
                                                       : ~UsesResult;
    for (unsigned k = 0; isLoad(i) && i.count > 1 && k < i.count; ++k)
      i.variant |= isUnused(i.operands[k]) << k;
  }
}

/// A loop around `atom.cas` starts with a plain load, whose value is only a
/// guess. This makes that load atomic, so that it races with no other loop.
static void excuseFirstGuesses(Function &function) {
  std::map<std::pair<Slot, Slot>, Instruction *> byAddress;
  // Where a part of a word is updated, only the source ties the two together.
  std::map<std::pair<unsigned, unsigned>, std::vector<Instruction *>> bySource;
  for (Instruction &i : function.code) {
    bool isSwap =
        i.execute == executeAtomic && Update(i.variant) == Update::Swap;
    if (!isSwap && !isLoad(i))
      continue;
    const Site &source = runtime::getManifest().sites[i.site];
    Instruction *&sameAddress =
        byAddress[{i.operands[i.count], i.operands[i.count + 1]}];
    std::vector<Instruction *> &sameSource =
        bySource[{source.line, source.column}];
    if (!isSwap) {
      sameSource.push_back(sameAddress = &i);
      continue;
    }
    auto excuse = [](Instruction *load) {
      if (load && !(load->flags & IsStrong))
        load->flags |= IsStrong | toFlags(Scope::Device);
    };
    excuse(sameAddress);
    std::ranges::for_each(sameSource, excuse);
  }
}

/// Whether the result of `source` soon ends in nothing but guards.
static bool onlyGuards(const Function &function, const Instruction &source,
                       int steps = 4) {
  return std::ranges::all_of(function.code, [&](const Instruction &user) {
    return &user == &source ||
           !std::ranges::count(user.operands, source.operands[0]) ||
           (steps && !user.flags && onlyGuards(function, user, steps - 1));
  });
}

void ptx::classifyAccesses(Function &function) {
  dropUnusedResults(function);
  excuseFirstGuesses(function);
  // A volatile load is taken to wait for a flag if a loop, a fence or an
  // atomic follows, or if it only decides branches.
  bool mayWait = false;
  for (auto i = function.code.rbegin(); i != function.code.rend(); ++i) {
    mayWait |= isFence(*i) || i->execute == executeAtomic ||
               isBackwardBranch(function, *i);
    if (i->flags & IsVolatile && isLoad(*i) &&
        (mayWait || onlyGuards(function, *i)))
      i->flags |= Polls;
    if (isFence(*i))
      function.accesses.addFence(i->flags);
    else
      function.accesses.addAccess(i->flags, i->space == Space::Shared);
  }
}

AccessSummary ptx::summarizeAccesses(const Function &kernel) {
  AccessSummary all = kernel.accesses;
  for (const Function &function : kernel.module->functions) {
    if (function.isKernel)
      continue;
    all.hasPartialBarriers |= function.accesses.hasPartialBarriers;
    all.hasStrongAccesses |= function.accesses.hasStrongAccesses;
    all.observes |= function.accesses.observes;
    all.scopes |= function.accesses.scopes;
  }
  return all;
}

void ptx::decodeAtomic(Decoder &d) {
  bool hasPolicy = takeCacheHints(d);
  uint32_t ordering = takeOrdering(d);
  d.flags = Reads | Writes | IsUpdate | UsesResult |
            (ordering ? ordering : IsStrong | toFlags(Scope::Device));
  takeAccessShape(d);
  d.variant = d.require(
      {"add", "min", "max", "inc", "dec", "exch", "and", "or", "xor", "cas"});
  d.flushes = !d.take("noftz") && d.type.isFloat() && d.type.bits == 32 &&
              d.space == Space::Global;
  if (d.mnemonic == "atom")
    d.addResults(d.count);
  else
    d.operands.assign(d.count, sinkSlot);
  d.addAddress();
  d.addVector(d.type, d.count);
  if (Update(d.variant) == Update::Swap)
    d.addVector(d.type, d.count);
  if (hasPolicy)
    d.skipSource();
  d.execute = executeAtomic;
}
