//===- Translation.h - From the LLVM dialect to code ----------------------===//

#ifndef GPULSP_PASSES_LOWERING_TRANSLATION_H
#define GPULSP_PASSES_LOWERING_TRANSLATION_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Lowering/Sites.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::gpulsp {

/// Gives the functions of `module` line information. PTX must have only the
/// directives: with more, ptxas would stop optimizing.
LogicalResult addLineInformation(ModuleOp module, bool isForPtx);

/// Translates a lowered `gpu.module`, or a module that holds none, for
/// `machine`. Returns null after an error.
std::unique_ptr<llvm::Module> translate(Operation *module,
                                        llvm::LLVMContext &context,
                                        const llvm::TargetMachine &machine);

std::unique_ptr<llvm::TargetMachine> createHostMachine();
std::unique_ptr<llvm::TargetMachine> createPtxMachine(StringRef chip,
                                                      unsigned ptxVersion);

/// Runs a pipeline of LLVM passes, spelled as for `opt`.
void runLLVMPasses(llvm::Module &module, StringRef pipeline,
                   llvm::TargetMachine *machine = nullptr);

/// An object file, or PTX. What LLVM's back end rejects is an error on the op
/// that it came from, as far as LLVM says which.
FailureOr<std::string> emitCode(llvm::Module &module,
                                llvm::TargetMachine &machine, SiteTable &sites);

/// Reports each call of a function without a body that `isProvided` rejects.
LogicalResult checkDeviceCalls(llvm::Module &module, SiteTable &sites,
                               function_ref<bool(llvm::Function &)> isProvided);

void eraseCalls(llvm::Module &module, StringRef callee);

/// Whether `function` is only declared, and libdevice is to define it.
bool isLibdeviceFunction(const llvm::Function &function);
/// The first call of a function of libdevice, if any.
llvm::Instruction *findLibdeviceCall(llvm::Module &module);

/// Links `libdevice`, unless that is empty, and optimizes the kernels for PTX.
LogicalResult optimizeForPtx(llvm::Module &module, llvm::TargetMachine &machine,
                             StringRef libdevice, SiteTable &sites);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_TRANSLATION_H
