//===- Inspection.h - What one kernel becomes -----------------------------===//
//
// Like those of `Compiler.h`, these use up the module that they are given, and
// may crash on bad input.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_DEVICE_INSPECTION_H
#define GPULSP_SERVER_DEVICE_INSPECTION_H

#include "passes/Analysis/Captures.h"
#include "server/device/Listing.h"
#include "server/device/Ptxas.h"

namespace mlir::gpulsp {

enum class Stage { Nvvm, Llvm, Ptx, Sass };

/// The code of one kernel: `op` is a `gpu.launch` or a `gpu.func`.
FailureOr<Listing> listKernel(Operation *op, Stage stage, TargetChoice target,
                              SinkPolicy sink);

/// What ptxas says of that kernel, and for which chip.
FailureOr<std::pair<Resources, const Target *>>
measureKernel(Operation *op, TargetChoice target, SinkPolicy sink);

/// A function with what it needs, or a whole module, after a user's pipeline.
FailureOr<Listing> listAfterPasses(Operation *op, StringRef pipeline);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_INSPECTION_H
