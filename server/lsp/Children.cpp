//===- Children.cpp - Work that the command line does ---------------------===//

#include "server/lsp/Children.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

std::string ChildResult::getError() const {
  for (const Event &event : events)
    if (event.kind == Event::Kind::Error)
      return (event.line ? "line " + llvm::utostr(event.line) + ": " : "") +
             event.message;
  StringRef first = StringRef(otherErrors).trim().split('\n').first;
  if (end.kind != ProcessEnd::Kind::Exited || first.empty())
    return "it " + end.describe();
  first.consume_front("mlir-gpu-lsp: error: ");
  return first.str();
}

namespace {
/// Gathers what a child prints, up to a limit for each kind.
class Collector {
public:
  Collector(std::string fileName, size_t limit,
            function_ref<void(std::string)> onText)
      : fileName(std::move(fileName)), limit(limit), onText(onText) {}

  void addOutput(StringRef text) { keep(result.output, text); }

  void addErrors(StringRef text) {
    partialLine += text;
    StringRef rest = partialLine;
    for (size_t end; (end = rest.find('\n')) != StringRef::npos;) {
      addLine(rest.take_front(end + 1));
      rest = rest.drop_front(end + 1);
    }
    partialLine = rest.take_front(limit).str();
  }

  ChildResult finish(llvm::Expected<ProcessEnd> end) {
    keep(result.otherErrors, partialLine);
    if (end) {
      result.end = *end;
    } else {
      result.end = {ProcessEnd::Kind::Exited, 127};
      keep(result.otherErrors, toString(end.takeError()));
    }
    result.otherErrors = json::fixUTF8(result.otherErrors);
    return std::move(result);
  }

private:
  void keep(std::string &kept, StringRef text) {
    StringRef part = text.take_front(limit - kept.size());
    result.isTruncated |= part.size() < text.size();
    kept += part;
    if (!part.empty())
      onText(part.str());
  }

  void addLine(StringRef line) {
    std::optional<Event> event =
        line.starts_with("{") ? Event::fromJson(line) : std::nullopt;
    if (!event)
      return keep(result.otherErrors, line);
    // An editor has no flag to ask for the totals with.
    std::string text = event->toText(
        fileName, /*showsAllTraffic=*/event->kind == Event::Kind::Totals);
    // A kernel can make any number of notes, but only so many of the rest.
    if (event->kind == Event::Kind::Note)
      return keep(result.otherErrors, text + "\n");
    if (!text.empty())
      onText(text + "\n");
    result.events.push_back(std::move(*event));
  }

  std::string fileName;
  size_t limit;
  function_ref<void(std::string)> onText;
  std::string partialLine;
  ChildResult result;
};
} // namespace

Child Children::start(const OpenFile &file, Offset place, Task task) {
  // This path still works after the executable has been replaced by a build.
  std::vector<std::string> command = {"/proc/self/exe"};
  llvm::append_range(command, task.arguments);
  llvm::append_range(command, session.childFlags);
  llvm::append_range(command, session.settings.getFlags());
  llvm::append_values(
      command, "-", "--format=json",
      "--line=" + llvm::utostr(file.document.getBuffer().getLine(place) + 1));

  Child child;
  child.state = std::make_shared<Child::State>();
  pool.async([&connection = session.connection, state = child.state, command,
              name = file.getFileName(), task = std::move(task)] {
    auto post = [&](const auto &callback, auto... arguments) {
      if (callback)
        connection.post(
            [state, callback, ... arguments = std::move(arguments)] {
              if (!state->isDropped)
                callback(arguments...);
            });
    };
    bool isSilent = true;
    auto onText = [&](std::string piece) {
      isSilent = false;
      post(task.onText, piece);
    };
    auto poll = [&, start = std::chrono::steady_clock::now()] {
      if (std::chrono::steady_clock::now() - start > Seconds(1) &&
          std::exchange(isSilent, false))
        post(task.onSilence);
      return state->isCancelled.load();
    };
    Collector collector(name, task.maxOutputBytes, onText);
    if (state->isCancelled)
      return post(task.onEnd, ChildResult());
    post(task.onEnd,
         collector.finish(runProcess(
             {.command = command,
              .input = task.text,
              .onOutput = [&](StringRef part) { collector.addOutput(part); },
              .onErrors = [&](StringRef part) { collector.addErrors(part); },
              .timeout = task.timeout,
              .isCancelled = poll,
              // The child needs time to stop its own child.
              .grace = Seconds(3)})));
  });
  return child;
}
