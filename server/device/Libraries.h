//===- Libraries.h - The files that a module's target links ---------------===//

#ifndef GPULSP_SERVER_DEVICE_LIBRARIES_H
#define GPULSP_SERVER_DEVICE_LIBRARIES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/Module.h"

namespace mlir::gpulsp {

/// Gives `code`, the translation of `kernels`, what it needs from the files in
/// the `link` of their target. If `isSimulated`, calls of libdevice stay calls,
/// as the simulator has its own.
LogicalResult addLibraries(llvm::Module &code, gpu::GPUModuleOp kernels,
                           bool isSimulated);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_LIBRARIES_H
