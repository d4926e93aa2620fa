//===- Taints.cpp - Undefined values --------------------------------------===//

#include "server/runtime/simulator/Taints.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Block.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/PrivateMemory.h"
#include <unordered_map>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
struct Origin {
  uint32_t lane : 5, isInMask : 1, isLoad : 1, site : 25;
};
} // namespace

Taint Taint::ofAbsentLane(SiteId site, unsigned lane, bool isInMask) {
  return {UINT32_MAX,
          std::bit_cast<uint32_t>(Origin{lane, isInMask, false, site})};
}

/// Only threads that have had a taint are in it.
static thread_local std::unordered_map<const Thread *, PrivateTaints>
    taintsOfThreads;

PrivateTaints &PrivateTaints::ofThread() {
  return taintsOfThreads[currentThread];
}

static uint64_t getLowBytes(size_t count) {
  return ~uint64_t(0) >> (64 - 8 * count);
}

Taint PrivateTaints::get(const void *address, size_t bytes) const {
  size_t offset = uintptr_t(address) % 8, first = std::min(bytes, 8 - offset);
  Taint taint = {};
  if (auto word = words.find(uintptr_t(address) / 8); word != words.end())
    taint = {word->second.bits >> 8 * offset & getLowBytes(first),
             word->second.origin};
  if (first == bytes)
    return taint;
  Taint rest = get(static_cast<const char *>(address) + first, bytes - first);
  return taint |= rest.spreadTo(rest.bits << 8 * first);
}

void PrivateTaints::set(const void *address, size_t bytes, Taint taint) {
  size_t offset = uintptr_t(address) % 8, first = std::min(bytes, 8 - offset);
  uint64_t place = getLowBytes(first) << 8 * offset;
  Taint word = taint.spreadTo(taint.bits << 8 * offset & place);
  if (auto old = words.extract(uintptr_t(address) / 8))
    word |= old.mapped().spreadTo(old.mapped().bits & ~place);
  if (word)
    words.emplace(uintptr_t(address) / 8, word);
  if (first < bytes)
    set(static_cast<const char *>(address) + first, bytes - first,
        taint.spreadTo(taint.bits >> 8 * first));
}

Taint PrivateTaints::find(std::span<const char> bytes) const {
  for (const char &byte : bytes)
    if (Taint taint = get(&byte, 1))
      return taint;
  return {};
}

void PrivateTaints::copy(std::span<const char> to, std::span<const char> from) {
  size_t size = std::min(to.size(), from.size());
  for (size_t done = 0; done < size; done += 8) {
    size_t bytes = std::min<size_t>(size - done, 8);
    set(&to[done], bytes, get(&from[done], bytes));
  }
}

void PrivateTaints::forget(std::span<const char> bytes) {
  auto first = uintptr_t(bytes.data());
  words.erase(words.lower_bound(first / 8),
              words.lower_bound((first + bytes.size() + 7) / 8));
}

extern "C" {

void gpulspUseTainted(SiteId site, TaintUse use, uint32_t packedOrigin) {
  static constexpr const char *verbs[] = {"stores", "prints", "branches on",
                                          "takes its address from", "uses"};
  Block &block = *currentThread->block;
  // A failed assertion explains why a lane is missing.
  if (block.hasTrapped)
    return;
  block.requireOrder();
  auto origin = std::bit_cast<Origin>(packedOrigin);
  addFinding(
      origin.isLoad ? "uninitialized-read" : "invalid-lane", origin.site, site,
      [&] {
        const std::string &op = getManifest().sites[origin.site].op;
        std::string cause =
            origin.isLoad
                ? " reads private memory that its thread has not written"
            : op == "gpu.shuffle" && !origin.isInMask
                ? " has no result in the lanes beyond its width"
                : concat(" reads lane ", unsigned(origin.lane), ", which ",
                         origin.isInMask ? "has exited or was never launched"
                                         : "is not in its mask");
        return concat(op, cause, ", and ", describeSite(site), " by ",
                      block.describe(block.number, currentThread->id), ' ',
                      verbs[size_t(use)], " a value that depends on it");
      });
}

Taint gpulspLoadTaint(SiteId site, const char *address, uint32_t bytes) {
  Thread &thread = *currentThread;
  if (!isPrivate(thread, address, bytes))
    return {};
  Taint taint = {0, std::bit_cast<uint32_t>(Origin{0, false, true, site})};
  for (unsigned shift = 0;
       char flag : getUnwrittenFlags(thread, address, bytes))
    taint.bits |= uint64_t(flag ? 0xff : 0) << std::exchange(shift, shift + 8);
  if (auto found = taintsOfThreads.find(&thread);
      found != taintsOfThreads.end())
    taint |= found->second.get(address, bytes);
  return taint;
}

void gpulspStoreTaint(const char *address, uint32_t bytes, uint64_t bits,
                      uint32_t origin) {
  if (bits || taintsOfThreads.contains(currentThread))
    PrivateTaints::ofThread().set(address, bytes, {bits, origin});
}

} // extern "C"
