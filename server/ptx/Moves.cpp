//===- Moves.cpp - Moves, comparisons and conversions ---------------------===//

#include "server/ptx/Decoder.h"
#include <algorithm>
#include <cmath>
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::extend;

/// Joins or splits registers: `count` results, then the sources.
static void executeRepack(Frame &f, const Instruction &i) {
  char bytes[16];
  size_t numSources = i.operands.size() - i.count;
  size_t size = i.variant / numSources;
  for (size_t k = 0; k < numSources; ++k)
    std::memcpy(bytes + k * size, &f[i.operands[i.count + k]], size);
  size = i.variant / i.count;
  for (size_t k = 0; k < i.count; ++k)
    std::memcpy(&f[i.operands[k]], bytes + k * size, size);
}

static void decodeMove(Decoder &d) {
  unsigned numElements = 1 << (d.choose({"v2", "v4"}) + 1);
  d.type = d.takeType();
  unsigned numResults = d.addResults(), numSources = d.addVector(d.type);
  d.count = numResults;
  d.variant = d.type.getBytes() * numElements;
  d.check(d.variant <= 16 && d.variant <= 8 * std::min(numResults, numSources));
  if (numResults + numSources > 2) {
    d.check(d.variant % numResults == 0 && d.variant % numSources == 0 &&
            d.variant);
    d.execute = executeRepack;
    return;
  }
  d.execute = [](Frame &f, const Instruction &i) {
    f[i.operands[0]] = f[i.operands[1]];
  };
}

namespace {
/// A comparison's `variant` has the outcomes that make it true, and above them
/// how that is combined with a further predicate.
enum Outcome : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
} // namespace

static bool compare(const Instruction &i, uint64_t a, uint64_t b,
                    unsigned lane = 0) {
  auto order = [](auto x, auto y) {
    return x < y ? Less : x == y ? Equal : x > y ? Greater : Unordered;
  };
  const Type &type = i.sourceType;
  if (type.isFloat())
    return i.variant &
           order(readFloat(i, type, a, lane), readFloat(i, type, b, lane));
  unsigned unused = 64 - type.bits;
  return i.variant & (type.kind == NumberType::Signed
                          ? order(int64_t(a << unused), int64_t(b << unused))
                          : order(a << unused, b << unused));
}

static bool combinePredicate(Frame &f, const Instruction &i, bool value) {
  bool other = f[i.operands.back()] & 1;
  unsigned how = i.variant >> 4;
  return how == 2 ? value || other : how == 3 ? value != other : value && other;
}

static void takeComparison(Decoder &d) {
  // Each is at the index whose bits are its outcomes.
  int outcomes = d.choose({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                           "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (outcomes < 0)
    outcomes = d.require({"", "lo", "", "ls", "hi", "", "hs"});
  d.variant = outcomes | (d.choose({"and", "or", "xor"}) + 1) << 4;
  d.flushes = d.take("ftz");
}

static void addCompared(Decoder &d) {
  d.check(d.sourceType.bits <= 64);
  d.addSources(2, d.sourceType);
  if (d.variant >> 4)
    d.addSource(pred);
  else
    d.operands.push_back(trueSlot);
}

static void decodeSetPredicate(Decoder &d) {
  takeComparison(d);
  d.sourceType = d.takeType();
  d.addResult();
  d.addSecondResult();
  addCompared(d);
  d.execute = [](Frame &f, const Instruction &i) {
    uint64_t a = f[i.operands[2]], b = f[i.operands[3]];
    bool first = compare(i, a, b);
    bool second = i.sourceType.lanes == 2 ? compare(i, a, b, 1) : !first;
    first = combinePredicate(f, i, first);
    f[i.operands[1]] = combinePredicate(f, i, second);
    f[i.operands[0]] = first;
  };
  if (d.operands[1] == sinkSlot && d.variant >> 4 == 0)
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = compare(i, f[i.operands[2]], f[i.operands[3]]);
    };
}

static void decodeSet(Decoder &d) {
  takeComparison(d);
  d.type = d.takeType();
  d.sourceType = d.takeType();
  d.addResult();
  addCompared(d);
  d.execute = [](Frame &f, const Instruction &i) {
    unsigned lanes = i.sourceType.lanes;
    uint64_t yes = i.type.isFloat() ? runtime::toFloat(i.type, 1)
                   : lanes == 2     ? UINT16_MAX
                                    : UINT32_MAX;
    uint64_t result = 0;
    for (unsigned lane = 0; lane < lanes; ++lane)
      if (combinePredicate(
              f, i, compare(i, f[i.operands[1]], f[i.operands[2]], lane)))
        result |= yes << 16 * lane;
    f[i.operands[0]] = result;
  };
}

static void decodeSelect(Decoder &d) {
  d.flushes = d.take("ftz");
  d.type = d.takeType();
  d.sourceType = d.mnemonic == "selp" ? pred : d.takeType();
  d.variant = Equal | Greater;
  d.addResult();
  d.addSources(2, d.type);
  d.addSource(d.sourceType);
  if (d.mnemonic == "selp")
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = f[i.operands[f[i.operands[3]] & 1 ? 1 : 2]];
    };
  else
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = f[i.operands[compare(i, f[i.operands[3]], 0) ? 1 : 2]];
    };
}

