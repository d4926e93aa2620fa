//===- TensorCores.cpp - Matrix ops that MLIR lacks -----------------------===//

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

static Value convertLater(ImplicitLocOpBuilder &builder, Value value,
                          Type type) {
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

/// Empty for a conversion.
static StringRef getArithName(gpu::MMAElementwiseOp kind) {
  using enum gpu::MMAElementwiseOp;
  switch (kind) {
  case SUBF:
    return arith::SubFOp::getOperationName();
  case NEGATEF:
    return arith::NegFOp::getOperationName();
  case ADDI:
    return arith::AddIOp::getOperationName();
  case MULI:
    return arith::MulIOp::getOperationName();
  case SUBI:
  case NEGATES:
    return arith::SubIOp::getOperationName();
  case DIVS:
    return arith::DivSIOp::getOperationName();
  case DIVU:
    return arith::DivUIOp::getOperationName();
  case ADDF:
    return arith::AddFOp::getOperationName();
  case MULF:
    return arith::MulFOp::getOperationName();
  case DIVF:
    return arith::DivFOp::getOperationName();
  case MAXF:
    return arith::MaximumFOp::getOperationName();
  case MINF:
    return arith::MinimumFOp::getOperationName();
  case EXTF:
    break;
  }
  return {};
}

/// Applies the op to each register of the fragments.
static FailureOr<Value> expandMatrixOp(ImplicitLocOpBuilder &builder,
                                       gpu::SubgroupMmaElementwiseOp op) {
  auto matrix = cast<gpu::MMAMatrixType>(op.getType());
  gpu::MMAElementwiseOp kind = op.getOpType();
  auto refuse = [&] {
    return emitError(op.getLoc(), "'")
           << op->getName() << "' cannot be lowered: " << stringifyEnum(kind);
  };
  StringRef name = getArithName(kind);
  if (name.empty())
    return refuse() << " would need fragments of two types to have one layout, "
                       "which PTX does not promise; go through memory";
  Type element = matrix.getElementType();
  if (name.ends_with("f") != isa<FloatType>(element))
    return refuse() << " does not apply to " << element;
  using enum gpu::MMAElementwiseOp;
  unsigned numOperands = kind == NEGATEF || kind == NEGATES ? 1 : 2;
  if (op.getArgs().size() != numOperands ||
      !llvm::all_of(op.getArgs().getTypes(),
                    [&](Type type) { return type == matrix; }))
    return refuse() << " takes " << numOperands << " of " << matrix;

  Type fragment = convertMMAToLLVMType(matrix);
  if (element.isInteger())
    element = builder.getIntegerType(element.getIntOrFloatBitWidth());
  auto apply = [&](SmallVector<Value> registers) {
    // An i32 may hold a tf32, or four bytes.
    Type held = registers.front().getType(), elements = held;
    if (held.isInteger(32))
      elements = element.isInteger(8) ? VectorType::get(4, element) : element;
    for (Value &value : registers)
      value = builder.createOrFold<LLVM::BitcastOp>(elements, value);
    if (kind == NEGATES)
      registers.insert(
          registers.begin(),
          arith::ConstantOp::create(builder, builder.getZeroAttr(elements)));
    Operation *result = builder.OpBuilder::create(
        op.getLoc(), builder.getStringAttr(name), registers, elements);
    return builder.createOrFold<LLVM::BitcastOp>(held, result->getResult(0));
  };

  SmallVector<Value> operands =
      llvm::map_to_vector(op.getArgs(), [&](Value value) {
        return convertLater(builder, value, fragment);
      });
  auto record = dyn_cast<LLVM::LLVMStructType>(fragment);
  if (!record)
    return convertLater(builder, apply(operands), matrix);
  Value result = LLVM::PoisonOp::create(builder, record);
  for (int64_t index : llvm::seq<int64_t>(record.getBody().size()))
    result = LLVM::InsertValueOp::create(
        builder, result,
        apply(llvm::map_to_vector(operands,
                                  [&](Value operand) -> Value {
                                    return LLVM::ExtractValueOp::create(
                                        builder, operand, index);
                                  })),
        index);
  return convertLater(builder, result, matrix);
}

/// Only for tf32 factors, whose registers are integers.
static FailureOr<Value> expandMatrixOp(ImplicitLocOpBuilder &builder,
                                       gpu::SubgroupMmaConstantMatrixOp op) {
  auto record =
      dyn_cast<LLVM::LLVMStructType>(convertMMAToLLVMType(op.getType()));
  if (!record || !op.getValue().getType().isF32() ||
      !record.getBody().front().isInteger(32))
    return Value();
  Value bits =
      LLVM::BitcastOp::create(builder, builder.getI32Type(), op.getValue());
  Value result = LLVM::PoisonOp::create(builder, record);
  for (int64_t index : llvm::seq<int64_t>(record.getBody().size()))
    result = LLVM::InsertValueOp::create(builder, result, bits, index);
  return convertLater(builder, result, op.getType());
}

/// Only for bf16. Each row of A and of B is one register.
static FailureOr<Value> expandMatrixOp(ImplicitLocOpBuilder &builder,
                                       nvgpu::MmaSyncOp op) {
  if (!op.getMatrixA().getType().getElementType().isBF16())
    return Value();
  VectorType sumType = op.getMatrixC().getType();
  if (!sumType.getElementType().isF32())
    return emitError(op.getLoc(), "'")
           << op->getName() << "' cannot be lowered: PTX sums products of bf16 "
           << "only in f32, not in " << sumType.getElementType();

  auto getRegisters = [&](TypedValue<VectorType> matrix) {
    SmallVector<Value> registers;
    for (int64_t row : llvm::seq(matrix.getType().getDimSize(0)))
      registers.push_back(LLVM::BitcastOp::create(
          builder, builder.getI32Type(),
          vector::ExtractOp::create(builder, matrix, row)));
    return registers;
  };
  SmallVector<Value> sums =
      vector::ToElementsOp::create(builder, op.getMatrixC()).getResults();
  using NVVM::MMALayout, NVVM::MMATypes;
  Value product = NVVM::MmaOp::create(
      builder,
      LLVM::LLVMStructType::getLiteral(
          builder.getContext(), llvm::to_vector(ValueRange(sums).getTypes())),
      getRegisters(op.getMatrixA()), getRegisters(op.getMatrixB()), sums,
      op.getMmaShapeAsArray(), std::nullopt, std::nullopt,
      std::array{MMATypes::bf16, MMATypes::bf16},
      std::array{MMALayout::row, MMALayout::col});
  for (auto [index, sum] : llvm::enumerate(sums))
    sum = LLVM::ExtractValueOp::create(builder, product, index);
  return vector::FromElementsOp::create(builder, sumType, sums).getResult();
}

LogicalResult gpulsp::expandTensorCoreOps(gpu::GPUModuleOp kernels) {
  bool isValid = true;
  kernels.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<gpu::SubgroupMmaElementwiseOp, gpu::SubgroupMmaConstantMatrixOp,
              nvgpu::MmaSyncOp>([&](auto typed) {
          ImplicitLocOpBuilder builder(op->getLoc(), op);
          FailureOr<Value> replacement = expandMatrixOp(builder, typed);
          isValid &= succeeded(replacement);
          if (succeeded(replacement) && *replacement) {
            op->getResult(0).replaceAllUsesWith(*replacement);
            op->erase();
          }
        });
  });
  return success(isValid);
}
