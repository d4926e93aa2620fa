//===- Tracking.cpp - Following undefined values --------------------------===//

#include "passes/Lowering/simulator/Tracking.h"
#include "passes/Lowering/StackSlots.h"
#include "passes/Lowering/simulator/TaintRules.h"
#include "passes/Lowering/simulator/WarpCall.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace mlir::gpulsp;
using llvm::ArrayRef;
using llvm::cast;
using llvm::DenseMap;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Value;

namespace {
class Tracker {
public:
  explicit Tracker(HookBuilder &builder)
      : builder(builder), layout(builder.function.getDataLayout()),
        rules(builder, layout) {}

  void findTracked();
  SmallVector<TaintCheck> instrument();

private:
  /// The runtime's `Taint`, for a value of any type.
  struct Shadow {
    Value *mask, *origin;
  };
  using Addresses = llvm::SetVector<Value *>;

  void findArrays();
  void trackUser(llvm::Use &use);

  Shadow getShadow(Value *value);
  Value *chooseOrigin(ArrayRef<Value *> operands);
  void check(Value *operand, TaintUse use);
  void visit(Instruction &instruction);
  void visitWarpCall(Instruction &instruction, const WarpCall &call);
  void forEachChunk(Value *address, llvm::Type *type,
                    llvm::function_ref<void(Value *, Value *, unsigned)> visit);
  llvm::Type *getStoredMaskType(llvm::Type *type);
  void forEachMember(Value *address, llvm::Type *aggregate,
                     llvm::function_ref<void(Value *, unsigned)> visit);
  Shadow loadShadow(Value *address, llvm::Type *type);
  void storeShadow(Value *address, Shadow shadow);

  HookBuilder &builder;
  const llvm::DataLayout &layout;
  TaintRules rules;

  /// The addresses in private arrays, and those in the arguments of `vprintf`.
  Addresses trackedAddresses, printed;
  llvm::SetVector<Value *> tracked;

  DenseMap<Value *, Shadow> shadows;
  SmallVector<TaintCheck> checks;
  SmallVector<std::pair<Instruction *, Value *>> replacements;
};
} // namespace

static std::optional<WarpCall> matchWarpCall(Value &value) {
  auto *call = dyn_cast<llvm::CallInst>(&value);
  return call ? WarpCall::match(*call) : std::nullopt;
}

/// Whether `instruction` does nothing with its operands but compute a result.
static bool onlyComputes(Instruction &instruction) {
  StringRef name = getCalleeName(instruction);
  if (name.starts_with("llvm.nvvm."))
    return name.starts_with("llvm.nvvm.rcp.");
  if (instruction.getType()->isVoidTy() || isa<llvm::AllocaInst>(instruction))
    return false;
  return name.starts_with("__nv_") || !instruction.mayReadOrWriteMemory();
}

void Tracker::findArrays() {
  for (Instruction &instruction : llvm::instructions(builder.function)) {
    auto *array = dyn_cast<llvm::AllocaInst>(&instruction);
    if (!array)
      continue;
    if (llvm::any_of(array->users(), [](llvm::User *user) {
          return getCalleeName(*user) == "vprintf";
        }))
      printed.insert_range(findAddressesIn(*array));
    else
      trackedAddresses.insert_range(findAddressesIn(*array));
  }
  for (Value *address : trackedAddresses)
    for (llvm::User *user : address->users())
      if (auto *load = dyn_cast<llvm::LoadInst>(user);
          load && load->getFunction() == &builder.function &&
          !load->use_empty()) {
        tracked.insert(load);
        builder.trackedAccesses.insert(load);
      }
}

void Tracker::trackUser(llvm::Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *field = dyn_cast<llvm::ExtractValueInst>(user);
  // Whether a shuffle's source is in range does not depend on that lane.
  if (field && field->getIndices()[0] == 1 && matchWarpCall(*use.get()))
    return;
  if (onlyComputes(*user) ||
      (matchWarpCall(*user) && !user->getType()->isVoidTy()))
    tracked.insert(user);
}

void Tracker::findTracked() {
  for (Instruction &instruction : llvm::instructions(builder.function)) {
    std::optional<WarpCall> call = matchWarpCall(instruction);
    if (!call || !call->isShuffle())
      continue;
    // The shuffles of a reduction or a broadcast report an absent lane at once.
    uint32_t site = builder.sites.getId(instruction);
    if (StringRef op = builder.sites.getSites()[site].op;
        op == "gpu.shuffle" || !op.starts_with("gpu."))
      tracked.insert(&instruction);
  }
  findArrays();
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t i = 0; i < tracked.size(); ++i)
    for (llvm::Use &use : tracked[i]->uses())
      trackUser(use);
}

Tracker::Shadow Tracker::getShadow(Value *value) {
  if (auto found = shadows.find(value); found != shadows.end())
    return found->second;
  return {llvm::Constant::getNullValue(rules.getMaskType(value->getType())),
          builder.getInt32(0)};
}

