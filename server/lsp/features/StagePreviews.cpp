//===- StagePreviews.cpp - Previews that need compiling -------------------===//

#include "server/device/Listing.h"
#include "server/ide/run/Extract.h"
#include "server/ide/run/RunLine.h"
#include "server/ide/run/RunTarget.h"
#include "server/lsp/Children.h"
#include "server/lsp/features/Previews.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LSP/Logging.h"
#include <list>

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr size_t maxStageWatches = 16;

namespace {
struct StageInfo {
  StringRef name, extension, comment;
};
constexpr StageInfo stages[] = {
    {"nvvm", "mlir", "//"},   {"llvm", "ll", ";"},
    {"ptx", "ptx", "//"},     {"sass", "sass", "//"},
    {"passes", "mlir", "//"}, {"resources", "txt", "#"}};

/// What a request asks for, besides the place.
struct StageChoice {
  const StageInfo *stage;
  /// The pipeline is that of the RUN line that starts here, or else `passes`,
  /// or else that of the settings.
  std::optional<Offset> runLine;
  std::string passes;
  bool refusesScript = false;

  /// As it is now. Empty if there is none.
  std::string getPipeline(const TextBuffer &buffer,
                          const Settings &settings) const;
  bool operator==(const StageChoice &) const = default;
};

/// One stage of one kernel or function, followed through edits.
struct StageWatch {
  OpenFile *file;
  StageChoice choice;
  /// Of its op, or empty for a whole chunk; `place` is on the op's first line.
  TextRange range;
  Offset place;

  /// The last good one, and why there is no newer.
  Listing listing;
  std::string error;
  /// The one that `listing` or `error` comes from.
  std::string pipeline;
  /// Whether those, or `child`, are for the present text and settings.
  bool isCurrent = false;
  Child child;
  /// Requests for its text, and commands to show it.
  std::list<Reply> waiting, toShow;
  /// Set once it has been shown as a file, which is then kept up to date.
  std::string fileName;
};

class StagePreviews : public Previewer {
public:
  explicit StagePreviews(Session &session);

  void answer(FileRequest &request) override;
  void show(FileRequest &request) override;
  void didChange(OpenFile &file, TextChange change) override;
  void didUpdate(OpenFile &file) override;
  void willClose(OpenFile &file) override;

private:
  StageWatch *findWatch(const FileRequest &request, const StageChoice &choice);
  void refresh(StageWatch &watch);
  void publish(StageWatch &watch);
  llvm::Expected<std::string> writeFile(const StageWatch &watch);

  Session &session;
  Children children{session, 2};
  /// The most recently asked for come first.
  std::list<StageWatch> watches;
};
} // namespace

StagePreviews::StagePreviews(Session &session) : session(session) {
  session.onNotification("$/cancelRequest", [this](json::Object &params) {
    for (StageWatch &watch : watches)
      watch.waiting.remove_if(
          [&](Reply &reply) { return reply.cancelIfNamed(params); });
  });
}

std::string StageChoice::getPipeline(const TextBuffer &buffer,
                                     const Settings &settings) const {
  if (stage->name != "passes")
    return "";
  if (!runLine)
    return passes.empty() ? settings.passes : passes;
  return readRunLinePasses(buffer, buffer.getLine(*runLine));
}

