//===- Trace.cpp - A record of all that threads do ------------------------===//

#include "server/runtime/simulator/Trace.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Block.h"
#include <cstdlib>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

Trace *const runtime::trace = [] {
  const char *path = std::getenv("GPULSP_TRACE");
  return path ? new Trace(path) : nullptr;
}();

Trace::Trace(const char *path) : file(std::fopen(path, "w")) {
  if (!file) {
    std::perror(path);
    std::_Exit(2);
  }
  // A program ends without flushing.
  std::setvbuf(file, nullptr, _IOLBF, 0);
}

static std::string spellOrdering(uint32_t flags) {
  static constexpr const char *orders[] = {"relaxed", "acquire", "release",
                                           "acq_rel"};
  static constexpr const char *scopes[] = {"block", "cluster", "device"};
  return concat(orders[flags / Acquires % 4], ' ',
                scopes[size_t(getScope(flags))]);
}

void Trace::launch(const Launch &launch) {
  std::fputs(concat("launch ", launch.shape.cluster[0], '\n').c_str(), file);
}

void Trace::add(const Thread &thread, const std::string &event) {
  const Block &block = *thread.block;
  std::fprintf(file, "%u %u %s\n", block.number - block.launch.firstBlock,
               thread.id, event.c_str());
}

void Trace::access(const Thread &thread, const AccessInfo &access,
                   const char *address, bool isShared, const char *value) {
  uint32_t flags = access.flags;
  std::string event =
      concat(flags & IsUpdate ? "update"
             : flags & Writes ? "store"
                              : "load",
             isShared ? " shared " : " global ", uintptr_t(address), ' ',
             access.bytes, ' ', getManifest().sites[access.site].line);
  if (flags & IsCopy)
    return add(thread, "copy-" + event);
  const char *strength = !(flags & IsStrong)        ? "weak"
                         : !(flags & IsVolatile)    ? "atomic"
                         : flags & (Polls | Writes) ? "volatile"
                                                    : "volatile-data";
  event += concat(' ', strength, ' ', spellOrdering(flags), ' ',
                  bool(flags & UsesResult), value ? " " : " -");
  for (uint32_t i = 0; value && i < access.bytes; ++i)
    for (unsigned shift : {4, 0})
      event += "0123456789abcdef"[value[i] >> shift & 15];
  add(thread, event);
}

void Trace::fence(const Thread &thread, uint32_t flags) {
  add(thread, "fence " + spellOrdering(flags));
}

void Trace::arrive(const Thread &thread, uint64_t &meeting) {
  meeting = meeting ? meeting : ++numMeetings;
  add(thread, concat("arrive ", meeting));
}

void Trace::leave(const Thread &thread, uint64_t meeting) {
  add(thread, concat("leave ", meeting));
}
