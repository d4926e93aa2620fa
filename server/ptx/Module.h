//===- Module.h - PTX, decoded for execution ------------------------------===//
//
// Each function has an array of 64-bit slots: its registers, its constants and
// the addresses of its variables. An instruction's operands are such slots.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_PTX_MODULE_H
#define GPULSP_SERVER_PTX_MODULE_H

#include "server/runtime/Program.h"
#include "server/runtime/simulator/Numbers.h"
#include <array>
#include <deque>
#include <functional>
#include <map>

namespace mlir::gpulsp::ptx {

using runtime::Rounding;
using runtime::SiteId;

using Slot = uint32_t;
/// Every function's first slots: one that holds 1, and one that nothing reads.
constexpr Slot trueSlot = 0, sinkSlot = 1;

enum class Space : uint8_t { Generic, Global, Shared, Local, Const, Param };

/// `.b32` is unsigned, and so is `.pred`, which has one bit.
struct Type : NumberType {
  size_t getBytes() const { return bits * lanes / 8; }

  /// 2 for a pair in one register, such as `.f16x2`.
  uint32_t lanes = 1;
};
constexpr Type pred = {{NumberType::Unsigned, 1}},
               u32 = {{NumberType::Unsigned, 32}},
               s32 = {{NumberType::Signed, 32}},
               u64 = {{NumberType::Unsigned, 64}},
               f16 = {{NumberType::Float, 16}}, f32 = {{NumberType::Float, 32}};

struct Frame;

struct Instruction {
  void (*execute)(Frame &, const Instruction &) = nullptr;
  /// In the order of the text. An address is two: a base and an offset.
  std::vector<Slot> operands;
  Slot guard = trueSlot;
  bool isGuardNegated = false;

  Space space = Space::Generic;
  Rounding rounding = Rounding::NearestEven;
  /// `.ftz`, `.sat`, `.satfinite` and `.relu`.
  bool flushes = false, saturates = false, staysFinite = false, isRelu = false;
  /// The elements of a vector.
  uint8_t count = 1;
  /// Whatever else `execute` needs to know of the modifiers.
  uint32_t variant = 0;
  /// The `AccessFlags` of an access or a fence.
  uint32_t flags = 0;
  SiteId site = 0;
  Type type = u32, sourceType = u32;
  /// The operation of a floating-point instruction.
  double (*compute)(const Instruction &, double, double, double) = nullptr;
};

/// How an instruction passes on what comes of an absent lane.
struct Flow {
  enum Kind : uint8_t {
    /// Each bit of a result may depend on each bit of a source.
    Mixes,
    /// The same, within each half of a word.
    MixesHalves,
    /// The same, unless another source is zero.
    Multiplies,
    /// Each bit of a result depends on few bits of the sources.
    MovesBits,
    Loads,
    Stores,
    Branches,
    Calls,
    /// Among the lanes of a warp.
    Exchanges,
    /// Has any other effect, to which all its sources matter.
    Uses,
  };
  struct Result {
    Slot slot;
    /// The bits that its register has.
    uint64_t bits = ~uint64_t(0);
  };

  Kind kind = Mixes;
  std::vector<Result> results = {};
  std::vector<Slot> sources = {};
  /// The base and the offset of each.
  std::vector<std::pair<Slot, Slot>> addresses = {};
};

/// A slot whose value is known only when its function starts.
struct Binding {
  enum Kind : uint8_t {
    /// `value` is a `SpecialRegister`.
    Register,
    /// `value` is the variable's offset.
    Local,
    KernelParameter,
    /// `value` is an index into `Module::sharedVariables`.
    Shared,
    DynamicSharedBytes,
    TotalSharedBytes,
  };

  Kind kind;
  Slot slot;
  uint32_t value;
};

/// A parameter or a result. Its slot holds its address, or else its value.
struct Parameter {
  Slot slot;
  uint32_t bytes;
  bool isInMemory;
  /// Among the parameters of a kernel.
  uint32_t offset = 0;
};

struct Module;

struct Function {
  const Module *module;
  std::string name;
  bool isKernel = false, isAddressTaken = false;
  std::vector<Parameter> parameters, results;

  /// Empty if the function is only declared.
  std::vector<Instruction> code;
  /// One for each instruction.
  std::vector<Flow> flows;
  std::vector<uint64_t> initialSlots = {1, 0};
  std::vector<Binding> bindings;
  std::vector<const Function *> callees;
  bool callsIndirectly = false, hasAlloca = false;
  /// Without those of its callees.
  AccessSummary accesses;
  uint32_t localBytes = 0, localAlignment = 16;
  /// The operands of its tensor-core instructions.
  std::vector<std::array<Fragment, 4>> fragments;
  /// The `.file` of its first `.loc`; 0 if it has none.
  uint64_t file = 0;
  /// Its instructions' sites are among these.
  SiteId firstSite = 0, lastSite = 0;

  /// The rest is for kernels.
  LaunchBounds bounds;
  uint32_t parameterBytes = 0;
  /// By the index of the variable, from the start of the block's memory.
  std::vector<uint32_t> sharedOffsets;
  /// With the padding before the dynamic arrays.
  uint32_t staticSharedBytes = 0;
  /// What a thread needs: of a GPU's local memory, and of its stack here.
  int64_t totalLocalBytes = 0, stackBytes = 0;
};

struct Module {
  struct SharedVariable {
    uint32_t bytes, alignment;
    bool isDynamic;
  };

  /// Of its `.target`, times ten.
  unsigned capability = 0;
  std::deque<Function> functions;
  std::vector<SharedVariable> sharedVariables;
  /// The `.global` and `.const` variables.
  std::map<std::string, std::pair<char *, size_t>, std::less<>> variables;
  char *constants = nullptr;
  size_t constantBytes = 0;
  std::map<uint64_t, std::string> files;
};

/// Why PTX was refused.
struct Refusal {
  std::string message;
  /// The line of the PTX, and its `.loc`, if any.
  unsigned line;
  Site source = {};
};

/// What a module needs from whoever loads it.
struct Loader {
  /// Returns zeroed global memory.
  std::function<char *(size_t bytes)> allocate;
  std::function<SiteId(Site)> addSite;
};

/// Fills `module`, or throws a `Refusal`.
void readModule(std::string_view text, const Loader &loader, Module &module);

/// Those of `kernel` and of all that it may call.
AccessSummary summarizeAccesses(const Function &kernel);

/// Places the shared memory of `kernel`, and sizes its stack.
void layOutKernel(Function &kernel);

/// Runs the current thread of the simulator through `kernel`.
void runThread(const Function &kernel, const char *parameters,
               uint32_t dynamicSharedBytes);

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_MODULE_H