/// Fails the request if it returns nothing.
static std::optional<StageChoice> readChoice(FileRequest &request) {
  StringRef name = getStage(request);
  const StageInfo *stage = llvm::find_if(
      stages, [&](const StageInfo &known) { return known.name == name; });
  if (stage == std::end(stages)) {
    request.reply.fail("unknown stage '" + name + "'",
                       ErrorCode::InvalidParams);
    return std::nullopt;
  }
  const json::Object &params = request.params;
  StageChoice choice = {.stage = stage,
                        .refusesScript =
                            params.getBoolean("refuseScript") == true};
  const Query &query = request.query;
  const json::Object *other = params.getObject("runLine");
  if (other && request.file.readPosition(other->get("position")))
    choice.runLine =
        request.file
            .follow(*other->get("position"),
                    other->getInteger("version").value_or(request.file.version))
            .first;
  else if (params.getString("runLine") == "here")
    choice.runLine = query.cursor;
  if (choice.runLine)
    choice.runLine = query.buffer.getLineAt(*choice.runLine).begin;
  else
    choice.passes = params.getString("passes").value_or("");
  if (name == "passes" && !choice.runLine && choice.passes.empty() &&
      request.query.settings.passes.empty()) {
    request.reply.fail("set mlir-gpu.passes to a pipeline",
                       ErrorCode::InvalidParams);
    return std::nullopt;
  }
  return choice;
}

static Operation *findSubject(const Query &query, const StageInfo &stage) {
  return stage.name == "passes" ? findFunction(query) : findKernel(query);
}

StageWatch *StagePreviews::findWatch(const FileRequest &request,
                                     const StageChoice &choice) {
  const Query &query = request.query;
  bool takesPasses = choice.stage->name == "passes";
  Operation *op = findSubject(query, *choice.stage);
  TextRange line = query.buffer.getLineAt(query.cursor), range;
  if (op)
    range = query.chunk->getUnit(op)->getText(op).range;
  // While its text does not parse, a watch is found by where it was.
  bool isBroken = !op && query.unit && !query.unit->isValid();
  auto known = llvm::find_if(watches, [&](const StageWatch &watch) {
    if (watch.file != &request.file || watch.choice != choice)
      return false;
    if (isBroken)
      return watch.range.begin <= line.end && line.begin <= watch.range.end;
    return watch.place == (op ? range.begin : line.begin);
  });
  if (known != watches.end()) {
    watches.splice(watches.begin(), watches, known);
  } else if (op || takesPasses) {
    watches.push_front(
        {&request.file, choice, range, op ? range.begin : line.begin});
  } else {
    return nullptr;
  }
  size_t count = 0;
  watches.remove_if([&](const StageWatch &watch) {
    return ++count > maxStageWatches && watch.fileName.empty() &&
           watch.waiting.empty();
  });
  return &watches.front();
}

void StagePreviews::didChange(OpenFile &file, TextChange change) {
  for (StageWatch &watch : watches) {
    if (watch.file != &file)
      continue;
    watch.place = change.follow(watch.place);
    if (watch.choice.runLine)
      watch.choice.runLine = change.follow(*watch.choice.runLine);
    if (!watch.range.empty())
      watch.range = change.follow(watch.range);
    watch.child = {};
  }
}

void StagePreviews::didUpdate(OpenFile &file) {
  for (StageWatch &watch : watches) {
    if (watch.file != &file)
      continue;
    watch.isCurrent = false;
    if (!watch.fileName.empty() || !watch.waiting.empty())
      refresh(watch);
  }
}

void StagePreviews::willClose(OpenFile &file) {
  watches.remove_if([&](StageWatch &watch) {
    if (watch.file != &file)
      return false;
    for (Reply &reply : llvm::concat<Reply>(watch.waiting, watch.toShow))
      reply.fail("the file is closed", ErrorCode::ContentModified);
    return true;
  });
}

