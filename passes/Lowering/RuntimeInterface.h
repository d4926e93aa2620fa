//===- RuntimeInterface.h - What lowered code expects ---------------------===//
//
// The contract between lowered code and the runtime that it is linked with.
// The runtime includes this file too, so it uses nothing from LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_LOWERING_RUNTIMEINTERFACE_H
#define GPULSP_PASSES_LOWERING_RUNTIMEINTERFACE_H

#include "passes/Lowering/AccessInterface.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace mlir::gpulsp {

/// A load or store that has another width in PTX than it was written with.
struct PtxAccess {
  /// If not, it is merged with its neighbours.
  bool isSplit() const { return bytes < writtenBytes; }

  /// Calls `visit(offset, bytes)` for each instruction of a split access.
  template <typename Visit>
  void forEachPart(Visit visit) const {
    for (uint32_t i = 0, at = 0; i < numInstructions && at < writtenBytes;
         ++i) {
      uint32_t size = std::bit_floor(std::min(bytes, writtenBytes - at));
      visit(at, size);
      at += size;
    }
  }

  bool isShared;
  uint32_t writtenBytes, bytes;
  /// What LLVM knows the address to be a multiple of.
  uint32_t alignment;
  /// In all of the PTX, which lacks the parts of a load that nothing uses.
  uint32_t numInstructions;
};

/// An op of the source text. Lowered code names one by its index in a table,
/// whose first entry stands for no op.
struct Site {
  unsigned line = 0;
  unsigned column = 0;
  std::string op;
  std::vector<PtxAccess> ptxAccesses;
  /// If set, the rows of the workgroup buffer that the op uses must be a
  /// multiple of this many bytes apart, for the sake of the op at
  /// `alignedAccess`.
  uint32_t rowAlignment = 0, alignedAccess = 0;
};

/// The operands of a launch. Without clusters, each block is one.
struct LaunchShape {
  int64_t grid[3];
  int64_t block[3];
  int64_t cluster[3];
  int64_t dynamicSharedBytes;

  int64_t getNumBlocks() const { return grid[0] * grid[1] * grid[2]; }
  int64_t getBlockThreads() const { return block[0] * block[1] * block[2]; }
};

/// What a kernel demands of its launches. Zeros demand nothing.
struct LaunchBounds {
  std::array<int64_t, 3> block = {}, cluster = {};
  int64_t maxThreads = 0, maxClusterBlocks = 0;
};

/// Lowered code names a kernel by its index in a table of these.
struct KernelInfo {
  std::string name;
  /// The index of its `gpu.module`.
  unsigned module = 0;
  /// For the simulator: the size of each workgroup array of its module, or zero
  /// for one that this kernel does not use.
  std::vector<int64_t> sharedArrays;
  /// For the simulator: the size of its private arrays.
  int64_t privateBytes = 0;
  /// For the simulator: what each thread keeps from one `Resumption` to the
  /// next.
  int64_t frameBytes = 0;
  AccessSummary accesses = {};
  LaunchBounds bounds = {};
};

/// A buffer that the entry function takes or returns.
struct BufferInfo {
  std::string name;
  /// As MLIR spells it: `f32`.
  std::string elementType;
};

/// How a load or store indexed its memref. `rank` axes follow it in memory.
struct Subscript {
  struct Axis {
    int64_t index;
    int64_t size;
  };

  const char *base;
  /// How many elements the access covers along the last axis.
  int64_t extent;
  int64_t rank;

  const Axis *begin() const { return reinterpret_cast<const Axis *>(this + 1); }
  const Axis *end() const { return begin() + rank; }
};

/// The addresses that a load or store of the host may touch without a check.
/// Accesses share a table of these; those that write have the odd ones.
struct HostWindow {
  static constexpr unsigned count = 1024;

  const char *begin, *end;
};

/// Those with an axis are followed by their y and z.
enum class SpecialRegister : uint32_t {
  ThreadId = 0,
  BlockSize = 3,
  BlockId = 6,
  GridSize = 9,
  ClusterId = 12,
  NumClusters = 15,
  BlockIdInCluster = 18,
  ClusterSize = 21,
  Lane = 24,
  Warp,
  WarpSize,
  LaneMaskLess,
  DynamicSharedBytes,
};

/// What the lanes of a warp do together.
enum class WarpOp : uint32_t {
  Sync,
  ShuffleIndex,
  ShuffleUp,
  ShuffleDown,
  ShuffleXor,
  Ballot,
  All,
  Any,
  Uniform,
  MatchAny,
  Add,
  Min,
  Max,
  UnsignedMin,
  UnsignedMax,
  And,
  Or,
  Xor,
};

/// What makes a value from an absent lane matter.
enum class TaintUse : uint32_t { Store, Print, Branch, Address, Other };

/// What a barrier makes of its threads' predicates.
enum class BarrierOp : uint32_t { Count, All, Any };

/// What a kernel returns for the simulator: all zeros at its end, or else the
/// barrier that it has reached and the step to call it with afterwards.
struct Resumption {
  uint32_t site;
  uint32_t predicate : 1;
  uint32_t step : 31;
};

/// How a number is stored: in a matrix, or in a register of PTX.
struct NumberType {
  enum Kind : uint32_t {
    Unsigned,
    Signed,
    /// IEEE 754, of 16, 32 or 64 bits.
    Float,
    BFloat,
    /// The upper 19 bits of a 32-bit float.
    TensorFloat,
    E4M3,
    E5M2,
  };

  bool isFloat() const { return kind >= Float; }
  bool operator==(const NumberType &) const = default;

  Kind kind;
  uint32_t bits;
};

/// The part of a matrix that each lane of a warp holds.
struct Fragment {
  /// `wmma` leaves its layout open; `mma.sync` has one for each operand.
  /// In its shape m8n8k4 for f16, each pair of quads has its own matrices, and
  /// a lane holds rows or columns of them, or the sums in f32.
  enum Layout : uint32_t {
    Wmma,
    MmaA,
    MmaB,
    MmaC,
    /// The B of a `wmma` on elements below a byte, which lie along its columns.
    WmmaColumns,
    QuadRows,
    QuadColumns,
    QuadSums
  };

  Layout layout;
  uint32_t rows;
  uint32_t columns;
  NumberType element;
  uint32_t elementsPerLane;

  size_t getBytesPerLane() const { return elementsPerLane * element.bits / 8; }
};

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_RUNTIMEINTERFACE_H
