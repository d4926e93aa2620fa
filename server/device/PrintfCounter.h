//===- PrintfCounter.h - Counting a module's calls of printf --------------===//

#ifndef GPULSP_SERVER_DEVICE_PRINTFCOUNTER_H
#define GPULSP_SERVER_DEVICE_PRINTFCOUNTER_H

#include "llvm/IR/Module.h"

namespace mlir::gpulsp {

/// Gives kernels that print the counter of server/runtime/KernelOutput.h.
void addPrintfCounter(llvm::Module &kernels);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_PRINTFCOUNTER_H
