//===- Limits.h - What a GPU would refuse to launch -----------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_LIMITS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_LIMITS_H

#include "server/runtime/Program.h"

namespace mlir::gpulsp::runtime {

/// Says which limit a launch is past. Empty if there is none.
std::string findExceededLimit(const Limits &limits, int64_t staticSharedBytes,
                              int64_t localBytes, const LaunchShape &shape);
/// The same for the size of a buffer, which this machine's memory limits.
std::string findExceededLimit(size_t bufferBytes);
size_t getMaxBufferBytes();

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_LIMITS_H
