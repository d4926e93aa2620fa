//===- RunLine.h - The passes of a lit test -------------------------------===//

#ifndef GPULSP_SERVER_IDE_RUN_RUNLINE_H
#define GPULSP_SERVER_IDE_RUN_RUNLINE_H

#include "server/text/TextBuffer.h"

namespace mlir::gpulsp {

/// The passes that the `// RUN:` command on `line` gives to mlir-opt, as a
/// textual pipeline. Empty if there are none. Nothing is run to find out.
std::string readRunLinePasses(const TextBuffer &buffer, unsigned line);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_RUN_RUNLINE_H
