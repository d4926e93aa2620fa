//===- Streams.cpp - Streams and events, which complete late --------------===//

#include "server/ptx/driver/Context.h"

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;
using runtime::defaultStream;

Queue &Context::getQueue(CUstream handle) {
  // 1 and 2 are the legacy stream and that of the thread.
  if (uintptr_t(handle) <= 2)
    return defaultQueue;
  Queue &queue = queues.get(handle);
  require(!queue.isDestroyed, CUDA_ERROR_INVALID_HANDLE);
  return queue;
}

Queue &Context::addQueue(bool isBlocking) {
  runtime::Stream stream = queues.size() + 1;
  return queues.emplace_back(Queue{stream, isBlocking});
}

void Context::enqueue(Queue &queue, std::function<void()> work,
                      Milestone milestone) {
  std::vector<Milestone> after = {milestone};
  if (&queue == &defaultQueue) {
    for (Queue &other : queues)
      if (other.isBlocking && !other.pending.empty())
        after.push_back(other.getEnd());
  } else if (queue.isBlocking) {
    after.push_back(defaultQueue.getEnd());
  }
  queue.pending.push_back({std::move(after), std::move(work)});
  numQueries = 0;
}

CUresult Context::reportFaults() const {
  return ptx::reportFaults([&](SiteId site) -> std::string {
    for (const LoadedModule &loaded : modules)
      for (const Function &function : loaded.module.functions)
        if (function.firstSite <= site && site <= function.lastSite &&
            loaded.module.files.contains(function.file))
          return loaded.module.files.at(function.file);
    return "PTX";
  });
}

void Context::checkKernels() {
  fault = reportFaults();
  if (!fault && simulator.hasHung() && !isAttached())
    fault = CUDA_ERROR_LAUNCH_TIMEOUT;
  require(!fault, fault);
}

void Context::run(const std::function<void()> &work) {
  try {
    work();
  } catch (const Failure &failure) {
    // A fault that has been reported explains the failure.
    fault = fault ? fault : reportFaults();
    require(!fault, fault);
    fault = failure.result;
    throw;
  }
}

/// Returns false if that needs a kernel which is waiting for other streams.
bool Context::advance(Milestone milestone) {
  Queue *queue = milestone.queue;
  while (queue && queue->numDone < milestone.count) {
    if (queue->isRunning)
      return false;
    Queue::Work &work = queue->pending.front();
    queue->isRunning = true;
    bool canRun = std::ranges::all_of(
        work.after, [&](Milestone before) { return advance(before); });
    if (canRun) {
      run(work.run);
      // A kernel that waits for memory to change may need any other stream.
      for (Queue &other : queues)
        if (simulator.hasWaitingBlocks())
          advance(other.getEnd());
      if (queue == &defaultQueue)
        run([&] { simulator.synchronize(defaultStream); });
      queue->pending.pop_front();
      ++queue->numDone;
    }
    queue->isRunning = false;
    if (!canRun)
      return false;
  }
  return true;
}

void Context::waitFor(Milestone milestone) {
  if (!milestone.queue)
    return;
  advance(milestone);
  run([&] { simulator.synchronize(milestone.queue->stream); });
  checkKernels();
}

void Context::waitForAll() {
  for (Queue &queue : queues)
    advance(queue.getEnd());
  waitFor(defaultQueue.getEnd());
}

bool Context::query(Milestone milestone) {
  if (milestone.queue && milestone.queue->numDone < milestone.count &&
      ++numQueries < 4)
    return false;
  waitFor(milestone);
  return true;
}

static Marker &getMarker(Context &context, CUevent handle) {
  auto found = context.markers.find(handle);
  require(found != context.markers.end(), CUDA_ERROR_INVALID_HANDLE);
  return found->second;
}

extern "C" {

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return callInContext([&](Context &context) {
    require(flags <= CU_STREAM_NON_BLOCKING);
    give(stream, &context.addQueue(flags == CU_STREAM_DEFAULT));
  });
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int) {
  return cuStreamCreate(stream, flags);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return callInContext([&](Context &context) {
    Queue &queue = context.getQueue(stream);
    require(queue.stream != defaultStream, CUDA_ERROR_INVALID_HANDLE);
    queue.isDestroyed = true;
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return callInContext([&](Context &context) {
    // Empty work makes it wait for the streams that block it.
    Queue &queue = context.getQueue(stream);
    if (queue.stream == defaultStream)
      context.enqueue(queue, [] {});
    context.waitFor(queue.getEnd());
  });
}

CUresult cuStreamQuery(CUstream stream) {
  return callInContext([&](Context &context) {
    require(context.query(context.getQueue(stream).getEnd()),
            CUDA_ERROR_NOT_READY);
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  return callInContext([&](Context &context) {
    Queue &queue = context.getQueue(stream);
    Marker &marker = getMarker(context, event);
    if (marker.clock)
      context.enqueue(
          queue,
          [&context, &queue, clock = marker.clock] {
            context.simulator.getStreams().waitFor(queue.stream, *clock);
          },
          marker.milestone);
  });
}

CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void *),
                          void *data) {
  return callInContext([&](Context &context) {
    require(function);
    context.enqueue(context.getQueue(stream), [=] { function(data); });
  });
}

CUresult cuCtxSynchronize() {
  return callInContext([](Context &context) { context.waitForAll(); });
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return callInContext([&](Context &context) {
    give(event, reinterpret_cast<void *>(++context.numMarkers));
    context.markers[*event] = {!(flags & CU_EVENT_DISABLE_TIMING)};
  });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return callInContext([&](Context &context) {
    require(context.markers.erase(event), CUDA_ERROR_INVALID_HANDLE);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return callInContext([&](Context &context) {
    Queue &queue = context.getQueue(stream);
    Marker &marker = getMarker(context, event);
    marker.clock = std::make_shared<runtime::StreamClock>();
    context.enqueue(queue, [&context, &queue, clock = marker.clock] {
      *clock = context.simulator.getStreams().getClock(queue.stream);
    });
    marker.milestone = queue.getEnd();
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return callInContext([&](Context &context) {
    context.waitFor(getMarker(context, event).milestone);
  });
}

CUresult cuEventQuery(CUevent event) {
  return callInContext([&](Context &context) {
    require(context.query(getMarker(context, event).milestone),
            CUDA_ERROR_NOT_READY);
  });
}

/// Always zero: a time here would say nothing about a GPU.
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return callInContext([&](Context &context) {
    for (CUevent event : {start, end}) {
      Marker &marker = getMarker(context, event);
      require(marker.hasTime && marker.clock, CUDA_ERROR_INVALID_HANDLE);
      require(marker.milestone.queue->numDone >= marker.milestone.count,
              CUDA_ERROR_NOT_READY);
    }
    give(milliseconds, 0.0f);
  });
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start,
                               CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}

} // extern "C"
