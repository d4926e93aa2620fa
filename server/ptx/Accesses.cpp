//===- Accesses.cpp - Loads, stores and copies ----------------------------===//

#include "server/ptx/Decoder.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::currentThread;
using runtime::extend;
using runtime::reportAccess;
using runtime::reportMisaligned;

static constexpr size_t maxVectorBytes = 32;

bool ThreadState::isIn(Space space, uintptr_t address, size_t bytes) const {
  auto isWithin = [&](uintptr_t begin, size_t size) {
    return address - begin < size && bytes <= size - (address - begin);
  };
  switch (space) {
  case Space::Shared:
    return isWithin(getWindow(space) + firstSharedAddress,
                    kernel.staticSharedBytes + dynamicSharedBytes);
  case Space::Const:
    return isWithin(getWindow(space), kernel.module->constantBytes);
  case Space::Local:
  case Space::Param:
    for (std::span<char> array : currentThread->privateArrays)
      if (isWithin(uintptr_t(array.data()), array.size()))
        return true;
    return false;
  case Space::Global:
    return !isIn(Space::Shared, address, 1) &&
           address - getWindow(Space::Local) >= currentThread->stack.size;
  case Space::Generic:
    return true;
  }
  __builtin_unreachable();
}

[[gnu::noinline]] static void
reportOutside(const ThreadState &thread, const Instruction &i, int64_t offset) {
  static constexpr const char *names[] = {"",      "global",   "workgroup",
                                          "local", "constant", "parameter"};
  std::string what = concat("is outside ", names[size_t(i.space)], " memory");
  if (i.space == Space::Shared)
    what += concat(", at byte ", offset - firstSharedAddress, " of ",
                   thread.kernel.staticSharedBytes + thread.dynamicSharedBytes);
  reportAccess("out-of-bounds", i.site, what);
}

static uintptr_t getAddress(const ThreadState &thread, Space space,
                            uint64_t offset) {
  bool isShort = space >= Space::Shared && space != Space::Param;
  return thread.getWindow(space) + (isShort ? uint32_t(offset) : offset);
}

size_t Frame::clipWord(const Instruction &i, unsigned operand) {
  auto *address = reinterpret_cast<char *>(
      getAddress(thread, i.space,
                 slots[i.operands[operand]] + slots[i.operands[operand + 1]]));
  runtime::Buffer *buffer = currentThread->block->findBuffer(address);
  if (!buffer || !buffer->contains(address, 1))
    return 4;
  return std::min<size_t>(4, buffer->begin + buffer->size - address);
}

char *Frame::locateAt(const Instruction &i, uint64_t offset, size_t bytes,
                      size_t alignment) {
  uintptr_t address = getAddress(thread, i.space, offset);
  if (i.space != Space::Param)
    thread.lastAccess = i.site;
  if (!thread.isIn(i.space, address, bytes)) [[unlikely]] {
    reportOutside(thread, i, int32_t(offset));
    return nullptr;
  }
  if (address & (alignment - 1)) [[unlikely]]
    reportMisaligned(i.site, "an address", address, alignment);
  else if (!address) [[unlikely]]
    reportAccess("out-of-bounds", i.site, "uses a null pointer");
  return reinterpret_cast<char *>(address);
}

/// Whether only one thread can write there, so that it needs no shadow.
static bool isUnshared(Space space) { return space >= Space::Local; }

/// A plain load of a vector, whose `variant` has a bit for each unused element.
static void loadUsedElements(Frame &f, const Instruction &i, char *address) {
  AccessInfo info = {i.site, uint32_t(i.type.getBytes()), i.flags};
  for (unsigned k = 0; k < i.count; ++k, address += info.bytes) {
    uint64_t value = 0;
    if (!(i.variant >> k & 1))
      std::memcpy(&value, gpulspLoad(&info, address, 0, nullptr), info.bytes);
    f[i.operands[k]] = extend(i.type, value);
  }
}

