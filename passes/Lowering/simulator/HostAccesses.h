//===- HostAccesses.h - Handing the host's accesses to the runtime --------===//

#ifndef GPULSP_PASSES_LOWERING_SIMULATOR_HOSTACCESSES_H
#define GPULSP_PASSES_LOWERING_SIMULATOR_HOSTACCESSES_H

#include "passes/Lowering/Sites.h"
#include "llvm/IR/Module.h"

namespace mlir::gpulsp {

/// Gives each load of the host a use, so that even an unused one is checked.
/// The uses are calls of `useMarker`.
void keepHostLoads(ModuleOp module);

/// Tells the runtime which op calls `malloc`, `free`, `memrefCopy` or a printer
/// of memrefs, whose signatures have no room for that.
void announceLibraryCalls(llvm::Module &host, SiteTable &sites);

/// Has the runtime check each load, store, atomic and copy.
void hookHostAccesses(llvm::Module &host, SiteTable &sites);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SIMULATOR_HOSTACCESSES_H
