//===- Floats.cpp - Floating-point arithmetic -----------------------------===//
//
// A narrow type is computed in double precision and then rounded once. The
// approximate instructions give the rounded result of libm.
//
//===----------------------------------------------------------------------===//

#include "server/ptx/Decoder.h"
#include <cfenv>
#include <cmath>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::flushSubnormal;
using runtime::toDouble;

double ptx::readFloat(const Instruction &i, Type type, uint64_t bits,
                      unsigned lane) {
  double value = toDouble(type, bits >> lane * type.bits);
  return i.flushes ? flushSubnormal(type, value) : value;
}

uint64_t ptx::writeFloat(const Instruction &i, double value) {
  if (i.saturates)
    value = value > 0 ? std::min(value, 1.0) : 0;
  if (i.isRelu && value <= 0)
    value = 0;
  uint64_t bits = runtime::toFloat(i.type, value, i.rounding, i.staysFinite);
  if (i.flushes && flushSubnormal(i.type, toDouble(i.type, bits)) == 0)
    return runtime::toFloat(i.type, std::copysign(0.0, value));
  return bits;
}

double ptx::fuse(const Instruction &i, double a, double b, double c) {
  if (i.type.bits == 64)
    return std::fma(a, b, c);
  double product = a * b, sum = product + c;
  if (sum == 0 && i.rounding == Rounding::Down)
    return -(-product - c);
  // The product is exact. A sum that is not becomes the odd one of its two
  // neighbours, which no narrower type can take for exact or for a tie.
  double part = sum - product, error = (product - (sum - part)) + (c - part);
  if (!std::isfinite(sum) || error == 0 || std::bit_cast<uint64_t>(sum) & 1)
    return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

static void executeFloat(Frame &f, const Instruction &i) {
  static constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                                  FE_UPWARD, FE_TONEAREST};
  bool needsMode = i.type.bits == 64 && i.rounding != Rounding::NearestEven;
  uint64_t result = 0;
  for (unsigned lane = 0; lane < i.type.lanes; ++lane) {
    double sources[3] = {};
    for (size_t k = 1; k < i.operands.size(); ++k)
      sources[k - 1] = readFloat(i, i.type, f[i.operands[k]], lane);
    if (needsMode)
      std::fesetround(modes[size_t(i.rounding)]);
    double value = i.compute(i, sources[0], sources[1], sources[2]);
    if (needsMode)
      std::fesetround(FE_TONEAREST);
    result |= writeFloat(i, value) << lane * i.type.bits;
  }
  f[i.operands[0]] = result;
}

static void readFloats(Decoder &d, unsigned numSources,
                       decltype(Instruction::compute) compute) {
  d.takeFloatModifiers();
  d.type = d.takeType();
  d.check(d.type.isFloat());
  d.addResult();
  d.addSources(numSources, d.type);
  d.compute = compute;
  d.execute = executeFloat;
}

/// What most instructions of most kernels take: the host's own arithmetic.
template <typename Float, typename Bits, auto operation>
static void executeNatively(Frame &f, const Instruction &i) {
  auto get = [&](Slot slot) { return std::bit_cast<Float>(Bits(f[slot])); };
  Float result =
      operation(get(i.operands[1]), get(i.operands[2]), get(i.operands.back()));
  f[i.operands[0]] = !std::isnan(result) || sizeof(Float) == 8
                         ? std::bit_cast<Bits>(result)
                         : INT32_MAX;
}

template <auto operation>
static void preferNative(Decoder &d) {
  if (d.rounding != Rounding::NearestEven || d.flushes || d.saturates ||
      d.type.kind != NumberType::Float || d.type.lanes != 1)
    return;
  if (d.type.bits == 32)
    d.execute = executeNatively<float, uint32_t, operation>;
  else if (d.type.bits == 64)
    d.execute = executeNatively<double, uint64_t, operation>;
}

template <auto function>
static void decodeUnary(Decoder &d) {
  d.take("approx");
  readFloats(d, 1, [](const Instruction &, double a, double, double) {
    return function(a);
  });
}

namespace {
enum ExtremeVariant { IsMax = 1, KeepsNaN = 2, IsAbsolute = 4, XorsSigns = 8 };
} // namespace

