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

using namespace mlir::gpulsp;

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

static bool holdsPointer(llvm::Type *type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holdsPointer);
}

/// Follows the pointers that `kernel` writes through back to its parameters.
/// Returns false if one may come from elsewhere.
static bool
findWrittenParameters(llvm::Function &kernel,
                      llvm::SmallSetVector<llvm::Value *, 16> &written,
                      std::vector<uint32_t> &offsets) {
  const llvm::StructLayout *layout =
      kernel.getDataLayout().getStructLayout(getParameterBlock(kernel));
  for (size_t i = 0; i < written.size(); ++i) {
    llvm::Value *value = written[i];
    // The simulator takes every global variable to be written.
    if (!holdsPointer(value->getType()) || isInWorkgroupMemory(*value) ||
        isa<llvm::AllocaInst, llvm::UndefValue, llvm::ConstantData>(value) ||
        isa<llvm::GlobalValue>(llvm::getUnderlyingObject(value)))
      continue;
    auto *parameter = dyn_cast<llvm::Argument>(value);
    if (parameter && parameter->getParent() == &kernel &&
        value->getType()->isPointerTy()) {
      offsets.push_back(layout->getElementOffset(parameter->getArgNo()));
      continue;
    }
    if (!isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode,
             llvm::SelectInst, llvm::ExtractValueInst, llvm::InsertValueInst>(
            value))
      return false;
    written.insert_range(cast<Instruction>(value)->operand_values());
  }
  return true;
}

AccessSummary mlir::gpulsp::summarizeAccesses(llvm::Function &kernel) {
  AccessSummary summary;
  llvm::SmallSetVector<llvm::Value *, 16> written;
  // After inlining, only recursive functions are left beside the kernels.
  for (llvm::Function &function : *kernel.getParent()) {
    if (&function != &kernel && !function.hasLocalLinkage())
      continue;
    llvm::LoopInfo loops{llvm::DominatorTree(function)};
    for (Instruction &instruction : llvm::instructions(function)) {
      if (std::optional<uint32_t> flags = getFenceFlags(instruction)) {
        summary.addFence(*flags);
      } else if (isAccess(instruction)) {
        llvm::Value *pointer = getPointerUse(instruction);
        uint32_t flags = getAccessFlags(instruction, loops);
        summary.addAccess(flags, isInWorkgroupMemory(*pointer));
        if (flags & Writes)
          written.insert(pointer);
      } else if (auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
        llvm::StringRef name = call->getCalledOperand()->getName();
        summary.hasPartialBarriers |= name == "llvm.nvvm.bar.warp.sync";
        for (llvm::Use &argument : call->args())
          if (!call->onlyReadsMemory() &&
              !call->onlyReadsMemory(argument.getOperandNo()))
            written.insert(argument);
      }
    }
  }
  summary.writesAnywhere =
      !findWrittenParameters(kernel, written, summary.writtenPointers);
  return summary;
}
