//===- Threads.cpp - Where a thread stands in its block -------------------===//

#include "passes/Lowering/Threads.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Analysis/ModuleTarget.h"

using namespace mlir;
using namespace mlir::gpulsp;

const Target &gpulsp::getChipAt(const OpBuilder &builder) {
  Operation *scope = builder.getBlock()->getParentOp();
  while (scope && !isa<gpu::GPUModuleOp>(scope))
    scope = scope->getParentOp();
  return scope ? *getAssignedTarget(scope).chip : Target::getDefault();
}

Value gpulsp::createThreadNumber(ImplicitLocOpBuilder &builder) {
  using enum gpu::Dimension;
  Value thread = gpu::ThreadIdOp::create(builder, z);
  for (gpu::Dimension axis : {y, x}) {
    thread = arith::MulIOp::create(builder, thread,
                                   gpu::BlockDimOp::create(builder, axis));
    thread = arith::AddIOp::create(builder, thread,
                                   gpu::ThreadIdOp::create(builder, axis));
  }
  return thread;
}

Value gpulsp::createThreadCount(ImplicitLocOpBuilder &builder) {
  using enum gpu::Dimension;
  Value count = gpu::BlockDimOp::create(builder, z);
  for (gpu::Dimension axis : {y, x})
    count = arith::MulIOp::create(builder, count,
                                  gpu::BlockDimOp::create(builder, axis));
  return count;
}

Value gpulsp::createWarpWidth(ImplicitLocOpBuilder &builder) {
  Value lanes =
      arith::ConstantIndexOp::create(builder, getChipAt(builder).subgroupSize);
  Value warp =
      arith::DivUIOp::create(builder, createThreadNumber(builder), lanes);
  Value first = arith::MulIOp::create(builder, warp, lanes);
  Value rest =
      arith::SubIOp::create(builder, createThreadCount(builder), first);
  return arith::MinUIOp::create(builder, rest, lanes);
}
