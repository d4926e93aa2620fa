//===- Integers.cpp - Integer arithmetic and logic ------------------------===//

#include "server/ptx/Decoder.h"
#include <algorithm>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::extend;

namespace {
using Wide = __int128;

/// The sources of an integer instruction, from 1. The bits of a register above
/// its type mean nothing, so a result need not be cut.
struct Sources {
  uint64_t raw(unsigned index) const { return f[i.operands[index]]; }
  uint64_t get(unsigned index) const {
    return extend(i.type, raw(index) >> lane * i.type.bits);
  }
  /// As a number, whether the type has a sign or not.
  Wide operator[](unsigned index) const {
    return isSigned() ? Wide(int64_t(get(index))) : Wide(get(index));
  }
  uint64_t getUnsigned(unsigned index) const {
    return extend({NumberType::Unsigned, bits()}, raw(index));
  }
  bool isSigned() const { return i.type.kind == NumberType::Signed; }
  unsigned bits() const { return i.type.bits; }
  /// The upper or lower half of a product.
  uint64_t multiply(bool isHigh) const {
    return (unsigned __int128)(*this)[1] * (*this)[2] >> (isHigh ? bits() : 0);
  }

  Frame &f;
  const Instruction &i;
  unsigned lane = 0;
};
} // namespace

template <auto operation>
static void executeInteger(Frame &f, const Instruction &i) {
  f[i.operands[0]] = operation({f, i});
}

template <auto operation>
static void executePair(Frame &f, const Instruction &i) {
  f[i.operands[0]] = uint16_t(operation({f, i, 0})) | operation({f, i, 1})
                                                          << 16;
}

/// Takes the type, and reads a result and sources of that type.
static void readIntegers(Decoder &d, unsigned numSources,
                         bool allowsPairs = false) {
  d.type = d.takeType();
  d.check(!d.type.isFloat() && d.type.bits <= 64 &&
          (allowsPairs || d.type.lanes == 1));
  d.addResult();
  d.addSources(numSources, d.type);
}

template <unsigned numSources, auto operation>
static void decodeInteger(Decoder &d) {
  readIntegers(d, numSources);
  d.execute = executeInteger<operation>;
}

template <auto operation>
static void decodeIntegerOrPair(Decoder &d) {
  readIntegers(d, 2, /*allowsPairs=*/true);
  d.execute =
      d.type.lanes == 2 ? executePair<operation> : executeInteger<operation>;
}

static uint64_t clampTo(NumberType type, Wide value) {
  return runtime::toInteger(type, double(value));
}

static uint64_t getLowBits(uint64_t count) {
  return count >= 64 ? ~uint64_t(0) : (uint64_t(1) << count) - 1;
}

namespace {
enum CarryVariant { ReadsCarry = 1, WritesCarry = 2, IsHigh = 4 };
} // namespace

/// A subtraction adds the complement, so it leaves a carry where it needs no
/// borrow. nvcc counts on that when it follows `sub.cc` with `addc`.
static uint64_t addWithCarry(Sources x, uint64_t a, uint64_t b, int sign) {
  uint64_t mask = getLowBits(x.bits());
  bool &carry = x.f.thread.carry;
  Wide sum = Wide(a & mask) + ((sign < 0 ? ~b : b) & mask) +
             (x.i.variant & ReadsCarry ? carry : sign < 0);
  if (x.i.variant & WritesCarry)
    carry = sum >> x.bits() != 0;
  return sum;
}

static void takeCarry(Decoder &d) {
  d.variant = (d.mnemonic.ends_with('c') ? ReadsCarry : 0) |
              (d.take("cc") ? WritesCarry : 0);
}

template <int sign>
static void decodeSum(Decoder &d) {
  takeCarry(d);
  if (d.variant)
    decodeInteger<2, [](Sources x) {
      return addWithCarry(x, x.raw(1), x.raw(2), sign);
    }>(d);
  else if (d.take("sat"))
    decodeInteger<2, [](Sources x) {
      return clampTo(x.i.type, x[1] + sign * x[2]);
    }>(d);
  else
    decodeIntegerOrPair<[](Sources x) { return x.get(1) + sign * x.get(2); }>(
        d);
}

static void decodeMultiply(Decoder &d) {
  if (d.require({"hi", "lo", "wide"}) == 0)
    decodeInteger<2, [](Sources x) { return x.multiply(true); }>(d);
  else
    decodeInteger<2, [](Sources x) { return x.get(1) * x.get(2); }>(d);
}

