//===- SmallFloats.cpp - Floats of eight bits or fewer --------------------===//
//
// LLVM has no such types, and PTX's conversions saturate and need sm_89. These
// give the results of MLIR's constant folder, on any chip and on the host.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "passes/Lowering/Rewrites.h"

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
/// A float format. Codes are those of positive values.
struct FloatFormat {
  explicit FloatFormat(Type type);

  const llvm::fltSemantics &semantics;
  unsigned bits, mantissaBits;
  int64_t bias;
  uint64_t signBit, largest;
  /// What a NaN becomes, and what is too large.
  uint64_t nan, overflow;

  /// The code that would be -0 is then the one NaN.
  bool lacksNegativeZero() const { return nan == signBit; }
};

/// Builds ops on scalars, or on vectors of one shape.
class BitBuilder : public ImplicitLocOpBuilder {
public:
  BitBuilder(Operation *op, Type shape)
      : ImplicitLocOpBuilder(op->getLoc(), op), shape(shape) {}

  Value narrow(Value value, Type to);
  /// To f32, which has every value of a small float.
  Value widen(Value value);
  /// Between any two floats.
  Value convert(Value value, Type to);

  Type withShape(Type element) {
    auto vector = dyn_cast<VectorType>(shape);
    return vector ? vector.clone(element) : element;
  }

private:
  Value splat(TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(withShape(value.getType())))
      value = DenseElementsAttr::get(vector, Attribute(value));
    return arith::ConstantOp::create(*this, value);
  }
  /// A constant of the type of `like`.
  Value getInt(Value like, uint64_t value) {
    Type type = getElementTypeOrSelf(like);
    return splat(
        getIntegerAttr(type, APInt(type.getIntOrFloatBitWidth(), value)));
  }
  Value getPowerOfTwo(Type type, int exponent) {
    return splat(getFloatAttr(type, std::ldexp(1.0, exponent)));
  }
  template <typename Op>
  Value apply(Value left, uint64_t right) {
    return Op::create(*this, left, getInt(left, right));
  }
  Value compare(arith::CmpIPredicate predicate, Value left, uint64_t right) {
    return arith::CmpIOp::create(*this, predicate, left, getInt(left, right));
  }
  /// `code` where `condition` holds, and `value` elsewhere.
  Value replaceIf(Value condition, Value value, uint64_t code) {
    return arith::SelectOp::create(*this, condition, getInt(value, code),
                                   value);
  }
  Value reinterpret(Value value, Type element) {
    return arith::BitcastOp::create(*this, withShape(element), value);
  }

  Type shape;
};
} // namespace

static bool isSmallFloat(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && element.getWidth() <= 8 && !isa<Float8E8M0FNUType>(element);
}

FloatFormat::FloatFormat(Type type)
    : semantics(cast<FloatType>(type).getFloatSemantics()),
      bits(type.getIntOrFloatBitWidth()),
      mantissaBits(APFloat::semanticsPrecision(semantics) - 1),
      bias(1 - APFloat::semanticsMinExponent(semantics)),
      signBit(uint64_t(1) << (bits - 1)) {
  auto getCode = [](const APFloat &value) {
    return value.bitcastToAPInt().getZExtValue();
  };
  largest = getCode(APFloat::getLargest(semantics));
  nan = APFloat::semanticsHasNaN(semantics)
            ? getCode(APFloat::getQNaN(semantics))
            : largest;
  overflow = APFloat::semanticsHasInf(semantics) ? largest + 1 : nan;
}

/// From f32 or f64, to nearest with ties to even.
Value BitBuilder::narrow(Value value, Type to) {
  using namespace arith;
  using enum CmpIPredicate;
  Type from = getElementTypeOrSelf(value);
  FloatFormat wide(from), small(to);
  Type word = getIntegerType(wide.bits);
  unsigned dropped = wide.mantissaBits - small.mantissaBits;
  uint64_t rebias = wide.bias - small.bias;
  Value bits = reinterpret(value, word);
  Value magnitude = apply<AndIOp>(bits, wide.signBit - 1);

  Value isOdd = apply<AndIOp>(apply<ShRUIOp>(magnitude, dropped), 1);
  Value rounded = apply<AddIOp>(AddIOp::create(*this, magnitude, isOdd),
                                (uint64_t(1) << (dropped - 1)) - 1);
  Value normal = apply<SubIOp>(apply<ShRUIOp>(rounded, dropped),
                               rebias << small.mantissaBits);
  // A sum whose last bit is worth the smallest subnormal rounds to those.
  Value large = getPowerOfTwo(from, 1 - small.bias + dropped);
  Value sum = AddFOp::create(*this, reinterpret(magnitude, from), large);
  Value subnormal =
      SubIOp::create(*this, reinterpret(sum, word), reinterpret(large, word));
  Value code = SelectOp::create(
      *this, compare(ult, magnitude, (rebias + 1) << wide.mantissaBits),
      subnormal, normal);
  code = replaceIf(compare(ugt, code, small.largest), code, small.overflow);
  code = replaceIf(compare(ugt, magnitude, wide.overflow), code, small.nan);

  Value sign = apply<AndIOp>(apply<ShRUIOp>(bits, wide.bits - small.bits),
                             small.signBit);
  if (small.lacksNegativeZero())
    sign = replaceIf(compare(eq, code, 0), sign, 0);
  return reinterpret(TruncIOp::create(*this,
                                      withShape(getIntegerType(small.bits)),
                                      OrIOp::create(*this, code, sign)),
                     to);
}

