//===- Control.cpp - Threads, branches and calls --------------------------===//

#include "server/ptx/Decoder.h"
#include "server/ptx/Tracking.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Intrinsics.h"
#include <alloca.h>
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::currentThread;

/// What the simulator's own functions may need below the last frame.
static constexpr size_t stackReserve = 1 << 16;

static uint64_t getBoundValue(const ThreadState &thread, const char *locals,
                              const Binding &binding) {
  uintptr_t window = thread.getWindow(Space::Local);
  switch (binding.kind) {
  case Binding::Register:
    return gpulspReadRegister(binding.value);
  case Binding::Local:
    return uintptr_t(locals) - window + binding.value;
  case Binding::KernelParameter:
    return uintptr_t(thread.parameters) - window + binding.value;
  case Binding::Shared:
    return firstSharedAddress + thread.kernel.sharedOffsets[binding.value];
  case Binding::DynamicSharedBytes:
    return thread.dynamicSharedBytes;
  case Binding::TotalSharedBytes:
    return thread.kernel.staticSharedBytes + thread.dynamicSharedBytes;
  }
  __builtin_unreachable();
}

static std::span<char> getBytes(Frame &frame, const Parameter &parameter) {
  uint64_t &slot = frame[parameter.slot];
  return {reinterpret_cast<char *>(
              parameter.isInMemory ? frame.thread.getWindow(Space::Local) + slot
                                   : uintptr_t(&slot)),
          parameter.bytes};
}

static void copyBytes(std::span<char> to, std::span<char> from) {
  std::memcpy(to.data(), from.data(), std::min(to.size(), from.size()));
}

/// Copies an argument or a result.
static void pass(ThreadState &thread, std::span<char> to,
                 std::span<char> from) {
  copyBytes(to, from);
  if (thread.taints)
    thread.taints->copy(to, from);
}

namespace {
/// A `call` that is being executed. Its operands are the callee, and then for
/// each result and each argument a slot, and its size if it is in memory.
struct Call {
  size_t getNumResults() const { return instruction.count; }
  size_t getNumArguments() const {
    return instruction.operands.size() / 2 - getNumResults();
  }
  std::span<char> getResult(size_t index) const {
    uint32_t bytes = instruction.operands[2 + 2 * index];
    return getBytes(caller, {instruction.operands[1 + 2 * index],
                             bytes ? bytes : 8, bytes != 0});
  }
  std::span<char> getArgument(size_t index) const {
    return getResult(getNumResults() + index);
  }
  template <typename T>
  T get(size_t index) const {
    T value = {};
    if (index < getNumArguments())
      copyBytes({reinterpret_cast<char *>(&value), sizeof(T)},
                getArgument(index));
    return value;
  }

  Frame &caller;
  const Instruction &instruction;
};
} // namespace

static void requireStack(const ThreadState &thread, SiteId site,
                         uint64_t bytes) {
  uint64_t top = uintptr_t(&bytes) - thread.getWindow(Space::Local);
  if (bytes > top || top - bytes < thread.allocaEnd + stackReserve)
    runtime::trap(site, "overflows its stack");
}

/// `call` is null for a kernel.
static void runFunction(const Function &function, ThreadState &thread,
                        const Call *call) {
  size_t slotBytes = function.initialSlots.size() * sizeof(uint64_t);
  size_t bytes = slotBytes + function.localAlignment + function.localBytes;
  if (call)
    requireStack(thread, call->instruction.site, bytes);
  auto *slots = static_cast<uint64_t *>(alloca(bytes));
  std::memcpy(slots, function.initialSlots.data(), slotBytes);
  auto *locals = reinterpret_cast<char *>(
      alignTo(uintptr_t(slots) + slotBytes, function.localAlignment));
  size_t numArrays = currentThread->privateArrays.size();
  uint64_t allocaEnd = thread.allocaEnd;
  if (function.localBytes)
    gpulspAddPrivateArray(locals, function.localBytes);
  for (const Binding &binding : function.bindings)
    slots[binding.slot] = getBoundValue(thread, locals, binding);

  Frame frame = {slots, function.code.data(), function, thread};
  for (size_t i = 0; call && i < function.parameters.size(); ++i)
    pass(thread, getBytes(frame, function.parameters[i]), call->getArgument(i));
  followTaints(frame);
  while (const Instruction *instruction = frame.next) {
    ++frame.next;
    if ((slots[instruction->guard] & 1) != instruction->isGuardNegated)
      instruction->execute(frame, *instruction);
  }
  for (size_t i = 0; call && i < call->getNumResults(); ++i)
    pass(thread, call->getResult(i), getBytes(frame, function.results[i]));
  if (thread.taints)
    thread.taints->forget({reinterpret_cast<char *>(slots), bytes});
  currentThread->privateArrays.resize(numArrays);
  thread.allocaEnd = allocaEnd;
}