static void decodeMultiplyAdd(Decoder &d) {
  takeCarry(d);
  if (d.require({"hi", "lo", "wide"}) == 0)
    d.variant |= IsHigh;
  if (d.take("sat"))
    decodeInteger<3, [](Sources x) {
      return clampTo(s32, int32_t(x.multiply(true)) + x[3]);
    }>(d);
  else if (d.variant)
    decodeInteger<3, [](Sources x) {
      return addWithCarry(x, x.multiply(x.i.variant & IsHigh), x.raw(3), 1);
    }>(d);
  else
    decodeInteger<3, [](Sources x) { return x.get(1) * x.get(2) + x.raw(3); }>(
        d);
}

static uint64_t multiply24(Sources x) {
  NumberType narrow = {x.i.type.kind, 24};
  uint64_t product = extend(narrow, x.raw(1)) * extend(narrow, x.raw(2));
  int64_t sum = int32_t(product >> x.i.variant);
  sum += x.i.operands.size() > 3 ? int32_t(x.raw(3)) : 0;
  return x.i.saturates ? clampTo(s32, sum) : sum;
}

static uint64_t extractField(Sources x) {
  uint64_t start = uint8_t(x.raw(2)), length = uint8_t(x.raw(3));
  if (!length)
    return 0;
  uint64_t field = x[1] >> std::min<uint64_t>(start, 64);
  return extend({x.i.type.kind, uint32_t(std::min<uint64_t>(length, 64))},
                field);
}

static uint64_t insertField(Sources x) {
  uint64_t start = uint8_t(x.raw(3)), length = uint8_t(x.raw(4));
  if (start >= x.bits())
    return x.raw(2);
  uint64_t mask = getLowBits(length) << start;
  return (x.raw(2) & ~mask) | (x.raw(1) << start & mask);
}

/// `fns`: the place of the nth set bit from a base, upwards or downwards.
static uint64_t findNthSet(Sources x) {
  uint32_t mask = x.raw(1), place = x.raw(2);
  int64_t offset = int32_t(x.raw(3)), left = std::abs(offset);
  if (!offset)
    return place < 32 && mask >> place & 1 ? place : UINT32_MAX;
  for (; place < 32; place += offset > 0 ? 1 : -1)
    if (mask >> place & 1 && --left == 0)
      return place;
  return UINT32_MAX;
}

static uint64_t permuteBytes(Sources x) {
  // For each mode and each value of the selector's two low bits.
  static constexpr uint16_t modes[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  uint64_t bytes = x.get(1) | x.get(2) << 32, result = 0;
  uint32_t selector =
      x.i.variant ? modes[x.i.variant - 1][x.raw(3) & 3] : x.raw(3);
  for (unsigned index = 0; index < 4; ++index, selector >>= 4) {
    int8_t byte = bytes >> (selector & 7) * 8;
    result |= uint32_t(uint8_t(selector & 8 ? byte >> 7 : byte)) << index * 8;
  }
  return result;
}

static uint64_t applyTable(Sources x) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    auto select = [&](unsigned index) {
      return row >> (3 - index) & 1 ? x.raw(index) : ~x.raw(index);
    };
    if (x.raw(4) >> row & 1)
      result |= select(1) & select(2) & select(3);
  }
  return result;
}

/// `dp4a` and `dp2a`; `variant` is the first byte of the second source.
static uint64_t sumProducts(Sources x) {
  uint64_t sum = x.raw(3);
  for (unsigned k = 0; k < x.i.count; ++k)
    sum += extend(x.i.type, x.raw(1) >> k * x.bits()) *
           extend(x.i.sourceType, x.raw(2) >> (x.i.variant + k) * 8);
  return sum;
}

static void decodeDotProduct(Decoder &d) {
  d.count = d.mnemonic == "dp4a" ? 4 : 2;
  d.variant = d.count == 2 ? 2 * d.require({"lo", "hi"}) : 0;
  d.type = {{d.takeType().kind, 32u / d.count}};
  d.sourceType = {{d.takeType().kind, 8}};
  d.addResult();
  d.addSources(3, u32);
  d.execute = executeInteger<sumProducts>;
}

/// A count of bits, which `variant` says to wrap and not to clamp.
static uint32_t getCount(Sources x, unsigned index) {
  return x.i.variant & 1 ? x.raw(index) % 32
                         : std::min<uint32_t>(x.raw(index), 32);
}