static uint64_t saturate(NumberType to, NumberType from, uint64_t bits) {
  uint64_t value = extend(from, bits);
  bool isNegative = from.kind == NumberType::Signed && int64_t(value) < 0;
  bool fits =
      extend(to, value) == value &&
      isNegative == (to.kind == NumberType::Signed && int64_t(value) < 0);
  return fits ? value
              : runtime::toInteger(to, isNegative ? -INFINITY : INFINITY);
}

/// An integer as a double that rounds to the result as the integer would.
static double widenInteger(const Instruction &i, uint64_t bits) {
  uint64_t value = extend(i.sourceType, bits);
  bool isNegative =
      i.sourceType.kind == NumberType::Signed && int64_t(value) < 0;
  uint64_t magnitude = isNegative ? -value : value;
  uint64_t step = uint64_t(1)
                  << std::max<int>(std::bit_width(magnitude) - 53, 0);
  uint64_t rest = magnitude % step;
  double result = double(magnitude - rest);
  if (rest && i.type.bits < 64)
    result = double((magnitude - rest) | step);
  else if (i.rounding == Rounding::NearestEven)
    result = double(magnitude);
  else if (rest && i.rounding == (isNegative ? Rounding::Down : Rounding::Up))
    result += double(step);
  return isNegative ? -result : result;
}

namespace {
enum ConversionVariant { RoundsToWhole = 1, FlushesSource = 2 };
} // namespace

static uint64_t convertNumber(const Instruction &i, uint64_t bits) {
  const Type &from = i.sourceType, &to = i.type;
  if (!from.isFloat())
    return writeFloat(i, widenInteger(i, bits));
  double value = runtime::toDouble(from, bits);
  if (i.variant & FlushesSource)
    value = runtime::flushSubnormal(from, value);
  if (i.variant & RoundsToWhole)
    value = runtime::roundToInteger(value, i.rounding);
  if (to.isFloat())
    return writeFloat(i, value);
  if (std::isnan(value))
    return extend(to, uint64_t(from.bits == 64 || to.bits == 64)
                          << (to.bits - 1));
  return runtime::toInteger(to, value);
}

static void executeConversion(Frame &f, const Instruction &i) {
  uint64_t last = f[i.operands.back()], result = convertNumber(i, last);
  if (i.type.lanes == 2)
    result |=
        convertNumber(i, i.sourceType.lanes == 2 ? last >> i.sourceType.bits
                                                 : f[i.operands[1]])
        << i.type.bits;
  f[i.operands[0]] = result;
}

/// `cvt.pack`: two saturated integers, below what a third source has so far.
static void decodePack(Decoder &d) {
  d.require({"sat"});
  d.type = d.takeType();
  d.sourceType = d.takeType();
  d.check(d.type.bits <= 16 && d.sourceType.bits == 32);
  bool hasRest = d.take("b32");
  d.addResult();
  d.addSources(2 + hasRest, u32);
  d.execute = [](Frame &f, const Instruction &i) {
    uint64_t result = f[i.operands.back()];
    for (unsigned k : {1, 2})
      result = result << i.type.bits |
               extend({NumberType::Unsigned, i.type.bits},
                      saturate(i.type, i.sourceType, f[i.operands[k]]));
    f[i.operands[0]] = result;
  };
}

static void decodeConversion(Decoder &d) {
  if (d.take("pack"))
    return decodePack(d);
  d.takeFloatModifiers();
  if (int whole = d.choose({"rni", "rzi", "rmi", "rpi"}); whole >= 0) {
    d.rounding = Rounding(whole);
    d.variant = RoundsToWhole;
  }
  d.type = d.takeType();
  d.sourceType = d.takeType();
  d.check(d.type.bits <= 64 && d.sourceType.bits <= 64);
  // `.ftz` is only about f32, on either side.
  if (d.flushes && d.sourceType.bits == 32)
    d.variant |= FlushesSource;
  d.flushes &= d.type.bits == 32;
  d.addResult();
  d.addSources(d.type.lanes > d.sourceType.lanes ? 2 : 1, d.sourceType);
  if (d.type.isFloat() || d.sourceType.isFloat())
    d.execute = executeConversion;
  else if (d.saturates)
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = saturate(i.type, i.sourceType, f[i.operands[1]]);
    };
  else
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = extend(i.type, extend(i.sourceType, f[i.operands[1]]));
    };
}

void ptx::addMoveInstructions(InstructionSet &set) {
  set["mov"] = decodeMove;
  set["setp"] = decodeSetPredicate;
  set["set"] = decodeSet;
  set["selp"] = set["slct"] = decodeSelect;
  set["cvt"] = decodeConversion;
}
