//===- Sites.h - From lowered code back to the source ---------------------===//
//
// Lowering expects each op's location to be its line and column in the text.
// A `cf.assert` may instead have `callsite(WRITTEN at POSITION)`, so that its
// message names the location that its author wrote.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_LOWERING_SITES_H
#define GPULSP_PASSES_LOWERING_SITES_H

#include "mlir/IR/BuiltinOps.h"
#include "passes/Lowering/RuntimeInterface.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace mlir::gpulsp {

/// Null if `location` is not in the text.
FileLineColLoc getPosition(Location location);

class SiteTable {
public:
  /// Notes the ops of `module`, before it is lowered.
  explicit SiteTable(ModuleOp module);

  /// The index of the op that something was lowered from.
  uint32_t getId(Location location);
  uint32_t getId(const llvm::Instruction &instruction) {
    return getId(getLocation(instruction));
  }

  Location getLocation(unsigned line, unsigned column) const;
  Location getLocation(const llvm::Instruction &instruction) const;
  /// Starts an error that names the source op: `'gpu.shuffle' `.
  InFlightDiagnostic emitOpError(Location location);

  Site &operator[](uint32_t id) { return sites[id]; }
  const std::vector<Site> &getSites() const { return sites; }

private:
  struct Entry {
    StringRef op;
    uint32_t id = 0;
  };

  StringAttr file;
  DenseMap<std::pair<unsigned, unsigned>, Entry> entries;
  std::vector<Site> sites = {{0, 0, "an op"}};
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_SITES_H
