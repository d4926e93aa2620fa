//===- StaticShape.cpp - The sizes of any launch or kernel ----------------===//

#include "server/ide/checks/StaticShape.h"
#include "flang/Optimizer/Dialect/CUF/CUFOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Analysis/Geometry.h"
#include "passes/Analysis/Parameters.h"
#include "passes/CUF/Assignments.h"
#include "passes/CUF/Directive.h"
#include "passes/CUF/Variables.h"
#include "server/ide/Markup.h"
#include "server/ide/checks/DeviceCode.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

int64_t Sizes::getLeastTotal() const {
  int64_t total = 1;
  for (std::optional<int64_t> size : axes)
    if (llvm::MulOverflow(total, size.value_or(1), total))
      return INT64_MAX;
  return total;
}

std::string Sizes::spell() const {
  auto spellAxis = [](std::optional<int64_t> size) {
    return size ? std::to_string(*size) : "?";
  };
  return llvm::join(llvm::map_range(axes, spellAxis), " × ");
}

std::string Sizes::spellTotal(StringRef noun) const {
  if (llvm::any_of(axes, [](auto size) { return size && *size < 0; }))
    return ("no " + noun + "s (" + spell() + ")").str();
  bool isExact = isKnown() && getLeastTotal() != INT64_MAX;
  return (isExact ? "" : "at least ") + countOf(getLeastTotal(), noun) + " (" +
         spell() + ")";
}

static Sizes evaluate(ValueRange values, SymbolIndex &symbols) {
  Sizes sizes;
  for (auto [size, value] : llvm::zip(sizes.axes, values))
    size = evaluateInteger(value, symbols);
  return sizes;
}

static Sizes evaluate(gpu::KernelDim3 values, SymbolIndex &symbols) {
  return evaluate(Extent(values).axes, symbols);
}

/// In a directive, 0 stands for `*`, and an axis that is left out has size 1.
static Sizes evaluateDirective(ValueRange values, SymbolIndex &symbols) {
  Sizes sizes;
  for (auto [axis, size] : llvm::enumerate(sizes.axes))
    if (!isAutomatic(values, axis))
      size = axis < values.size() ? evaluateInteger(values[axis], symbols) : 1;
  return sizes;
}

static Sizes read(DenseI32ArrayAttr attribute) {
  Sizes sizes;
  if (attribute)
    for (auto [axis, size] : llvm::enumerate(sizes.axes))
      size = axis < attribute.asArrayRef().size() ? attribute[axis] : 1;
  return sizes;
}

static Sizes readClusterDims(Operation *function) {
  auto dims = function->getAttrOfType<cuf::ClusterDimsAttr>(
      cuf::getClusterDimsAttrName());
  if (!dims)
    return read(function->getAttrOfType<DenseI32ArrayAttr>("nvvm.cluster_dim"));
  return {{dims.getX().getValue().trySExtValue(),
           dims.getY().getValue().trySExtValue(),
           dims.getZ().getValue().trySExtValue()}};
}

static bool isShared(MemRefType type) {
  constexpr int64_t sharedSpace = 3;
  auto number = dyn_cast_or_null<IntegerAttr>(type.getMemorySpace());
  return number ? number.getValue() == sharedSpace
                : gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
}

uint64_t gpulsp::countStaticShared(Operation *kernel) {
  uint64_t total = 0;
  auto add = [&](std::optional<uint64_t> bytes) {
    total = llvm::SaturatingAdd(total, bytes.value_or(0));
  };
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel))
    add(getStaticSharedBytes(launch.getWorkgroupAttributions()));
  if (auto function = dyn_cast<gpu::GPUFuncOp>(kernel))
    add(getStaticSharedBytes(function.getWorkgroupAttributions()));

  llvm::SmallDenseSet<Attribute> globals;
  walkDeviceCode(kernel, [&](Operation *op) {
    if (auto variable = dyn_cast<cuf::SharedMemoryOp>(op))
      add(getFortranBytes(variable.getInType()));
    else if (auto global = dyn_cast<memref::GetGlobalOp>(op);
             global && isShared(global.getType()) &&
             globals.insert(global.getNameAttr()).second)
      add(getBufferBytes(global.getType()));
  });
  return total;
}

static uint64_t countLocalMemory(Operation *kernel) {
  uint64_t total = 0;
  auto add = [&](ValueRange buffers) {
    for (Value buffer : buffers)
      if (auto type = dyn_cast<MemRefType>(buffer.getType());
          type && !isShared(type) && !buffer.use_empty())
        total = llvm::SaturatingAdd(total, getBufferBytes(type).value_or(0));
  };
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel))
    add(launch.getPrivateAttributions());
  if (auto function = dyn_cast<gpu::GPUFuncOp>(kernel))
    add(function.getPrivateAttributions());
  walkDeviceCode(kernel, [&](Operation *op) {
    if (isa<memref::AllocaOp>(op))
      add(op->getResults());
  });
  return total;
}

