//===- HostMemory.cpp - Buffers that the device cannot reach --------------===//

#include "passes/Analysis/HostMemory.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Analysis/Calls.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Whether the user of a memref does more than view it or ask for its shape.
static bool touchesData(OpOperand &use) {
  return getViewSource(use.getOwner()) != use.get() &&
         !isa<memref::DimOp, memref::RankOp>(use.getOwner());
}

static bool isDataUsed(Value buffer, BufferFlow &flow) {
  return llvm::any_of(flow.collectViews(buffer), [](Value view) {
    return llvm::any_of(view.getUses(), touchesData);
  });
}

static bool needsData(gpu::LaunchOp launch, Value input, BufferFlow &flow) {
  // The uses of `input` itself may be spread over a huge function.
  auto visit = [&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (use.get() == input &&
          (touchesData(use) ||
           (getViewSource(op) && isDataUsed(op->getResult(0), flow))))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return launch.walk(visit).wasInterrupted();
}

static bool needsData(gpu::LaunchFuncOp launch, Value input, BufferFlow &flow,
                      SymbolIndex &symbols) {
  auto kernel = dyn_cast_or_null<gpu::GPUFuncOp>(resolveCall(launch, symbols));
  // A kernel that only returns is a stand-in for one that uses its arguments.
  if (!kernel || isa<gpu::ReturnOp>(kernel.front().front()))
    return true;
  for (auto [given, taken] :
       llvm::zip(launch.getKernelOperands(), kernel.getArguments()))
    if (given == input && isDataUsed(taken, flow))
      return true;
  return false;
}

Operation *HostMemoryAnalysis::findLaunch(Value input, Operation *user) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(user))
    return needsData(launch, input, flow) ? user : nullptr;
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(user))
    return needsData(launch, input, flow, symbols) ? user : nullptr;
  FunctionOpInterface callee = flow.findCallee(user);
  if (!callee || callee.isExternal())
    return nullptr;
  for (auto [given, taken] :
       llvm::zip(user->getOperands(), callee.getArguments()))
    if (Operation *launch = given == input ? findLaunch(taken) : nullptr)
      return launch;
  return nullptr;
}

Operation *HostMemoryAnalysis::findLaunch(BlockArgument argument) {
  // The empty entry ends recursion.
  if (auto [known, isNew] = launchesOfArguments.try_emplace(argument); !isNew)
    return known->second;
  for (Value view : flow.collectViews(argument))
    for (Operation *next : view.getUsers()) {
      Operation *around = next->getParentOfType<gpu::LaunchOp>();
      if (Operation *launch = findLaunch(view, around ? around : next))
        return launchesOfArguments[argument] = launch;
    }
  return nullptr;
}

std::optional<HostMemoryAnalysis::Exposure>
HostMemoryAnalysis::findExposure(Value input, Operation *user) {
  if (!isa<BaseMemRefType>(input.getType()))
    return std::nullopt;
  Value buffer = flow.findBuffer(input);
  Operation *origin = flow.findOrigin(buffer);
  if (!origin ||
      cast<MemRefType>(origin->getResult(0).getType()).getMemorySpace())
    return std::nullopt;
  Operation *launch = findLaunch(input, user);
  if (!launch || registrations.mayBeRegistered(buffer, user, launch))
    return std::nullopt;
  return Exposure{buffer, origin, launch};
}
