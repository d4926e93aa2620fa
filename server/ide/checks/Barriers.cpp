//===- Barriers.cpp - Barriers that only some threads reach ---------------===//
//
//   scf.if %isFirstThread {
//     gpu.barrier
//     ^~~~~~~~~~~ divergent-barrier
//
//===----------------------------------------------------------------------===//

#include "flang/Optimizer/Dialect/CUF/CUFOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "passes/Analysis/SpreadRules.h"
#include "passes/CUF/Assignments.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"
#include "server/ide/checks/StaticShape.h"

using namespace mlir;
using namespace mlir::gpulsp;

static bool waitsForBlock(Operation *op) {
  if (auto barrier = dyn_cast<NVVM::BarrierOp>(op))
    return !barrier.getNumberOfThreads();
  return isa<gpu::BarrierOp, gpu::AllReduceOp, NVVM::Barrier0Op>(op) ||
         llvm::is_contained({"rocdl.barrier", "amdgpu.lds_barrier"},
                            op->getName().getStringRef());
}

/// Whether `op` calls a function that is certain to wait for the block.
static bool callsBarrier(Operation *op, SymbolIndex &symbols, int &budget) {
  if (!isa<CallOpInterface>(op) || isa<cuf::KernelLaunchOp>(op) || --budget < 0)
    return false;
  auto callee = dyn_cast_or_null<FunctionOpInterface>(resolveCall(op, symbols));
  return callee && !callee.isExternal() &&
         llvm::any_of(callee.front(), [&](Operation &inner) {
           return waitsForBlock(&inner) ||
                  callsBarrier(&inner, symbols, budget);
         });
}

/// All launches of the function `kernel`, or none if they are costly to find.
static SmallVector<Operation *> findLaunches(Operation *kernel,
                                             SymbolIndex &symbols) {
  constexpr size_t maxLaunches = 8;
  int budget = 4096;
  SmallVector<Operation *> launches;
  for (Operation *user : symbols.getPossibleUsers(
           kernel->getParentOfType<ModuleOp>(), getDefinedName(kernel))) {
    WalkResult result = user->walk([&](Operation *op) {
      if (isa<gpu::LaunchFuncOp, cuf::KernelLaunchOp>(op) &&
          resolveCall(op, symbols) == kernel)
        launches.push_back(op);
      return --budget < 0 || launches.size() > maxLaunches
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    if (result.wasInterrupted())
      return {};
  }
  return launches;
}

static std::string describeCause(const Unit &unit, Operation *branch) {
  std::string name = branch->getName().getStringRef().str();
  if (isa<LoopLikeOpInterface>(branch))
    return "how often the " + name + " around it repeats depends on the thread";
  ValueRange operands = SpreadRules::getControlOperands(branch);
  return "the " + name + (branch->getNumRegions() ? " around" : " before") +
         " it tests " +
         (operands.size() == 1 ? unit.spell(operands[0]) : "a condition") +
         ", which depends on the thread";
}

void gpulsp::checkBarriers(CheckContext &context, const Subject &subject) {
  Operation *kernel = subject.op;
  Region &body = kernel->getRegion(0);
  SmallVector<Operation *> barriers;
  walkDeviceCode(kernel, [&](Operation *op) {
    int budget = 16;
    if (op->getBlock() != &body.front() &&
        (waitsForBlock(op) || callsBarrier(op, context.symbols, budget)))
      barriers.push_back(op);
  });
  if (barriers.empty())
    return;

  auto explain = [&](Operation *op) {
    return explainLoad(op, context.symbols);
  };
  std::optional<int64_t> maxThreads;
  if (std::optional<ThreadLimit> limit = getThreadLimit(kernel))
    maxThreads = limit->threads;
  auto analyze = [&](Operation *sized) {
    auto [grid, block] = getGridAndBlock(sized, context.symbols);
    return findDivergence({body, grid.axes, block.axes, maxThreads, explain},
                          barriers);
  };
  SmallVector<Divergence> found = analyze(kernel);
  // The sizes that it is in fact launched with may clear it.
  if (!found.empty() && isKernelFunction(kernel) &&
      !getKnownSizes(kernel, "block")) {
    SmallVector<Operation *> launches = findLaunches(kernel, context.symbols);
    if (!launches.empty())
      found.clear();
    for (Operation *launch : launches)
      if (found.empty())
        found = analyze(launch);
  }

  for (auto [op, branch] : found) {
    std::string subject = waitsForBlock(op)
                              ? "this " + op->getName().getStringRef().str()
                              : "the barrier in this call";
    context
        .report(Severity::Warning, codes::divergentBarrier, op,
                "all threads of a block must reach " + subject +
                    " together, but " + describeCause(context.unit, branch))
        .related.push_back(
            {context.unit.getText(branch).name, "the threads part here"});
  }
}
