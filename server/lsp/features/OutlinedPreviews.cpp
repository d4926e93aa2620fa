//===- OutlinedPreviews.cpp - Previews of outlined kernels ----------------===//

#include "server/ide/LivePreview.h"
#include "server/lsp/features/Previews.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LSP/Logging.h"
#include <list>
#include <map>

using namespace mlir;
using namespace mlir::gpulsp;

/// A file's previews that are kept for when their launches stop parsing.
static constexpr size_t maxKernelWatches = 32;

namespace {

struct KernelWatch {
  LivePreview preview;
  /// Set once it has been shown as a file, which is then kept up to date.
  std::string fileName;
  std::string written;
};

class OutlinedPreviews : public Previewer {
public:
  explicit OutlinedPreviews(Session &session) : session(session) {}

  void answer(FileRequest &request) override;
  void show(FileRequest &request) override;
  void didChange(OpenFile &file, TextChange change) override {
    for (KernelWatch &watch : watches[&file])
      watch.preview.follow(change);
  }
  void didUpdate(OpenFile &file) override;
  void willClose(OpenFile &file) override { watches.erase(&file); }

private:
  /// The up-to-date watch on the launch at the cursor, or else a stale one.
  KernelWatch *findWatch(const FileRequest &request);

  Session &session;
  /// The most recently asked for come first.
  std::map<const OpenFile *, std::list<KernelWatch>> watches;
};

} // namespace

KernelWatch *OutlinedPreviews::findWatch(const FileRequest &request) {
  const Query &query = request.query;
  std::list<KernelWatch> &list = watches[&request.file];
  Operation *launch = query.findOp(hasPreview);
  if (!launch) {
    if (query.unit && query.unit->isValid() &&
        !query.unit->getLayout().isModule())
      return nullptr;
    TextRange line = query.buffer.getLineAt(query.cursor);
    for (KernelWatch &watch : list) {
      TextRange range = watch.preview.getRange();
      if (range.begin > line.end || range.end < line.begin)
        continue;
      watch.preview.refresh(query.document, query.settings);
      return &watch;
    }
    return nullptr;
  }

  Offset start = query.chunk->getUnit(launch)->getText(launch).range.begin;
  auto known = llvm::find_if(list, [&](const KernelWatch &watch) {
    return watch.preview.getRange().begin == start;
  });
  if (known == list.end()) {
    list.push_front({LivePreview(query, launch)});
  } else {
    known->preview.show(query, launch);
    list.splice(list.begin(), list, known);
  }
  size_t count = 0;
  list.remove_if([&](const KernelWatch &watch) {
    return ++count > maxKernelWatches && watch.fileName.empty();
  });
  return &list.front();
}

void OutlinedPreviews::answer(FileRequest &request) {
  KernelWatch *watch = findWatch(request);
  if (!watch)
    return sendNoPreview(request, "launch");

  const Preview &preview = watch->preview.get();
  PreviewAnswer result = {.stage = outlinedStage,
                          .text = preview.text,
                          .isStale = watch->preview.isStale(),
                          .range = watch->preview.getRange(),
                          .whyStale = watch->preview.getWhyStale()};
  if (preview.refusal)
    result.error = preview.refusal->message;
  for (Preview::Link link : preview.links)
    result.links.push_back(
        {link.previewLine, request.query.buffer.getLine(link.source)});
  result.send(request.reply, request.file);
}

/// The text of a preview's file.
static std::string render(const OpenFile &file, const LivePreview &live) {
  const TextBuffer &buffer = file.document.getBuffer();
  std::string state =
      live.isStale()
          ? ("Stale: " + live.getWhyStale() + ". Its last good preview").str()
          : "Live preview";
  return llvm::formatv("// {0}, of {1}:{2}{3}{4}", state, file.getFileName(),
                       buffer.getLine(live.getRange().begin) + 1,
                       buffer.getLineEnding(live.getRange().begin),
                       live.get().text);
}

void OutlinedPreviews::show(FileRequest &request) {
  KernelWatch *watch = findWatch(request);
  if (!watch)
    return failForLack(request, "launch");
  if (watch->fileName.empty())
    watch->fileName = session.previewFolder.makeName(request.file.getFileName(),
                                                     outlinedStage, "mlir");
  watch->written = render(request.file, watch->preview);
  llvm::Expected<std::string> uri =
      session.previewFolder.write(watch->fileName, watch->written);
  if (!uri)
    return request.reply.fail(uri.takeError());

  session.showDocument(*uri, "The live preview");
  request.reply.send(json::Object{{"uri", *uri}});
}

void OutlinedPreviews::didUpdate(OpenFile &file) {
  for (KernelWatch &watch : watches[&file]) {
    // The one asked for last is where the user is typing, and so is the one
    // whose last good state will be wanted.
    if (watch.fileName.empty() && &watch != &watches[&file].front())
      continue;
    watch.preview.refresh(file.document, session.settings);
    if (watch.fileName.empty())
      continue;
    std::string text = render(file, watch.preview);
    if (std::exchange(watch.written, text) == text)
      continue;
    if (llvm::Error error =
            session.previewFolder.write(watch.fileName, text).takeError())
      llvm::lsp::Logger::error("{0}", llvm::toString(std::move(error)));
  }
}

Previewer &gpulsp::serveOutlinedPreviews(Session &session) {
  return session.addFeature<OutlinedPreviews>();
}
