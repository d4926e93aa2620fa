//===- Resumable.cpp - Kernels that return at barriers --------------------===//
//
// Switching stacks at a barrier costs more than most threads do between two. So
// the kernel returns there instead, with what it still needs in a frame, and is
// called again after the barrier. All other waits do switch stacks.
//
//===----------------------------------------------------------------------===//

#include "passes/Lowering/simulator/Resumable.h"
#include "passes/Lowering/simulator/Accesses.h"
#include "passes/Lowering/simulator/Simulate.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir::gpulsp;

using llvm::BasicBlock;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

namespace {
/// Those of `KernelCode`. The two frames are one, but only the arrays escape.
enum CodeParameter { Parameters, FrameForValues, FrameForArrays, FirstStep };

class FrameLayout {
public:
  int64_t add(uint64_t size, llvm::Align alignment) {
    strictest = std::max(strictest, alignment);
    bytes = llvm::alignTo(bytes, alignment) + size;
    return bytes - size;
  }
  int64_t getBytes() const { return llvm::alignTo(bytes, strictest); }

private:
  uint64_t bytes = 0;
  llvm::Align strictest;
};
} // namespace

/// A function like `KernelCode` that does what `kernel` does.
static llvm::Function *readParametersFromBlock(llvm::Function &kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *code = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt64Ty(),
                              {pointer, pointer, pointer, builder.getInt32Ty()},
                              false),
      llvm::GlobalValue::InternalLinkage, "run." + kernel.getName(),
      kernel.getParent());
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", code));
  llvm::StructType *block = getParameterBlock(kernel);
  llvm::ValueToValueMapTy values;
  for (llvm::Argument &parameter : kernel.args())
    values[&parameter] = builder.CreateAlignedLoad(
        parameter.getType(),
        builder.CreateStructGEP(block, code->getArg(Parameters),
                                parameter.getArgNo()),
        llvm::Align(1));
  SmallVector<llvm::ReturnInst *> returns;
  llvm::CloneFunctionInto(code, &kernel, values,
                          llvm::CloneFunctionChangeType::GlobalChanges,
                          returns);
  code->removeFnAttr(llvm::Attribute::AlwaysInline);
  code->setLinkage(llvm::GlobalValue::InternalLinkage);
  code->addParamAttr(Parameters, llvm::Attribute::NoAlias);
  code->addDereferenceableParamAttr(
      Parameters, code->getDataLayout().getTypeAllocSize(block));
  code->addParamAttr(FrameForValues, llvm::Attribute::NoAlias);
  auto *body = cast<BasicBlock>(values[&kernel.front()]);
  body->splice(body->begin(), &code->front());
  code->front().eraseFromParent();
  for (llvm::ReturnInst *end : returns) {
    llvm::IRBuilder<>(end).CreateRet(builder.getInt64(0));
    end->eraseFromParent();
  }
  return code;
}

/// Replaces the call of `gpulspBarrier` by a return. Returns where to go on.
static BasicBlock *returnAt(llvm::CallInst &barrier, uint32_t step) {
  BasicBlock *before = barrier.getParent(),
             *after = before->splitBasicBlock(&barrier);
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(before);
  Resumption fixed = {
      uint32_t(
          cast<llvm::ConstantInt>(barrier.getArgOperand(0))->getZExtValue()),
      0, step};
  llvm::Value *predicate =
      builder.CreateZExt(barrier.getArgOperand(2), builder.getInt64Ty());
  builder.CreateRet(builder.CreateOr(builder.CreateShl(predicate, 32),
                                     std::bit_cast<uint64_t>(fixed)));
  if (!barrier.use_empty()) {
    builder.SetInsertPoint(&barrier);
    barrier.replaceAllUsesWith(builder.CreateCall(
        barrier.getModule()->getOrInsertFunction("gpulspGetBarrierResult",
                                                 builder.getInt32Ty(),
                                                 builder.getInt32Ty()),
        barrier.getArgOperand(1)));
  }
  barrier.eraseFromParent();
  return after;
}

