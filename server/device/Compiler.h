//===- Compiler.h - From a module to a program ----------------------------===//
//
// These take a module whose locations are as `Sites.h` says, use it up, and
// report errors through its context. They may crash on bad input, so only the
// command line calls them.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_DEVICE_COMPILER_H
#define GPULSP_SERVER_DEVICE_COMPILER_H

#include "passes/Analysis/Captures.h"
#include "passes/Analysis/ModuleTarget.h"
#include "passes/Lowering/Entry.h"
#include "server/device/Linker.h"
#include "server/runtime/Event.h"

namespace mlir::gpulsp {

/// Gives each `gpu.module` the one `#nvvm.target` that it is compiled for, and
/// reports the ops that it lacks.
LogicalResult assignTargets(ModuleOp module, TargetChoice choice);

struct ProgramOptions {
  /// What kernels are compiled for, and whose limits the simulator has.
  TargetChoice target, simulatedTarget;
  SinkPolicy sink;
  /// With both, the program uses a GPU if it finds one, and the simulator is
  /// left out if it lacks an op.
  bool runsOnGpu, runsOnSimulator;
  /// Whether the GPU is going to be the CPU driver, so that checking the host's
  /// accesses spoils no times.
  bool runsOnCpuDriver;
  /// As `Manifest::whyNoGpu`.
  std::string whyNoGpu;
  /// The source file, as the program's reports name it.
  std::string file;
  FunctionOpInterface entry;
  ArrayRef<std::string> argumentNames;
  ArrayRef<Setting> settings;
  /// As `Manifest::warnings`.
  std::vector<Event> warnings;
};

FailureOr<Program> buildProgram(const ProgramOptions &options);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_DEVICE_COMPILER_H
