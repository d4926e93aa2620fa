//===- Detours.h - Branches that only choose values -----------------------===//
//
// A compiler makes branches of what the source wrote as arithmetic, such as a
// 64-bit division or a sine. Such a branch uses its condition no more than a
// `selp` does.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_PTX_DETOURS_H
#define GPULSP_SERVER_PTX_DETOURS_H

#include "server/ptx/Module.h"
#include <optional>

namespace mlir::gpulsp::ptx {

/// Whether an instruction does more than set what only its thread sees.
bool hasEffect(const Instruction &instruction, const Flow &flow);

struct Detour {
  /// Where the ways meet.
  const Instruction *end;
  /// All that may be set before that.
  std::vector<Flow::Result> results;
};

/// Nothing if a way from `branch` has an effect before it meets the others.
std::optional<Detour> findDetour(const Function &function,
                                 const Instruction &branch);

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_DETOURS_H