static double findExtreme(const Instruction &i, double a, double b, double c) {
  auto pick = [&](double x, double y) {
    if (std::isnan(x) || std::isnan(y))
      return i.variant & KeepsNaN ? NAN : std::isnan(x) ? y : x;
    if (i.variant & IsAbsolute) {
      x = std::fabs(x);
      y = std::fabs(y);
    }
    bool isLess = x < y || (x == y && std::signbit(x));
    return isLess == bool(i.variant & IsMax) ? y : x;
  };
  double result = i.operands.size() > 3 ? pick(pick(a, b), c) : pick(a, b);
  if (i.variant & XorsSigns)
    return std::copysign(result, std::signbit(a) != std::signbit(b) ? -1 : 1);
  return result;
}

/// `abs` and `neg` change the sign alone, even of a NaN.
static void decodeSignChange(Decoder &d) {
  d.variant = d.mnemonic == "abs";
  readFloats(d, 1, [](const Instruction &i, double a, double, double) {
    return i.variant ? std::fabs(a) : -a;
  });
  if (!d.flushes)
    d.execute = [](Frame &f, const Instruction &i) {
      uint64_t signs = uint64_t(1) << (i.type.bits - 1);
      signs |= signs << (i.type.lanes - 1) * i.type.bits;
      uint64_t bits = f[i.operands[1]];
      f[i.operands[0]] = i.variant ? bits & ~signs : bits ^ signs;
    };
}

static void decodeTest(Decoder &d) {
  d.variant = d.require(
      {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  readFloats(d, 1, nullptr);
  d.execute = [](Frame &f, const Instruction &i) {
    double value = toDouble(i.type, f[i.operands[1]]);
    bool isSubnormal = value != 0 && flushSubnormal(i.type, value) == 0;
    bool answers[] = {std::isfinite(value),
                      std::isinf(value),
                      !std::isnan(value),
                      std::isnan(value),
                      std::isfinite(value) && !isSubnormal,
                      isSubnormal};
    f[i.operands[0]] = answers[i.variant];
  };
}

void ptx::addFloatInstructions(InstructionSet &set) {
  set["add"] = [](Decoder &d) {
    readFloats(d, 2, [](const Instruction &i, double a, double b, double) {
      return fuse(i, a, 1, b);
    });
    preferNative<[](auto a, auto b, auto) { return a + b; }>(d);
  };
  set["sub"] = [](Decoder &d) {
    readFloats(d, 2, [](const Instruction &i, double a, double b, double) {
      return fuse(i, a, 1, -b);
    });
    preferNative<[](auto a, auto b, auto) { return a - b; }>(d);
  };
  set["mul"] = [](Decoder &d) {
    readFloats(d, 2, [](const Instruction &, double a, double b, double) {
      return a * b;
    });
    preferNative<[](auto a, auto b, auto) { return a * b; }>(d);
  };
  set["fma"] = set["mad"] = [](Decoder &d) {
    readFloats(d, 3, fuse);
    preferNative<[](auto a, auto b, auto c) { return std::fma(a, b, c); }>(d);
  };
  set["div"] = [](Decoder &d) {
    d.variant = d.choose({"approx", "full"}) == 0;
    readFloats(d, 2, [](const Instruction &i, double a, double b, double) {
      // The approximation multiplies by a reciprocal, which may be flushed.
      return i.variant && std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b)
                                                 : a / b;
    });
  };
  set["min"] = set["max"] = [](Decoder &d) {
    d.variant = (d.mnemonic == "max" ? IsMax : 0) | d.take("NaN") * KeepsNaN |
                d.take("abs") * IsAbsolute | d.take("xorsign") * XorsSigns;
    readFloats(d, 2, findExtreme);
    if (d.hasOperand())
      d.addSource(d.type);
  };
  set["abs"] = set["neg"] = decodeSignChange;
  set["copysign"] = [](Decoder &d) {
    readFloats(d, 2, nullptr);
    d.execute = [](Frame &f, const Instruction &i) {
      uint64_t sign = uint64_t(1) << (i.type.bits - 1);
      f[i.operands[0]] = (f[i.operands[1]] & sign) | (f[i.operands[2]] & ~sign);
    };
  };
  set["testp"] = decodeTest;
  set["rcp"] = decodeUnary<[](double x) { return 1 / x; }>;
  set["sqrt"] = decodeUnary<[](double x) { return std::sqrt(x); }>;
  set["rsqrt"] = decodeUnary<[](double x) { return 1 / std::sqrt(x); }>;
  set["sin"] = decodeUnary<[](double x) { return std::sin(x); }>;
  set["cos"] = decodeUnary<[](double x) { return std::cos(x); }>;
  set["tanh"] = decodeUnary<[](double x) { return std::tanh(x); }>;
  set["lg2"] = decodeUnary<[](double x) { return std::log2(x); }>;
  set["ex2"] = decodeUnary<[](double x) { return std::exp2(x); }>;
}
