//===- AccessWidths.cpp - What loads and stores become in PTX -------------===//
//
// LLVM splits an access that is wider than its known alignment or than the chip
// allows, and merges neighbours whose alignment it knows. To see which, kernels
// are compiled until their PTX instructions are chosen.
//
// Line information would name only one of the ops in a merged access, so each
// access gets an alias scope of its own instead. Merging unites those, and as
// no `noalias` names them, they change no code.
//
//===----------------------------------------------------------------------===//

#include "server/device/AccessWidths.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "passes/Lowering/Translation.h"
#include "server/device/PtxCompiler.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include <map>

using namespace mlir;
using namespace mlir::gpulsp;

/// Whether `type` fits a register, and is aligned to just its size.
static bool isPlainScalar(Type type, std::optional<uint64_t> alignment) {
  if (!type.isIntOrFloat() && !isa<LLVM::LLVMPointerType>(type))
    return false;
  unsigned bits = type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 64;
  unsigned bytes = llvm::divideCeil(bits, 8);
  return bytes <= 8 && llvm::isPowerOf2_32(bytes) &&
         alignment.value_or(bytes) == bytes;
}

/// Whether `op` may be split, or tells LLVM an alignment that allows merging.
static bool mayChangeWidths(Operation *op) {
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return !isPlainScalar(load.getType(), load.getAlignment());
  if (auto store = dyn_cast<LLVM::StoreOp>(op))
    return !isPlainScalar(store.getValue().getType(), store.getAlignment());
  if (auto global = dyn_cast<LLVM::GlobalOp>(op))
    return !isa_and_present<StringAttr>(global.getValueOrNull());
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op))
    return llvm::any_of(llvm::seq(function.getNumArguments()), [&](unsigned i) {
      return function.getArgAttr(i, LLVM::LLVMDialect::getAlignAttrName());
    });
  return isa<LLVM::AssumeOp, LLVM::MaskedLoadOp, LLVM::MaskedStoreOp>(op);
}

/// What a load or store moves; null for any other instruction.
static llvm::Type *getMovedType(const llvm::Instruction &instruction) {
  const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  bool isMasked =
      call && (call->getIntrinsicID() == llvm::Intrinsic::masked_load ||
               call->getIntrinsicID() == llvm::Intrinsic::masked_store);
  return isMasked || isa<llvm::LoadInst, llvm::StoreInst>(instruction)
             ? instruction.getAccessType()
             : nullptr;
}

namespace {
/// Follows the accesses of one module from its LLVM IR to its instructions.
class WidthFinder {
public:
  explicit WidthFinder(SiteTable &sites) : sites(sites) {}

  void tagAccesses(llvm::Module &code);
  void addInstruction(const llvm::MachineMemOperand &access,
                      const llvm::DebugLoc &position);
  void updateSites();

private:
  struct Origin {
    uint32_t site, bytes;
    auto operator<=>(const Origin &) const = default;
  };
  struct Instructions {
    std::map<uint32_t, uint32_t> countByBytes;
    uint32_t alignment = 1;
  };

  SiteTable &sites;
  DenseMap<const llvm::Metadata *, Origin> scopes;
  /// By origin, and whether they are in workgroup memory.
  std::map<std::pair<Origin, bool>, Instructions> found;
};

struct ReadInstructions : llvm::MachineFunctionPass {
  explicit ReadInstructions(WidthFinder &finder)
      : MachineFunctionPass(id), finder(finder) {}

  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    for (llvm::MachineBasicBlock &block : function)
      for (llvm::MachineInstr &instruction : block)
        for (llvm::MachineMemOperand *access : instruction.memoperands())
          finder.addInstruction(*access, instruction.getDebugLoc());
    return false;
  }

  static inline char id;
  WidthFinder &finder;
};
} // namespace

void WidthFinder::tagAccesses(llvm::Module &code) {
  // Inlining a function later would give its accesses new scopes.
  for (llvm::Function &function : code)
    if (!function.isDeclaration() &&
        !function.hasFnAttribute(llvm::Attribute::NoInline))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  runLLVMPasses(code, "always-inline");

  llvm::MDBuilder builder(code.getContext());
  llvm::MDNode *domain = builder.createAnonymousAliasScopeDomain();
  for (llvm::Function &function : code)
    for (llvm::Instruction &access : llvm::instructions(function)) {
      llvm::Type *type = getMovedType(access);
      if (!type)
        continue;
      llvm::MDNode *scope = builder.createAnonymousAliasScope(domain);
      scopes[scope] = {sites.getId(access),
                       uint32_t(code.getDataLayout().getTypeStoreSize(type))};
      access.setMetadata(
          llvm::LLVMContext::MD_alias_scope,
          llvm::MDNode::concatenate(
              access.getMetadata(llvm::LLVMContext::MD_alias_scope),
              llvm::MDNode::get(code.getContext(), scope)));
    }
}