/// That of the last operand which is tainted, if any is.
Value *Tracker::chooseOrigin(ArrayRef<Value *> operands) {
  Value *origin = nullptr;
  for (Value *operand : operands) {
    if (!shadows.contains(operand))
      continue;
    Shadow shadow = getShadow(operand);
    origin = origin && origin != shadow.origin
                 ? builder.CreateSelect(rules.isTainted(shadow.mask),
                                        shadow.origin, origin)
                 : shadow.origin;
  }
  return origin ? origin : builder.getInt32(0);
}

void Tracker::check(Value *operand, TaintUse use) {
  if (!shadows.contains(operand))
    return;
  Shadow shadow = getShadow(operand);
  Value *isTainted = rules.isTainted(shadow.mask);
  llvm::CallInst *report = builder.callHook(
      "gpulspUseTainted", nullptr,
      {builder.getSite(), builder.getInt32(uint32_t(use)), shadow.origin});
  // Until it is guarded, so that a loop which waits is still seen to.
  report->setDoesNotAccessMemory();
  checks.push_back({report, isTainted});
}

void Tracker::visitWarpCall(Instruction &instruction, const WarpCall &call) {
  check(call.operands[0], TaintUse::Other);
  if (!tracked.contains(&instruction))
    return;
  llvm::Type *word = builder.getInt32Ty();
  Shadow sent = getShadow(call.operands[1]);
  auto [value, mask, origin] =
      call.lower(builder, builder.CreateZExt(sent.mask, word), sent.origin);
  // A tainted offset or clamp may choose any lane.
  for (Value *operand : llvm::drop_begin(call.operands, 2)) {
    Shadow shadow = getShadow(operand);
    Value *isTainted = rules.isTainted(shadow.mask);
    mask = builder.CreateOr(mask, rules.fill(word, isTainted));
    origin = builder.CreateSelect(isTainted, shadow.origin, origin);
  }
  llvm::Type *type = rules.getMaskType(call.resultType);
  mask = type->isStructTy() ? builder.CreateInsertValue(
                                  llvm::Constant::getNullValue(type), mask, 0)
                            : builder.CreateTrunc(mask, type);
  shadows[&instruction] = {mask, origin};
  replacements.emplace_back(&instruction, value);
}

/// The mask of a value of `type` in memory, as one integer.
llvm::Type *Tracker::getStoredMaskType(llvm::Type *type) {
  return builder.getIntNTy(layout.getTypeStoreSizeInBits(type));
}

/// Visits the address, the size and the first bit of each 8 bytes of a value.
void Tracker::forEachChunk(
    Value *address, llvm::Type *type,
    llvm::function_ref<void(Value *, Value *, unsigned)> visit) {
  unsigned bytes = layout.getTypeStoreSize(type);
  for (unsigned done = 0; done < bytes; done += 8)
    visit(builder.CreatePtrAdd(address, builder.getInt64(done)),
          builder.getInt32(std::min(bytes - done, 8u)), done * 8);
}

/// Visits the address and the index of each member, and so leaves out padding.
void Tracker::forEachMember(Value *address, llvm::Type *aggregate,
                            llvm::function_ref<void(Value *, unsigned)> visit) {
  for (unsigned i = 0; i < countMembers(aggregate); ++i)
    visit(builder.CreateConstGEP2_32(aggregate, address, 0, i), i);
}

/// `type` is that of the mask.
Tracker::Shadow Tracker::loadShadow(Value *address, llvm::Type *type) {
  Value *origin = builder.getInt32(0);
  if (type->isAggregateType()) {
    Value *mask = llvm::Constant::getNullValue(type);
    forEachMember(address, type, [&](Value *member, unsigned index) {
      Shadow part = loadShadow(
          member, llvm::ExtractValueInst::getIndexedType(type, index));
      mask = builder.CreateInsertValue(mask, part.mask, index);
      origin =
          builder.CreateSelect(rules.isTainted(part.mask), part.origin, origin);
    });
    return {mask, origin};
  }

  llvm::Type *stored = getStoredMaskType(type), *wide = builder.getInt64Ty();
  Value *mask = llvm::Constant::getNullValue(stored);
  forEachChunk(
      address, type, [&](Value *chunk, Value *bytes, unsigned firstBit) {
        Value *taint = builder.callHook("gpulspLoadTaint",
                                        llvm::StructType::get(wide, wide),
                                        {builder.getSite(), chunk, bytes});
        Value *bits = builder.CreateExtractValue(taint, 0);
        mask = builder.CreateOr(
            builder.CreateShl(builder.CreateZExtOrTrunc(bits, stored),
                              firstBit),
            mask);
        origin = builder.CreateSelect(
            builder.CreateIsNull(bits), origin,
            builder.CreateTrunc(builder.CreateExtractValue(taint, 1),
                                origin->getType()));
      });
  return {llvm::CastInst::isBitCastable(stored, type)
              ? builder.CreateBitCast(mask, type)
              : rules.fill(type, rules.isTainted(mask)),
          origin};
}

