//===- Checks.h - The checks, one file each -------------------------------===//

#ifndef GPULSP_SERVER_IDE_CHECKS_CHECKS_H
#define GPULSP_SERVER_IDE_CHECKS_CHECKS_H

#include "passes/Analysis/HostMemory.h"
#include "passes/Analysis/HostOrder.h"
#include "server/ide/Query.h"
#include "server/ide/checks/Codes.h"

namespace mlir::gpulsp {

/// A check runs on any thread, and its findings are kept until its unit
/// changes, or a symbol that it asked `symbols` for. So it must reach other
/// units through `symbols` alone, and place its findings, and what is related,
/// in `unit`.
///
/// After an edit inside a launch of a huge function, only that launch is
/// checked again. So a finding that depends on a launch's body belongs in that
/// launch, unless all it needs is the touches of an asynchronous one.
struct CheckContext {
  const TextBuffer &buffer;
  const Unit &unit;
  SymbolIndex &symbols;
  const Settings &settings;
  std::vector<Finding> &findings;

  /// Adds a finding on the name of `op`.
  Finding &report(Severity severity, StringRef code, Operation *op,
                  std::string message);
  /// Unless a launch around `launch` has said the same of the same place.
  void reportOnce(Operation *launch, Finding finding);
  /// Where a launch, a call or a kernel first names its input `value`.
  TextRange findUse(Operation *user, Value value);

  /// Kept from launch to launch, as are the next.
  HostMemoryAnalysis hostMemory{symbols};
  HostOrder hostOrder{symbols};
  /// By a function's argument: an op that touches it on the host, if any.
  DenseMap<Value, Operation *> touchesOfArguments{};
  /// By function: what it reaches that the device cannot run, if anything.
  DenseMap<Operation *, std::string> hostOnlyCallees{};
  /// The first uses in the last op that `findUse` was asked about.
  Operation *lastUser = nullptr;
  llvm::SmallDenseMap<Value, TextRange, 16> firstUses{};
};

/// An op to check, with what several checks need to know of it.
struct Subject {
  bool isLaunch() const { return isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op); }

  Operation *op;
  bool isOnDevice;
  /// It is a launch, or a function whose body runs only on the device.
  bool holdsDeviceCode = false;
  /// It is a kernel or launches one, in MLIR's dialect or in flang's.
  bool isKernel = false;
  /// The arguments of that kernel, or else the op's operands.
  ValueRange inputs;
  /// Only for a gpu.launch or a cuf.kernel.
  const Captures *captures = nullptr;
};

#define CHECK_OP(function, condition)                                          \
  void function(CheckContext &context, const Subject &subject);
#include "server/ide/checks/Checks.def"

void runChecks(CheckContext &context, const Part &part);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_CHECKS_CHECKS_H