static void executeLoad(Frame &f, const Instruction &i) {
  size_t size = i.type.getBytes(), bytes = size * i.count;
  size_t alignment = bytes;
  bool isStrong = i.flags & IsStrong;
  if (isStrong && bytes == 4 && i.count == 1)
    size = bytes = f.clipWord(i, 1);
  char *address = f.locate(i, i.count, bytes, alignment);
  static constexpr char zeros[maxVectorBytes] = {};
  const char *from = address ? address : zeros;
  bool isChecked = address && !isUnshared(i.space);
  if (isChecked && i.variant && !isStrong && i.space == Space::Shared)
    return loadUsedElements(f, i, address);
  AccessInfo info = {i.site, uint32_t(bytes), i.flags};
  if (isChecked)
    from = isStrong ? gpulspAtomicBegin(&info, address, 0, nullptr, nullptr)
                    : gpulspLoad(&info, address, 0, nullptr);
  for (unsigned k = 0; k < i.count; ++k, from += size) {
    uint64_t value = 0;
    size == 4 ? std::memcpy(&value, from, 4) : std::memcpy(&value, from, size);
    f[i.operands[k]] = extend(i.type, value);
  }
  if (isChecked && isStrong)
    gpulspAtomicEnd();
}

bool ptx::isLoad(const Instruction &i) { return i.execute == executeLoad; }

static void executeStore(Frame &f, const Instruction &i) {
  size_t size = i.type.getBytes(), bytes = size * i.count;
  // Each element is written whole, and the next overwrites what is too much.
  char value[maxVectorBytes + 8];
  for (unsigned k = 0; k < i.count; ++k)
    std::memcpy(value + k * size, &f[i.operands[2 + k]], 8);
  char *address = f.locate(i, 0, bytes, bytes);
  if (!address)
    return;
  if (isUnshared(i.space)) {
    // That is progress, as a change of a register is.
    if (i.space == Space::Local && std::memcmp(address, value, bytes) != 0)
      ++currentThread->numMeetings;
    std::memcpy(address, value, bytes);
  } else if (AccessInfo info = {i.site, uint32_t(bytes), i.flags};
             i.flags & IsStrong) {
    std::memcpy(gpulspAtomicBegin(&info, address, 0, nullptr, nullptr), value,
                bytes);
    gpulspAtomicEnd();
  } else {
    gpulspStore(&info, address, 0, nullptr, value);
  }
}

