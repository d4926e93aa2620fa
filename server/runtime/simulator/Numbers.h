//===- Numbers.h - Numbers of any type, as bits ---------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_NUMBERS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_NUMBERS_H

#include "passes/Lowering/RuntimeInterface.h"
#include <bit>

namespace mlir::gpulsp::runtime {

enum class Rounding : uint8_t { NearestEven, Zero, Down, Up, NearestAway };

/// The integer in the low bits of `bits`, extended to all 64.
inline uint64_t extend(NumberType type, uint64_t bits) {
  unsigned unused = 64 - type.bits;
  return type.kind == NumberType::Signed ? int64_t(bits << unused) >> unused
                                         : bits << unused >> unused;
}

/// Exact for all but integers of 64 bits.
double toDouble(NumberType type, uint64_t bits);
double roundToInteger(double value, Rounding rounding);
/// The bits of the float of `type` that `value` rounds to. If `staysFinite`,
/// the largest number takes the place of infinity.
uint64_t toFloat(NumberType type, double value,
                 Rounding rounding = Rounding::NearestEven,
                 bool staysFinite = false);
/// The integer of `type` that is nearest to the whole number `value`.
uint64_t toInteger(NumberType type, double value);
/// Zero of the same sign, if `value` is below the normal numbers of `type`.
double flushSubnormal(NumberType type, double value);

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_NUMBERS_H
