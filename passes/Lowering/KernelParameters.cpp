//===- KernelParameters.cpp - Parameters of whole bytes -------------------===//
//
// LLVM declares an `i24` as `.u24`, which PTX does not have, and reads each bit
// of a `vector<4xi1>` from a byte of its own. Such values travel as the bits of
// an integer of the size that they take in memory.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "passes/Lowering/Rewrites.h"

using namespace mlir;
using namespace mlir::gpulsp;

static unsigned countBits(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth() *
         (vector ? vector.getNumElements() : 1);
}

Type gpulsp::getCarrierType(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return LLVM::LLVMArrayType::get(getCarrierType(array.getElementType()),
                                    array.getNumElements());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    SmallVector<Type> fields =
        llvm::map_to_vector(record.getBody(), getCarrierType);
    return ArrayRef(fields) == record.getBody()
               ? record
               : LLVM::LLVMStructType::getLiteral(type.getContext(), fields,
                                                  record.isPacked());
  }
  auto element = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!element || type.isInteger(1) ||
      (element.getWidth() >= 8 && llvm::isPowerOf2_32(element.getWidth())))
    return type;
  return IntegerType::get(type.getContext(),
                          std::max(llvm::bit_ceil(countBits(type)), 8u));
}

Value gpulsp::repack(ImplicitLocOpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<LLVM::LLVMArrayType, LLVM::LLVMStructType>(type)) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    SmallVector<Type> fields =
        array
            ? SmallVector<Type>(array.getNumElements(), array.getElementType())
            : SmallVector<Type>(cast<LLVM::LLVMStructType>(type).getBody());
    Value whole = LLVM::PoisonOp::create(builder, type);
    for (auto [index, field] : llvm::enumerate(fields)) {
      Value part = LLVM::ExtractValueOp::create(builder, value, index);
      whole = LLVM::InsertValueOp::create(builder, whole,
                                          repack(builder, part, field), index);
    }
    return whole;
  }
  unsigned from = countBits(value.getType()), to = countBits(type);
  value = builder.createOrFold<LLVM::BitcastOp>(builder.getIntegerType(from),
                                                value);
  if (from < to)
    value = LLVM::ZExtOp::create(builder, builder.getIntegerType(to), value);
  else if (from > to)
    value = LLVM::TruncOp::create(builder, builder.getIntegerType(to), value);
  return builder.createOrFold<LLVM::BitcastOp>(type, value);
}

void gpulsp::widenParameters(gpu::GPUModuleOp kernels) {
  for (auto function : kernels.getOps<LLVM::LLVMFuncOp>()) {
    LLVM::LLVMFunctionType type = function.getFunctionType();
    SmallVector<Type> carriers =
        llvm::map_to_vector(type.getParams(), getCarrierType);
    if (function.isExternal() ||
        (ArrayRef(carriers) == type.getParams() &&
         getCarrierType(type.getReturnType()) == type.getReturnType()))
      continue;
    // A call passes such values as wrongly as a launch.
    if (!isKernel(function)) {
      function.setNoInline(false);
      function.setAlwaysInline(true);
      continue;
    }

    function.setFunctionType(
        LLVM::LLVMFunctionType::get(type.getReturnType(), carriers));
    auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                      &function.front());
    for (auto [parameter, carrier] :
         llvm::zip(function.getArguments(), carriers)) {
      Type written = parameter.getType();
      SmallVector<OpOperand *> uses(
          llvm::make_pointer_range(parameter.getUses()));
      parameter.setType(carrier);
      Value unpacked = repack(builder, parameter, written);
      for (OpOperand *use : uses)
        use->set(unpacked);
    }
  }
}

LaunchBounds gpulsp::getLaunchBounds(Operation *kernel) {
  using Dialect = NVVM::NVVMDialect;
  auto read = [&](StringRef name) {
    std::array<int64_t, 3> sizes = {};
    if (auto given = kernel->getAttrOfType<DenseI32ArrayAttr>(name)) {
      sizes.fill(1);
      llvm::copy(given.asArrayRef().take_front(3), sizes.begin());
    }
    return sizes;
  };
  // Lowering makes the one attribute of the other.
  StringRef cluster = kernel->hasAttr("known_cluster_size")
                          ? "known_cluster_size"
                          : Dialect::getClusterDimAttrName();
  auto [x, y, z] = read(Dialect::getMaxntidAttrName());
  auto blocks = kernel->getAttrOfType<IntegerAttr>(
      Dialect::getClusterMaxBlocksAttrName());
  return {.block = read(Dialect::getReqntidAttrName()),
          .cluster = read(cluster),
          .maxThreads = x * y * z,
          .maxClusterBlocks = blocks ? blocks.getValue().getSExtValue() : 0};
}
