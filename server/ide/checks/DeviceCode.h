//===- DeviceCode.h - What runs on the device, and on which ---------------===//

#ifndef GPULSP_SERVER_IDE_CHECKS_DEVICECODE_H
#define GPULSP_SERVER_IDE_CHECKS_DEVICECODE_H

#include "passes/Analysis/Calls.h"
#include "passes/Analysis/ModuleTarget.h"

namespace mlir::gpulsp {

/// Whether `op` is a function that can be launched.
bool isKernelFunction(Operation *op);
/// Whether `op` is a launch or a function whose body runs only on the device.
bool holdsDeviceCode(Operation *op);
/// The innermost such op around `op`, or null on the host.
Operation *findDeviceCode(Operation *op);
/// Visits the ops in `kernel`, but not those in the launches in it.
void walkDeviceCode(Operation *kernel, function_ref<void(Operation *)> visit);

/// The sizes that a function states for its `kind`: block, grid or cluster.
DenseI32ArrayAttr getKnownSizes(Operation *function, StringRef kind);

/// The target of `op`, which is a launch or in device code. Where nothing names
/// the chip, it is one that meets `needed`.
ModuleTarget findTarget(Operation *op, SymbolIndex &symbols,
                        TargetChoice choice = {}, Requirement needed = {});

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_CHECKS_DEVICECODE_H
