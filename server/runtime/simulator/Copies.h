//===- Copies.h - Copies that must be waited for --------------------------===//
//
// An asynchronous copy, by the host or by a kernel, is made at once. Only its
// stamps tell that on a GPU it could still be under way.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_COPIES_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_COPIES_H

#include "server/runtime/simulator/Block.h"

namespace mlir::gpulsp::runtime {

/// Checks and stamps the bytes that an asynchronous copy of the host reads or
/// writes.
void checkCopy(Core &core, const Launch &copy, Buffer &buffer, const char *data,
               size_t bytes, bool writes);

/// Forgets the `cp.async`s of a thread that has exited without a wait.
void abandonCopies(Thread &thread);

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_COPIES_H
