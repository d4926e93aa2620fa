//===- Simulate.cpp - Kernels as code for the simulator -------------------===//

#include "passes/Lowering/simulator/Simulate.h"
#include "passes/Lowering/Rewrites.h"
#include "passes/Lowering/StackSlots.h"
#include "passes/Lowering/Translation.h"
#include "passes/Lowering/simulator/Hooks.h"
#include "passes/Lowering/simulator/Resumable.h"
#include "passes/Lowering/simulator/Tracking.h"
#include "passes/Lowering/simulator/Values.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace mlir::gpulsp;
using llvm::Constant;
using llvm::GlobalValue;
using llvm::GlobalVariable;
using llvm::LogicalResult;
using llvm::SmallVector;
using llvm::StringRef;

static int64_t getBytes(const GlobalVariable &global) {
  return global.getDataLayout().getTypeAllocSize(global.getValueType());
}

static bool isShared(const GlobalVariable &global) {
  return global.getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// What libm or the runtime calls a function of libdevice, if either has it.
static std::optional<std::string> getMathName(const llvm::Function &function) {
  StringRef name = function.getName();
  if (!name.consume_front("__nv_"))
    return std::nullopt;
  name.consume_front("fast_");
  if (llvm::is_contained({"rsqrt", "rsqrtf", "powi", "powif", "fdividef",
                          "isnanf", "isnand", "isinff", "isinfd", "finitef",
                          "isfinited"},
                         name))
    return ("__nv_" + name).str();
  static constexpr llvm::StringLiteral inLibm[] = {
      "acos", "acosh",  "asin",     "asinh",  "atan",      "atan2", "atanh",
      "cbrt", "ceil",   "copysign", "cos",    "cosh",      "erf",   "erfc",
      "exp",  "exp10",  "exp2",     "expm1",  "fabs",      "fdim",  "floor",
      "fma",  "fmax",   "fmin",     "fmod",   "hypot",     "ldexp", "lgamma",
      "log",  "log10",  "log1p",    "log2",   "nearbyint", "pow",   "remainder",
      "rint", "round",  "sin",      "sincos", "sinh",      "sqrt",  "tan",
      "tanh", "tgamma", "trunc"};
  if (name == "abs" || llvm::is_contained(inLibm, name) ||
      (name.ends_with("f") && llvm::is_contained(inLibm, name.drop_back())))
    return name.str();
  return std::nullopt;
}

/// The module's own functions must have their prefix, or `@exp` would be one.
static void replaceLibdevice(llvm::Module &module) {
  for (llvm::Function &function : module) {
    std::optional<std::string> name = getMathName(function);
    if (function.isDeclaration() && name && *name != function.getName())
      function.replaceAllUsesWith(
          module.getOrInsertFunction(*name, function.getFunctionType())
              .getCallee());
  }
}

static void expandAsLoop(llvm::MemIntrinsic &call,
                         const llvm::TargetTransformInfo &costs) {
  llvm::BasicBlock *first = call.getParent();
  if (auto *copy = dyn_cast<llvm::MemCpyInst>(&call))
    llvm::expandMemCpyAsLoop(copy, costs);
  else if (auto *move = dyn_cast<llvm::MemMoveInst>(&call))
    llvm::expandMemMoveAsLoop(move, costs);
  else
    llvm::expandMemSetAsLoop(cast<llvm::MemSetInst>(&call));
  for (llvm::BasicBlock &block : llvm::make_range(
           first->getIterator(), std::next(call.getParent()->getIterator())))
    for (llvm::Instruction &added : block)
      if (!added.getDebugLoc())
        added.setDebugLoc(call.getDebugLoc());
  call.eraseFromParent();
}

/// Leaves only plain loads and stores.
static void simplifyInstructions(llvm::Function &function) {
  SmallVector<llvm::Instruction *> all(
      llvm::make_pointer_range(llvm::instructions(function)));
  llvm::TargetTransformInfo costs(function.getDataLayout());
  for (llvm::Instruction *instruction : all) {
    if (auto *address = dyn_cast<llvm::GetElementPtrInst>(instruction)) {
      // A bad address must reach its check, not be optimized away.
      address->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
    } else if (auto *call = dyn_cast<llvm::MemIntrinsic>(instruction)) {
      expandAsLoop(*call, costs);
    }
  }
}

/// Makes each use of a workgroup array ask for the running block's copy.
static void redirectSharedArrays(llvm::Module &module,
                                 ArrayRef<KernelInfo *> kernels,
                                 SiteTable &sites) {
  SmallVector<GlobalVariable *> arrays;
  for (GlobalVariable &global : module.globals())
    if (isShared(global))
      arrays.push_back(&global);
  // All arrays without a size are the dynamic one, which comes last.
  size_t numStatic =
      llvm::partition(
          arrays, [](GlobalVariable *array) { return getBytes(*array) > 0; }) -
      arrays.begin();
  for (KernelInfo *kernel : kernels)
    kernel->sharedArrays.resize(numStatic);

  for (auto [position, array] : llvm::enumerate(arrays)) {
    size_t index = std::min(position, numStatic);
    llvm::convertUsersOfConstantsToInstructions({array});
    llvm::DenseMap<llvm::Function *, llvm::Value *> copies;
    for (llvm::Use &use : llvm::make_early_inc_range(array->uses())) {
      auto *user = dyn_cast<llvm::Instruction>(use.getUser());
      if (!user)
        continue;
      llvm::Function *function = user->getFunction();
      llvm::Value *&copy = copies[function];
      if (!copy) {
        HookBuilder builder(*function, sites);
        builder.moveTo(function->front().front());
        copy = builder.CreateAddrSpaceCast(
            builder.callHook("gpulspGetSharedArray", builder.getPtrTy(),
                             builder.getInt32(index)),
            array->getType());
      }
      use.set(copy);
      // After inlining, only recursive functions are left beside the kernels.
      for (KernelInfo *kernel : kernels)
        if (index < numStatic && (function->getName() == kernel->name ||
                                  function->hasLocalLinkage()))
          kernel->sharedArrays[index] = getBytes(*array);
    }
    if (array->use_empty())
      array->eraseFromParent();
  }
}

int64_t mlir::gpulsp::getFrameBytes(llvm::Function &function) {
  int64_t bytes = 0;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *array = dyn_cast<llvm::AllocaInst>(&instruction))
      if (auto size = array->getAllocationSize(function.getDataLayout()))
        bytes += *size;
  return bytes;
}