/// Gives `value` to the uses that a thread can reach without computing it since
/// it was last resumed.
static void keepAcrossBarriers(Instruction &value,
                               const llvm::DominatorTree &dominators,
                               FrameLayout &frame) {
  llvm::Function &code = *value.getFunction();
  auto *load = dyn_cast<llvm::LoadInst>(&value);
  llvm::APInt offset(64, 0);
  llvm::Value *base =
      load ? load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                 code.getDataLayout(), offset, true)
           : nullptr;
  auto getSlot = [&](llvm::IRBuilder<> &builder) {
    return builder.CreatePtrAdd(base, builder.getInt(offset));
  };

  SmallVector<llvm::Use *> uses;
  for (llvm::Use &use : value.uses())
    if (!dominators.dominates(&value, use))
      uses.push_back(&use);
  llvm::IRBuilder<> builder(code.getContext());
  if (!uses.empty() && base != code.getArg(Parameters)) {
    base = code.getArg(FrameForValues);
    offset = frame.add(code.getDataLayout().getTypeAllocSize(value.getType()),
                       llvm::Align(4));
    builder.SetInsertPoint(*value.getInsertionPointAfterDef());
    builder.CreateAlignedStore(&value, getSlot(builder), llvm::Align(1));
  }
  // A phi must have one value for a block that leads to it twice.
  llvm::SmallDenseMap<Instruction *, llvm::Value *> loadsBefore;
  for (llvm::Use *use : uses) {
    auto *phi = dyn_cast<llvm::PHINode>(use->getUser());
    Instruction *place = phi ? phi->getIncomingBlock(*use)->getTerminator()
                             : cast<Instruction>(use->getUser());
    llvm::Value *&kept = loadsBefore[place];
    builder.SetInsertPoint(place);
    kept = kept ? kept
                : builder.CreateAlignedLoad(value.getType(), getSlot(builder),
                                            llvm::Align(1));
    use->set(kept);
  }
}

llvm::Function *mlir::gpulsp::makeResumable(llvm::Function &kernel,
                                            KernelInfo &info) {
  info.privateBytes = getFrameBytes(kernel);
  llvm::Function *code = readParametersFromBlock(kernel);
  SmallVector<llvm::CallInst *> barriers;
  SmallVector<llvm::AllocaInst *> arrays;
  for (Instruction &instruction : llvm::instructions(code)) {
    if (getCalleeName(instruction) == "gpulspBarrier")
      barriers.push_back(cast<llvm::CallInst>(&instruction));
    else if (auto *array = dyn_cast<llvm::AllocaInst>(&instruction))
      arrays.push_back(array);
  }
  // An array of no fixed size needs a stack that outlasts the barrier.
  if (barriers.empty() ||
      !llvm::all_of(arrays, std::mem_fn(&llvm::AllocaInst::isStaticAlloca)))
    return code;

  BasicBlock *start = &code->front();
  llvm::IRBuilder<> builder(
      BasicBlock::Create(code->getContext(), "", code, start));
  FrameLayout frame;
  for (llvm::AllocaInst *array : arrays) {
    array->removeFromParent();
    builder.Insert(array);
    if (array->getName().starts_with(temporaryName))
      continue;
    int64_t offset = frame.add(*array->getAllocationSize(code->getDataLayout()),
                               array->getAlign());
    array->replaceAllUsesWith(builder.CreatePointerCast(
        builder.CreatePtrAdd(code->getArg(FrameForArrays),
                             builder.getInt64(offset)),
        array->getType()));
    array->eraseFromParent();
  }
  llvm::SwitchInst *steps =
      builder.CreateSwitch(code->getArg(FirstStep), start);
  for (auto [index, barrier] : llvm::enumerate(barriers))
    steps->addCase(builder.getInt32(index + 1), returnAt(*barrier, index + 1));

  llvm::DominatorTree dominators(*code);
  for (Instruction *value : SmallVector<Instruction *>(
           llvm::make_pointer_range(llvm::instructions(code))))
    keepAcrossBarriers(*value, dominators, frame);
  info.frameBytes = frame.getBytes();
  code->addDereferenceableParamAttr(FrameForValues, info.frameBytes);
  return code;
}
