//===- PrivateMemory.h - A thread's own arrays ----------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_PRIVATEMEMORY_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_PRIVATEMEMORY_H

#include "server/runtime/simulator/Block.h"

namespace mlir::gpulsp::runtime {

bool isPrivate(const Thread &thread, const char *data, size_t bytes);

/// A flag for each of these private bytes. Empty if they are not checked.
std::span<char> getUnwrittenFlags(Thread &thread, const char *data,
                                  size_t bytes);

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_PRIVATEMEMORY_H
