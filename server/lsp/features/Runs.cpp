//===- Runs.cpp - mlir-gpu.run and its results ----------------------------===//

#include "server/ide/Markup.h"
#include "server/ide/run/Extract.h"
#include "server/ide/run/RunMarks.h"
#include "server/lsp/Children.h"
#include "server/lsp/features/Features.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include <map>

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr size_t maxOutputBytes = 1 << 20;
/// On top of the program's timeout.
static constexpr Seconds timeToCompile{120};

namespace {
/// A file's latest run.
struct Run {
  RunMarks marks;
  /// Pending until the run ends.
  Reply reply;
  std::string progressToken;
  bool showsProgress = false;
  /// The output and the report, in the order in which they came.
  std::string transcript;
  /// How much of it the client has been sent.
  size_t numSent = 0;
  Child child;
};

class Runs : public Feature {
public:
  explicit Runs(Session &session);

  void addInlayHints(const OpenFile &file, TextRange range,
                     std::vector<InlayHint> &hints) override;
  void didChange(OpenFile &file, TextChange change) override {
    if (Run *run = find(file))
      run->marks.follow(change);
  }
  void addFindings(const OpenFile &file,
                   std::vector<Finding> &findings) override;
  void addLenses(const OpenFile &file, std::vector<Lens> &lenses) override;
  void willClose(OpenFile &file) override { forget(file); }

private:
  Run *find(const OpenFile &file) {
    auto found = runs.find(&file);
    return found == runs.end() ? nullptr : &found->second;
  }
  void forget(OpenFile &file);
  void start(FileRequest &request);
  void beginProgress(OpenFile &file);
  void notifyProgress(const Run &run, json::Object value);
  void append(OpenFile &file, const std::string &text);
  void finish(OpenFile &file, const ChildResult &result);
  void respond(Run &run, const ChildResult &result,
               std::optional<std::string> transcriptUri = {});
  bool clientShowsOutput() const {
    return session.supports("experimental.mlirGpuRunOutput");
  }

  Session &session;
  Children children{session, 4};
  std::map<const OpenFile *, Run> runs;
  unsigned numRuns = 0;
};
} // namespace

Runs::Runs(Session &session) : session(session) {
  session.onCommand(commands::run,
                    [this](FileRequest &request) { start(request); });
  auto cancel = [this](json::Object &params) {
    for (auto &[file, run] : runs)
      if (run.reply.isPending() && (params["id"] == run.reply.getId() ||
                                    params["token"] == run.progressToken))
        run.child.cancel();
  };
  session.onNotification("$/cancelRequest", cancel);
  session.onNotification("window/workDoneProgress/cancel", cancel);
}

static std::string summarize(const ChildResult &result) {
  if (result.end.kind == ProcessEnd::Kind::Cancelled)
    return "The run was cancelled.";
  auto isError = [](const Event &e) { return e.kind == Event::Kind::Error; };
  std::string device;
  for (const Event &event : result.events)
    if (event.kind == Event::Kind::Device)
      device = event.message +
               (event.label.empty() ? "" : " (" + event.label + ")") + ": ";
  if (result.end.succeeded())
    return device + "done.";
  // The last error is the one that ended the run, if one did.
  size_t count = llvm::count_if(result.events, isError);
  if (count < 2)
    return device + result.getError();
  return device + countOf(count, "error") + "; the last: " +
         llvm::find_if(llvm::reverse(result.events), isError)->message;
}

void Runs::notifyProgress(const Run &run, json::Object value) {
  if (run.showsProgress)
    session.connection.notify("$/progress",
                              json::Object{{"token", run.progressToken},
                                           {"value", std::move(value)}});
}

void Runs::forget(OpenFile &file) {
  if (Run *run = find(file); run && run->reply.isPending()) {
    append(file, summarize(ChildResult()) + "\n");
    respond(*run, ChildResult());
  }
  runs.erase(&file);
}

void Runs::beginProgress(OpenFile &file) {
  if (!session.supports("window.workDoneProgress"))
    return;
  std::string token = find(file)->progressToken;
  session.connection.call(
      "window/workDoneProgress/create", json::Object{{"token", token}},
      [this, token,
       name = file.getFileName()](llvm::Expected<json::Value> result) {
        if (!result)
          return llvm::consumeError(result.takeError());
        for (auto &[file, run] : runs) {
          if (run.progressToken != token || !run.reply.isPending())
            continue;
          run.showsProgress = true;
          notifyProgress(run, json::Object{{"kind", "begin"},
                                           {"title", "Running " + name},
                                           {"cancellable", true}});
        }
      });
}

