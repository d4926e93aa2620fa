//===- Entry.cpp - Calling any function as a program ----------------------===//

#include "passes/Lowering/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Support/DebugStringHelper.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

using Shape = SmallVector<int64_t>;

static constexpr int64_t defaultSize = 64;

std::string gpulsp::joinSettings(ArrayRef<Setting> settings) {
  auto spell = [](const Setting &s) { return s.name + "=" + s.value; };
  return llvm::join(llvm::map_range(settings, spell), " ");
}

static std::optional<Shape> parseShape(StringRef text) {
  Shape shape;
  for (StringRef size : llvm::split(text, 'x'))
    if (size.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return std::nullopt;
  return shape;
}

static std::string spellShape(ArrayRef<int64_t> shape) {
  return llvm::join(llvm::map_range(shape, llvm::itostr), "x");
}

/// Null if `text` is no value of `type`.
static TypedAttr parseScalar(Type type, StringRef text) {
  if (isa<FloatType>(type)) {
    double value;
    return text.getAsDouble(value) ? TypedAttr() : FloatAttr::get(type, value);
  }
  if (type.isInteger(1) && (text == "true" || text == "false"))
    return IntegerAttr::get(type, text == "true");
  int64_t value;
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  if (text.getAsInteger(10, value) ||
      !(llvm::isIntN(bits, value) || llvm::isUIntN(bits, value)))
    return {};
  return IntegerAttr::get(type, APInt(bits, value, value < 0));
}

/// A scalar, or a vector from one value for all its elements or one for each.
static TypedAttr parseValue(Type type, StringRef text) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return parseScalar(type, text);
  SmallVector<Attribute> elements;
  for (StringRef element : llvm::split(text, ','))
    if (!elements.emplace_back(parseScalar(vector.getElementType(), element)))
      return {};
  if (elements.size() != 1 && std::ssize(elements) != vector.getNumElements())
    return {};
  return DenseElementsAttr::get(vector, elements);
}

static bool isPassedByValue(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return (vector && !vector.isScalable() ? vector.getElementType() : type)
      .isSignlessIntOrIndexOrFloat();
}

/// A kernel's `grid` and `block` are its sizes, so arguments of those names
/// keep their `%`.
static std::string getSettingName(FunctionOpInterface function,
                                  StringRef argument) {
  bool isTaken =
      isGpuFuncKernel(function) && (argument == "grid" || argument == "block");
  return (isTaken ? "%" : "") + argument.str();
}

bool gpulsp::isGpuFuncKernel(Operation *op) {
  auto function = dyn_cast_if_present<gpu::GPUFuncOp>(op);
  return function && function.isKernel();
}

/// Says what `value` should have been, if it does not suit `type`. A null type
/// stands for the size of a grid or block.
static std::optional<std::string> checkValue(Type type, StringRef value) {
  if (type && !isa<MemRefType>(type)) {
    if (parseValue(type, value))
      return std::nullopt;
    return "a value of type " + debugString(type);
  }
  std::optional<Shape> shape = parseShape(value);
  if (!type) {
    if (shape && shape->size() <= 3)
      return std::nullopt;
    return "one to three sizes, as in 16x16";
  }
  if (shape && succeeded(verifyCompatibleShape(
                   *shape, cast<MemRefType>(type).getShape())))
    return std::nullopt;
  return "a shape that fits " + debugString(type);
}

static std::string getDefaultValue(Type type, int64_t size) {
  if (auto memref = dyn_cast<MemRefType>(type)) {
    Shape shape(memref.getShape());
    llvm::replace(shape, ShapedType::kDynamic, size);
    return spellShape(shape);
  }
  type = getElementTypeOrSelf(type);
  if (isa<FloatType>(type))
    return "2.0";
  std::string value = llvm::itostr(size);
  return parseScalar(type, value) ? value : "1";
}

