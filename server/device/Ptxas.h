//===- Ptxas.h - What NVIDIA's tools make of PTX --------------------------===//

#ifndef GPULSP_SERVER_DEVICE_PTXAS_H
#define GPULSP_SERVER_DEVICE_PTXAS_H

#include "passes/Analysis/ModuleTarget.h"
#include "passes/Lowering/Sites.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::gpulsp {

/// What a kernel takes of a multiprocessor.
struct Resources {
  int64_t registers = 0;
  /// In bytes, as is the rest.
  int64_t spillStores = 0;
  /// The local memory of one thread, with spills and the frames of callees.
  int64_t stackFrame = 0;
  int64_t staticSharedMemory = 0;
};

struct Assembly {
  llvm::StringMap<Resources> kernels;
  /// The machine code, if it was asked for.
  std::string disassembly;
};

/// Runs ptxas, and nvdisasm if it `disassembles`. What ptxas rejects is an
/// error on the source op.
FailureOr<Assembly> assemble(StringRef ptx, const Target &target,
                             bool disassembles, SiteTable &sites);

/// Reports what ptxas rejects, if there is one that knows `target`. The driver
/// would find the same errors, but not on their source lines.
LogicalResult checkPtx(StringRef ptx, const ModuleTarget &target,
                       SiteTable &sites);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_PTXAS_H
