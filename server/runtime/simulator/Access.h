//===- Access.h - Checking loads, stores and atomics ----------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_ACCESS_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_ACCESS_H

#include "server/runtime/simulator/Block.h"

namespace mlir::gpulsp::runtime {

/// For a lane's part of a tensor-core op. PTX does not say which lane touches
/// which element, so all count as the first lane's.
const char *loadAsWarp(SiteId site, char *address, uint32_t bytes,
                       const Subscript *subscript = nullptr);
void storeAsWarp(SiteId site, char *address, uint32_t bytes, const char *value,
                 const Subscript *subscript = nullptr);

/// Checks and carries out a `cp.async`, which fills up `target` with zeros.
void startCopy(SiteId site, std::span<char> source, std::span<char> target);
/// Notes that the running thread's `cp.async` has read `source`.
void finishCopyLoad(SiteId site, std::span<char> source);

} // namespace mlir::gpulsp::runtime

// A kernel calls one of these for each access. `round` tells apart the
// executions of one op, and is the same for lanes that would execute it
// together. `subscript` is null where no memref is indexed.
extern "C" {

/// These return false, and leave the access to the next two, unless it is plain
/// to see that all is well. Its indices must be in bounds.
bool gpulspTryLoad(const mlir::gpulsp::AccessInfo *info, char *address,
                   uint32_t round);
bool gpulspTryStore(const mlir::gpulsp::AccessInfo *info, char *address,
                    uint32_t round, const char *value);

/// Returns where to load from: `address`, or zeros if that would fault.
const char *gpulspLoad(const mlir::gpulsp::AccessInfo *info, char *address,
                       uint32_t round,
                       const mlir::gpulsp::Subscript *subscript);

/// Stores `value`, unless that would fault.
void gpulspStore(const mlir::gpulsp::AccessInfo *info, char *address,
                 uint32_t round, const mlir::gpulsp::Subscript *subscript,
                 const char *value);

/// Returns where to carry out a strong access, after which the kernel calls
/// `gpulspAtomicEnd`. `expected` is null but for a compare-and-swap.
char *gpulspAtomicBegin(const mlir::gpulsp::AccessInfo *info, char *address,
                        uint32_t round,
                        const mlir::gpulsp::Subscript *subscript,
                        const char *expected);
void gpulspAtomicEnd();

} // extern "C"

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_ACCESS_H
