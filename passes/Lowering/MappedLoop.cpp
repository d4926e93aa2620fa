//===- MappedLoop.cpp - Loops with a GPU mapping --------------------------===//

#include "passes/Lowering/MappedLoop.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Lowering/Threads.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void readMapping(Attribute mapping, MappedLoop &loop,
                        MappedLoop::Axis &axis) {
  if (auto map = dyn_cast<gpu::ParallelLoopDimMappingAttr>(mapping)) {
    auto number = static_cast<unsigned>(map.getProcessor());
    if (map.getProcessor() != gpu::Processor::Sequential) {
      axis.processor = number < 3 ? Processor::Block : Processor::Thread;
      axis.dimension = number % 3;
      axis.map = map.getMap().isIdentity() ? AffineMap() : map.getMap();
      axis.bound = map.getBound().isIdentity() ? AffineMap() : map.getBound();
    }
    return;
  }
  axis.processor =
      TypeSwitch<Attribute, std::optional<Processor>>(mapping)
          .Case([](gpu::GPUBlockMappingAttr) { return Processor::Block; })
          .Case(
              [](gpu::GPUWarpgroupMappingAttr) { return Processor::Warpgroup; })
          .Case([](gpu::GPUWarpMappingAttr) { return Processor::Warp; })
          .Case([](gpu::GPUThreadMappingAttr) { return Processor::Thread; })
          .Case([](gpu::GPULaneMappingAttr) { return Processor::Lane; })
          .Default(std::nullopt);
  if (!axis.processor)
    return;
  auto device = cast<DeviceMappingAttrInterface>(mapping);
  axis.dimension = device.getRelativeIndex();
  loop.isLinear |=
      device.isLinearMapping() || axis.processor == Processor::Lane;
}

std::optional<MappedLoop> MappedLoop::get(Operation *op) {
  if (!isa<scf::ForallOp, scf::ParallelOp>(op))
    return std::nullopt;
  auto mappings = op->getAttrOfType<ArrayAttr>("mapping");
  if (!mappings)
    return std::nullopt;
  MappedLoop loop = {op};
  auto bounds = cast<LoopLikeOpInterface>(op);
  for (auto [variable, lower, upper, step] :
       llvm::zip(SmallVector<Value>(*bounds.getLoopInductionVars()),
                 SmallVector<OpFoldResult>(*bounds.getLoopLowerBounds()),
                 SmallVector<OpFoldResult>(*bounds.getLoopUpperBounds()),
                 SmallVector<OpFoldResult>(*bounds.getLoopSteps())))
    loop.axes.push_back({variable, lower, upper, step});

  Axis *next = loop.axes.begin();
  for (Attribute mapping : mappings)
    if (auto mask = dyn_cast<gpu::GPUMappingMaskAttr>(mapping))
      loop.mask = mask.getMask();
    else if (next != loop.axes.end())
      readMapping(mapping, loop, *next++);
  if (!loop.uses(Processor::Block) && !loop.dividesBlock())
    return std::nullopt;
  return loop;
}

std::vector<MappedLoop> MappedLoop::getOuterLoops() const {
  std::vector<MappedLoop> loops;
  for (Operation *outer = op->getParentOp(); outer;
       outer = outer->getParentOp())
    if (std::optional<MappedLoop> loop = get(outer))
      loops.push_back(*loop);
  return loops;
}

std::vector<MappedLoop> MappedLoop::findAll(Operation *root) {
  std::vector<MappedLoop> loops;
  root->walk([&](Operation *op) {
    if (std::optional<MappedLoop> loop = get(op))
      loops.push_back(*loop);
  });
  return loops;
}

std::vector<MappedLoop> MappedLoop::getInnerLoops() const {
  std::vector<MappedLoop> loops = findAll(op);
  loops.pop_back();
  return loops;
}

InFlightDiagnostic MappedLoop::refuse() const {
  return emitError(op->getLoc(), "the mapping of this '")
         << op->getName() << "' cannot be carried out: ";
}

int64_t gpulsp::getNumThreads(Processor processor, const Target &chip) {
  return processor == Processor::Warpgroup ? 4 * chip.subgroupSize
         : processor == Processor::Warp    ? chip.subgroupSize
                                           : 1;
}

Value gpulsp::countIterations(ImplicitLocOpBuilder &builder,
                              const MappedLoop::Axis &axis) {
  auto get = [&](OpFoldResult bound) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), bound);
  };
  Value length = builder.createOrFold<arith::MaxSIOp>(
      builder.createOrFold<arith::SubIOp>(get(axis.upper), get(axis.lower)),
      get(builder.getIndexAttr(0)));
  return builder.createOrFold<arith::CeilDivUIOp>(length, get(axis.step));
}
