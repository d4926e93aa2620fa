//===- Trace.h - A record of all that threads do --------------------------===//
//
// GPULSP_TRACE names a file that gets a line for each access and each step of
// synchronization, so that another checker can judge the same execution.
// test/ordering has one, and describes the format.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_TRACE_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_TRACE_H

#include "server/runtime/Program.h"
#include <cstdio>

namespace mlir::gpulsp::runtime {

struct Launch;
struct Thread;

class Trace {
public:
  explicit Trace(const char *path);

  void launch(const Launch &launch);
  /// `value` is what a plain store writes.
  void access(const Thread &thread, const AccessInfo &access,
              const char *address, bool isShared, const char *value);
  void fence(const Thread &thread, uint32_t flags);
  /// Numbers the meeting, if it is still 0.
  void arrive(const Thread &thread, uint64_t &meeting);
  void leave(const Thread &thread, uint64_t meeting);
  void add(const Thread &thread, const std::string &event);

private:
  std::FILE *file;
  uint64_t numMeetings = 0;
};

/// Null unless the environment asks for one.
extern Trace *const trace;

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_TRACE_H
