//===- PrintfCounter.cpp - Counting a module's calls of printf ------------===//

#include "server/device/PrintfCounter.h"
#include "server/runtime/KernelOutput.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/NVPTXAddrSpace.h"

void mlir::gpulsp::addPrintfCounter(llvm::Module &kernels) {
  llvm::Function *print = kernels.getFunction("vprintf");
  if (!print || print->use_empty())
    return;
  llvm::IRBuilder<> builder(kernels.getContext());
  auto *counter = new llvm::GlobalVariable(
      kernels, builder.getInt64Ty(), /*isConstant=*/false,
      llvm::GlobalValue::ExternalLinkage, builder.getInt64(0),
      printfCounterName, nullptr, llvm::GlobalValue::NotThreadLocal,
      llvm::NVPTXAS::ADDRESS_SPACE_GLOBAL);
  for (llvm::User *user : print->users())
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(user)) {
      builder.SetInsertPoint(call);
      builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counter,
                              builder.getInt64(1), llvm::Align(8),
                              llvm::AtomicOrdering::Monotonic);
    }
}
