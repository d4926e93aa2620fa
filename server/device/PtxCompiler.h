//===- PtxCompiler.h - From NVVM to PTX -----------------------------------===//

#ifndef GPULSP_SERVER_DEVICE_PTXCOMPILER_H
#define GPULSP_SERVER_DEVICE_PTXCOMPILER_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Analysis/ModuleTarget.h"
#include "passes/Lowering/Sites.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::gpulsp {

/// Takes a `gpu.module` that has its target, is lowered and has line
/// information. Unless it `linksLibdevice`, calls of libdevice stay calls.
class PtxCompiler {
public:
  PtxCompiler(gpu::GPUModuleOp kernels, SiteTable &sites, bool linksLibdevice);

  /// Null after an error. The result must not outlive this. `prepare` gets the
  /// code before it is optimized.
  std::unique_ptr<llvm::Module>
  optimize(function_ref<void(llvm::Module &)> prepare = {});
  FailureOr<std::string> emit(llvm::Module &optimized);
  /// Both of those.
  FailureOr<std::string> compile();

  llvm::TargetMachine &getMachine() { return *machine; }

private:
  gpu::GPUModuleOp kernels;
  ModuleTarget target;
  SiteTable &sites;
  bool linksLibdevice;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_PTXCOMPILER_H