void ptx::runThread(const Function &kernel, const char *parameters,
                    uint32_t dynamicSharedBytes) {
  runtime::Thread &fiber = *currentThread;
  ThreadState thread = {kernel, parameters, dynamicSharedBytes};
  auto setWindow = [&](Space space, const void *start, size_t before = 0) {
    thread.windows[size_t(space)] = uintptr_t(start) - before;
  };
  setWindow(Space::Shared, fiber.block->sharedArrays.front().begin,
            firstSharedAddress);
  setWindow(Space::Const, kernel.module->constants);
  setWindow(Space::Local, fiber.stack.sp, fiber.stack.size);
  setWindow(Space::Param, fiber.stack.sp, fiber.stack.size);
  fiber.privateArrays.emplace_back(const_cast<char *>(parameters),
                                   kernel.parameterBytes);
  runFunction(kernel, thread, nullptr);
}

void ptx::executeReturn(Frame &frame, const Instruction &) {
  frame.next = nullptr;
}

bool ptx::isBuiltIn(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" ||
         name == "__assertfail";
}

static uint64_t callBuiltIn(std::string_view name, const Call &call) {
  SiteId site = call.instruction.site;
  char *first = call.get<char *>(0);
  if (name == "vprintf") {
    int32_t numArguments;
    std::span<const char> printed =
        runtime::printFormatted(first, call.get<char *>(1), numArguments);
    if (const runtime::PrivateTaints *taints = call.caller.thread.taints)
      if (runtime::Taint taint = taints->find(printed))
        gpulspUseTainted(site, TaintUse::Print, taint.origin);
    return numArguments;
  }
  if (name == "malloc") {
    // A GPU's heap is small, and a request that does not fit gives null.
    uint64_t bytes = call.get<uint64_t>(0);
    return bytes > INT32_MAX ? 0 : uintptr_t(gpulspAllocate(site, bytes));
  }
  if (name == "free")
    gpulspFree(site, first);
  else
    gpulspFailAssertion(site, first, call.get<char *>(1), call.get<uint32_t>(2),
                        call.get<char *>(3));
  return 0;
}

static void executeCall(Frame &f, const Instruction &i) {
  const auto *callee = reinterpret_cast<const Function *>(f[i.operands[0]]);
  auto isCallee = [&](const Function &known) { return &known == callee; };
  if (i.variant && std::ranges::none_of(f.function.module->functions, isCallee))
    runtime::trap(i.site, "calls an address that is no function");
  Call call = {f, i};
  if (callee->isKernel || call.getNumResults() > callee->results.size() ||
      call.getNumArguments() != callee->parameters.size() ||
      (callee->code.empty() && !isBuiltIn(callee->name)))
    runtime::trap(i.site, concat("cannot call '", callee->name, "' like this"));
  if (!callee->code.empty()) {
    runFunction(*callee, f.thread, &call);
    return followTaints(f);
  }
  uint64_t result = callBuiltIn(callee->name, call);
  if (call.getNumResults())
    pass(f.thread, call.getResult(0), {reinterpret_cast<char *>(&result), 8});
}

static void decodeCall(Decoder &d) {
  Tokens &tokens = d.tokens;
  auto addList = [&] {
    while (!tokens.take(")")) {
      const Symbol *symbol = d.names.find(tokens.peek());
      bool isInMemory = symbol && symbol->space == Space::Param;
      d.operands.push_back(d.readSource(u64));
      d.operands.push_back(isInMemory ? symbol->bytes : 0);
      tokens.take(",");
    }
  };
  d.take("uni");
  d.beginOperand();
  d.addSite();
  d.operands.push_back(0);
  if (tokens.take("(")) {
    addList();
    tokens.expect(",");
  }
  d.count = d.operands.size() / 2;
  const Symbol &callee = d.names.get(tokens.readName());
  d.operands[0] = d.names.getSlot(callee);
  d.variant = !callee.function;
  d.names.getFunction().callsIndirectly |= !callee.function;
  // The arguments, and the prototype of an indirect call.
  while (tokens.take(","))
    tokens.take("(") ? addList() : void(tokens.readName());
  d.execute = executeCall;
}

