//===- Simulator.cpp - Running kernels on the CPU -------------------------===//
//
// A launch has the outcome of running its blocks in order. They first run on
// all cores, which gives that outcome as long as none writes what another
// touches, prints, or has a fault. If one does, memory is restored and the
// launch runs again on one core. Atomics whose results are unused are no such
// case: each waits until all earlier blocks are over.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/simulator/Simulator.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Copies.h"
#include "server/runtime/simulator/RaceCheck.h"
#include "server/runtime/simulator/Trace.h"
#include <cstring>
#include <ctime>
#include <thread>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// Each needs two mappings, and Linux allows about 65,000.
static constexpr int64_t maxStacks = 16384;
/// From this many waiting threads, it is too slow for all to see each value.
static constexpr int64_t minCrowd = 2048;
/// A little more than any GPU runs at once.
static constexpr int64_t maxLiveThreads = 400'000;

GlobalMemory &Simulator::changeMemory() {
  for (Block &block : waiting)
    block.forgetRoutes();
  return memory;
}

void Simulator::synchronize(const StreamClock &clock) {
  finish(clock);
  streams.waitOnHost(clock);
  if (streams.isIdle())
    forgetLaunches();
}

bool Simulator::checkHostOrder(SiteId site, Buffer &buffer, Bytes bytes,
                               uint32_t flags) {
  Launch host = {.after = streams.getHostClock()};
  // A block that waits may touch the buffer yet, and may be waiting for this.
  if (!waiting.empty() && flags & IsStrong)
    runInOrder();
  if (host.after.includes(flags & Writes ? buffer.users : buffer.writers))
    return waiting.empty();
  RaceCheck check(core, host, makeStamp(site, 0, getUse(flags & ~IsCopy), 0),
                  hostPoint);
  for (Cell &cell : buffer.getCells(bytes.begin, bytes.size()))
    check.compare(cell, buffer.getSpare(cell));
  if (check.hasRaced())
    check.report([&] { return getManifest().sites[site].op; });
  if (flags & IsStrong && flags & Reads)
    hostPoint = acquireOnHost(core, hostPoint, bytes.begin);
  return false;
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
  nextBlock = 1;
  hostPoint = 0;
  core.forgetBlocks();
  core.epochs.forgetAll();
  if (core.epochs.getNewest() > lastEpoch / 2) {
    memory.clearCells();
    core.epochs = {};
  }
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
  launch.followsAll = launch.after.includes(streams.getClock(defaultStream));
  launch.firstBlock = nextBlock;
  // A larger grid would run out of epochs first.
  nextBlock += std::min<int64_t>(shape.getNumBlocks(), lastEpoch);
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
  copy.firstEpoch = core.epochs.begin(copy.firstBlock);
  return copy;
}

void Simulator::copy(SiteId site, Stream stream, char *to, const char *from,
                     size_t bytes) {
  finishStream(stream);
  Buffer *source = findLive(site, from, bytes);
  Buffer *target = findLive(site, to, bytes);
  if (stream != defaultStream && bytes) {
    const Launch &copy = enqueueCopy(site, stream);
    if (source && source->contains(from, bytes))
      checkCopy(core, copy, *source, from, bytes, /*writes=*/false);
    if (target && target->contains(to, bytes))
      checkCopy(core, copy, *target, to, bytes, /*writes=*/true);
  }
  std::memmove(to, from, bytes);
  if (target && target->contains(to, bytes))
    target->noteWrite(to, bytes,
                      source && source->written && source->contains(from, bytes)
                          ? source->written + (from - source->begin)
                          : nullptr);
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
  launch.planChecks(memory);
  if (waiting.empty())
    launch.firstEpoch = core.epochs.getNewest() + 1;
  if (trace)
    trace->launch(launch);

  // A later launch may race with an asynchronous one, and which access it then
  // finds in the shadow must not depend on timing.
  bool needsOneCore =
      !launch.isSynchronous() || trace || quickKernels.contains(kernel.name);
  std::clock_t start = std::clock();
  if (needsOneCore || !runInParallel(launch)) {
    starting.push_back(&launch);
    ++numUnfinished;
    runInOrder();
  }
  if (std::clock() - start < CLOCKS_PER_SEC / 1000)
    quickKernels.insert(kernel.name);
  else
    quickKernels.erase(kernel.name);
}

void Simulator::addTraffic(const Launch &launch, Core &counter) {
  for (auto [access, total] : counter.requests.takeTotals())
    traffic.add(launch.site, *launch.kernel, access, total);
}

