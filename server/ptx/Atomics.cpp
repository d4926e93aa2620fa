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
    bool usesResult = i.operands[0] != sinkSlot;
    bool reads = usesResult || Update(i.variant) != Update::Exchange;
    char *place = gpulspAtomicBegin(address, bytes, i.site, 0, nullptr,
                                    AtomicWrites | reads * AtomicReads |
                                        usesResult * AtomicAcquires);
    bool writes = true;
    for (unsigned k = 0; k < i.count; ++k) {
      std::memcpy(&old[k], place + k * size, size);
      writes &= Update(i.variant) != Update::Swap ||
                !std::memcmp(&old[k], &f[i.operands[i.count + 2 + k]], size);
    }
    for (unsigned k = 0; writes && k < i.count; ++k) {
      uint64_t next = update(i, old[k], f[i.operands.end()[int(k) - i.count]]);
      std::memcpy(place + k * size, &next, size);
    }
    gpulspAtomicEnd();
  }
  for (unsigned k = 0; k < i.count; ++k)
    f[i.operands[k]] = old[k];
}

void ptx::dropUnusedAtomicResults(Function &function) {
  std::unordered_map<Slot, unsigned> numMentions;
  for (const Instruction &instruction : function.code)
    if (instruction.execute == executeAtomic && instruction.count == 1)
      numMentions[instruction.operands[0]] = 0;
  auto mention = [&](Slot slot) {
    if (auto found = numMentions.find(slot); found != numMentions.end())
      ++found->second;
  };
  for (const Parameter &result : function.results)
    mention(result.slot);
  for (const Instruction &instruction : function.code)
    std::ranges::for_each(instruction.operands, mention);
  for (Instruction &instruction : function.code)
    if (instruction.execute == executeAtomic &&
        numMentions[instruction.operands[0]] == 1)
      instruction.operands[0] = sinkSlot;
}

void ptx::excuseFirstGuesses(Function &function) {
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
    if (sameAddress)
      sameAddress->variant |= AtomicReads;
    for (Instruction *load : sameSource)
      load->variant |= AtomicReads;
  }
}

void ptx::decodeAtomic(Decoder &d) {
  bool hasPolicy = takeCacheHints(d);
  takeOrdering(d);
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
