//===- AccessWidths.h - What loads and stores become in PTX ---------------===//

#ifndef GPULSP_SERVER_DEVICE_ACCESSWIDTHS_H
#define GPULSP_SERVER_DEVICE_ACCESSWIDTHS_H

#include "passes/Lowering/Sites.h"

namespace mlir::gpulsp {

/// Fills in `Site::ptxAccesses` for the kernels of `module`, which are as
/// `PtxCompiler` takes them. Kernels that cannot be compiled get none.
void findAccessWidths(ModuleOp module, SiteTable &sites);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_ACCESSWIDTHS_H
