//===- Program.cpp - The running program ----------------------------------===//

#include "server/runtime/Program.h"
#include "server/runtime/CudaDriver.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>
#include <set>
#include <span>
#include <thread>
#include <unistd.h>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

// Both come from the compiled module.
extern "C" const char gpulspManifest[];
extern "C" void gpulspMain();

static Backend *backend;
static ReportFormat format = ReportFormat::Text;
static std::atomic<bool> hasFailed;
/// The line and code of each error, which a warning would only repeat.
static std::set<std::pair<unsigned, std::string>> errorPlaces;
static std::mutex errorPlacesMutex;

Backend &runtime::getBackend() { return *backend; }

const Manifest &runtime::getManifest() {
  static const Manifest manifest = Manifest::fromJson(gpulspManifest);
  return manifest;
}

static void noteError(const Event &error) {
  hasFailed = true;
  std::scoped_lock lock(errorPlacesMutex);
  errorPlaces.emplace(error.line, error.code);
}

void runtime::report(const Event &event) {
  if (event.kind == Event::Kind::Error)
    noteError(event);
  printEvent(event, getManifest().file, format);
}

bool runtime::reportFaults() {
  backend->reportFaults();
  printFindings();
  return hasFailed;
}

static void reportWarnings() {
  std::scoped_lock lock(errorPlacesMutex);
  for (const Event &warning : getManifest().warnings)
    if (!errorPlaces.contains({warning.line, warning.code}))
      report(warning);
}

/// Other threads may still be inside a kernel, so no destructor runs.
[[noreturn]] static void finish(const Event *error) {
  static std::atomic_flag isFinishing;
  while (isFinishing.test_and_set())
    pause();
  if (error)
    noteError(*error);
  if (backend) {
    reportFaults();
    reportWarnings();
    backend->summarize();
  }
  if (error)
    report(*error);
  std::fflush(stdout);
  _exit(hasFailed);
}

void runtime::fail(const Event &error) { finish(&error); }

void runtime::fail(SiteId site, std::string message, const char *code) {
  Event error = makeEvent(Event::Kind::Error, site, std::move(message));
  error.code = code;
  finish(&error);
}

[[noreturn]] static void failWithProgress(const std::string &what) {
  auto [site, progress] = backend->getProgress();
  fail(site, concat(what, ' ', site ? progress : "in host code"));
}

void runtime::prepareThreadForCrash() {
  static thread_local std::vector<char> memory(size_t(1) << 17);
  stack_t stack = {memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
}

static void reportCrashes() {
  prepareThreadForCrash();
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  action.sa_handler = [](int signal) {
    // Reporting takes locks that the crashed code may hold.
    alarm(2);
    failWithProgress(concat("the program crashed (", strsignal(signal), ')'));
  };
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    sigaction(signal, &action, nullptr);
}

/// Blocks the signals that stop a run, in this thread and all later ones.
static sigset_t blockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

namespace {
struct Flags {
  const char *library = CudaDriver::systemLibrary;
  /// A program that has only PTX may be started on the CPU driver on purpose.
  bool acceptsCpuDriver = !getManifest().runsOnSimulator;
};
} // namespace

static std::optional<Flags> readFlags(std::span<char *> words) {
  constexpr std::string_view driverFlag = "--cpu-driver=";
  Flags flags;
  for (std::string_view word : words)
    if (word == "--format=json")
      format = ReportFormat::Json;
    else if (word == "--traffic")
      format = std::max(format, ReportFormat::TextWithAllTraffic);
    else if (word == "--gpu-only")
      flags.acceptsCpuDriver = false;
    else if (word.starts_with(driverFlag))
      flags.library = word.data() + driverFlag.size();
    else
      return std::nullopt;
  return flags;
}

/// Sets `whyNot` if it looks for a GPU in vain.
static Backend *chooseBackend(const Flags &flags, std::string &whyNot) {
  if (getManifest().runsOnGpu)
    if (std::unique_ptr<Backend> gpu =
            createCudaBackend(flags.library, flags.acceptsCpuDriver, whyNot))
      return gpu.release();
  if (!getManifest().whyNoSimulator.empty())
    fail(getManifest().unsimulatedSite,
         concat("cannot run on a GPU: ", whyNot,
                "; nor on the simulator: ", getManifest().whyNoSimulator));
  if (!getManifest().runsOnSimulator)
    fail(0, "cannot run on a GPU: " + whyNot);
  return createSimulator().release();
}

int main(int argc, char **argv) {
  std::optional<Flags> flags = readFlags({argv + 1, argv + argc});
  if (!flags) {
    std::fprintf(stderr,
                 "usage: %s [--format=json] [--traffic] [--gpu-only | "
                 "--cpu-driver=LIBRARY]\n",
                 argv[0]);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  sigset_t stopSignals = blockStopSignals();
  std::string whyNoGpu = getManifest().whyNoGpu;
  backend = chooseBackend(*flags, whyNoGpu);
  report({.kind = Event::Kind::Device,
          .message = backend->describe(),
          .label = whyNoGpu});
  if (!whyNoGpu.empty())
    report({Event::Kind::Note, "No GPU can be used: " + whyNoGpu});
  if (!getManifest().call.empty())
    report({Event::Kind::Note, getManifest().call});

  reportCrashes();
  std::thread([&] {
    int signal;
    sigwait(&stopSignals, &signal);
    failWithProgress("stopped");
  }).detach();

  gpulspMain();
  backend->synchronize(0, noToken);
  finish(nullptr);
}
