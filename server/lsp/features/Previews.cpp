//===- Previews.cpp - mlir-gpu/preview and mlir-gpu.preview ---------------===//

#include "server/lsp/features/Previews.h"
#include "passes/Lowering/Entry.h"
#include "server/ide/KernelPreview.h"
#include "server/ide/NearestKernel.h"
#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

StringRef gpulsp::getStage(const FileRequest &request) {
  if (std::optional<StringRef> stage = request.params.getString("stage"))
    return *stage;
  return request.params.getString("passes") ? "passes" : outlinedStage;
}

void gpulsp::failForLack(FileRequest &request, StringRef what) {
  if (std::optional<std::string> cause = describeBrokenFunction(request.query))
    return request.reply.fail("cannot preview this " + what + ": " + *cause);
  request.reply.fail("there is no " + what + " to preview here");
}

void gpulsp::sendNoPreview(FileRequest &request, StringRef what) {
  if (request.params.getBoolean("nearest") == true)
    return failForLack(request, what);
  request.reply.send(nullptr);
}

/// A pipeline is shown for any place, so it has no nearest.
static FileRequest toSubject(FileRequest &request) {
  StringRef stage = getStage(request);
  if (stage == "passes")
    return request;
  return request.toNearest([&](Operation *op) {
    return stage == outlinedStage
               ? hasPreview(op)
               : isa<gpu::LaunchOp>(op) || isGpuFuncKernel(op);
  });
}

void PreviewAnswer::send(Reply &reply, const OpenFile &file) const {
  reply.writeObject([&](json::OStream &out) {
    out.attribute("text", text);
    out.attribute("stale", isStale);
    out.attribute("stage", stage);
    out.attribute("version", file.version);
    file.writeRange(out, "range", range);
    for (auto [key, value] : {std::pair("error", error),
                              {"whyStale", whyStale},
                              {"passes", passes}})
      if (!value.empty())
        out.attribute(key, value);
    out.attributeArray("lineMap", [&] {
      for (Link link : links)
        out.object([&] {
          out.attribute("preview", link.previewLine);
          out.attribute("source", link.sourceLine);
        });
    });
  });
}

void gpulsp::servePreviews(Session &session) {
  auto choose = [&outlined = serveOutlinedPreviews(session),
                 &compiled = serveStagePreviews(session)](
                    const FileRequest &request) -> Previewer & {
    return getStage(request) == outlinedStage ? outlined : compiled;
  };
  session.onPlaceRequest("mlir-gpu/preview", [choose](FileRequest &asked) {
    FileRequest request = toSubject(asked);
    choose(request).answer(request);
  });
  session.onCommand(commands::preview, [choose](FileRequest &asked) {
    FileRequest request = toSubject(asked);
    choose(request).show(request);
  });
}
