//===- AccessInterface.h - What instrumented accesses expect --------------===//
//
// The contract between the instrumented code of a kernel and the simulator.
// Like RuntimeInterface.h, it uses nothing from LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_LOWERING_ACCESSINTERFACE_H
#define GPULSP_PASSES_LOWERING_ACCESSINTERFACE_H

#include <cstdint>
#include <vector>

namespace mlir::gpulsp {

/// The threads that a fence or an atomic is for.
enum class Scope : uint32_t { Block, Cluster, Device };
constexpr unsigned numScopes = 3;

/// What an access or a fence does, in the terms of PTX's memory model.
enum AccessFlags : uint32_t {
  /// The old value matters, to the kernel or to the new value.
  Reads = 1,
  Writes = 2,
  /// Atomic or volatile.
  IsStrong = 4,
  /// The kernel uses the old value, and so may learn from it.
  UsesResult = 8,
  Acquires = 16,
  Releases = 32,
  IsVolatile = 64,
  /// A volatile load that waits for a flag, as opposed to one that reads data.
  Polls = 128,
  /// It reads and writes in one step.
  IsUpdate = 256,
  /// A half of a `cp.async`, or of the host's `memcpy`.
  IsCopy = 512,
  /// A lane's part of what a tensor-core op does for its warp.
  IsByWarp = 1024,
  /// The `Scope` is in the bits from here on.
  ScopeUnit = 2048,
};

constexpr uint32_t toFlags(Scope scope) { return uint32_t(scope) * ScopeUnit; }
constexpr Scope getScope(uint32_t flags) { return Scope(flags / ScopeUnit); }

/// What is known of an access before it runs.
struct AccessInfo {
  static constexpr uint32_t numWindows = 256, noWindow = numWindows;

  uint32_t site;
  uint32_t bytes;
  uint32_t flags;
  uint32_t alignment = 1;
  /// The index of a `Window` that is its own.
  uint32_t window = noWindow;
  /// What compiled code looks at when it checks it itself, beside its bounds.
  enum Shadow : uint32_t {
    /// Nothing, for a load from global memory that the launch only reads.
    NoShadow,
    /// That the bytes are written, for a load from workgroup memory that no
    /// thread can store to between the barriers around it.
    WrittenFlags,
    /// That since the last barrier the cells have had other loads alone, for a
    /// load, or no access at all, for a store.
    Cells,
  } shadow = NoShadow;
  /// Set if compiled code follows its value through private memory, so that
  /// unwritten bytes are a fault only where they are used.
  uint32_t isTracked = false;

  /// The bytes that a cell must stand for then, and the steps in which that
  /// code counts its offset.
  uint32_t getCellBytes() const { return bytes < 4 ? bytes : 4; }
  uint32_t getStep() const {
    return shadow != Cells || alignment > getCellBytes() ? alignment
                                                         : getCellBytes();
  }
};

/// The memory in which compiled code may check an access itself.
struct Window {
  const char *begin;
  /// How many steps from `begin` the access may start at.
  uint64_t numSteps;
  char *writtenFlags;
  /// A lower and an upper half for each.
  uint32_t *cells;
  /// The low bits of the access's key in the log.
  uint32_t key;
  /// The lower half of a store's cell, but for the thread.
  uint32_t lowerHalf;
};

/// What compiled code knows of the thread that is running.
struct LaneState {
  /// In a key, the bits from here on tell the rounds of loops apart.
  static constexpr unsigned roundShift = 14;
  /// A log entry is the low half of an address and a key. The 32 lanes' entries
  /// are interleaved.
  static constexpr unsigned entryStride = 32;

  uint64_t *nextEntry, *endOfLog;
  /// The thread's part of the lower half of a cell.
  uint32_t threadBits;
  /// The upper halves of a cell that is stamped now, of one that was stamped
  /// right after the last barrier, and of one that further loads leave as it
  /// is.
  uint32_t present, atBarrier, settled;
  Window windows[AccessInfo::numWindows];
};

/// What a kernel's code shows of its accesses.
struct AccessSummary {
  /// Whether it orders some threads of a block and not others by a barrier.
  bool hasPartialBarriers = false;
  bool hasStrongAccesses = false;
  /// Whether it uses what a strong access has read.
  bool observes = false;
  /// A bit for each scope of its fences and of its atomics on global memory.
  uint32_t scopes = 0;

  /// Unless it may write anywhere: where its parameters hold the pointers that
  /// it writes through.
  bool writesAnywhere = true;
  std::vector<uint32_t> writtenPointers;

  void addFence(uint32_t flags) { scopes |= 1 << unsigned(getScope(flags)); }
  void addAccess(uint32_t flags, bool isShared) {
    if (!(flags & IsStrong))
      return;
    hasStrongAccesses = true;
    observes |= bool(flags & UsesResult);
    if (!isShared)
      addFence(flags);
  }
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_ACCESSINTERFACE_H
