//===- Values.cpp - A GPU's arithmetic on a CPU ---------------------------===//

#include "passes/Lowering/simulator/Values.h"
#include "passes/Lowering/OpenResults.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace mlir::gpulsp;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

/// The intrinsic that does on every CPU what `call` does on a GPU, if that is
/// another. PTX never rounds the product, and puts -0 below +0.
static Intrinsic::ID findStricterIntrinsic(llvm::CallInst &call) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  return llvm::StringSwitch<Intrinsic::ID>(name)
      .StartsWith("llvm.fmuladd.", Intrinsic::fma)
      .StartsWith("llvm.minnum.", Intrinsic::minimumnum)
      .StartsWith("llvm.maxnum.", Intrinsic::maximumnum)
      .Cases({"__nv_fminf", "__nv_fmin"}, Intrinsic::minimumnum)
      .Cases({"__nv_fmaxf", "__nv_fmax"}, Intrinsic::maximumnum)
      .Default(Intrinsic::not_intrinsic);
}

/// The `fma` that LLVM makes of a sum and a product that allow it, or null.
static Value *fuseProduct(llvm::IRBuilder<> &builder, Instruction &sum) {
  bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) ||
      !sum.hasAllowContract())
    return nullptr;
  for (unsigned side : {0, 1}) {
    auto *product = dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul ||
        !product->hasAllowContract() || product->getParent() != sum.getParent())
      continue;
    Value *factor = product->getOperand(0), *term = sum.getOperand(1 - side);
    if (Value *&negated = side ? factor : term; subtracts)
      negated = builder.CreateFNeg(negated);
    return builder.CreateFMA(factor, product->getOperand(1), term);
  }
  return nullptr;
}

static void rewriteAsGpu(Instruction &instruction) {
  llvm::IRBuilder<> builder(&instruction);
  // A GPU computes a result even where such a promise is broken.
  instruction.dropPoisonGeneratingFlags();
  Value *replacement = fuseProduct(builder, instruction);
  if (auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
    if (llvm::is_contained({Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::abs},
                           call->getIntrinsicID()))
      call->setArgOperand(1, builder.getFalse());
    else if (Intrinsic::ID stricter = findStricterIntrinsic(*call))
      replacement = builder.CreateIntrinsic(
          call->getType(), stricter, llvm::SmallVector<Value *>(call->args()));
  }
  if (!replacement)
    return defineResult(instruction);
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

/// Whether a GPU gives `value` its one NaN, whichever NaN the operands were. A
/// NaN of 64 bits keeps its sign and payload, as on a CPU.
static bool yieldsCanonicalNaN(const Value &value) {
  llvm::Type *type = value.getType()->getScalarType();
  if (!type->isFloatingPointTy() || type->getScalarSizeInBits() > 32)
    return false;
  const auto *call = dyn_cast<llvm::CallInst>(&value);
  if (!call)
    return isa<llvm::BinaryOperator, llvm::FPTruncInst>(value);
  llvm::StringRef name = call->getCalledOperand()->getName();
  if (name.starts_with("__nv_"))
    return name != "__nv_fabsf" && name != "__nv_copysignf";
  return llvm::is_contained(
      {Intrinsic::fma, Intrinsic::sqrt, Intrinsic::minimum, Intrinsic::maximum,
       Intrinsic::minimumnum, Intrinsic::maximumnum,
       Intrinsic::vector_reduce_fadd, Intrinsic::vector_reduce_fmul},
      call->getIntrinsicID());
}

/// The results of arithmetic, and the phis of nothing but those and numbers.
static llvm::SetVector<Value *> findComputedFloats(llvm::Function &function) {
  using namespace llvm::PatternMatch;
  llvm::SetVector<Value *> computed;
  for (Instruction &instruction : llvm::instructions(function))
    if (yieldsCanonicalNaN(instruction) ||
        (isa<llvm::PHINode>(instruction) &&
         instruction.getType()->getScalarType()->isFloatTy()))
      computed.insert(&instruction);
  auto isMixed = [&](Value *value) {
    auto *phi = dyn_cast<llvm::PHINode>(value);
    return phi && !llvm::all_of(phi->incoming_values(), [&](Value *incoming) {
             return computed.contains(incoming) || match(incoming, m_NonNaN());
           });
  };
  while (computed.remove_if(isMixed))
    ;
  return computed;
}

/// A GPU's NaN has every bit but the sign, where that of 0 / 0 on x86 prints as
/// `-nan`. This corrects it only where the bits can show, to keep loops fast.
static void canonicalizeNaNs(llvm::Function &function) {
  llvm::SetVector<Value *> computed = findComputedFloats(function);
  for (Value *value : computed) {
    llvm::SmallVector<llvm::Use *> showing;
    for (llvm::Use &use : value->uses())
      if (!computed.contains(use.getUser()) &&
          !isa<llvm::FCmpInst>(use.getUser()))
        showing.push_back(&use);
    for (llvm::Use *use : showing) {
      auto *user = llvm::cast<Instruction>(use->getUser());
      // A phi must take one value from each block, however many edges it has.
      auto *phi = dyn_cast<llvm::PHINode>(user);
      llvm::BasicBlock *from = phi ? phi->getIncomingBlock(*use) : nullptr;
      llvm::IRBuilder<> builder(phi ? from->getTerminator() : user);
      llvm::Type *type = value->getType();
      llvm::APFloat bits(
          type->getScalarType()->getFltSemantics(),
          llvm::APInt::getSignedMaxValue(type->getScalarSizeInBits()));
      Value *shown =
          builder.CreateSelect(builder.CreateFCmpUNO(value, value),
                               llvm::ConstantFP::get(type, bits), value);
      phi ? phi->setIncomingValueForBlock(from, shown) : use->set(shown);
    }
  }
}

void mlir::gpulsp::computeAsGpu(llvm::Function &function) {
  for (Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function)))
    rewriteAsGpu(instruction);
  canonicalizeNaNs(function);
}
