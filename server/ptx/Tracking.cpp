//===- Tracking.cpp - Following values from absent lanes ------------------===//

#include "server/ptx/Tracking.h"
#include "server/ptx/Detours.h"
#include <algorithm>
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::Taint;

static constexpr uint64_t allBits = ~uint64_t(0);

namespace {
/// Executes one instruction, and moves the taints as it moves the values.
class TrackedStep {
public:
  TrackedStep(Frame &f, const Instruction &i)
      : f(f), i(i), flow(f.function.flows[&i - f.function.code.data()]),
        taints(*f.thread.taints) {}

  void run();
  void finishExchange(Taint taint);

  Frame &f;
  const Instruction &i;
  const Flow &flow;

private:
  void check(Taint taint, TaintUse use) const {
    if (taint)
      gpulspUseTainted(i.site, use, taint.origin);
  }
  Taint join(std::span<const Slot> slots) const;
  Taint joinAddresses() const;
  const char *findPrivateAddress() const;
  std::vector<uint64_t> tryWith(uint64_t filling, Slot flipped);
  std::vector<Taint> traceBits();
  bool readsTable() const;
  std::vector<Taint> load();
  void store();
  std::vector<Taint> findResults();

  runtime::PrivateTaints &taints;
};
} // namespace

static void setTaint(Frame &f, Flow::Result result, Taint taint) {
  f.thread.taints->set(&f[result.slot], 8,
                       taint.spreadTo(taint.bits & result.bits));
}

Taint TrackedStep::join(std::span<const Slot> slots) const {
  Taint all = {};
  for (Slot slot : slots)
    all |= getTaint(f, slot);
  return all;
}

Taint TrackedStep::joinAddresses() const {
  Taint all = {};
  for (auto [base, offset] : flow.addresses)
    all |= getTaint(f, base);
  return all;
}

/// Null if other threads can reach what this load or store accesses.
const char *TrackedStep::findPrivateAddress() const {
  auto [base, offset] = flow.addresses.front();
  uint64_t address = f[base] + f[offset];
  if (i.space == Space::Local || i.space == Space::Param)
    address = f.thread.getWindow(i.space) +
              (i.space == Space::Local ? uint32_t(address) : address);
  else if (i.space != Space::Generic ||
           !f.thread.isIn(Space::Local, address, 1))
    return nullptr;
  return reinterpret_cast<const char *>(address);
}

/// The results if all tainted bits were those of `filling`, and the opposite in
/// the slot `flipped`. Leaves the thread as it was.
std::vector<uint64_t> TrackedStep::tryWith(uint64_t filling, Slot flipped) {
  std::vector<std::pair<Slot, uint64_t>> saved;
  saved.reserve(flow.results.size() + flow.sources.size());
  for (Flow::Result result : flow.results)
    saved.emplace_back(result.slot, f[result.slot]);
  for (Slot slot : flow.sources)
    saved.emplace_back(slot, f[slot]);
  for (Slot slot : flow.sources) {
    uint64_t bits = getTaint(f, slot).bits;
    f[slot] =
        (f[slot] & ~bits) | ((slot == flipped ? ~filling : filling) & bits);
  }
  bool carry = f.thread.carry;
  i.execute(f, i);
  f.thread.carry = carry;
  std::vector<uint64_t> results;
  results.reserve(flow.results.size());
  for (Flow::Result result : flow.results)
    results.push_back(f[result.slot]);
  for (auto [slot, value] : saved)
    f[slot] = value;
  return results;
}

/// Finds the bits that a tainted source can change by trying, so that no
/// instruction needs a rule of its own.
std::vector<Taint> TrackedStep::traceBits() {
  std::vector<Taint> results(flow.results.size());
  for (uint64_t filling : {uint64_t(0), allBits}) {
    std::vector<uint64_t> before = tryWith(filling, sinkSlot);
    for (Slot source : flow.sources) {
      Taint taint = getTaint(f, source);
      if (!taint)
        continue;
      std::vector<uint64_t> after = tryWith(filling, source);
      for (size_t k = 0; k < results.size(); ++k)
        results[k] |=
            taint.spreadTo((before[k] ^ after[k]) & flow.results[k].bits);
    }
  }
  return results;
}

/// Whether this load is from a variable of the module.
bool TrackedStep::readsTable() const {
  auto [base, offset] = flow.addresses.front();
  return i.space == Space::Const ||
         std::ranges::any_of(f.function.module->variables, [&](auto &variable) {
           auto [data, bytes] = variable.second;
           return f[base] + f[offset] - uintptr_t(data) < bytes;
         });
}