static void addArithmetic(InstructionSet &set) {
  set["add"] = set["addc"] = decodeSum<1>;
  set["sub"] = set["subc"] = decodeSum<-1>;
  set["mul"] = decodeMultiply;
  set["mad"] = set["madc"] = decodeMultiplyAdd;
  set["mul24"] = set["mad24"] = [](Decoder &d) {
    d.variant = 16 * d.require({"lo", "hi"});
    d.saturates = d.take("sat");
    readIntegers(d, d.mnemonic == "mul24" ? 2 : 3);
    d.execute = executeInteger<multiply24>;
  };
  // A GPU does not trap on a division by zero, and leaves its result open.
  set["div"] = decodeInteger<2, [](Sources x) -> uint64_t {
    return x[2] ? x[1] / x[2] : -1;
  }>;
  set["rem"] = decodeInteger<2, [](Sources x) -> uint64_t {
    return x[2] ? x[1] % x[2] : x[1];
  }>;
  set["neg"] = decodeInteger<1, [](Sources x) { return -x.raw(1); }>;
  set["abs"] = decodeInteger<1, [](Sources x) -> uint64_t {
    return x[1] < 0 ? -x[1] : x[1];
  }>;
  set["sad"] = decodeInteger<3, [](Sources x) -> uint64_t {
    return x[3] + (x[1] < x[2] ? x[2] - x[1] : x[1] - x[2]);
  }>;
  set["min"] = set["max"] = [](Decoder &d) {
    d.variant = d.mnemonic == "max";
    d.isRelu = d.take("relu");
    decodeIntegerOrPair<[](Sources x) -> uint64_t {
      Wide result = (x[1] < x[2]) == bool(x.i.variant) ? x[2] : x[1];
      return x.i.isRelu && result < 0 ? 0 : result;
    }>(d);
  };
  set["dp4a"] = set["dp2a"] = decodeDotProduct;
}

static void addBitOperations(InstructionSet &set) {
  set["and"] = decodeInteger<2, [](Sources x) { return x.raw(1) & x.raw(2); }>;
  set["or"] = decodeInteger<2, [](Sources x) { return x.raw(1) | x.raw(2); }>;
  set["xor"] = decodeInteger<2, [](Sources x) { return x.raw(1) ^ x.raw(2); }>;
  set["not"] = decodeInteger<1, [](Sources x) { return ~x.raw(1); }>;
  set["cnot"] =
      decodeInteger<1, [](Sources x) -> uint64_t { return !x.get(1); }>;
  set["lop3"] = decodeInteger<4, applyTable>;
  set["shl"] = decodeInteger<2, [](Sources x) {
    return uint32_t(x.raw(2)) < 64 ? x.raw(1) << uint32_t(x.raw(2)) : 0;
  }>;
  set["shr"] = decodeInteger<2, [](Sources x) -> uint64_t {
    return (x[1] >> std::min<uint32_t>(x.raw(2), 64));
  }>;
  set["shf"] = [](Decoder &d) {
    d.variant = d.require({"clamp", "wrap"}) | d.require({"r", "l"}) << 1;
    decodeInteger<3, [](Sources x) {
      uint64_t both = x.get(2) << 32 | x.get(1);
      return x.i.variant & 2 ? (both << getCount(x, 3) >> 32)
                             : (both >> getCount(x, 3));
    }>(d);
  };
  set["popc"] = decodeInteger<1, [](Sources x) -> uint64_t {
    return std::popcount(x.getUnsigned(1));
  }>;
  set["clz"] = decodeInteger<1, [](Sources x) -> uint64_t {
    return x.bits() - std::bit_width(x.getUnsigned(1));
  }>;
  set["bfind"] = [](Decoder &d) {
    d.variant = d.take("shiftamt");
    decodeInteger<1, [](Sources x) -> uint64_t {
      int width = std::bit_width(x[1] < 0 ? ~x.get(1) : x.get(1));
      return width && x.i.variant ? x.bits() - width : width - 1;
    }>(d);
  };
  set["brev"] = decodeInteger<1, [](Sources x) {
    uint64_t result = 0;
    for (unsigned bit = 0; bit < x.bits(); ++bit)
      result = result << 1 | (x.raw(1) >> bit & 1);
    return result;
  }>;
  set["bfe"] = decodeInteger<3, extractField>;
  set["bfi"] = decodeInteger<4, insertField>;
  set["fns"] = decodeInteger<3, findNthSet>;
  set["bmsk"] = [](Decoder &d) {
    d.variant = d.require({"clamp", "wrap"});
    decodeInteger<2, [](Sources x) {
      return getLowBits(getCount(x, 2)) << getCount(x, 1);
    }>(d);
  };
  set["szext"] = [](Decoder &d) {
    d.variant = d.require({"clamp", "wrap"});
    decodeInteger<2, [](Sources x) {
      uint32_t bits = getCount(x, 2);
      return bits ? extend({x.i.type.kind, bits}, x.raw(1)) : 0;
    }>(d);
  };
  set["prmt"] = [](Decoder &d) {
    d.variant = d.choose({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}) + 1;
    decodeInteger<3, permuteBytes>(d);
  };
}

void ptx::addIntegerInstructions(InstructionSet &set) {
  addArithmetic(set);
  addBitOperations(set);
}
