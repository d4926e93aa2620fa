//===- Json.cpp - Manifests and events as JSON ----------------------------===//

#include "server/runtime/Event.h"
#include "server/runtime/Manifest.h"
#include <nlohmann/json.hpp>

namespace mlir::gpulsp {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PtxAccess, isShared, writtenBytes, bytes,
                                   alignment, numInstructions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, line, column, op, ptxAccesses,
                                   rowAlignment, alignedAccess)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, arch, grid, block, blockThreads,
                                   clusterBlocks, staticSharedBytes,
                                   sharedBytes, localBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AccessSummary, hasPartialBarriers,
                                   hasStrongAccesses, observes, scopes,
                                   writesAnywhere, writtenPointers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchBounds, block, cluster, maxThreads,
                                   maxClusterBlocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelInfo, name, module, sharedArrays,
                                   privateBytes, frameBytes, accesses, bounds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferInfo, name, elementType)
NLOHMANN_JSON_SERIALIZE_ENUM(Event::Kind, {{Event::Kind::Note, "note"},
                                           {Event::Kind::Device, "device"},
                                           {Event::Kind::Error, "error"},
                                           {Event::Kind::Warning, "warning"},
                                           {Event::Kind::Time, "time"},
                                           {Event::Kind::Traffic, "traffic"},
                                           {Event::Kind::Totals, "totals"},
                                           {Event::Kind::Buffer, "buffer"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, kind, message, line, column, code,
                                   count, otherLine, otherColumn, label,
                                   figures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, file, arch, call, sites, kernels,
                                   buffers, warnings, checksHost, sharesHeap,
                                   runsOnGpu, ptx, runsOnSimulator, whyNoGpu,
                                   whyNoSimulator, unsimulatedSite, limits)

static std::string dump(const nlohmann::json &value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Manifest::toJson() const { return dump(*this); }

Manifest Manifest::fromJson(std::string_view text) {
  return nlohmann::json::parse(text);
}

std::string Event::toJson() const { return dump(*this); }

std::optional<Event> Event::fromJson(std::string_view line) {
  try {
    return nlohmann::json::parse(line).get<Event>();
  } catch (const nlohmann::json::exception &) {
    return std::nullopt;
  }
}

} // namespace mlir::gpulsp