void Runs::start(FileRequest &request) {
  OpenFile &file = request.file;
  const ClientSettings &settings = session.settings;
  StringRef device = request.params.getString("on").value_or(settings.runOn);
  if (!ClientSettings::isDevice(device))
    return request.reply.fail("`on` must be auto, gpu or sim",
                              ErrorCode::InvalidParams);
  if (device == "auto" && settings.runOn == "gpu")
    device = settings.runOn;
  std::optional<RunTarget> target = findRunTarget(request.query);
  std::optional<Extract> extract;
  if (target)
    extract.emplace(Extract::forRun(file.document, *target));
  Children::Task task = {
      .arguments = {"run", ("--on=" + device).str(),
                    "--name=" + file.getFileName(),
                    "--timeout=" + std::to_string(settings.timeout.count())},
      // Without a target, the child says why there is none.
      .text = extract ? extract->getText() : file.document.getText().str(),
      .timeout = settings.timeout > Seconds(0)
                     ? std::optional(settings.timeout + timeToCompile)
                     : std::nullopt,
      .maxOutputBytes = maxOutputBytes,
      .onEnd = [this,
                &file](const ChildResult &result) { finish(file, result); },
      .onText = [this, &file](const std::string &text) { append(file, text); },
      .onSilence =
          [this, &file] {
            append(file, "Compiling " + file.getFileName() + " ...\n");
          }};
  for (StringRef code : settings.disabledCodes)
    task.arguments.push_back(("--disable=" + code).str());
  if (!settings.launcher.empty() && device != "sim")
    task.arguments.push_back("--launcher=" + settings.launcher);

  forget(file);
  Offset entry = target ? target->start : request.query.cursor;
  runs.emplace(&file,
               Run{.marks = RunMarks(request.query,
                                     extract ? extract->getCode()
                                             : std::vector<TextRange>(),
                                     entry),
                   .reply = std::move(request.reply),
                   .progressToken = "mlir-gpu.run/" + llvm::utostr(++numRuns),
                   .child = children.start(file, entry, std::move(task))});
  beginProgress(file);
}

/// Without a last character whose other bytes are still to come.
static StringRef dropPartialCharacter(StringRef text) {
  for (size_t size = 1; size <= std::min<size_t>(text.size(), 3); ++size)
    if (llvm::getNumBytesForUTF8(text[text.size() - size]) > size)
      return text.drop_back(size);
  return text;
}

void Runs::append(OpenFile &file, const std::string &text) {
  Run &run = *find(file);
  run.transcript += text;
  if (!clientShowsOutput())
    return;
  StringRef piece =
      dropPartialCharacter(StringRef(run.transcript).substr(run.numSent));
  run.numSent += piece.size();
  session.connection.notify(
      "mlir-gpu/runOutput",
      json::Object{{"uri", file.uri}, {"text", json::fixUTF8(piece)}});
}

void Runs::respond(Run &run, const ChildResult &result,
                   std::optional<std::string> transcriptUri) {
  bool isCancelled = result.end.kind == ProcessEnd::Kind::Cancelled;
  json::Object answer{
      {"status", result.end.succeeded() ? "succeeded"
                 : isCancelled          ? "cancelled"
                                        : "failed"},
      {"message", summarize(result)},
      {"output", json::fixUTF8(result.output)},
      {"transcript", json::fixUTF8(std::exchange(run.transcript, {}))}};
  if (transcriptUri)
    answer["uri"] = *transcriptUri;
  notifyProgress(run, json::Object{{"kind", "end"}});
  run.reply.send(std::move(answer));
}

void Runs::finish(OpenFile &file, const ChildResult &result) {
  Run &run = *find(file);
  std::string summary = summarize(result);
  bool isCancelled = result.end.kind == ProcessEnd::Kind::Cancelled;
  if (result.isTruncated)
    append(file, "\nOnly the first MiB of the output is shown.\n");
  if (result.end.kind != ProcessEnd::Kind::Exited)
    append(file, summary + "\n");
  run.marks.place(isCancelled ? ArrayRef<Event>() : ArrayRef(result.events));

  std::optional<std::string> uri;
  if (!clientShowsOutput() && !isCancelled) {
    PreviewFolder &folder = session.previewFolder;
    uri = llvm::expectedToOptional(
        folder.write(folder.makeName(file.getFileName(), "run", "txt"),
                     json::fixUTF8(run.transcript)));
    if (uri)
      session.showDocument(*uri, "The run's output");
    session.showMessage(result.end.succeeded() ? Session::MessageType::Info
                                               : Session::MessageType::Error,
                        summary);
  }
  respond(run, result, uri);
  file.isDirty = true;
  session.requestRefresh("codeLens");
  session.requestRefresh("inlayHint");
}

void Runs::addFindings(const OpenFile &file, std::vector<Finding> &findings) {
  Run *run = find(file);
  if (!run)
    return;
  run->marks.compare(file.document, session.settings);
  run->marks.addFindings(findings);
}

void Runs::addLenses(const OpenFile &file, std::vector<Lens> &lenses) {
  if (Run *run = find(file))
    for (const RunMarks::Mark &time : run->marks.getMarks(Event::Kind::Time))
      lenses.push_back({time.range, time.event.label,
                        *getRunActions(time.range.begin).front().command});
}

void Runs::addInlayHints(const OpenFile &file, TextRange range,
                         std::vector<InlayHint> &hints) {
  Run *run = find(file);
  if (!run)
    return;
  for (const RunMarks::Mark &mark : run->marks.getMarks(Event::Kind::Traffic)) {
    Offset end = file.document.getBuffer().getLineAt(mark.range.begin).end;
    if (!mark.event.label.empty() && range.touches(end))
      hints.push_back({.position = end,
                       .label = mark.event.label,
                       .tooltip = mark.event.message});
  }
}

void gpulsp::serveRuns(Session &session) { session.addFeature<Runs>(); }
