//===- Simulator.cpp - Running kernels on the CPU -------------------------===//
//
// A launch has the outcome of running its blocks in order. They first run on
// all cores, which gives that outcome as long as none writes what another
// touches, prints, or has a fault. If one does, memory is restored and the
// launch runs again on one core.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/simulator/Simulator.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Copies.h"
#include <cstring>
#include <ctime>
#include <thread>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Each needs two mappings for its stack, and Linux allows about 65,000.
static constexpr int64_t maxLiveThreads = 16384;

GlobalMemory &Simulator::changeMemory() {
  for (Block &block : waiting)
    block.lastBuffers = {};
  return memory;
}

void Simulator::synchronize(const StreamClock &clock) {
  finish(clock);
  streams.waitOnHost(clock);
  if (streams.isIdle())
    forgetLaunches();
}

void Simulator::checkHostOrder(SiteId site, Buffer &buffer, const char *data,
                               size_t bytes, bool writes) {
  if (streams.isIdle())
    return;
  Launch host = {.site = site, .after = streams.getHostClock()};
  checkCopy(core, host, buffer.getCells(data, bytes), writes);
}

void Simulator::deallocate(SiteId site, char *data) {
  finishStream(defaultStream);
  Buffer *buffer = findLive(site, data, 0);
  if (!buffer || !buffer->isFromAlloc())
    fail(site, "gpu.dealloc of memory that gpu.alloc did not allocate");
  buffer->free(site);
}

std::pair<SiteId, std::string> Simulator::getProgress() {
  std::scoped_lock lock(launchesMutex);
  for (const Launch &launch : launches)
    if (!launch.isOver())
      return {launch.site,
              concat("in launch number ", launch.number, ", after ",
                     launch.numFinished.load(), " of its ",
                     launch.shape.getNumBlocks(), " blocks")};
  return {};
}

Buffer *Simulator::findLive(SiteId site, const char *data, size_t bytes) {
  Buffer *buffer = memory.find(data);
  const std::string &op = getManifest().sites[site].op;
  if (buffer && buffer->kind == Buffer::Kind::Freed && site)
    fail(site,
         concat(op, " uses memory that was freed on line ",
                getManifest().sites[buffer->site].line),
         "out-of-bounds");
  if (buffer && buffer->isFromAlloc() && bytes &&
      !buffer->contains(data, bytes))
    fail(site, op + " is outside the memory that was allocated",
         "out-of-bounds");
  return buffer;
}

/// Called when every launch so far happens before every later one.
void Simulator::forgetLaunches() {
  std::scoped_lock lock(launchesMutex);
  launches.clear();
  core.firstBlock = nextBlock;
  core.releases.clear();
  core.time = 1;
}

void Simulator::numberBlocks(Launch &launch) {
  // One number is left free; see `Access::claim`.
  launch.firstBlock = nextBlock + 1;
  launch.numStarted = launch.numFinished = 0;
  // A larger grid would not finish anyway.
  nextBlock = launch.firstBlock +
              std::min<int64_t>(launch.shape.getNumBlocks(), 1 << 28);
}

/// Orders a new launch after what `stream` and the host have waited for. The
/// caller holds `launchesMutex`.
Launch &Simulator::enqueue(SiteId site, Stream stream,
                           const LaunchShape &shape) {
  Launch &launch = launches.emplace_back();
  launch.site = site;
  launch.shape = shape;
  launch.work = streams.enqueue(stream);
  launch.after = streams.getClock(stream);
  numberBlocks(launch);
  return launch;
}

const Launch &Simulator::enqueueCopy(SiteId site, Stream stream) {
  // One op may copy in very many pieces.
  if (!launches.empty() && launches.back().site == site &&
      launches.back().work.stream == stream && !launches.back().kernel) {
    streams.waitFor(stream, streams.getHostClock());
    launches.back().after = streams.getClock(stream);
    return launches.back();
  }
  std::scoped_lock lock(launchesMutex);
  Launch &copy = enqueue(site, stream, {.grid = {1, 1, 1}});
  copy.numFinished = 1;
  return copy;
}

void Simulator::copy(SiteId site, Stream stream, char *to, const char *from,
                     size_t bytes) {
  finishStream(stream);
  Buffer *source = findLive(site, from, bytes);
  Buffer *target = findLive(site, to, bytes);
  if (stream != defaultStream) {
    const Launch &copy = enqueueCopy(site, stream);
    if (source && source->isFromAlloc())
      checkCopy(core, copy, source->getCells(from, bytes), /*writes=*/false);
    if (target && target->isFromAlloc())
      checkCopy(core, copy, target->getCells(to, bytes), /*writes=*/true);
  }

  std::memmove(to, from, bytes);
  if (!target || !target->written)
    return;
  char *written = target->written + (to - target->begin);
  if (source && source->written)
    std::memmove(written, source->written + (from - source->begin), bytes);
  else
    std::memset(written, 1, bytes);
}

