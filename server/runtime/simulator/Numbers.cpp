//===- Numbers.cpp - Numbers of any type, as bits -------------------------===//

#include "server/runtime/simulator/Numbers.h"
#include <algorithm>
#include <cmath>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
struct FloatFormat {
  explicit FloatFormat(NumberType type) {
    exponentBits = type.bits == 64                             ? 11
                   : type.kind == NumberType::E4M3             ? 4
                   : type.kind == NumberType::E5M2             ? 5
                   : type == NumberType{NumberType::Float, 16} ? 5
                                                               : 8;
    unusedBits = type.kind == NumberType::TensorFloat ? 13 : 0;
    fractionBits = type.bits - 1 - exponentBits - unusedBits;
    minExponent = 2 - (1 << (exponentBits - 1));
    sign = uint64_t(1) << (exponentBits + fractionBits);
    // E4M3 has no infinity, and only one NaN of each sign.
    overflow = type.kind == NumberType::E4M3
                   ? sign - 1
                   : sign - (uint64_t(1) << fractionBits);
  }

  int exponentBits, fractionBits, unusedBits, minExponent;
  /// The sign's bit, and what follows the largest number.
  uint64_t sign, overflow;
};
} // namespace

static double getPowerOfTwo(int exponent) {
  return std::bit_cast<double>(uint64_t(exponent + 1023) << 52);
}

double runtime::toDouble(NumberType type, uint64_t bits) {
  if (type.kind == NumberType::Signed)
    return double(int64_t(extend(type, bits)));
  if (type.kind == NumberType::Unsigned)
    return double(extend(type, bits));
  if (type.bits == 64)
    return std::bit_cast<double>(bits);
  if (type == NumberType{NumberType::Float, 32})
    return std::bit_cast<float>(uint32_t(bits));

  FloatFormat format(type);
  bits >>= format.unusedBits;
  uint64_t magnitude = bits & (format.sign - 1);
  double value;
  if (magnitude >= format.overflow) {
    value = magnitude == format.overflow && type.kind != NumberType::E4M3
                ? INFINITY
                : NAN;
  } else {
    uint64_t steps =
        std::max<uint64_t>(magnitude >> format.fractionBits, 1) - 1;
    value = double(magnitude - (steps << format.fractionBits)) *
            getPowerOfTwo(format.minExponent + steps - format.fractionBits);
  }
  return bits & format.sign ? -value : value;
}

double runtime::roundToInteger(double value, Rounding rounding) {
  switch (rounding) {
  case Rounding::NearestEven:
    return std::rint(value);
  case Rounding::Zero:
    return std::trunc(value);
  case Rounding::Down:
    return std::floor(value);
  case Rounding::Up:
    return std::ceil(value);
  case Rounding::NearestAway:
    return std::round(value);
  }
  __builtin_unreachable();
}

uint64_t runtime::toFloat(NumberType type, double value, Rounding rounding,
                          bool staysFinite) {
  if (type.bits == 64)
    return std::bit_cast<uint64_t>(value);
  if (type == NumberType{NumberType::Float, 32} && !staysFinite &&
      rounding == Rounding::NearestEven && value == value)
    return std::bit_cast<uint32_t>(float(value));
  FloatFormat format(type);
  if (std::isnan(value))
    return (format.sign - 1) << format.unusedBits;

  bool isNegative = std::signbit(value);
  uint64_t magnitude = format.overflow;
  if (!std::isinf(value)) {
    int exponent = int(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023;
    exponent = std::max(exponent, format.minExponent);
    double steps = roundToInteger(
        value * getPowerOfTwo(format.fractionBits - exponent), rounding);
    // A fraction that rounds up to the next power of two carries by itself.
    magnitude =
        uint64_t(std::fabs(steps)) +
        (uint64_t(exponent - format.minExponent) << format.fractionBits);
    staysFinite |= rounding == Rounding::Zero ||
                   rounding == (isNegative ? Rounding::Up : Rounding::Down);
  }
  magnitude = std::min(magnitude, format.overflow - staysFinite);
  return (magnitude | (isNegative ? format.sign : 0)) << format.unusedBits;
}

uint64_t runtime::toInteger(NumberType type, double value) {
  bool isSigned = type.kind == NumberType::Signed;
  uint64_t max = ~uint64_t(0) >> (64 - type.bits + isSigned);
  double end = getPowerOfTwo(type.bits - isSigned);
  if (value >= end)
    return max;
  if (value <= (isSigned ? -end : 0))
    return isSigned ? ~max : 0;
  return isSigned ? int64_t(value) : uint64_t(value);
}

double runtime::flushSubnormal(NumberType type, double value) {
  return std::fabs(value) < getPowerOfTwo(FloatFormat(type).minExponent)
             ? std::copysign(0.0, value)
             : value;
}