/// If a round of a loop changed neither a register nor memory, and met no other
/// thread, only another thread's store can end the loop.
[[gnu::noinline]] static void checkRound(Frame &f, const Instruction &branch) {
  size_t numSlots = f.function.initialSlots.size();
  Frame::Round round = {
      &branch,
      std::hash<std::string_view>()(
          {reinterpret_cast<char *>(f.slots), numSlots * sizeof(uint64_t)}),
      currentThread->block->core.numChanges, currentThread->numMeetings};
  if (!f.lastRound.branch) {
    f.lastRound = round;
    f.roundsUntilCheck = 1;
    return;
  }
  if (round == f.lastRound && f.thread.lastAccess)
    gpulspRepeatWait(f.thread.lastAccess, round.numChanges);
  f.lastRound = {};
  f.roundsUntilCheck = 64 + 2 * numSlots;
}

static void jump(Frame &f, const Instruction &i, uint32_t target) {
  f.next = &f.function.code[target];
  if (f.next <= &i && --f.roundsUntilCheck == 0) [[unlikely]]
    checkRound(f, i);
}

static void executeBranch(Frame &f, const Instruction &i) {
  jump(f, i, i.operands[0]);
}

bool ptx::isBackwardBranch(const Function &function, const Instruction &i) {
  return i.execute == executeBranch && &function.code[i.operands[0]] <= &i;
}

static void executeAlloca(Frame &f, const Instruction &i) {
  ThreadState &thread = f.thread;
  uintptr_t window = thread.getWindow(Space::Local);
  uint64_t bytes = f[i.operands[1]];
  uint64_t alignment = std::max<uint16_t>(f[i.operands[2]], 16);
  thread.allocaEnd = alignTo(window + thread.allocaEnd, alignment) - window;
  requireStack(thread, i.site, bytes);
  gpulspAddPrivateArray(reinterpret_cast<char *>(window + thread.allocaEnd),
                        bytes);
  f[i.operands[0]] = thread.allocaEnd;
  thread.allocaEnd += bytes;
}

static void addStackInstructions(InstructionSet &set) {
  set["alloca"] = [](Decoder &d) {
    d.require({"u64"});
    d.addResult();
    d.addSource(u64);
    if (d.hasOperand())
      d.addSource(u32);
    else
      d.operands.push_back(trueSlot);
    d.addSite();
    d.names.getFunction().hasAlloca = true;
    d.execute = executeAlloca;
  };
  set["stacksave"] = [](Decoder &d) {
    d.require({"u64"});
    d.addResult();
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = f.thread.allocaEnd;
    };
  };
  set["stackrestore"] = [](Decoder &d) {
    d.require({"u64"});
    d.addSource(u64);
    d.execute = [](Frame &f, const Instruction &i) {
      uintptr_t start = f.thread.getWindow(Space::Local) + f[i.operands[0]];
      uint64_t bytes = f.thread.allocaEnd - f[i.operands[0]];
      std::erase_if(currentThread->privateArrays, [&](std::span<char> array) {
        return uintptr_t(array.data()) - start < bytes;
      });
      f.thread.allocaEnd -= bytes;
    };
  };
}

void ptx::addControlInstructions(InstructionSet &set) {
  addStackInstructions(set);
  set["call"] = decodeCall;
  set["bra"] = [](Decoder &d) {
    d.take("uni");
    d.beginOperand();
    d.addLabel(d.tokens.readName());
    d.execute = executeBranch;
  };
  set["brx"] = [](Decoder &d) {
    d.ignore({"idx", "uni"});
    d.addSource(u32);
    d.beginOperand();
    d.addSite();
    for (std::string_view label : d.names.get(d.tokens.readName()).labels)
      d.addLabel(label);
    d.execute = [](Frame &f, const Instruction &i) {
      uint32_t index = f[i.operands[0]];
      if (index >= i.operands.size() - 1)
        runtime::trap(i.site, concat("has no branch target ", index));
      jump(f, i, i.operands[1 + index]);
    };
  };
  set["ret"] = [](Decoder &d) {
    d.take("uni");
    d.execute = executeReturn;
  };
  set["exit"] = [](Decoder &d) {
    d.execute = [](Frame &, const Instruction &) { currentThread->exit(); };
  };
  set["trap"] = set["brkpt"] = [](Decoder &d) {
    d.addSite();
    d.execute = [](Frame &, const Instruction &i) { gpulspTrap(i.site); };
  };

  // These change only how fast a GPU runs.
  set["nanosleep"] = set["pmevent"] = set["setmaxnreg"] = [](Decoder &d) {
    d.ignore({"u32", "mask", "inc", "dec", "sync", "aligned"});
    d.skipSource();
  };
  // Kernels of one stream never overlap here.
  set["griddepcontrol"] = [](Decoder &d) {
    d.require({"wait", "launch_dependents"});
  };
}