void Simulator::launch(SiteId site, Stream stream, const KernelInfo &kernel,
                       KernelCode code, const LaunchShape &shape,
                       std::vector<char> parameters) {
  finishStream(stream);
  if (stream == defaultStream)
    forgetLaunches();

  std::unique_lock lock(launchesMutex);
  Launch &launch = enqueue(site, stream, shape);
  launch.number = ++numLaunches;
  launch.kernel = kernel;
  launch.code = std::move(code);
  launch.parameters = std::move(parameters);
  lock.unlock();

  // A later launch may race with an asynchronous one, and which access it then
  // finds in the shadow must not depend on timing.
  bool needsOneCore =
      stream != defaultStream || quickKernels.contains(kernel.name);
  std::clock_t start = std::clock();
  if (needsOneCore || !runInParallel(launch)) {
    starting.push_back(&launch);
    runInOrder();
  }
  if (std::clock() - start < CLOCKS_PER_SEC / 1000)
    quickKernels.insert(kernel.name);
  else
    quickKernels.erase(kernel.name);
  if (!core.countsTraffic)
    return;
  for (auto [access, total] : std::exchange(core.traffic, {}))
    traffic.add(site, kernel, access, total);
}

bool Simulator::runInParallel(Launch &launch) {
  int64_t numBlocks = launch.shape.getNumBlocks();
  int64_t numCores =
      std::min({int64_t(std::thread::hardware_concurrency()), numBlocks,
                maxLiveThreads / launch.shape.getBlockThreads()});
  if (numCores < 2)
    return false;

  std::atomic<bool> isCalledOff = false;
  std::deque<Core> cores;
  std::vector<std::jthread> threads;
  for (int64_t i = 0; i < numCores; ++i) {
    Core &own = cores.emplace_back(memory);
    own.launches = &launches;
    own.firstBlock = core.firstBlock;
    own.countsTraffic = core.countsTraffic;
    own.isCalledOff = &isCalledOff;
    threads.emplace_back([&] {
      prepareThreadForCrash();
      Block block(own, launch);
      for (int64_t index;
           !isCalledOff && (index = launch.numStarted++) < numBlocks;) {
        block.start(index);
        if (block.run() == Block::Outcome::Finished && !isCalledOff)
          ++launch.numFinished;
        else
          isCalledOff = true;
        own.releases.clear();
      }
    });
  }
  threads.clear();

  if (!isCalledOff) {
    if (core.countsTraffic)
      for (const Core &own : cores)
        for (auto [access, total] : own.traffic)
          core.traffic[access] += total;
    return true;
  }
  for (const Core &own : cores)
    for (const Core::Undo &undo : own.undoLog)
      undo.restore();
  // What the attempt left in the shadow now counts as an earlier launch's.
  core.firstBlock = nextBlock;
  numberBlocks(launch);
  for (const Core &own : cores)
    if (own.tooCoarse) {
      own.tooCoarse->splitCells();
      return runInParallel(launch);
    }
  return false;
}

Block::Outcome Simulator::runBlock(Block &block) {
  Block::Outcome outcome = block.run();
  if (outcome != Block::Outcome::Finished)
    return outcome;
  if (block.hasTrapped)
    fail(block.launch.site, "this kernel failed, which ends the program");
  ++block.launch.numFinished;
  return outcome;
}

/// Runs blocks until all are finished or stuck. A block starts beside the
/// earlier ones only if those wait.
void Simulator::runInOrder() {
  // The host may have written what a block is waiting for.
  ++core.numChanges;
  std::list<Block> spare;
  for (bool canGoOn = true; canGoOn;) {
    uint64_t changesBefore = core.numChanges;
    canGoOn = false;
    int64_t numThreads = 0;
    waiting.remove_if([&](Block &block) {
      Block::Outcome outcome = runBlock(block);
      canGoOn |= outcome == Block::Outcome::Polling;
      if (outcome != Block::Outcome::Finished)
        numThreads += block.threads.size();
      return outcome == Block::Outcome::Finished;
    });

    if (!starting.empty() && numThreads < maxLiveThreads) {
      Launch &launch = *starting.front();
      if (spare.empty() || &spare.front().launch != &launch) {
        spare.clear();
        spare.emplace_back(core, launch);
      }
      spare.front().start(launch.numStarted++);
      if (launch.numStarted == launch.shape.getNumBlocks())
        starting.pop_front();
      if (runBlock(spare.front()) != Block::Outcome::Finished)
        waiting.splice(waiting.end(), spare);
      canGoOn = true;
    }
    canGoOn |= core.numChanges != changesBefore;
  }
}

/// Ends the program if that work can never finish.
void Simulator::finish(const StreamClock &clock) {
  if (waiting.empty())
    return;
  runInOrder();
  for (Block &block : waiting) {
    if (!clock.includes(block.launch.work))
      continue;
    const Thread &thread = *std::ranges::find(
        block.threads, Thread::State::Spinning, &Thread::state);
    std::string message =
        concat("deadlock: ", block.describe(block.number, thread.id),
               " repeats ", getManifest().sites[thread.site].op,
               " until memory changes, but every other thread has exited or "
               "waits too");
    if (!starting.empty())
      message += concat("; no more blocks start while ", maxLiveThreads,
                        " threads are waiting");
    fail(thread.site, message, "divergent-barrier");
  }
}
