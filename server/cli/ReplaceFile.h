//===- ReplaceFile.h - Writing over a file of the user --------------------===//

#ifndef GPULSP_SERVER_CLI_REPLACEFILE_H
#define GPULSP_SERVER_CLI_REPLACEFILE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::gpulsp {

/// Replaces what `path` leads to in one step, keeping its owner and mode.
/// However the process ends, the file is whole and nothing is left beside it.
llvm::Error replaceFile(StringRef path, StringRef text);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_CLI_REPLACEFILE_H
