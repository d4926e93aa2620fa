//===- HostOnly.cpp - What the device cannot run --------------------------===//
//
//   func.func private @log()
//   gpu.launch ... {
//     func.call @log() : () -> ()
//     ^~~~~~~~~ host-only-call: @log has no definition for the device
//
//===----------------------------------------------------------------------===//

#include "flang/Optimizer/Dialect/CUF/CUFOps.h"
#include "flang/Optimizer/Dialect/FIROps.h"
#include "passes/CUF/Names.h"
#include "passes/CUF/Procedures.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Whether a function without a body gets one from the driver, the compiler or
/// a vendor's library.
static bool isProvided(FunctionOpInterface function, Operation *call) {
  StringRef name = function.getName();
  if (isa<fir::CallOp>(call)) {
    // The runtime and the intrinsic modules have device versions.
    std::optional<FortranName> fortran = FortranName::demangle(name);
    return !fortran || getProcedureKind(function) != cuf::ProcAttribute::Host ||
           function->hasAttr("acc.routine_info") ||
           (!fortran->scopes.empty() && fortran->scopes[0].starts_with("__"));
  }
  // Reserved names are the vendors': __nv_sinf, __ocml_exp_f32, _Z7barrierj.
  return name.starts_with("__") || name.starts_with("_Z") ||
         name.starts_with("llvm.") || name.starts_with("_Fortran") ||
         getProcedureKind(function) != cuf::ProcAttribute::Host ||
         llvm::is_contained({"vprintf", "malloc", "free"}, name);
}

static FunctionOpInterface findCallee(Operation *op, SymbolIndex &symbols) {
  if (!isa<CallOpInterface>(op) || isa<cuf::KernelLaunchOp>(op))
    return {};
  return dyn_cast_or_null<FunctionOpInterface>(resolveCall(op, symbols));
}

/// Why the device cannot run `op`, whatever the body of its `callee` does.
static std::string findOwnObstacle(Operation *op, FunctionOpInterface callee) {
  StringRef name = op->getName().getStringRef();
  if (name == "vector.print")
    return "vector.print runs only on the host; use gpu.printf on the device";
  if (isa<gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, gpu::MemsetOp,
          gpu::HostRegisterOp, gpu::HostUnregisterOp, gpu::SetDefaultDeviceOp>(
          op))
    return name.str() + " calls the driver, which only the host can do";
  if (callee && callee.isExternal() && !isProvided(callee, op))
    return formatSymbol(callee.getName()) + " has no definition for the device";
  return {};
}

/// A function that is meant for the device answers for itself.
static bool hasHostBody(FunctionOpInterface function) {
  return function && !function.isExternal() && !holdsDeviceCode(function) &&
         getProcedureKind(function) != cuf::ProcAttribute::HostDevice;
}

/// The nearest obstacle in `function` and in all that it calls.
static std::string findObstacleIn(CheckContext &context, Operation *function) {
  DenseMap<Operation *, std::string> &known = context.hostOnlyCallees;
  llvm::SmallSetVector<Operation *, 8> reached;
  reached.insert(function);
  std::string obstacle;
  for (size_t i = 0; i < reached.size() && obstacle.empty(); ++i) {
    if (auto entry = known.find(reached[i]); entry != known.end()) {
      obstacle = entry->second;
      continue;
    }
    walkDeviceCode(reached[i], [&](Operation *op) {
      if (!obstacle.empty())
        return;
      FunctionOpInterface callee = findCallee(op, context.symbols);
      obstacle = findOwnObstacle(op, callee);
      if (hasHostBody(callee))
        reached.insert(callee);
    });
  }
  if (obstacle.empty())
    for (Operation *clean : reached)
      known.try_emplace(clean);
  return known[function] = obstacle;
}

void gpulsp::checkHostOnly(CheckContext &context, const Subject &subject) {
  Operation *op = subject.op;
  FunctionOpInterface callee = findCallee(op, context.symbols);
  std::string obstacle = hasHostBody(callee) ? findObstacleIn(context, callee)
                                             : findOwnObstacle(op, callee);
  if (obstacle.empty())
    return;
  if (callee) {
    ModuleTarget target =
        findTarget(op, context.symbols, context.settings.getTargetChoice());
    if (target.isForeign || !target.libraries.empty())
      return;
    if (!callee.isExternal())
      obstacle = formatSymbol(callee.getName()) +
                 " cannot run on the device: " + obstacle;
  }
  context.report(Severity::Warning, codes::hostOnlyCall, op,
                 std::move(obstacle));
}
