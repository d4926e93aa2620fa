//===- Context.h - A CUDA context on the CPU ------------------------------===//
//
// Work is only queued when it is asked for, and done when something waits for
// it. So a program that lacks a wait sees old data every time.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_PTX_DRIVER_CONTEXT_H
#define GPULSP_SERVER_PTX_DRIVER_CONTEXT_H

#include "server/ptx/Module.h"
#include "server/ptx/driver/Reports.h"
#include "server/runtime/simulator/Simulator.h"

namespace mlir::gpulsp::ptx {

/// The objects of one kind, whose handles are their addresses.
template <typename Object>
class Handles : public std::list<Object> {
public:
  Object &get(const void *handle) {
    for (auto it = this->rbegin(); it != this->rend(); ++it)
      if (&*it == handle)
        return *it;
    throw Failure{CUDA_ERROR_INVALID_HANDLE};
  }
};

struct Queue;

/// Comes after the first `count` items of work of `queue`.
struct Milestone {
  Queue *queue = nullptr;
  uint64_t count = 0;
};

/// A CUDA stream.
struct Queue {
  struct Work {
    std::vector<Milestone> after;
    std::function<void()> run;
  };

  Milestone getEnd() { return {this, numDone + pending.size()}; }

  /// The simulator's.
  runtime::Stream stream = runtime::defaultStream;
  /// Whether it and the default stream wait for each other.
  bool isBlocking = true;
  bool isDestroyed = false, isRunning = false;
  std::deque<Work> pending;
  uint64_t numDone = 0;
};

/// A CUDA event.
struct Marker {
  bool hasTime;
  Milestone milestone = {};
  /// What the simulator's stream had done by then.
  std::shared_ptr<runtime::StreamClock> clock = {};
};

struct Kernel {
  const Function &function;
  const Limits &limits;
  int64_t maxDynamicSharedBytes;
  bool allowsLargeClusters = false;
};

struct LoadedModule {
  Module module;
  Limits limits;
  std::list<Kernel> kernels;
  std::vector<char *> allocations;
};

class Context {
public:
  Queue &getQueue(CUstream handle);
  Queue &addQueue(bool isBlocking);
  void enqueue(Queue &queue, std::function<void()> work, Milestone after = {});
  /// Does the work before `milestone`, and no more than that needs.
  void waitFor(Milestone milestone);
  void waitForAll();
  /// Whether that work is over. A caller who asks again and again is waiting.
  bool query(Milestone milestone);
  /// Ends the context for good if a kernel has had a fault.
  void checkKernels();

  runtime::Simulator simulator{/*countsTraffic=*/false};
  Handles<LoadedModule> modules;
  std::unordered_map<void *, Marker> markers;
  uintptr_t numMarkers = 0;
  /// What `cuMemAllocHost` and `cuMemAllocManaged` have returned.
  std::set<const char *> pinned, managed;
  size_t limits[3] = {1024, 1 << 20, 8 << 20};
  /// What every call returns after a kernel has failed.
  CUresult fault = CUDA_SUCCESS;

private:
  CUresult reportFaults() const;
  bool advance(Milestone milestone);
  void run(const std::function<void()> &work);

  Queue defaultQueue;
  Handles<Queue> queues;
  /// Since work was last queued.
  unsigned numQueries = 0;
};

/// Carries out one call of the driver, and turns a `Failure` into its result.
CUresult callDriver(const std::function<void()> &call);
CUresult callInContext(const std::function<void(Context &)> &call);

/// Sets what a call returns through a pointer.
template <typename Result, typename Value>
void give(Result *result, Value value) {
  require(result);
  *result = value;
}

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_DRIVER_CONTEXT_H
