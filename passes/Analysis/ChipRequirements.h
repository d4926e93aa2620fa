//===- ChipRequirements.h - Ops that only some NVIDIA chips have ----------===//

#ifndef GPULSP_PASSES_ANALYSIS_CHIPREQUIREMENTS_H
#define GPULSP_PASSES_ANALYSIS_CHIPREQUIREMENTS_H

#include "mlir/IR/Operation.h"

namespace mlir::gpulsp {

/// Whether the NVIDIA chip with this name has `op`, by what the op declares.
bool isSupportedOn(Operation *op, StringRef chip);

/// Reports `op` if a target of the gpu.module around it lacks it. MLIR does so
/// only while it verifies the whole module.
LogicalResult verifyTargetsHave(Operation *op);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_ANALYSIS_CHIPREQUIREMENTS_H