static std::string getDefaultSizes(gpu::GPUFuncOp kernel, StringRef name) {
  bool isGrid = name == "grid";
  if (auto known =
          isGrid ? kernel.getKnownGridSize() : kernel.getKnownBlockSize())
    return spellShape(Shape(known->begin(), known->end()));
  LaunchBounds bounds = getLaunchBounds(kernel);
  if (auto required = isGrid ? bounds.cluster : bounds.block; required[0])
    return spellShape(Shape(required.begin(), required.end()));
  if (isGrid)
    return "1";
  return llvm::itostr(
      bounds.maxThreads ? std::min<int64_t>(bounds.maxThreads, 32) : 32);
}

llvm::Expected<SmallVector<Setting>>
gpulsp::resolveSettings(FunctionOpInterface function,
                        ArrayRef<std::string> names,
                        ArrayRef<std::string> given) {
  SmallVector<std::string> keys = llvm::map_to_vector(
      names, [&](StringRef name) { return getSettingName(function, name); });
  llvm::MapVector<StringRef, Type> types;
  for (auto [name, type] : llvm::zip(keys, function.getArgumentTypes()))
    if (isa<MemRefType>(type) || isPassedByValue(type))
      types[name] = type;
  if (isGpuFuncKernel(function))
    for (StringRef name : {"grid", "block"})
      types[name] = Type();

  // Sizes that are not given follow the first that is, so that `n=1024` alone
  // also makes the buffers long enough.
  llvm::StringMap<std::string> values;
  std::optional<int64_t> size;
  for (StringRef setting : given) {
    auto [name, value] = setting.split('=');
    if (!types.contains(name))
      name.consume_front("%");
    if (!types.contains(name))
      return llvm::createStringError(
          "@" + function.getName() + " has no argument '" + name + "'" +
          (types.empty() ? "" : "; it has " + llvm::join(types.keys(), ", ")));
    if (std::optional<std::string> wanted = checkValue(types[name], value))
      return llvm::createStringError("'" + name + "' needs " + *wanted +
                                     ", not '" + value + "'");
    values[name] = value;
  }
  for (auto [name, type] : types) {
    std::optional<Shape> shape = parseShape(values.lookup(name));
    if (!size && shape && type && !isa<FloatType, VectorType>(type) &&
        !type.isInteger(1))
      size = shape->front();
  }

  SmallVector<Setting> settings;
  for (auto [name, type] : types) {
    auto memref = dyn_cast_if_present<MemRefType>(type);
    if (memref && memref.hasStaticShape())
      continue;
    std::string value = values.lookup(name);
    if (value.empty())
      value = type ? getDefaultValue(type, size.value_or(defaultSize))
                   : getDefaultSizes(cast<gpu::GPUFuncOp>(*function), name);
    settings.push_back({name.str(), value});
  }
  return settings;
}

/// Whether the runtime can sum up a buffer of `type`.
static bool isBuffer(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.isStrided())
    return false;
  Type element = memref.getElementType();
  if (element.isSignlessInteger())
    return llvm::is_contained({1u, 8u, 16u, 32u, 64u},
                              element.getIntOrFloatBitWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      element);
}

static bool runsBackwards(MemRefType type) {
  auto [strides, offset] = type.getStridesAndOffset();
  strides.push_back(offset);
  return llvm::any_of(strides, [](int64_t step) {
    return step < 0 && !ShapedType::isDynamic(step);
  });
}

namespace {
class EntryBuilder {
public:
  EntryBuilder(FunctionOpInterface function, ArrayRef<Setting> settings)
      : function(function), settings(settings),
        symbols(function->getParentOfType<ModuleOp>()),
        builder(function.getLoc(), function.getContext()) {}