static LogicalResult instrument(llvm::Module &module,
                                ArrayRef<KernelInfo *> kernels,
                                SiteTable &sites) {
  for (llvm::Function *function : llvm::make_pointer_range(module)) {
    if (function->isDeclaration())
      continue;
    // Inlining would fold what LLVM leaves open.
    computeAsGpu(*function);
    // Inlined code tells its calls apart when requests are counted.
    function->setAttributes({});
    function->setCallingConv(llvm::CallingConv::C);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
    function->addFnAttr("probe-stack", "inline-asm");
    function->setLinkage(GlobalValue::InternalLinkage);
  }
  for (KernelInfo *kernel : kernels)
    module.getFunction(kernel->name)->setLinkage(GlobalValue::ExternalLinkage);
  // Without a target, every masked access counts as illegal and is split.
  runLLVMPasses(module, "always-inline,globaldce,"
                        "function(scalarize-masked-mem-intrin)");
  for (llvm::Function &function : module)
    if (!function.isDeclaration()) {
      promoteWrittenVariables(function);
      simplifyInstructions(function);
    }
  runLLVMPasses(module, "function(loop-simplify)");
  eraseCalls(module, useMarker);
  if (llvm::Function *marker = module.getFunction(axisMarker))
    marker->setDoesNotAccessMemory();
  for (KernelInfo *kernel : kernels)
    kernel->accesses = summarizeAccesses(*module.getFunction(kernel->name));
  redirectSharedArrays(module, kernels, sites);

  bool isValid = true;
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    HookBuilder builder(function, sites);
    SmallVector<TaintCheck> checks = trackUndefinedValues(builder);
    // They move last, so that each round still starts with a new array.
    SmallVector<llvm::AllocaInst *> reusable = findReusableSlots(function);
    hookAccesses(builder);
    hoistSlots(reusable);
    isValid &= succeeded(hookIntrinsics(builder));
    guardChecks(checks);
  }
  hookAxes(module, "gpulspReportAxis", sites);
  // Only what is really needed after a barrier is to be kept for then.
  if (isValid)
    runLLVMPasses(module, "function(early-cse,adce)");
  return llvm::success(isValid);
}