Value BitBuilder::widen(Value value) {
  using namespace arith;
  using enum CmpIPredicate;
  Type to = getF32Type(), word = getI32Type();
  FloatFormat small(getElementTypeOrSelf(value)), wide(to);
  Value bits = ExtUIOp::create(*this, withShape(word),
                               reinterpret(value, getIntegerType(small.bits)));
  Value magnitude = apply<AndIOp>(bits, small.signBit - 1);

  Value normal = apply<AddIOp>(
      apply<ShLIOp>(magnitude, wide.mantissaBits - small.mantissaBits),
      (wide.bias - small.bias) << wide.mantissaBits);
  Value subnormal =
      MulFOp::create(*this, UIToFPOp::create(*this, withShape(to), magnitude),
                     getPowerOfTwo(to, 1 - small.bias - small.mantissaBits));
  Value code = SelectOp::create(
      *this, compare(ult, magnitude, uint64_t(1) << small.mantissaBits),
      reinterpret(subnormal, word), normal);
  code = replaceIf(small.lacksNegativeZero()
                       ? compare(eq, bits, small.nan)
                       : compare(ugt, magnitude, small.largest),
                   code, wide.nan);
  if (APFloat::semanticsHasInf(small.semantics))
    code =
        replaceIf(compare(eq, magnitude, small.overflow), code, wide.overflow);
  Value sign =
      apply<ShLIOp>(apply<AndIOp>(bits, small.signBit), wide.bits - small.bits);
  return reinterpret(OrIOp::create(*this, code, sign), to);
}

Value BitBuilder::convert(Value value, Type to) {
  auto resize = [&](Type element) -> Value {
    unsigned bits = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
    if (bits == element.getIntOrFloatBitWidth())
      return value;
    if (bits < element.getIntOrFloatBitWidth())
      return arith::ExtFOp::create(*this, withShape(element), value);
    return arith::TruncFOp::create(*this, withShape(element), value);
  };
  if (isSmallFloat(value.getType()))
    value = widen(value);
  if (!isSmallFloat(to))
    return resize(to);
  if (!getElementTypeOrSelf(value).isF64())
    value = resize(getF32Type());
  return narrow(value, to);
}

/// Makes `op` take and give f32 in the place of small floats.
static void computeInF32(Operation *op) {
  for (OpOperand &operand : op->getOpOperands())
    if (isSmallFloat(operand.get().getType()))
      operand.set(BitBuilder(op, operand.get().getType()).widen(operand.get()));
  for (Value result : op->getResults()) {
    Type small = getElementTypeOrSelf(result);
    if (!isSmallFloat(small))
      continue;
    BitBuilder builder(op, result.getType());
    builder.setInsertionPointAfter(op);
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
    result.setType(builder.withShape(builder.getF32Type()));
    Value narrowed = builder.narrow(result, small);
    for (OpOperand *use : uses)
      use->set(narrowed);
  }
}

/// Whether `op` looks at the value of a small float, rather than moving it.
static bool needsSmallFloats(Operation *op) {
  bool computes =
      isa<vector::ReductionOp, vector::FMAOp, vector::PrintOp>(op) ||
      (isa_and_present<arith::ArithDialect, math::MathDialect>(
           op->getDialect()) &&
       !isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp>(op));
  return computes &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
         (llvm::any_of(op->getOperandTypes(), isSmallFloat) ||
          llvm::any_of(op->getResultTypes(), isSmallFloat));
}

LogicalResult gpulsp::expandSmallFloats(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (needsSmallFloats(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    if (!isa<arith::ExtFOp, arith::TruncFOp>(op)) {
      computeInF32(op);
      continue;
    }
    Type to = getElementTypeOrSelf(op->getResult(0));
    if (auto truncation = dyn_cast<arith::TruncFOp>(op);
        truncation && truncation.getRoundingmode().value_or(
                          arith::RoundingMode::to_nearest_even) !=
                          arith::RoundingMode::to_nearest_even)
      return emitError(op->getLoc(), "'arith.truncf' to ")
             << to << " can only be lowered with the rounding to_nearest_even";
    op->getResult(0).replaceAllUsesWith(
        BitBuilder(op, op->getResultTypes()[0]).convert(op->getOperand(0), to));
    op->erase();
  }
  return success();
}