/// An index into local memory or a table is no use yet: that is how compilers
/// take an element of a vector, and how libdevice finds its coefficients.
std::vector<Taint> TrackedStep::load() {
  const char *address = findPrivateAddress();
  Taint ofAddress = joinAddresses().spreadTo(allBits);
  if (ofAddress && !address && !readsTable())
    check(std::exchange(ofAddress, {}), TaintUse::Address);
  std::vector<Taint> results(flow.results.size(), ofAddress);
  size_t size = i.type.getBytes();
  for (size_t k = 0; address && k < results.size(); ++k)
    results[k] |= taints.get(address + k * size, size);
  return results;
}

void TrackedStep::store() {
  size_t size = i.type.getBytes();
  Taint stored = {};
  if (const char *address = findPrivateAddress()) {
    for (size_t k = 0; k < flow.sources.size(); ++k) {
      stored = getTaint(f, flow.sources[k]);
      taints.set(address + k * size, size,
                 stored |= joinAddresses().spreadTo(allBits));
    }
    return;
  }
  check(joinAddresses(), TaintUse::Address);
  for (Slot source : flow.sources)
    stored |= taints.get(&f[source], size);
  check(stored, TaintUse::Store);
}

/// Checks what the instruction uses, and gives the taints of its results.
std::vector<Taint> TrackedStep::findResults() {
  Taint all = join(flow.sources), each = {};
  switch (flow.kind) {
  case Flow::Mixes:
    each = all.spreadTo(allBits);
    break;
  case Flow::MixesHalves:
    each = all.spreadTo((all.bits & 0xffff ? 0xffff : 0) |
                        (all.bits >> 16 ? 0xffff0000 : 0));
    break;
  case Flow::Multiplies:
    each = all ? traceBits().front().spreadTo(allBits) : all;
    break;
  case Flow::MovesBits:
    if (all)
      return traceBits();
    break;
  case Flow::Loads:
    return load();
  case Flow::Stores:
    store();
    break;
  case Flow::Uses:
    check(joinAddresses(), TaintUse::Address);
    check(all, TaintUse::Other);
    break;
  case Flow::Branches:
  case Flow::Calls:
  case Flow::Exchanges:
    // The last two pass their taints on as they execute.
    return {};
  }
  return std::vector<Taint>(flow.results.size(), each);
}

void TrackedStep::run() {
  Taint ofGuard = getTaint(f, i.guard).spreadTo(allBits);
  if (hasEffect(i, flow))
    check(ofGuard, TaintUse::Branch);
  if ((f[i.guard] & 1) != i.isGuardNegated) {
    std::vector<Taint> results = findResults();
    i.execute(f, i);
    for (size_t k = 0; k < results.size(); ++k)
      setTaint(f, flow.results[k], results[k]);
  }
  if (ofGuard && !hasEffect(i, flow))
    for (Flow::Result result : flow.results)
      setTaint(f, result, ofGuard);
}

/// The sources are the value, perhaps an offset and a clamp, and the mask.
void TrackedStep::finishExchange(Taint taint) {
  check(getTaint(f, flow.sources.back()), TaintUse::Other);
  taint |= join(std::span(flow.sources).subspan(1, flow.sources.size() - 2))
               .spreadTo(allBits);
  for (Flow::Result result : flow.results)
    setTaint(f, result, std::exchange(taint, {}));
}

void ptx::followTaints(Frame &f) {
  if (!f.thread.taints || f.isFollowed)
    return;
  f.isFollowed = true;
  // A branch on a taint whose two ways have yet to meet.
  std::optional<Detour> detour;
  Taint ofDetour = {};
  while (f.next && (detour || !f.thread.taints->empty())) {
    if (detour && f.next == detour->end) {
      for (Flow::Result result : detour->results)
        setTaint(f, result, ofDetour);
      detour.reset();
    }
    TrackedStep step(f, *f.next++);
    if (step.flow.kind == Flow::Branches && !detour) {
      ofDetour = getTaint(f, step.i.guard).spreadTo(allBits);
      if (ofDetour && !(detour = findDetour(f.function, step.i)))
        gpulspUseTainted(step.i.site, TaintUse::Branch, ofDetour.origin);
    }
    step.run();
  }
  f.isFollowed = false;
}

void ptx::finishExchange(Frame &f, const Instruction &i, Taint taint) {
  if (!f.thread.taints) {
    if (!taint)
      return;
    f.thread.taints = &(runtime::PrivateTaints::ofThread() = {});
  }
  TrackedStep(f, i).finishExchange(taint);
  followTaints(f);
}
