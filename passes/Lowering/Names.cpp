//===- Names.cpp - Names that cannot stay ---------------------------------===//

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpulsp;

bool gpulsp::isKernel(Operation *function) {
  return function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
         function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName());
}

bool gpulsp::isProvidedByGpu(StringRef name) {
  return llvm::is_contained({"vprintf", "__assertfail", "malloc", "free"},
                            name);
}

/// Gives `symbol` the first free name of `name`, `name_`, `name__` and so on.
static LogicalResult renameSymbol(SymbolOpInterface symbol, std::string name) {
  while (SymbolTable::lookupSymbolIn(symbol->getParentOp(), name))
    name += '_';
  auto attribute = StringAttr::get(symbol.getContext(), name);
  if (failed(symbol.replaceAllSymbolUses(attribute,
                                         symbol->getParentOfType<ModuleOp>())))
    return emitError(symbol.getLoc(), "this symbol needs another name");
  symbol.setName(attribute);
  return success();
}

LogicalResult gpulsp::legalizeNames(gpu::GPUModuleOp kernels) {
  for (auto symbol : kernels.getOps<SymbolOpInterface>()) {
    std::string name = symbol.getName().str();
    std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
    if (name.empty() || name == "_" || name == "WARP_SZ" ||
        llvm::isDigit(name[0]))
      name.insert(0, "_");
    if (name != symbol.getName() && !symbol.isDeclaration() &&
        failed(renameSymbol(symbol, name)))
      return failure();
  }
  return success();
}

/// Whether `symbol` declares `malloc` or `free` in another way than MLIR does.
static bool isOddAllocator(SymbolOpInterface symbol) {
  MLIRContext *context = symbol.getContext();
  Type pointer = LLVM::LLVMPointerType::get(context), usual;
  if (symbol.getName() == "malloc")
    usual = LLVM::LLVMFunctionType::get(pointer, IntegerType::get(context, 64));
  else if (symbol.getName() == "free")
    usual =
        LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), pointer);
  auto function = dyn_cast<FunctionOpInterface>(*symbol);
  return usual && function && function.getFunctionType() != usual;
}

LogicalResult gpulsp::freeLibraryNames(Operation *root) {
  llvm::Regex isCalledByLowering(
      "^(malloc|free|aligned_alloc|abort|puts|v?printf|__assertfail|memrefCopy|"
      "print(I64|U64|B?F16|F32|F64|String|Open|Close|Comma|Newline)|"
      "(acosh|asinh|atanh|cbrt|erfc?)f?)$");
  for (auto symbol : root->getRegion(0).getOps<SymbolOpInterface>()) {
    std::string name = symbol.getName().str();
    if (isKernel(symbol) ? !isProvidedByGpu(name)
                         : !isCalledByLowering.match(name))
      continue;
    auto function = dyn_cast<FunctionOpInterface>(*symbol);
    if (!function || !function.isExternal())
      name += '_';
    else if (isOddAllocator(symbol))
      name.insert(0, redeclarationPrefix);
    else
      continue;
    if (failed(renameSymbol(symbol, name)))
      return failure();
  }
  return success();
}