bool ptx::takeCacheHints(Decoder &d) {
  bool hasPolicy = d.take("L2::cache_hint");
  d.ignore({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"});
  while (!d.takeStarting("L1::").empty() || !d.takeStarting("L2::").empty())
    ;
  return hasPolicy;
}

uint32_t ptx::takeOrdering(Decoder &d) {
  d.ignore({"mmio", "weak"});
  int scope = d.choose({"cta", "cluster", "gpu", "sys", "gl"});
  int order =
      d.choose({"relaxed", "acquire", "release", "acq_rel", "sc", "volatile"});
  if (scope < 0 && order < 0)
    return 0;
  static constexpr uint32_t orders[] = {0,
                                        0,
                                        Acquires,
                                        Releases,
                                        Acquires | Releases,
                                        Acquires | Releases,
                                        IsVolatile};
  return IsStrong | orders[order + 1] |
         toFlags(scope < 0 ? Scope::Device
                           : std::min(Scope(scope), Scope::Device));
}

void ptx::takeAccessShape(Decoder &d) {
  d.takeSpace();
  d.count = 1 << (d.choose({"v2", "v4", "v8"}) + 1);
  d.type = d.takeType();
  if (d.type.bits == 128) {
    d.type = u64;
    d.count *= 2;
  }
  d.check(d.type.bits >= 8 && d.type.getBytes() * d.count <= maxVectorBytes);
}

static void decodeLoadOrStore(Decoder &d) {
  bool hasPolicy = takeCacheHints(d);
  d.flags = takeOrdering(d);
  takeAccessShape(d);
  if (d.mnemonic == "st") {
    d.check(d.space != Space::Const);
    d.flags |= Writes;
    d.addAddress();
    d.addVector(d.type, d.count);
    d.execute = executeStore;
  } else {
    d.check(d.type.lanes == 1);
    d.flags |= d.flags ? Reads | UsesResult : Reads;
    d.addResults(d.count);
    d.addAddress();
    d.execute = executeLoad;
  }
  if (hasPolicy)
    d.skipSource();
}

/// The operands are two addresses, the size, and how much of it is read. If
/// `variant` is set, the last says instead whether nothing is.
static void executeCopy(Frame &f, const Instruction &i) {
  uint32_t bytes = f[i.operands[4]], last = f[i.operands[5]];
  uint32_t sourceBytes = !i.variant ? last : last & 1 ? 0 : bytes;
  char *to = f.locate(i, 0, bytes, bytes);
  uintptr_t from = f[i.operands[2]] + f[i.operands[3]];
  if (sourceBytes && from % bytes)
    reportMisaligned(i.site, "a source", from, bytes);
  if (to)
    gpulspCopyAsync(i.site, to, reinterpret_cast<char *>(from), bytes,
                    sourceBytes);
}

static void decodeCopy(Decoder &d) {
  d.require({"async"});
  switch (d.choose({"commit_group", "wait_group", "wait_all"})) {
  case 0:
    d.execute = [](Frame &, const Instruction &) { gpulspCommitCopies(); };
    return;
  case 1:
    d.addSource(u32);
    d.execute = [](Frame &f, const Instruction &i) {
      gpulspWaitForCopies(f[i.operands[0]]);
    };
    return;
  case 2:
    d.execute = [](Frame &, const Instruction &) {
      gpulspCommitCopies();
      gpulspWaitForCopies(0);
    };
    return;
  default:
    break;
  }
  bool hasPolicy = takeCacheHints(d);
  d.takeSpace();
  d.check(d.space == Space::Shared && d.take("global"));
  d.addAddress();
  d.addAddress();
  d.addSource(u32);
  uint64_t bytes = d.names.getFunction().initialSlots[d.operands[4]];
  if (bytes != 4 && bytes != 8 && bytes != 16)
    d.tokens.refuse("cp.async copies 4, 8 or 16 bytes");
  while (d.hasOperand()) {
    d.beginOperand();
    const Symbol *symbol = d.names.find(d.tokens.peek());
    d.variant |= symbol && symbol->bytes == 1;
    d.operands.push_back(d.readSource(u32));
  }
  if (hasPolicy && d.operands.size() > 5)
    d.operands.pop_back();
  d.operands.push_back(d.operands[4]);
  d.execute = executeCopy;
}

static void decodeAddressConversion(Decoder &d) {
  d.variant = d.take("to");
  d.takeSpace();
  d.require({"u64"});
  d.addResult();
  d.addSource(u64);
  d.execute = [](Frame &f, const Instruction &i) {
    uint64_t address = f[i.operands[1]], window = f.thread.getWindow(i.space);
    f[i.operands[0]] = i.variant ? address - window : address + window;
  };
}

static void executeFence(Frame &, const Instruction &i) {
  gpulspFence(i.flags);
}

bool ptx::isFence(const Instruction &i) { return i.execute == executeFence; }

static void decodeFence(Decoder &d) {
  d.flags = takeOrdering(d) & ~IsStrong;
  // All proxies are one here.
  if (d.take("proxy"))
    return d.ignore({"alias", "async", "global", "shared::cta"});
  if (!(d.flags & (Acquires | Releases)))
    d.flags |= Acquires | Releases;
  d.execute = executeFence;
}

void ptx::addMemoryInstructions(InstructionSet &set) {
  set["ld"] = set["ldu"] = set["st"] = decodeLoadOrStore;
  set["atom"] = set["red"] = decodeAtomic;
  set["cp"] = decodeCopy;
  set["cvta"] = decodeAddressConversion;
  set["isspacep"] = [](Decoder &d) {
    d.takeSpace();
    d.addResult();
    d.addSource(u64);
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = f.thread.isIn(i.space, f[i.operands[1]], 1);
    };
  };

  set["fence"] = set["membar"] = decodeFence;
  set["prefetch"] = set["prefetchu"] = set["applypriority"] =
      set["discard"] = [](Decoder &d) {
        takeCacheHints(d);
        d.takeSpace();
        d.ignore({"L1", "L2", "tensormap"});
        d.addAddress();
        if (d.hasOperand())
          d.skipSource();
      };
  set["createpolicy"] = [](Decoder &d) {
    takeCacheHints(d);
    d.ignore({"fractional", "cvt", "L2", "b64"});
    d.addResult();
    if (d.hasOperand())
      d.skipSource();
  };
}
