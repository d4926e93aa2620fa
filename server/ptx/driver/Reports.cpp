//===- Reports.cpp - How the driver says what went wrong ------------------===//

#include "server/ptx/driver/Reports.h"
#include "server/runtime/CpuDriver.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

static Manifest manifest = {.file = "libcuda.so.1 (CPU driver)",
                            .sites = {{0, 0, "a call of the driver"}}};
static CpuDriver::Listener reportToProgram, failProgram;
static SiteId currentSite;

extern "C" const CpuDriver gpulspCpuDriver = {
    [](const char *json, CpuDriver::Listener report, CpuDriver::Listener fail) {
      manifest = Manifest::fromJson(json);
      reportToProgram = report;
      failProgram = fail;
    },
    [](uint32_t site) { currentSite = site; }, runtime::printFindings};

const Manifest &runtime::getManifest() { return manifest; }

void runtime::report(const Event &event) {
  if (reportToProgram)
    reportToProgram(event.toJson().c_str());
  else
    printEvent(event, manifest.file, ReportFormat::Text);
}

void runtime::fail(SiteId site, std::string message, const char *code) {
  Event event = makeEvent(Event::Kind::Error, site, std::move(message));
  event.code = code;
  throw Failure{event.code == "run-failed"      ? CUDA_ERROR_LAUNCH_FAILED
                : event.code == "out-of-bounds" ? CUDA_ERROR_INVALID_VALUE
                                                : CUDA_ERROR_LAUNCH_TIMEOUT,
                event};
}

/// Signals belong to the program that has loaded the driver.
void runtime::prepareThreadForCrash() {}

void ptx::refuseFor(const std::string &reason, CUresult result,
                    const char *code) {
  if (reason.empty())
    return;
  Event event = runtime::makeEvent(Event::Kind::Error, currentSite, reason);
  event.code = code;
  throw Failure{result, event};
}

void ptx::explain(const Failure &failure) {
  if (failure.event.message.empty())
    return;
  if (failProgram)
    failProgram(failure.event.toJson().c_str());
  runtime::report(failure.event);
}

static CUresult getResultOnGpu(const Event &finding) {
  if (finding.code == "misaligned")
    return CUDA_ERROR_MISALIGNED_ADDRESS;
  if (finding.code == "out-of-bounds" || finding.code == "host-memory")
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  if (finding.code != "run-failed")
    return CUDA_SUCCESS;
  return finding.message.starts_with("assertion") ? CUDA_ERROR_ASSERT
                                                  : CUDA_ERROR_LAUNCH_FAILED;
}

CUresult ptx::reportFaults(const std::function<std::string(SiteId)> &getFile) {
  CUresult first = CUDA_SUCCESS;
  if (isAttached())
    return first;
  for (const auto &[site, finding] : runtime::takeFindings()) {
    std::string file = getFile(site);
    CUresult result = getResultOnGpu(finding);
    first = first ? first : result;
    printEvent({Event::Kind::Note,
                concat(file, ':', finding.line, ':', finding.column,
                       result ? ": error: " : ": warning: ", finding.message,
                       " [", finding.code, ']')},
               file, ReportFormat::Text);
  }
  return first;
}

bool ptx::isAttached() { return failProgram; }

SiteId ptx::addSite(Site site) {
  // That is what a `Stamp` has room for.
  require(manifest.sites.size() < 1 << 21, CUDA_ERROR_OUT_OF_MEMORY);
  manifest.sites.push_back(std::move(site));
  return manifest.sites.size() - 1;
}

SiteId ptx::getCurrentSite() { return currentSite; }

Limits ptx::getDeviceLimits() {
  return {.arch = "sm_80",
          .grid = {INT32_MAX, 65535, 65535},
          .block = {1024, 1024, 64},
          .blockThreads = 1024,
          .clusterBlocks = 1,
          .staticSharedBytes = 48 << 10,
          .sharedBytes = 163 << 10,
          .localBytes = 512 << 10};
}

Limits ptx::takeLimits(unsigned capability) {
  // A program loads its modules in order, and then one of its runtime.
  static size_t numLoaded;
  if (numLoaded < manifest.limits.size())
    return manifest.limits[numLoaded++];
  Limits limits = getDeviceLimits();
  if (capability >= 90) {
    limits.arch = "sm_90";
    limits.clusterBlocks = 16;
    limits.sharedBytes = 227 << 10;
  }
  return limits;
}
