//===- Children.h - Work that the command line does -----------------------===//
//
// Lowering and users' programs can crash or hang, so the server has them done
// by a child: its own executable, with the editor's text on standard input.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_LSP_CHILDREN_H
#define GPULSP_SERVER_LSP_CHILDREN_H

#include "server/device/Process.h"
#include "server/lsp/Session.h"
#include "server/runtime/Event.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>

namespace mlir::gpulsp {

struct ChildResult {
  /// Standard output, and what of standard error is no event.
  std::string output, otherErrors;
  /// Whether more was printed than is kept.
  bool isTruncated = false;
  std::vector<Event> events;
  ProcessEnd end{ProcessEnd::Kind::Cancelled};

  /// Why it did not succeed.
  std::string getError() const;
};

/// A child that is waiting or running. Dropping it stops the child, and its
/// callbacks are then not called.
class Child {
public:
  Child() = default;
  Child(Child &&) = default;
  Child &operator=(Child &&other) {
    Child dropped(std::move(*this));
    state = std::move(other.state);
    return *this;
  }
  ~Child() {
    if (state)
      state->isCancelled = state->isDropped = true;
  }

  explicit operator bool() const { return bool(state); }
  /// Stops the child, but still reports how it ended.
  void cancel() { state->isCancelled = true; }

private:
  friend class Children;
  struct State {
    std::atomic<bool> isCancelled = false, isDropped = false;
  };
  std::shared_ptr<State> state;
};

/// Must outlive each `Child` that it starts.
class Children {
public:
  struct Task {
    /// The subcommand, then flags other than the shared ones.
    std::vector<std::string> arguments;
    /// The file, or as much of it as is needed.
    std::string text;
    std::optional<Seconds> timeout = Seconds(60);
    size_t maxOutputBytes = size_t(64) << 20;
    /// These are called on the server's thread.
    std::function<void(ChildResult)> onEnd;
    /// Receives the output and the report as text, piece by piece.
    std::function<void(std::string)> onText;
    /// Called if its first second has passed without any text.
    std::function<void()> onSilence;
  };

  Children(Session &session, unsigned maxAtOnce)
      : session(session), pool(llvm::hardware_concurrency(maxAtOnce)) {}

  /// Runs `task` for the line of `place` in `file`.
  [[nodiscard]] Child start(const OpenFile &file, Offset place, Task task);

private:
  Session &session;
  llvm::StdThreadPool pool;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_LSP_CHILDREN_H
