//===- TaintRules.cpp - How arithmetic passes a taint on ------------------===//

#include "passes/Lowering/simulator/TaintRules.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir::gpulsp;
using llvm::ArrayRef;
using llvm::Constant;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

unsigned mlir::gpulsp::countMembers(llvm::Type *aggregate) {
  return aggregate->isArrayTy() ? aggregate->getArrayNumElements()
                                : aggregate->getStructNumElements();
}

llvm::Type *TaintRules::getMaskType(llvm::Type *type) {
  if (type->isArrayTy())
    return llvm::ArrayType::get(getMaskType(type->getArrayElementType()),
                                countMembers(type));
  if (type->isStructTy())
    return llvm::StructType::get(
        type->getContext(),
        llvm::map_to_vector(type->subtypes(), [&](llvm::Type *member) {
          return getMaskType(member);
        }));
  if (!type->isSized())
    return builder.getInt1Ty();
  return type->getWithNewType(
      builder.getIntNTy(layout.getTypeSizeInBits(type->getScalarType())));
}

llvm::Value *TaintRules::isTainted(llvm::Value *mask) {
  llvm::Type *type = mask->getType();
  if (!type->isAggregateType())
    return builder.CreateIsNotNull(builder.CreateBitCast(
        mask, builder.getIntNTy(type->getPrimitiveSizeInBits())));
  llvm::Value *any = builder.getFalse();
  for (unsigned i = 0; i < countMembers(type); ++i)
    any = builder.CreateOr(isTainted(builder.CreateExtractValue(mask, i)), any);
  return any;
}

llvm::Value *TaintRules::fill(llvm::Type *type, llvm::Value *condition) {
  llvm::Value *mask = Constant::getNullValue(type);
  if (!type->isAggregateType())
    return builder.CreateSelect(condition, Constant::getAllOnesValue(type),
                                mask);
  for (unsigned i = 0; i < countMembers(type); ++i)
    mask = builder.CreateInsertValue(
        mask, fill(llvm::ExtractValueInst::getIndexedType(type, i), condition),
        i);
  return mask;
}

/// Frozen, since a vector may have elements that were never set.
llvm::Value *TaintRules::getBits(llvm::Value *value) {
  return builder.CreateFreeze(
      builder.CreateBitOrPointerCast(value, getMaskType(value->getType())));
}

llvm::Value *TaintRules::fillElements(llvm::Value *mask) {
  return builder.CreateSExt(builder.CreateIsNotNull(mask), mask->getType());
}

/// Null if each bit of the result may depend on each bit of an operand.
llvm::Value *TaintRules::applyBinary(llvm::BinaryOperator &binary,
                                     llvm::Value *left, llvm::Value *right) {
  // The bits that an operand with `mask` may have set, or may have clear.
  auto mayHave = [&](unsigned index, llvm::Value *mask, bool isSet) {
    llvm::Value *bits = getBits(binary.getOperand(index));
    return builder.CreateOr(isSet ? bits : builder.CreateNot(bits), mask);
  };
  switch (Instruction::BinaryOps kind = binary.getOpcode()) {
  case Instruction::Xor:
    return builder.CreateOr(left, right);
  case Instruction::And:
  case Instruction::Or:
    return builder.CreateAnd({builder.CreateOr(left, right),
                              mayHave(0, left, kind == Instruction::And),
                              mayHave(1, right, kind == Instruction::And)});
  case Instruction::Mul:
    return builder.CreateAnd({fillElements(builder.CreateOr(left, right)),
                              fillElements(mayHave(0, left, true)),
                              fillElements(mayHave(1, right, true))});
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return builder.CreateOr(builder.CreateFreeze(builder.CreateBinOp(
                                kind, left, binary.getOperand(1))),
                            fillElements(right));
  default:
    return nullptr;
  }
}

/// A tainted condition taints the bits in which the two values may differ.
llvm::Value *TaintRules::applySelect(llvm::SelectInst &select,
                                     ArrayRef<llvm::Value *> masks) {
  llvm::Value *chosen =
      builder.CreateSelect(getBits(select.getCondition()), masks[1], masks[2]);
  llvm::Value *either =
      select.getType()->isAggregateType()
          ? fill(chosen->getType(), builder.getTrue())
          : builder.CreateOr(
                {builder.CreateXor(getBits(select.getTrueValue()),
                                   getBits(select.getFalseValue())),
                 masks[1], masks[2]});
  return builder.CreateSelect(masks[0], either, chosen);
}

/// Null unless `move` only picks and places bits, as the mask's then are.
llvm::Value *TaintRules::applyMove(Instruction &move,
                                   ArrayRef<llvm::Value *> masks) {
  llvm::Type *type = getMaskType(move.getType());
  auto orIndex = [&](llvm::Value *mask) {
    return builder.CreateOr(builder.CreateFreeze(mask),
                            fill(type, isTainted(masks.back())));
  };
  switch (move.getOpcode()) {
  case Instruction::Freeze:
    return masks[0];
  case Instruction::BitCast:
    return builder.CreateBitCast(masks[0], type);
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return builder.CreateIntCast(masks[0], type, isa<llvm::SExtInst>(move));
  case Instruction::ExtractValue:
    return builder.CreateExtractValue(
        masks[0], llvm::cast<llvm::ExtractValueInst>(move).getIndices());
  case Instruction::InsertValue:
    return builder.CreateInsertValue(
        masks[0], masks[1],
        llvm::cast<llvm::InsertValueInst>(move).getIndices());
  case Instruction::ExtractElement:
    return orIndex(builder.CreateExtractElement(masks[0], move.getOperand(1)));
  case Instruction::InsertElement:
    return orIndex(
        builder.CreateInsertElement(masks[0], masks[1], move.getOperand(2)));
  case Instruction::ShuffleVector: {
    // Any element serves where the result is poison.
    auto picks = llvm::map_to_vector(
        llvm::cast<llvm::ShuffleVectorInst>(move).getShuffleMask(),
        [](int pick) { return std::max(pick, 0); });
    return builder.CreateShuffleVector(masks[0], masks[1], picks);
  }
  default:
    return nullptr;
  }
}

/// Taints whole elements: those at the same place, if the shapes agree.
llvm::Value *TaintRules::mix(Instruction &instruction,
                             ArrayRef<llvm::Value *> masks) {
  llvm::Type *type = getMaskType(instruction.getType());
  llvm::Type *flags = type->getWithNewType(builder.getInt1Ty());
  llvm::Value *any = Constant::getNullValue(flags);
  for (llvm::Value *mask : masks) {
    bool isAlike = type->isVectorTy() && mask->getType()->getWithNewType(
                                             builder.getInt1Ty()) == flags;
    any = builder.CreateOr(isAlike ? builder.CreateIsNotNull(mask)
                                   : fill(flags, isTainted(mask)),
                           any);
  }
  return fill(type, any);
}

llvm::Value *TaintRules::apply(Instruction &instruction,
                               ArrayRef<llvm::Value *> masks) {
  if (auto *select = dyn_cast<llvm::SelectInst>(&instruction))
    return applySelect(*select, masks);
  auto *binary = dyn_cast<llvm::BinaryOperator>(&instruction);
  llvm::Value *mask = binary ? applyBinary(*binary, masks[0], masks[1])
                             : applyMove(instruction, masks);
  return mask ? mask : mix(instruction, masks);
}