/// Runs the blocks that no other core takes. `index` is its `Progress`.
static void runShare(Core &core, Launch &launch, std::atomic<int64_t> &index) {
  prepareThreadForCrash();
  std::atomic<bool> &isCalledOff = core.attempt->isCalledOff;
  // Neighbours share cache lines, so they stay together, unless their atomics
  // must take turns.
  int64_t numBlocks = launch.shape.getNumBlocks();
  int64_t batch =
      launch.kernel->accesses.hasStrongAccesses
          ? 1
          : std::clamp<int64_t>(numBlocks / 32 / core.attempt->progress.size(),
                                1, 64);
  Block block(core, launch);
  for (int64_t next = 0; !isCalledOff; ++next) {
    if (next % batch == 0)
      next = launch.numStarted.fetch_add(batch);
    index = next;
    if (next >= numBlocks)
      return;
    core.forgetBlocks();
    block.start(next);
    if (block.run() == Block::Outcome::Finished && !isCalledOff)
      ++launch.numFinished;
    else
      isCalledOff = true;
  }
}

bool Simulator::runInParallel(Launch &launch) {
  int64_t numBlocks = launch.shape.getNumBlocks();
  int64_t numCores =
      std::min({int64_t(std::thread::hardware_concurrency()), numBlocks,
                maxStacks / launch.shape.getBlockThreads()});
  if (numCores < 2)
    return false;

  ParallelAttempt attempt(numCores);
  std::deque<Core> cores;
  std::vector<std::jthread> threads;
  for (int64_t i = 0; i < numCores; ++i) {
    cores.push_back({memory, launches, core.countsTraffic,
                     core.epochs.share(i, numCores), &attempt});
    threads.emplace_back(runShare, std::ref(cores.back()), std::ref(launch),
                         std::ref(attempt.progress[i].index));
  }
  threads.clear();

  // What the attempt left in the shadow now counts as an earlier launch's.
  for (const Core &own : cores)
    core.epochs.takeBack(own.epochs);
  core.epochs.forgetAll();
  if (!attempt.isCalledOff) {
    for (Core &own : cores)
      addTraffic(launch, own);
    return true;
  }
  attempt.undoLog.restore();
  launch.numStarted = launch.numFinished = 0;
  for (const Core &own : cores)
    if (auto [buffer, offset, bytes] = own.tooNarrow; buffer) {
      buffer->splitCells(offset, bytes, core.histories, lastEpoch + 1);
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
  // Launches that wait for each other share the log, and count as the last.
  if (block.launch.isOver() && --numUnfinished == 0)
    addTraffic(block.launch, core);
  return outcome;
}

/// Runs blocks until all are finished or stuck. A block starts beside the
/// earlier ones only if those wait.
void Simulator::runInOrder() {
  // The host may have written what a block is waiting for.
  ++core.numChanges;
  std::list<Block> spare;
  int64_t numTurns = 0;
  bool isCrowded = false;
  for (bool canGoOn = true; canGoOn;) {
    uint64_t changesBefore = core.numChanges;
    canGoOn = isCrowded;
    int64_t numThreads = 0, numStacks = 0;
    waiting.remove_if([&](Block &block) {
      // While a crowd gathers, its oldest and its newest block poll for it.
      if (!isCrowded || !numThreads || &block == &waiting.back()) {
        Block::Outcome outcome = runBlock(block);
        canGoOn |= outcome == Block::Outcome::Polling;
        if (outcome == Block::Outcome::Finished)
          return true;
      }
      numThreads += block.threads.size();
      numStacks += block.getNumStacks();
      return false;
    });
    bool hasRoom = !starting.empty() && numThreads < maxLiveThreads &&
                   numStacks < maxStacks;
    isCrowded = hasRoom && numThreads >= minCrowd;

    // More blocks would only lengthen the queue for a lock. But turns that
    // never end may be waiting for one.
    if (std::exchange(core.isTakingTurns, false) &&
        ++numTurns < 8 * numThreads) {
      canGoOn = true;
      continue;
    }
    numTurns = 0;
    if (hasRoom) {
      Launch &launch = *starting.front();
      if (spare.empty() || &spare.front().launch != &launch) {
        spare.clear();
        spare.emplace_back(core, launch);
      }
      // Points of finished blocks are reached only through what they published.
      if (waiting.empty() && core.publications.empty() && !core.order.isEmpty())
        core.order.clear();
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
      message += concat("; no more blocks start while ", waiting.size(),
                        " are waiting, which a GPU may or may not allow");
    fail(thread.site, message, "divergent-barrier");
  }
}
