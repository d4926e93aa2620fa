//===- FloatModes.cpp - The flags `fast` and `ftz` of a target ------------===//

#include "server/device/FloatModes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace mlir;

void gpulsp::replaceSquareRoots(llvm::Module &code) {
  llvm::Function *approximate = code.getFunction("__nv_sqrtf");
  if (!approximate)
    return;
  llvm::Function *exact = llvm::Intrinsic::getOrInsertDeclaration(
      &code, llvm::Intrinsic::sqrt, llvm::Type::getFloatTy(code.getContext()));
  approximate->replaceUsesWithIf(exact, [&](llvm::Use &use) {
    auto *call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    return call && call->isCallee(&use) &&
           call->getFunctionType() == exact->getFunctionType();
  });
}

void gpulsp::allowFastMath(llvm::Module &code) {
  for (llvm::StringRef name : {"sinf", "cosf", "tanf", "sincosf", "expf",
                               "exp10f", "logf", "log2f", "log10f", "powf"})
    if (llvm::Function *exact = code.getFunction(("__nv_" + name).str());
        exact && exact->isDeclaration())
      exact->replaceAllUsesWith(
          code.getOrInsertFunction(("__nv_fast_" + name).str(),
                                   exact->getFunctionType())
              .getCallee());
  for (llvm::Function &function : code) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::FPMathOperator>(instruction))
        continue;
      instruction.setHasApproxFunc(true);
      instruction.setHasAllowContract(true);
    }
  }
}

void gpulsp::selectFlushingInstructions(llvm::Module &code) {
  code.setModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", 1);
  for (llvm::Function &function : code)
    if (!function.isDeclaration())
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

/// Moving a value, as a load, a select or a shuffle does, leaves it as it is.
static bool computesWithFloats(llvm::Instruction &instruction) {
  using namespace llvm;
  if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return is_contained(
        {Intrinsic::fma, Intrinsic::fmuladd, Intrinsic::sqrt, Intrinsic::fabs,
         Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
         Intrinsic::maximum, Intrinsic::floor, Intrinsic::ceil,
         Intrinsic::vector_reduce_fadd, Intrinsic::vector_reduce_fmul},
        intrinsic->getIntrinsicID());
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledOperand()->getName().starts_with("__nv_");
  return isa<BinaryOperator, UnaryOperator, FCmpInst, FPExtInst, FPTruncInst>(
      instruction);
}

static llvm::Value *createFlush(llvm::IRBuilder<> &builder,
                                llvm::Value *value) {
  return builder.CreateSelect(
      builder.createIsFPClass(value, llvm::fcSubnormal),
      builder.CreateCopySign(llvm::Constant::getNullValue(value->getType()),
                             value),
      value);
}

void gpulsp::flushDenormals(llvm::Module &code) {
  llvm::SmallVector<llvm::Instruction *> computing;
  for (llvm::Function &function : code)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (computesWithFloats(instruction))
        computing.push_back(&instruction);

  auto isF32 = [](llvm::Value *value) {
    return value->getType()->getScalarType()->isFloatTy();
  };
  for (llvm::Instruction *instruction : computing) {
    llvm::IRBuilder<> builder(instruction);
    for (llvm::Use &operand : instruction->operands())
      if (isF32(operand))
        operand.set(createFlush(builder, operand));
    if (isF32(instruction)) {
      instruction->replaceAllUsesWith(
          createFlush(builder, builder.Insert(instruction->clone())));
      instruction->eraseFromParent();
    }
  }
}
