//===- NearestKernel.h - The kernel that a command is meant for -----------===//

#ifndef GPULSP_SERVER_IDE_NEARESTKERNEL_H
#define GPULSP_SERVER_IDE_NEARESTKERNEL_H

#include "server/ide/Query.h"

namespace mlir::gpulsp {

/// The cursor, if it is in a wanted op. Otherwise the nearest such op, first in
/// the cursor's function; a launch counts even if its text is broken, so that
/// no other is taken in its place.
Offset findNearestKernel(const Query &query,
                         function_ref<bool(Operation *)> isWanted);

/// Says that the function at the cursor is broken, and how, if it is.
std::optional<std::string> describeBrokenFunction(const Query &query);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_NEARESTKERNEL_H
