//===- OpenResults.cpp - Results that only a GPU defines ------------------===//

#include "passes/Lowering/OpenResults.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// `cvt` saturates to a register of 16, 32 or 64 bits, whose low bits are then
/// the result. NaN gives zero, or the top bit if either side has 64 bits.
static llvm::Value *defineConversion(llvm::IRBuilder<> &builder,
                                     llvm::Instruction &conversion) {
  llvm::Value *value = conversion.getOperand(0);
  llvm::Type *type = conversion.getType();
  unsigned bits = std::max(std::bit_ceil(type->getScalarSizeInBits()), 16u);
  unsigned sourceBits = value->getType()->getScalarSizeInBits();
  if (sourceBits < 32)
    value =
        builder.CreateFPExt(value, type->getWithNewType(builder.getFloatTy()));
  llvm::Type *held = type->getWithNewBitWidth(bits);
  llvm::Value *result = builder.CreateIntrinsic(
      held,
      isa<llvm::FPToSIInst>(conversion) ? llvm::Intrinsic::fptosi_sat
                                        : llvm::Intrinsic::fptoui_sat,
      value);
  if (bits == 64 || (bits < 64 && sourceBits == 64))
    result = builder.CreateSelect(
        builder.CreateFCmpUNO(value, value),
        llvm::ConstantInt::get(held, APInt::getSignMask(bits)), result);
  return builder.CreateTrunc(result, type);
}

/// The amount has 32 bits, and is clamped to the width.
static llvm::Value *defineShift(llvm::IRBuilder<> &builder,
                                llvm::BinaryOperator &shift) {
  llvm::Type *type = shift.getType();
  unsigned bits = type->getScalarSizeInBits();
  llvm::Value *amount = shift.getOperand(1);
  if (bits > 32)
    amount = builder.CreateAnd(amount, UINT32_MAX);
  llvm::Value *last = llvm::ConstantInt::get(type, bits - 1);
  llvm::Value *fits = builder.CreateICmpULE(amount, last);
  llvm::Value *result =
      builder.CreateBinOp(shift.getOpcode(), shift.getOperand(0),
                          builder.CreateSelect(fits, amount, last));
  if (shift.isArithmeticShift())
    return result;
  return builder.CreateSelect(fits, result, llvm::Constant::getNullValue(type));
}

/// Never traps. PTX leaves a division by zero to the chip; as on the CPU
/// driver, all bits of the quotient are set and the dividend remains.
static llvm::Value *defineDivision(llvm::IRBuilder<> &builder,
                                   llvm::BinaryOperator &division) {
  using enum llvm::Instruction::BinaryOps;
  llvm::Instruction::BinaryOps kind = division.getOpcode();
  llvm::Value *dividend = division.getOperand(0);
  llvm::Value *divisor = division.getOperand(1);
  llvm::Type *type = division.getType();
  llvm::Value *ones = llvm::Constant::getAllOnesValue(type);
  llvm::Value *isByZero = builder.CreateIsNull(divisor), *traps = isByZero;
  if (kind == SDiv || kind == SRem) {
    llvm::Value *lowest = llvm::ConstantInt::get(
        type, APInt::getSignMask(type->getScalarSizeInBits()));
    traps = builder.CreateOr(
        traps, builder.CreateAnd(builder.CreateICmpEQ(divisor, ones),
                                 builder.CreateICmpEQ(dividend, lowest)));
  }
  llvm::Value *result = builder.CreateBinOp(
      kind, dividend,
      builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
  return builder.CreateSelect(
      isByZero, kind == SDiv || kind == UDiv ? ones : dividend, result);
}

/// The operand for some values of which there is no result, or null.
static llvm::Value *findRiskyOperand(llvm::Instruction &instruction) {
  using namespace llvm::PatternMatch;
  if (isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
    return instruction.getOperand(0);
  if (!instruction.isShift() && !instruction.isIntDivRem())
    return nullptr;
  unsigned bits = instruction.getType()->getScalarSizeInBits();
  auto isSafe = [&](const APInt &value) {
    return instruction.isShift() ? value.ult(bits) : value.isStrictlyPositive();
  };
  llvm::Value *operand = instruction.getOperand(1);
  return match(operand, m_CheckedInt(isSafe)) ? nullptr : operand;
}

void gpulsp::defineResult(llvm::Instruction &instruction) {
  if (!findRiskyOperand(instruction))
    return;
  llvm::IRBuilder<> builder(&instruction);
  auto *binary = dyn_cast<llvm::BinaryOperator>(&instruction);
  instruction.replaceAllUsesWith(
      !binary             ? defineConversion(builder, instruction)
      : binary->isShift() ? defineShift(builder, *binary)
                          : defineDivision(builder, *binary));
  instruction.eraseFromParent();
}

void gpulsp::defineConstantResults(llvm::Module &module) {
  using namespace llvm::PatternMatch;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(function)))
      if (llvm::Value *operand = findRiskyOperand(instruction);
          operand && (isa<llvm::Constant>(operand) ||
                      match(operand, m_Freeze(m_ImmConstant()))))
        defineResult(instruction);
}

void gpulsp::keepOpenResults(gpu::GPUModuleOp kernels) {
  DenseSet<Value> constants;
  kernels.walk([&](Operation *op) {
    if (op->getNumResults() != 1 || !isMemoryEffectFree(op) ||
        !op->getParentOfType<LLVM::LLVMFuncOp>() ||
        !isa<LLVM::LLVMDialect>(op->getDialect()) ||
        !llvm::all_of(op->getOperands(),
                      [&](Value value) { return constants.contains(value); }))
      return;
    constants.insert(op->getResult(0));
    if (!isa<LLVM::FPToSIOp, LLVM::FPToUIOp, LLVM::ShlOp, LLVM::LShrOp,
             LLVM::AShrOp, LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp,
             LLVM::URemOp>(op))
      return;
    // The size of an `alloca`, say, must stay a constant.
    if (APInt last;
        matchPattern(op->getOperands().back(), m_ConstantInt(&last)) &&
        last.isStrictlyPositive() &&
        (last.ult(last.getBitWidth()) ||
         !isa<LLVM::ShlOp, LLVM::LShrOp, LLVM::AShrOp>(op)))
      return;
    OpBuilder builder(op);
    op->setOperand(
        0, LLVM::FreezeOp::create(builder, op->getLoc(), op->getOperand(0)));
  });
}