/// Splitting may drop the scopes, but keeps the pointer and the position.
static const llvm::MDNode *findScopes(const llvm::MachineMemOperand &access,
                                      const llvm::DebugLoc &position) {
  const llvm::Value *pointer = access.getValue();
  if (access.getAAInfo().Scope || !pointer || !pointer->hasUseList())
    return access.getAAInfo().Scope;
  for (const llvm::User *user : pointer->users())
    if (const auto *whole = dyn_cast<llvm::Instruction>(user);
        whole && llvm::getLoadStorePointerOperand(whole) == pointer &&
        isa<llvm::StoreInst>(whole) == access.isStore() &&
        whole->getDebugLoc() == position)
      return whole->getMetadata(llvm::LLVMContext::MD_alias_scope);
  return nullptr;
}

void WidthFinder::addInstruction(const llvm::MachineMemOperand &access,
                                 const llvm::DebugLoc &position) {
  const llvm::MDNode *tags = findScopes(access, position);
  if (!tags || !access.getSize().hasValue())
    return;
  bool isShared = access.getAddrSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
  for (const llvm::MDOperand &scope : tags->operands()) {
    auto origin = scopes.find(scope.get());
    if (origin == scopes.end())
      continue;
    Instructions &own = found[{origin->second, isShared}];
    ++own.countByBytes[access.getSize().getValue()];
    own.alignment =
        std::max<uint64_t>(own.alignment, access.getAlign().value());
  }
}

void WidthFinder::updateSites() {
  for (const auto &[key, own] : found) {
    auto [origin, isShared] = key;
    // The copies of an unrolled loop may differ; most bytes decide.
    uint32_t bytes =
        llvm::max_element(own.countByBytes, [](auto left, auto right) {
          return left.first * left.second < right.first * right.second;
        })->first;
    if (origin.site && bytes != origin.bytes && llvm::isPowerOf2_32(bytes))
      sites[origin.site].ptxAccesses.push_back(
          {.isShared = isShared,
           .writtenBytes = origin.bytes,
           .bytes = bytes,
           .alignment = own.alignment,
           .numInstructions =
               llvm::sum_of(llvm::make_second_range(own.countByBytes), 0u)});
  }
}

/// The result must not depend on the toolkit, so libdevice is left out. Its
/// functions of numbers alone would not keep accesses from being merged.
static void declareLibdevicePure(llvm::Module &code) {
  auto isPointer = [](llvm::Type *type) { return type->isPointerTy(); };
  for (llvm::Function &function : code)
    if (isLibdeviceFunction(function) &&
        llvm::none_of(function.getFunctionType()->params(), isPointer)) {
      function.setDoesNotAccessMemory();
      function.setDoesNotThrow();
      function.setWillReturn();
    }
}

/// Returns false if LLVM's back end gives up.
static bool selectInstructions(llvm::Module &code, llvm::TargetMachine &machine,
                               WidthFinder &finder) {
  code.getContext().setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *, void *) {});
  llvm::ScopedFatalErrorHandler onFatalError([](void *, const char *, bool) {
    llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
  });
  llvm::CrashRecoveryContext::Enable();
  return llvm::CrashRecoveryContext().RunSafely([&] {
    llvm::legacy::PassManager passes;
    llvm::TargetPassConfig *config = machine.createPassConfig(passes);
    config->setDisableVerify(true);
    passes.add(config);
    auto *info = new llvm::MachineModuleInfoWrapperPass(&machine);
    passes.add(info);
    // The printer would do this, and the names of parameters need it.
    machine.getObjFileLowering()->Initialize(info->getMMI().getContext(),
                                             machine);
    config->addISelPasses();
    config->setInitialized();
    passes.add(new ReadInstructions(finder));
    passes.run(code);
  });
}

void gpulsp::findAccessWidths(ModuleOp module, SiteTable &sites) {
  // What keeps a kernel from a GPU need not keep it from the simulator.
  ScopedDiagnosticHandler ignoreErrors(module.getContext(),
                                       [](Diagnostic &) {});
  for (auto kernels : module.getOps<gpu::GPUModuleOp>()) {
    WalkResult search = kernels.walk([](Operation *op) {
      return mayChangeWidths(op) ? WalkResult::interrupt()
                                 : WalkResult::advance();
    });
    if (!search.wasInterrupted())
      continue;
    WidthFinder finder(sites);
    PtxCompiler compiler(kernels, sites, /*linksLibdevice=*/false);
    std::unique_ptr<llvm::Module> code =
        compiler.optimize([&](llvm::Module &unoptimized) {
          finder.tagAccesses(unoptimized);
          declareLibdevicePure(unoptimized);
        });
    if (code && selectInstructions(*code, compiler.getMachine(), finder))
      finder.updateSites();
  }
}