/// Adds the two functions of the runtime's `CompiledKernel`, and returns it.
static Constant *describeKernel(llvm::Function &kernel, KernelInfo &info) {
  llvm::Module &module = *kernel.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  llvm::StructType *packed = getParameterBlock(kernel);
  llvm::Function *pack = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
      GlobalValue::InternalLinkage, "pack." + kernel.getName(), module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", pack));
  for (auto [index, type] : llvm::enumerate(packed->elements())) {
    llvm::Value *source = builder.CreateLoad(
        pointer, builder.CreateConstGEP1_32(pointer, pack->getArg(0), index));
    builder.CreateAlignedStore(
        builder.CreateAlignedLoad(type, source, llvm::Align(1)),
        builder.CreateStructGEP(packed, pack->getArg(1), index),
        llvm::Align(1));
  }
  builder.CreateRetVoid();
  llvm::Function *run = makeResumable(kernel, info);
  if (kernel.use_empty())
    kernel.eraseFromParent();
  return llvm::ConstantStruct::getAnon(
      {run, pack,
       builder.getInt64(module.getDataLayout().getTypeAllocSize(packed))});
}

static void addTable(llvm::Module &module, StringRef name,
                     ArrayRef<Constant *> entries) {
  Constant *table = llvm::ConstantStruct::getAnon(module.getContext(), entries);
  new GlobalVariable(module, table->getType(), /*isConstant=*/true,
                     GlobalValue::ExternalLinkage, table, name);
}

/// Renames the definitions, so that they survive linking and clash with none.
/// Returns the new names of the variables.
static SmallVector<std::string> addPrefix(llvm::Module &module,
                                          StringRef prefix) {
  SmallVector<std::string> variables;
  for (GlobalValue &global : module.global_values()) {
    if (global.isDeclaration() || global.getName().starts_with(infoTableName))
      continue;
    global.setName(prefix + global.getName());
    global.setLinkage(GlobalValue::ExternalLinkage);
    if (isa<GlobalVariable>(global))
      variables.push_back(global.getName().str());
  }
  return variables;
}

LogicalResult mlir::gpulsp::addSimulatedKernels(
    llvm::Module &host, MutableArrayRef<std::unique_ptr<llvm::Module>> modules,
    MutableArrayRef<KernelInfo> kernels, SiteTable &sites) {
  llvm::IRBuilder<> builder(host.getContext());
  SmallVector<Constant *> kernelTable(modules.empty() ? 0 : kernels.size()),
      globalTable;
  auto addGlobal = [&](Constant *address, int64_t bytes) {
    globalTable.push_back(llvm::ConstantStruct::getAnon(
        {llvm::ConstantExpr::getPointerCast(address, builder.getPtrTy()),
         builder.getInt64(bytes)}));
  };

  for (auto [index, module] : llvm::enumerate(modules)) {
    SmallVector<KernelInfo *> own;
    for (KernelInfo &kernel : kernels)
      if (kernel.module == index)
        own.push_back(&kernel);
    auto isInLibm = [](llvm::Function &function) {
      return getMathName(function).has_value();
    };
    if (failed(checkDeviceCalls(*module, sites, isInLibm)) ||
        failed(instrument(*module, own, sites)))
      return failure();

    std::string prefix = "device" + llvm::utostr(index) + ".";
    SmallVector<std::string> globals = addPrefix(*module, prefix);
    replaceLibdevice(*module);
    if (llvm::Linker::linkModules(host, std::move(module)))
      return failure();

    for (KernelInfo *kernel : own)
      kernelTable[kernel - kernels.data()] =
          describeKernel(*host.getFunction(prefix + kernel->name), *kernel);
    for (StringRef name : globals) {
      GlobalVariable *global = host.getNamedGlobal(name);
      // A stray store must not crash the simulator.
      global->setConstant(false);
      global->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
      global->setAlignment(
          std::max(global->getAlign().valueOrOne(), llvm::Align(32)));
      if (int64_t bytes = getBytes(*global))
        addGlobal(global, bytes);
    }
  }
  addGlobal(llvm::ConstantPointerNull::get(builder.getPtrTy()), 0);
  addTable(host, "gpulspKernels", kernelTable);
  addTable(host, "gpulspGlobals", globalTable);
  return llvm::success();
}
