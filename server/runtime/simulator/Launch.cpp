//===- Launch.cpp - One launch of a kernel --------------------------------===//

#include "server/runtime/simulator/Launch.h"
#include "server/runtime/Text.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

uint32_t Launch::getGroup(uint32_t block, Scope scope) const {
  if (scope != Scope::Cluster)
    return scope == Scope::Block ? block : 0;
  Coordinates place = toCoordinates(block - firstBlock, shape.grid);
  int64_t leader = 0;
  for (unsigned axis = 3; axis--;)
    leader = leader * shape.grid[axis] + place[axis] -
             place[axis] % shape.cluster[axis];
  return firstBlock + leader;
}

std::string Launch::describe(uint32_t block, unsigned thread) const {
  return concat("thread (", joinWith(toCoordinates(thread, shape.block), ", "),
                ") of block (",
                joinWith(toCoordinates(block - firstBlock, shape.grid), ", "),
                ')');
}

void Launch::planChecks(GlobalMemory &memory) {
  const AccessSummary &accesses = kernel->accesses;
  // Another kernel may observe what an asynchronous one publishes.
  followsAtomics =
      isSynchronous() ? accesses.observes : accesses.hasStrongAccesses;
  hasSimpleOrder = !followsAtomics && !accesses.hasPartialBarriers;
  if (accesses.writesAnywhere)
    return;
  writtenBuffers.emplace();
  for (uint32_t offset : accesses.writtenPointers) {
    const char *pointer;
    std::memcpy(&pointer, &parameters[offset], sizeof(pointer));
    writtenBuffers->push_back(memory.find(pointer));
  }
}

/// A pointer that lies outside all buffers may be the base of any address.
bool Launch::mayWrite(const Buffer &buffer) const {
  return !writtenBuffers || !buffer.isFromAlloc() ||
         std::ranges::any_of(*writtenBuffers, [&](const Buffer *written) {
           return !written || written == &buffer;
         });
}

void Core::forgetBlocks() {
  epochs.forgetBlocks();
  histories.clear();
  if (!order.isEmpty())
    order.clear();
  if (!publications.empty())
    publications = Publications();
}
