//===- Accesses.cpp - Handing accesses to the simulator -------------------===//

#include "passes/Lowering/simulator/Accesses.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace mlir::gpulsp;

using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;

/// Each costs about as much to compile as five calls.
static constexpr size_t maxInlineChecks = 96;

namespace {
struct HookedAccess {
  Instruction *instruction;
  const llvm::Loop *loop;
  AccessInfo info;
};
} // namespace

bool mlir::gpulsp::isSubscriptMarker(const Instruction &instruction) {
  return getCalleeName(instruction) == subscriptMarker;
}

bool mlir::gpulsp::isInWorkgroupMemory(const llvm::Value &pointer) {
  return pointer.getType()->isPointerTy() &&
         pointer.getType()->getPointerAddressSpace() ==
             llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// Gives a marker's operands to the instructions after it that come from the
/// same op.
static void takeSubscripts(HookBuilder &builder,
                           const llvm::DominatorTree &dominators) {
  SmallVector<Instruction *> markers;
  llvm::DenseMap<llvm::DILocation *, llvm::CallInst *> latest;
  for (Instruction &instruction : llvm::instructions(builder.function)) {
    llvm::CallInst *&marker = latest[instruction.getDebugLoc().get()];
    if (isSubscriptMarker(instruction))
      marker = cast<llvm::CallInst>(markers.emplace_back(&instruction));
    else if (marker && instruction.mayReadOrWriteMemory() &&
             dominators.dominates(marker, &instruction))
      builder.subscripts[&instruction].assign(marker->arg_begin(),
                                              marker->arg_end());
  }
  for (Instruction *marker : markers)
    marker->eraseFromParent();
}

static AccessInfo describeAccess(HookBuilder &builder, Instruction &access,
                                 const llvm::LoopInfo &loops) {
  auto *update = dyn_cast<llvm::AtomicRMWInst>(&access);
  auto *swap = dyn_cast<llvm::AtomicCmpXchgInst>(&access);
  uint32_t bytes =
      access.getDataLayout().getTypeStoreSize(access.getAccessType());
  uint64_t stated = (update ? update->getAlign()
                     : swap ? swap->getAlign()
                            : llvm::getLoadStoreAlignment(&access))
                        .value();
  return {.site = builder.sites.getId(access),
          .bytes = bytes,
          .flags = getAccessFlags(access, loops),
          .alignment = uint32_t(std::max<uint64_t>(
              stated, access.isAtomic() ? llvm::bit_floor(bytes) : 1)),
          .shadow = isInWorkgroupMemory(*getPointerUse(access))
                        ? AccessInfo::Cells
                        : AccessInfo::NoShadow,
          .isTracked = builder.trackedAccesses.contains(&access)};
}

/// A table of the `AccessInfo`s.
static llvm::Constant *addInfoTable(llvm::Module &module,
                                    ArrayRef<HookedAccess> accesses) {
  std::vector<uint32_t> fields;
  for (const HookedAccess &access : accesses)
    llvm::append_range(
        fields, std::bit_cast<std::array<uint32_t, sizeof(AccessInfo) / 4>>(
                    access.info));
  llvm::Constant *table =
      llvm::ConstantDataArray::get(module.getContext(), fields);
  return new llvm::GlobalVariable(module, table->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, table,
                                  infoTableName);
}

static bool canCheckInline(const HookedAccess &access) {
  const AccessInfo &info = access.info;
  return (info.flags == Reads || info.flags == Writes) &&
         info.window != AccessInfo::noWindow &&
         (!info.shadow ||
          (llvm::isPowerOf2_32(info.bytes) && info.bytes <= 16)) &&
         llvm::none_of(findOrigins(getPointerUse(*access.instruction)),
                       llvm::IsaPred<llvm::AllocaInst>);
}

static void hookAccess(HookBuilder &builder, const HookedAccess &hooked,
                       llvm::Value *info, llvm::Value *round, bool isInline) {
  Instruction &access = *hooked.instruction;
  llvm::Use &pointer = getPointerUse(access);
  SmallVector<llvm::Value *> arguments = {info, pointer, round};
  auto call = [&](llvm::StringRef hook, llvm::Type *result) {
    SmallVector<llvm::Value *> all = arguments;
    all.insert(all.begin() + 3, builder.getSubscript(access));
    return builder.callHook(hook, result, all);
  };
  auto check = [&](llvm::StringRef hook, llvm::Type *result) {
    auto callHook = [&] { return call(hook, result); };
    return isInline
               ? checkInline(builder, access, hooked.info, arguments, callHook)
               : callHook();
  };
  auto addSpilled = [&](llvm::Value *value) {
    arguments.push_back(builder.createTemporary(value->getType()));
    builder.CreateStore(value, arguments.back());
  };

  if (hooked.info.flags == Writes) {
    addSpilled(access.getOperand(0));
    check("gpulspStore", nullptr);
    builder.subscripts.erase(&access);
    access.eraseFromParent();
  } else if (hooked.info.flags == Reads) {
    pointer = check("gpulspLoad", builder.getPtrTy());
  } else {
    if (auto *swap = dyn_cast<llvm::AtomicCmpXchgInst>(&access))
      addSpilled(swap->getCompareOperand());
    else
      arguments.push_back(llvm::ConstantPointerNull::get(builder.getPtrTy()));
    pointer = call("gpulspAtomicBegin", builder.getPtrTy());
    builder.SetInsertPoint(access.getNextNode());
    builder.callHook("gpulspAtomicEnd", nullptr, {});
  }
}

/// A CPU faults on some misaligned vectors, and the run is to go on.
static void dropAlignment(Instruction &access) {
  if (isa<llvm::LoadInst, llvm::StoreInst>(access) && !access.isAtomic())
    llvm::setLoadStoreAlignment(&access, llvm::Align(1));
}

/// `memref.assume_alignment`, whose promise LLVM would rely on.
static void checkAssumption(HookBuilder &builder, llvm::AssumeInst &assume) {
  builder.moveTo(assume);
  for (unsigned i = 0; i < assume.getNumOperandBundles(); ++i)
    if (llvm::OperandBundleUse bundle = assume.getOperandBundleAt(i);
        bundle.getTagName() == "align" && bundle.Inputs.size() == 2)
      builder.callHook(
          "gpulspCheckAlignment", nullptr,
          {builder.getSite(), bundle.Inputs[0],
           builder.CreateZExt(bundle.Inputs[1], builder.getInt64Ty())});
  builder.subscripts.erase(&assume);
  assume.eraseFromParent();
}

static void hookFence(HookBuilder &builder, Instruction &fence) {
  builder.moveTo(fence);
  if (uint32_t flags = *getFenceFlags(fence))
    builder.callHook("gpulspFence", nullptr, builder.getInt32(flags));
  builder.subscripts.erase(&fence);
  fence.eraseFromParent();
}

void mlir::gpulsp::hookAccesses(HookBuilder &builder) {
  llvm::DominatorTree dominators(builder.function);
  llvm::LoopInfo loops(dominators);

  // All is found first, so that the hooks' own accesses are left alone.
  SmallVector<HookedAccess> accesses;
  SmallVector<Instruction *> others;
  for (Instruction &instruction : llvm::instructions(builder.function))
    if (isAccess(instruction) && !instruction.getAccessType()->isEmptyTy())
      accesses.push_back({&instruction,
                          loops.getLoopFor(instruction.getParent()),
                          describeAccess(builder, instruction, loops)});
    else if (renewsArray(instruction) || isa<llvm::AssumeInst>(instruction) ||
             getFenceFlags(instruction))
      others.push_back(&instruction);
  if (!builder.function.hasLocalLinkage()) {
    llvm::DenseSet<Instruction *> undisturbed =
        findUndisturbedLoads(builder.function);
    for (HookedAccess &access : accesses)
      if (undisturbed.contains(access.instruction))
        access.info.shadow = AccessInfo::WrittenFlags;
  }
  takeSubscripts(builder, dominators);
  watchWaitingLoops(builder, loops);
  Rounds rounds = countRounds(builder, loops);
  for (Instruction *other : others)
    if (renewsArray(*other))
      announceArray(builder, *other);
    else if (auto *assume = dyn_cast<llvm::AssumeInst>(other))
      checkAssumption(builder, *assume);
    else
      hookFence(builder, *other);

  // Those in the deepest loops get the kernel's windows.
  llvm::stable_sort(accesses, [](const HookedAccess &a, const HookedAccess &b) {
    return (a.loop ? a.loop->getLoopDepth() : 0) >
           (b.loop ? b.loop->getLoopDepth() : 0);
  });
  if (!builder.function.hasLocalLinkage())
    for (auto [index, access] :
         llvm::enumerate(llvm::MutableArrayRef(accesses).take_front(
             AccessInfo::numWindows)))
      access.info.window = index;
  llvm::Constant *table = addInfoTable(*builder.function.getParent(), accesses);
  size_t numInline = 0;
  for (auto [index, access] : llvm::enumerate(accesses)) {
    builder.moveTo(*access.instruction);
    dropAlignment(*access.instruction);
    // One op may have several accesses, whose rounds must differ.
    llvm::Value *round = builder.CreateAdd(
        rounds[access.loop], builder.getInt32(uint32_t(index) * 0xc2b2ae35));
    hookAccess(builder, access,
               builder.CreatePtrAdd(
                   table, builder.getInt64(index * sizeof(AccessInfo))),
               round, canCheckInline(access) && ++numInline <= maxInlineChecks);
  }
}
