//===- Linker.h - Linking a program with the runtime ----------------------===//

#ifndef GPULSP_SERVER_DEVICE_LINKER_H
#define GPULSP_SERVER_DEVICE_LINKER_H

#include "passes/Lowering/Sites.h"
#include "server/device/Process.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::gpulsp {

struct Program {
  /// Holds the executable, which is gone with it.
  std::unique_ptr<ScratchFolder> folder;
  std::string path;
};

/// The C++ compiler, which knows where libc and libgcc are.
constexpr StringLiteral linkDriver = "c++";

/// A function that nothing defines is an error on an op that calls it.
FailureOr<Program> linkProgram(llvm::Module &host, llvm::TargetMachine &machine,
                               SiteTable &sites);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_LINKER_H
