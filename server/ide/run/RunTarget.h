//===- RunTarget.h - What a run starts from -------------------------------===//

#ifndef GPULSP_SERVER_IDE_RUN_RUNTARGET_H
#define GPULSP_SERVER_IDE_RUN_RUNTARGET_H

#include "server/ide/Query.h"

namespace mlir::gpulsp {

/// A function that can be run.
struct RunTarget {
  RunTarget(const Document &document, const Chunk &chunk,
            FunctionOpInterface function);

  const Chunk *chunk;
  FunctionOpInterface function;
  /// Without their `%`.
  std::vector<std::string> argumentNames;
  /// Where its text begins.
  Offset start;
};

bool canRun(FunctionOpInterface function);

/// The innermost `gpu.launch` or kernel `gpu.func` at the cursor.
Operation *findKernel(const Query &query);

/// What says how the `gpu.func` `kernel` is run, if anything does.
gpu::LaunchFuncOp findFirstLaunch(const Chunk &chunk, Operation *kernel);

/// The kernels that get lenses: in a file with very many, those near `focus`.
std::vector<OpText> findKernelsNear(const Document &document, Offset focus);

/// Whether the cursor is in a kernel or on a `gpu.launch_func`.
bool isAboutKernel(const Query &query);

/// The function at the cursor, or one that starts on its line.
FunctionOpInterface findFunction(const Query &query);

/// The `@main` beside the function at the cursor, or else that function; for a
/// kernel, one that launches it. Outside of such functions, the default entry.
std::optional<RunTarget> findRunTarget(const Query &query);

/// The function called `name`. Without a name: `@main`, or else the first
/// function that launches a kernel, or else the first kernel.
std::optional<RunTarget> findRunTarget(const Document &document,
                                       StringRef name);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_RUN_RUNTARGET_H