void StagePreviews::refresh(StageWatch &watch) {
  if (std::exchange(watch.isCurrent, true)) {
    if (!watch.child)
      publish(watch);
    return;
  }
  const StageChoice &choice = watch.choice;
  watch.pipeline =
      choice.getPipeline(watch.file->document.getBuffer(), session.settings);
  if (choice.stage->name == "passes" && watch.pipeline.empty()) {
    watch.error = choice.runLine ? "the RUN line has no passes any more"
                                 : "mlir-gpu.passes is empty";
    watch.child = {};
    return publish(watch);
  }
  std::vector<std::string> arguments = {
      "preview", watch.pipeline.empty()
                     ? ("--stage=" + choice.stage->name).str()
                     : "--passes=" + watch.pipeline};
  if (choice.refusesScript)
    arguments.emplace_back("--refuse-script");
  Query query(watch.file->document, session.settings, watch.place);
  Operation *subject = findSubject(query, *watch.choice.stage);
  watch.child =
      children.start(*watch.file, watch.place,
                     {.arguments = std::move(arguments),
                      .text = Extract::forPreview(query, subject).getText(),
                      .onEnd = [this, &watch](const ChildResult &result) {
                        std::optional<Listing> listing =
                            Listing::fromJson(result.output);
                        watch.error = listing ? "" : result.getError();
                        if (listing)
                          watch.listing = std::move(*listing);
                        watch.child = {};
                        publish(watch);
                      }});
}

static PreviewAnswer getAnswer(const StageWatch &watch) {
  PreviewAnswer answer = {
      .stage = watch.choice.stage->name,
      .text = watch.listing.text,
      .isStale = !watch.error.empty(),
      .range = {watch.place, std::max(watch.place, watch.range.end)},
      .error = watch.error,
      .whyStale = watch.error,
      .passes = watch.pipeline};
  // The lines of a stale listing are those of an older text.
  if (!answer.isStale)
    for (auto [line, source] : llvm::enumerate(watch.listing.sourceLines))
      if (source)
        answer.links.push_back({static_cast<unsigned>(line), source - 1});
  return answer;
}

void StagePreviews::publish(StageWatch &watch) {
  for (Reply &reply : std::exchange(watch.waiting, {}))
    getAnswer(watch).send(reply, *watch.file);
  if (watch.fileName.empty())
    return;
  std::list<Reply> toShow = std::exchange(watch.toShow, {});
  llvm::Expected<std::string> uri = writeFile(watch);
  if (!uri) {
    std::string why = toString(uri.takeError());
    for (Reply &reply : toShow)
      reply.fail(why);
    return llvm::lsp::Logger::error("{0}", why);
  }
  if (!toShow.empty())
    session.showDocument(*uri, "The live preview");
  for (Reply &reply : toShow)
    reply.send(json::Object{{"uri", *uri}});
}

llvm::Expected<std::string> StagePreviews::writeFile(const StageWatch &watch) {
  std::string state =
      watch.error.empty() ? "Live preview" : "Stale: " + watch.error;
  if (!watch.pipeline.empty())
    state += (watch.error.empty() ? " after " : "; the pipeline is ") +
             watch.pipeline;
  unsigned line = watch.file->document.getBuffer().getLine(watch.place) + 1;
  llvm::replace(state, '\n', ' ');
  return session.previewFolder.write(
      watch.fileName,
      llvm::formatv("{0} {1}:{2}: {3}\n{4}", watch.choice.stage->comment,
                    watch.file->getFileName(), line, state, watch.listing.text)
          .str());
}

void StagePreviews::answer(FileRequest &request) {
  std::optional<StageChoice> choice = readChoice(request);
  if (!choice)
    return;
  StageWatch *watch = findWatch(request, *choice);
  if (!watch)
    return sendNoPreview(request, "kernel");
  watch->waiting.push_back(std::move(request.reply));
  refresh(*watch);
}

void StagePreviews::show(FileRequest &request) {
  std::optional<StageChoice> choice = readChoice(request);
  if (!choice)
    return;
  StageWatch *watch = findWatch(request, *choice);
  if (!watch)
    return failForLack(request, "kernel");
  if (watch->fileName.empty())
    watch->fileName = session.previewFolder.makeName(
        request.file.getFileName(), watch->choice.stage->name,
        watch->choice.stage->extension);
  watch->toShow.push_back(std::move(request.reply));
  refresh(*watch);
}

Previewer &gpulsp::serveStagePreviews(Session &session) {
  return session.addFeature<StagePreviews>();
}