  FailureOr<Entry> build(ArrayRef<std::string> names);

private:
  StringRef getValue(StringRef name) {
    const Setting *found = llvm::find_if(
        settings, [&](const Setting &setting) { return setting.name == name; });
    return found == settings.end() ? StringRef() : found->value;
  }
  Value allocate(MemRefType type, ArrayRef<int64_t> shape);
  gpu::KernelDim3 createSizes(StringRef name);
  ValueRange createCall(ValueRange arguments);
  ValueRange callRuntime(StringRef callee, TypeRange results,
                         ValueRange arguments);
  void printResult(unsigned index, Value result);
  unsigned addBuffer(std::string name, Value memref);
  void callOnBuffer(StringRef callee, unsigned index,
                    std::optional<int64_t> limit = std::nullopt);

  FunctionOpInterface function;
  ArrayRef<Setting> settings;
  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  Entry entry;
  SmallVector<Value> buffers;
};
} // namespace

/// Memory that both host and device can use, in the layout of `type`.
Value EntryBuilder::allocate(MemRefType type, ArrayRef<int64_t> shape) {
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  // A size that overflows must stay too large, for the runtime to refuse.
  auto extend = [](int64_t length, int64_t count, int64_t stride) -> int64_t {
    return std::min<uint64_t>(
        llvm::SaturatingMultiplyAdd<uint64_t>(count, stride, length),
        INT64_MAX);
  };
  int64_t span = 1;
  for (unsigned axis = shape.size(); axis--;) {
    if (ShapedType::isDynamic(strides[axis]))
      strides[axis] = span;
    span = extend(span, std::max<int64_t>(shape[axis] - 1, 0), strides[axis]);
  }
  auto flat = MemRefType::get({extend(span, offset, 1)}, type.getElementType(),
                              AffineMap(), type.getMemorySpace());
  Value data = gpu::AllocOp::create(builder, flat, Type(), ValueRange(),
                                    ValueRange(), ValueRange(),
                                    /*hostShared=*/true)
                   .getMemref();
  MLIRContext *context = builder.getContext();
  auto exact = MemRefType::get(shape, type.getElementType(),
                               StridedLayoutAttr::get(context, offset, strides),
                               type.getMemorySpace());
  return memref::CastOp::create(
      builder, type,
      memref::ReinterpretCastOp::create(builder, exact, data, offset, shape,
                                        strides));
}

gpu::KernelDim3 EntryBuilder::createSizes(StringRef name) {
  Shape sizes = *parseShape(getValue(name));
  sizes.resize(3, 1);
  auto create = [&](unsigned axis) -> Value {
    return arith::ConstantIndexOp::create(builder, sizes[axis]);
  };
  return {create(0), create(1), create(2)};
}

ValueRange EntryBuilder::createCall(ValueRange arguments) {
  if (isGpuFuncKernel(function)) {
    symbols.getOp()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                             builder.getUnitAttr());
    gpu::LaunchFuncOp::create(builder, cast<gpu::GPUFuncOp>(*function),
                              createSizes("grid"), createSizes("block"),
                              Value(), arguments);
    return {};
  }
  if (auto lowered = dyn_cast<LLVM::LLVMFuncOp>(*function))
    return LLVM::CallOp::create(builder, lowered, arguments)->getResults();
  return func::CallOp::create(builder, function.getName(),
                              function.getResultTypes(), arguments)
      .getResults();
}

ValueRange EntryBuilder::callRuntime(StringRef callee, TypeRange results,
                                     ValueRange arguments) {
  if (!symbols.lookup(callee)) {
    auto declaration = func::FuncOp::create(
        builder.getLoc(), callee,
        builder.getFunctionType(arguments.getTypes(), results));
    declaration.setPrivate();
    symbols.insert(declaration);
  }
  return func::CallOp::create(builder, callee, results, arguments).getResults();
}

