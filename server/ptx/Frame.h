//===- Frame.h - A thread that executes PTX -------------------------------===//
//
// A generic address is the host's own. An address in the shared, local or
// constant space is a small offset into a window, as on a GPU, so a conversion
// that is missing is a fault here too.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_PTX_FRAME_H
#define GPULSP_SERVER_PTX_FRAME_H

#include "server/ptx/Module.h"
#include "server/runtime/simulator/Taints.h"

namespace mlir::gpulsp::ptx {

/// What lasts through the calls of a thread.
struct ThreadState {
  /// The generic address of address 0 of `space`.
  uintptr_t getWindow(Space space) const { return windows[size_t(space)]; }
  /// Whether the bytes at the generic `address` are all in `space`.
  bool isIn(Space space, uintptr_t address, size_t bytes) const;

  const Function &kernel;
  const char *parameters;
  uint32_t dynamicSharedBytes;
  std::array<uintptr_t, 6> windows = {};
  /// `alloca` takes from the far end of the stack, after its guard page.
  uint64_t allocaEnd = 1 << 16;
  bool carry = false;
  uint64_t clock = 0;
  SiteId lastAccess = 0;
  /// Of its registers and local memory. Null until it has had one.
  runtime::PrivateTaints *taints = nullptr;
};

/// One call of a function.
struct Frame {
  uint64_t &operator[](Slot slot) { return slots[slot]; }

  /// The memory that the address at `operand` names. A fault is reported, and
  /// gives null if there is no such memory.
  char *locate(const Instruction &instruction, unsigned operand, size_t bytes,
               size_t alignment) {
    const Slot *address = &instruction.operands[operand];
    return locateAt(instruction, slots[address[0]] + slots[address[1]], bytes,
                    alignment);
  }
  char *locateAt(const Instruction &instruction, uint64_t offset, size_t bytes,
                 size_t alignment);
  /// How much of the word at that address is in its buffer. A value of 8 or 16
  /// bits is updated through its word, which a GPU allows past a buffer's end.
  size_t clipWord(const Instruction &instruction, unsigned operand);

  uint64_t *slots;
  /// Null once the function has returned.
  const Instruction *next;
  const Function &function;
  ThreadState &thread;

  /// How a loop stood a round ago, to find out if it only waits for memory.
  struct Round {
    const Instruction *branch = nullptr;
    uint64_t slotsHash = 0, numChanges = 0, numMeetings = 0;
    bool operator==(const Round &) const = default;
  } lastRound = {};
  size_t roundsUntilCheck = 64;
  /// Whether `followTaints` is running it.
  bool isFollowed = false;
};

/// Where a block's memory starts in the shared space.
constexpr uint32_t firstSharedAddress = 1024;

/// Completes the flags of its accesses, and sums them up.
void classifyAccesses(Function &function);
bool isLoad(const Instruction &instruction);
bool isFence(const Instruction &instruction);
bool isBackwardBranch(const Function &function, const Instruction &instruction);

void executeReturn(Frame &frame, const Instruction &);
/// Whether the driver defines a function of this name.
bool isBuiltIn(std::string_view name);

/// The `lane`th number in `bits`, as `instruction` reads a float of `type`.
double readFloat(const Instruction &instruction, Type type, uint64_t bits,
                 unsigned lane = 0);
/// `value` as one result of `instruction`, with all its modifiers applied.
uint64_t writeFloat(const Instruction &instruction, double value);
/// `a * b + c`, such that rounding it to the instruction's type is right.
double fuse(const Instruction &instruction, double a, double b, double c);

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_FRAME_H
