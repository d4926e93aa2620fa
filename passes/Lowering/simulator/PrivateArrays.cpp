//===- PrivateArrays.cpp - A thread's own variables and arrays ------------===//

#include "passes/Lowering/simulator/Hooks.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace mlir::gpulsp;
using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::Instruction;

bool mlir::gpulsp::renewsArray(const Instruction &instruction) {
  return llvm::isa<AllocaInst>(instruction) ||
         (instruction.isLifetimeStartOrEnd() &&
          llvm::isa<AllocaInst>(instruction.getOperand(0)));
}

/// For a variable that is only loaded and stored whole.
static bool mayBeReadUnwritten(AllocaInst &variable) {
  llvm::SmallVector<Instruction *> pending = {variable.getNextNode()};
  llvm::DenseMap<BasicBlock *, llvm::SmallVector<Instruction *>> accesses;
  for (llvm::User *user : variable.users()) {
    auto *access = llvm::cast<Instruction>(user);
    if (renewsArray(*access))
      pending.push_back(access);
    else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access))
      accesses[access->getParent()].push_back(access);
  }
  llvm::SmallPtrSet<BasicBlock *, 8> entered;
  while (!pending.empty()) {
    Instruction *start = pending.pop_back_val(), *first = nullptr;
    for (Instruction *access : accesses.lookup(start->getParent()))
      if (!access->comesBefore(start) && (!first || access->comesBefore(first)))
        first = access;
    if (llvm::isa_and_present<llvm::LoadInst>(first))
      return true;
    if (first)
      continue;
    for (BasicBlock *next : llvm::successors(start->getParent()))
      if (entered.insert(next).second)
        pending.push_back(&next->front());
  }
  return false;
}

/// Makes casts of the loads that take a variable's bits as another type.
static void loadAsOwnType(AllocaInst &variable) {
  llvm::Type *own = variable.getAllocatedType();
  for (llvm::User *user : llvm::make_early_inc_range(variable.users())) {
    auto *load = llvm::dyn_cast<llvm::LoadInst>(user);
    if (!load || !load->isSimple() || load->getType() == own ||
        !llvm::CastInst::isBitCastable(own, load->getType()))
      continue;
    llvm::IRBuilder<> builder(load);
    load->replaceAllUsesWith(builder.CreateBitCast(
        builder.CreateAlignedLoad(own, &variable, load->getAlign()),
        load->getType()));
    load->eraseFromParent();
  }
}

void mlir::gpulsp::promoteWrittenVariables(llvm::Function &function) {
  llvm::DominatorTree dominators(function);
  // One that held the address of another may have been all that kept it.
  while (true) {
    llvm::SmallVector<AllocaInst *> written;
    for (Instruction &instruction : llvm::instructions(function))
      if (auto *variable = llvm::dyn_cast<AllocaInst>(&instruction);
          variable && !variable->isArrayAllocation())
        written.push_back(variable);
    llvm::erase_if(written, [](AllocaInst *variable) {
      loadAsOwnType(*variable);
      return !llvm::isAllocaPromotable(variable) ||
             mayBeReadUnwritten(*variable);
    });
    if (written.empty())
      return;
    llvm::PromoteMemToReg(written, dominators);
  }
}

/// Sets a flag for each byte of a `type` that is no padding.
static void markData(llvm::Type *type, const llvm::DataLayout &layout,
                     char *flags) {
  if (auto *record = llvm::dyn_cast<llvm::StructType>(type))
    for (auto [member, offset] :
         llvm::zip(record->elements(),
                   layout.getStructLayout(record)->getMemberOffsets()))
      markData(member, layout, flags + offset);
  else if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type))
    for (uint64_t i = 0; i < array->getNumElements(); ++i)
      markData(array->getElementType(), layout,
               flags + i * layout.getTypeAllocSize(array->getElementType()));
  else
    std::fill_n(flags, layout.getTypeStoreSize(type).getFixedValue(), true);
}

/// Those flags for one element of an array. Empty if it has no padding, or is
/// too large to spell out.
static std::string findPattern(llvm::Type *element,
                               const llvm::DataLayout &layout) {
  while (element->isArrayTy())
    element = element->getArrayElementType();
  constexpr size_t maxPatternBytes = 1 << 16;
  uint64_t bytes = layout.getTypeAllocSize(element);
  if (bytes > maxPatternBytes)
    return "";
  std::string pattern(bytes, false);
  markData(element, layout, pattern.data());
  return llvm::is_contained(pattern, false) ? pattern : "";
}

void mlir::gpulsp::announceArray(HookBuilder &builder, Instruction &renewal) {
  auto &array = *llvm::cast<AllocaInst>(
      llvm::isa<AllocaInst>(renewal) ? &renewal : renewal.getOperand(0));
  const llvm::DataLayout &layout = array.getDataLayout();
  auto *marker = llvm::dyn_cast<llvm::IntrinsicInst>(&renewal);
  bool ends =
      marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_end;
  builder.moveTo(ends ? renewal : *renewal.getNextNode());
  llvm::Type *element = array.getAllocatedType();
  llvm::Value *bytes = builder.CreateMul(
      builder.CreateZExt(array.getArraySize(), builder.getInt64Ty()),
      builder.getInt64(layout.getTypeAllocSize(element)));

  // Padding counts as written, since a copy of a struct takes it along.
  std::string pattern = findPattern(element, layout);
  llvm::Value *flags = llvm::ConstantPointerNull::get(builder.getPtrTy());
  if (!pattern.empty())
    flags = builder.CreateGlobalString(pattern, infoTableName);
  builder.callHook("gpulspDeclareArray", nullptr,
                   {&array, bytes, flags, builder.getInt64(pattern.size())});
}