/// Prints it unless the run has had a fault.
void EntryBuilder::printResult(unsigned index, Value result) {
  Value number = arith::ConstantIntOp::create(builder, index, 32);
  Value shows = callRuntime("gpulspShowsResult", number.getType(), number)[0];
  auto branch = scf::IfOp::create(
      builder, arith::TruncIOp::create(builder, builder.getI1Type(), shows),
      /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  vector::PrintOp::create(builder, result);
}

unsigned EntryBuilder::addBuffer(std::string name, Value memref) {
  Type element = getElementTypeOrSelf(memref);
  entry.buffers.push_back({std::move(name), debugString(element)});
  buffers.push_back(memref);
  return buffers.size() - 1;
}

void EntryBuilder::callOnBuffer(StringRef callee, unsigned index,
                                std::optional<int64_t> limit) {
  SmallVector<Value> arguments = {
      arith::ConstantIntOp::create(builder, index, 32)};
  if (limit)
    arguments.push_back(arith::ConstantIntOp::create(builder, *limit, 64));
  // All unranked memrefs are lowered alike, so one declaration serves them.
  auto type = cast<MemRefType>(buffers[index].getType());
  Value unranked = memref::CastOp::create(
      builder,
      UnrankedMemRefType::get(type.getElementType(), type.getMemorySpace()),
      buffers[index]);
  arguments.push_back(
      UnrealizedConversionCastOp::create(
          builder, UnrankedMemRefType::get(builder.getI8Type(), Attribute()),
          unranked)
          .getResult(0));
  callRuntime(callee, {}, arguments);
}

FailureOr<Entry> EntryBuilder::build(ArrayRef<std::string> names) {
  auto main = func::FuncOp::create(builder.getLoc(), "gpulspMain",
                                   builder.getFunctionType({}, {}));
  symbols.insert(main);
  entry.main = main;
  builder.setInsertionPointToStart(main.addEntryBlock());
  builder.setInsertionPoint(func::ReturnOp::create(builder));

  SmallVector<Value> arguments;
  int64_t integerLimit = 100;
  for (auto [name, type] : llvm::zip(names, function.getArgumentTypes())) {
    StringRef value = getValue(getSettingName(function, name));
    if (isPassedByValue(type)) {
      arguments.push_back(
          arith::ConstantOp::create(builder, parseValue(type, value)));
      continue;
    }
    if (!isBuffer(type) || runsBackwards(cast<MemRefType>(type)))
      return emitError(function.getLoc(), "cannot make up a value of type ")
             << type << " for %" << name << "; call @" << function.getName()
             << " from a @main";
    auto memref = cast<MemRefType>(type);
    Shape shape =
        memref.hasStaticShape() ? Shape(memref.getShape()) : *parseShape(value);
    for (int64_t size : shape)
      if (size > 1)
        integerLimit = std::min(integerLimit, size);
    arguments.push_back(allocate(memref, shape));
    addBuffer("%" + name, arguments.back());
  }
  for (unsigned index : llvm::seq(buffers.size()))
    callOnBuffer("gpulspSeedBuffer", index, integerLimit);

  for (auto [index, result] : llvm::enumerate(createCall(arguments))) {
    if (isBuffer(result.getType()))
      addBuffer("result " + llvm::utostr(index), result);
    else if (result.getType().isIntOrIndexOrFloat())
      printResult(index, result);
  }
  for (unsigned index : llvm::seq(buffers.size()))
    callOnBuffer("gpulspSummarizeBuffer", index);
  return entry;
}

FailureOr<Entry> gpulsp::createEntry(FunctionOpInterface function,
                                     ArrayRef<std::string> names,
                                     ArrayRef<Setting> settings) {
  // They would run while the runtime has no device.
  for (Operation &op : function->getParentOfType<ModuleOp>().getOps())
    if (isa<LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op))
      return emitError(op.getLoc(), "a program with '")
             << op.getName() << "' cannot be run";
  function.getContext()
      ->loadDialect<arith::ArithDialect, func::FuncDialect, gpu::GPUDialect,
                    memref::MemRefDialect, scf::SCFDialect,
                    vector::VectorDialect>();
  return EntryBuilder(function, settings).build(names);
}