std::optional<ThreadLimit> gpulsp::getThreadLimit(Operation *kernel) {
  ThreadLimit limit = {};
  if (auto bounds = kernel->getAttrOfType<cuf::LaunchBoundsAttr>(
          cuf::getLaunchBoundsAttrName()))
    limit = {bounds.getMaxTPB().getValue().trySExtValue().value_or(0),
             "launch_bounds"};
  else if (auto most = kernel->getAttrOfType<DenseI32ArrayAttr>("nvvm.maxntid"))
    limit = {read(most).getLeastTotal(), "nvvm.maxntid"};
  return limit.threads > 0 ? std::optional(limit) : std::nullopt;
}

/// In a call, flang writes the `*` of `<<<*, ...>>>` as -1.
static Sizes withoutAutomatic(Sizes grid, Operation *call) {
  if (grid.axes[0] == -1 &&
      (isa<cuf::KernelLaunchOp>(call) || call->hasAttr(cuf::getProcAttrName())))
    grid.axes[0].reset();
  return grid;
}

std::pair<Sizes, Sizes> gpulsp::getGridAndBlock(Operation *op,
                                                SymbolIndex &symbols) {
  auto ofLaunch = [&](auto launch) {
    return std::pair(
        withoutAutomatic(evaluate(launch.getGridSizeOperandValues(), symbols),
                         op),
        evaluate(launch.getBlockSizeOperandValues(), symbols));
  };
  if (auto launch = dyn_cast<gpu::LaunchOp>(op))
    return ofLaunch(launch);
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    return ofLaunch(launch);
  if (auto loops = dyn_cast<cuf::KernelOp>(op))
    return {evaluateDirective(loops.getGrid(), symbols),
            evaluateDirective(loops.getBlock(), symbols)};
  if (isa<cuf::KernelLaunchOp>(op))
    return {
        withoutAutomatic(evaluate(op->getOperands().slice(0, 3), symbols), op),
        evaluate(op->getOperands().slice(3, 3), symbols)};
  DenseI32ArrayAttr block = getKnownSizes(op, "block");
  return {read(getKnownSizes(op, "grid")),
          read(block ? block
                     : op->getAttrOfType<DenseI32ArrayAttr>("nvvm.reqntid"))};
}

void StaticShape::readOperands(Operation *op, SymbolIndex &symbols) {
  Value bytes;
  auto readLaunch = [&](auto launch) {
    if (launch.hasClusterSize())
      cluster = evaluate(gpu::KernelDim3{launch.getClusterSizeX(),
                                         launch.getClusterSizeY(),
                                         launch.getClusterSizeZ()},
                         symbols);
    bytes = launch.getDynamicSharedMemorySize();
  };
  if (auto launch = dyn_cast<gpu::LaunchOp>(op))
    readLaunch(launch);
  else if (auto call = dyn_cast<gpu::LaunchFuncOp>(op))
    readLaunch(call);
  else if (auto chevrons = dyn_cast<cuf::KernelLaunchOp>(op))
    bytes = chevrons.getBytes();
  dynamicShared = evaluateInteger(bytes, symbols).value_or(0);
}

void StaticShape::readCallee(Operation *kernel) {
  for (auto [what, sizes] : {std::pair("grid", &StaticShape::grid),
                             {"block", &StaticShape::block},
                             {"cluster", &StaticShape::cluster}})
    if (DenseI32ArrayAttr known = getKnownSizes(kernel, what))
      promises.push_back(
          {what, sizes, "known_" + std::string(what) + "_size", read(known)});
  if (auto required = kernel->getAttrOfType<DenseI32ArrayAttr>("nvvm.reqntid"))
    promises.push_back(
        {"block", &StaticShape::block, "nvvm.reqntid", read(required)});

  threadLimit = getThreadLimit(kernel);
  if (Sizes own = readClusterDims(kernel);
      cluster.axes == Sizes().axes &&
      llvm::all_of(own.axes, [](auto size) { return size > 0; })) {
    cluster = own;
    isClusterInherited = true;
  }
}

StaticShape::StaticShape(Operation *op, SymbolIndex &symbols) {
  std::tie(grid, block) = getGridAndBlock(op, symbols);
  if (isa<FunctionOpInterface>(op)) {
    DenseI32ArrayAttr known = getKnownSizes(op, "cluster");
    cluster = known ? read(known) : readClusterDims(op);
  } else {
    readOperands(op, symbols);
  }

  if (op->getNumRegions()) {
    staticShared = countStaticShared(op);
    localMemory = countLocalMemory(op);
  } else if (Operation *kernel = resolveCall(op, symbols)) {
    readCallee(kernel);
    if (dynamicShared)
      staticShared = countStaticShared(kernel);
  }
}