void Tracker::storeShadow(Value *address, Shadow shadow) {
  llvm::Type *type = shadow.mask->getType();
  if (type->isAggregateType())
    return forEachMember(address, type, [&](Value *member, unsigned index) {
      storeShadow(member, {builder.CreateExtractValue(shadow.mask, index),
                           shadow.origin});
    });

  llvm::Type *stored = getStoredMaskType(type);
  Value *mask = llvm::CastInst::isBitCastable(type, stored)
                    ? builder.CreateBitCast(shadow.mask, stored)
                    : rules.fill(stored, rules.isTainted(shadow.mask));
  forEachChunk(address, type,
               [&](Value *chunk, Value *bytes, unsigned firstBit) {
                 Value *bits = builder.CreateZExtOrTrunc(
                     builder.CreateLShr(mask, firstBit), builder.getInt64Ty());
                 builder.callHook("gpulspStoreTaint", nullptr,
                                  {chunk, bytes, bits, shadow.origin});
               });
}

void Tracker::visit(Instruction &instruction) {
  builder.moveTo(instruction);
  bool isTracked = tracked.contains(&instruction);
  if (isa<llvm::PHINode>(instruction)) {
    if (isTracked)
      shadows[&instruction] = {
          builder.CreatePHI(rules.getMaskType(instruction.getType()), 2),
          builder.CreatePHI(builder.getInt32Ty(), 2)};
  } else if (std::optional<WarpCall> call = matchWarpCall(instruction)) {
    visitWarpCall(instruction, *call);
  } else if (auto *load = dyn_cast<llvm::LoadInst>(&instruction)) {
    check(load->getPointerOperand(), TaintUse::Address);
    if (isTracked)
      shadows[load] = loadShadow(load->getPointerOperand(),
                                 rules.getMaskType(load->getType()));
  } else if (auto *store = dyn_cast<llvm::StoreInst>(&instruction)) {
    Value *address = store->getPointerOperand();
    check(address, TaintUse::Address);
    if (trackedAddresses.contains(address)) {
      builder.trackedAccesses.insert(store);
      storeShadow(address, getShadow(store->getValueOperand()));
    } else {
      check(store->getValueOperand(),
            printed.contains(address) ? TaintUse::Print : TaintUse::Store);
    }
  } else if (isTracked) {
    SmallVector<Value *> operands(instruction.operand_values());
    auto masks = llvm::map_to_vector(
        operands, [&](Value *operand) { return getShadow(operand).mask; });
    Shadow shadow = {rules.apply(instruction, masks), chooseOrigin(operands)};
    shadows[&instruction] = shadow;
  } else if (!getCalleeName(instruction).starts_with("gpulsp.") &&
             !isa<llvm::AssumeInst>(instruction)) {
    for (Value *operand : instruction.operand_values())
      check(operand, isa<llvm::BranchInst, llvm::SwitchInst>(instruction)
                         ? TaintUse::Branch
                     : operand->getType()->isPointerTy() ? TaintUse::Address
                                                         : TaintUse::Other);
  }
}

SmallVector<TaintCheck> Tracker::instrument() {
  if (tracked.empty())
    return {};
  // In this order, only a phi can come before the shadow of its operand.
  SmallVector<Instruction *> all;
  for (llvm::BasicBlock *block :
       llvm::ReversePostOrderTraversal<llvm::Function *>(&builder.function))
    llvm::append_range(all, llvm::make_pointer_range(*block));
  for (Instruction *instruction : all)
    visit(*instruction);
  for (Instruction *instruction : all) {
    auto *phi = dyn_cast<llvm::PHINode>(instruction);
    if (!phi || !tracked.contains(phi))
      continue;
    Shadow own = getShadow(phi);
    for (auto [value, from] :
         llvm::zip(phi->incoming_values(), phi->blocks())) {
      Shadow incoming = getShadow(value);
      cast<llvm::PHINode>(own.mask)->addIncoming(incoming.mask, from);
      cast<llvm::PHINode>(own.origin)->addIncoming(incoming.origin, from);
    }
  }

  for (auto [call, value] : replacements) {
    call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
  return checks;
}

SmallVector<TaintCheck>
mlir::gpulsp::trackUndefinedValues(HookBuilder &builder) {
  Tracker tracker(builder);
  tracker.findTracked();
  return tracker.instrument();
}

void mlir::gpulsp::guardChecks(ArrayRef<TaintCheck> checks) {
  for (auto [report, isTainted] : checks) {
    report->removeFnAttr(llvm::Attribute::Memory);
    report->moveBefore(addRareBlock(isTainted, report)->getIterator());
  }
}
