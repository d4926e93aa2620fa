//===- Summaries.cpp - What a kernel may do to memory ---------------------===//
//
// A buffer that a launch only reads needs no shadow, and a kernel that
// synchronizes only by barriers needs less of one.
//
//===----------------------------------------------------------------------===//

#include "passes/Lowering/simulator/Accesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace mlir::gpulsp;

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

static bool holdsPointer(llvm::Type *type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holdsPointer);
}

SmallVector<llvm::Value *> mlir::gpulsp::findOrigins(llvm::Value *pointer) {
  SmallVector<llvm::Value *> origins;
  llvm::SmallSetVector<llvm::Value *, 8> reached;
  reached.insert(pointer);
  for (size_t i = 0; i < reached.size(); ++i) {
    llvm::Value *value = reached[i];
    auto *field = dyn_cast<llvm::ExtractValueInst>(value);
    if (!holdsPointer(value->getType()))
      continue;
    if (llvm::Value *inserted =
            field ? llvm::FindInsertedValue(field->getAggregateOperand(),
                                            field->getIndices())
                  : nullptr)
      reached.insert(inserted);
    else if (field ||
             isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::PHINode,
                 llvm::SelectInst, llvm::InsertValueInst,
                 llvm::ConstantAggregate>(value))
      reached.insert_range(cast<llvm::User>(value)->operand_values());
    else if (!isa<llvm::ConstantData>(value))
      origins.push_back(value);
  }
  return origins;
}

SmallVector<llvm::Value *>
mlir::gpulsp::findWrittenPointers(Instruction &instruction) {
  if (isAccess(instruction) && !isa<llvm::LoadInst>(instruction))
    return {getPointerUse(instruction)};
  SmallVector<llvm::Value *> pointers;
  if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
      call && !call->onlyReadsMemory())
    for (llvm::Use &argument : call->args())
      if (holdsPointer(argument->getType()) &&
          !call->onlyReadsMemory(argument.getOperandNo()))
        pointers.push_back(argument);
  return pointers;
}

/// Notes which parameters of `kernel` a write through `pointer` may use.
static void addWrite(AccessSummary &summary, llvm::Function &kernel,
                     llvm::Value *pointer) {
  const llvm::StructLayout *layout =
      kernel.getDataLayout().getStructLayout(getParameterBlock(kernel));
  for (llvm::Value *origin : findOrigins(pointer)) {
    auto *parameter = dyn_cast<llvm::Argument>(origin);
    if (parameter && parameter->getParent() == &kernel &&
        origin->getType()->isPointerTy())
      summary.writtenPointers.push_back(
          layout->getElementOffset(parameter->getArgNo()));
    // The simulator takes every global variable to be written.
    else if (!isa<llvm::AllocaInst, llvm::GlobalValue>(origin))
      summary.writesAnywhere = true;
  }
}

AccessSummary mlir::gpulsp::summarizeAccesses(llvm::Function &kernel) {
  AccessSummary summary = {.writesAnywhere = false};
  // After inlining, only recursive functions are left beside the kernels.
  for (llvm::Function &function : *kernel.getParent()) {
    if (&function != &kernel && !function.hasLocalLinkage())
      continue;
    llvm::LoopInfo loops{llvm::DominatorTree(function)};
    for (Instruction &instruction : llvm::instructions(function)) {
      if (std::optional<uint32_t> flags = getFenceFlags(instruction))
        summary.addFence(*flags);
      else if (isAccess(instruction))
        summary.addAccess(getAccessFlags(instruction, loops),
                          isInWorkgroupMemory(*getPointerUse(instruction)));
      summary.hasPartialBarriers |=
          getCalleeName(instruction) == "llvm.nvvm.bar.warp.sync";
      for (llvm::Value *pointer : findWrittenPointers(instruction))
        if (!isInWorkgroupMemory(*pointer))
          addWrite(summary, kernel, pointer);
    }
  }
  llvm::sort(summary.writtenPointers);
  summary.writtenPointers.erase(llvm::unique(summary.writtenPointers),
                                summary.writtenPointers.end());
  return summary;
}
