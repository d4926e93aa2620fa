//===- ResourceLenses.cpp - Registers and occupancy -----------------------===//
//
// These lenses are sent without a title, so only the kernels whose lenses the
// editor resolves, which are those on screen, are compiled.
//
//===----------------------------------------------------------------------===//

#include "server/device/Listing.h"
#include "server/device/Toolkit.h"
#include "server/ide/run/Extract.h"
#include "server/ide/run/RunTarget.h"
#include "server/lsp/Children.h"
#include "server/lsp/features/Features.h"
#include <list>

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr size_t maxCached = 4096;

namespace {
/// A lens that waits for its title.
struct Pending {
  OpenFile *file;
  TextRange range;
  uint64_t key;
  Reply reply;
  Child child;
};

class ResourceLenses : public Feature {
public:
  explicit ResourceLenses(Session &session);

  void resolve(FileRequest &request);
  void didChange(OpenFile &file, TextChange) override { abandon(file); }
  void willClose(OpenFile &file) override { abandon(file); }

private:
  void abandon(OpenFile &file);

  Session &session;
  Children children{session, 1};
  std::list<Pending> pending;
  DenseMap<uint64_t, std::string> titles;
};
} // namespace

ResourceLenses::ResourceLenses(Session &session) : session(session) {
  // Otherwise the lenses on screen wait for all that were scrolled past.
  session.onNotification("$/cancelRequest", [this](json::Object &params) {
    pending.remove_if(
        [&](Pending &lens) { return lens.reply.cancelIfNamed(params); });
  });
}

void ResourceLenses::abandon(OpenFile &file) {
  pending.remove_if([&](Pending &lens) {
    if (lens.file == &file)
      lens.reply.fail("the text has changed", ErrorCode::ContentModified);
    return lens.file == &file;
  });
}

static void answer(Pending &lens, const std::string &title) {
  lens.reply.write([&](json::OStream &out) {
    lens.file->writeLens(
        out, {lens.range,
              title,
              {commands::preview, lens.range.begin, {{"stage", "ptx"}}}});
  });
}

void ResourceLenses::resolve(FileRequest &request) {
  Operation *kernel = findKernel(request.query);
  if (!kernel)
    return request.reply.fail("the kernel is no longer there",
                              ErrorCode::ContentModified);
  TextRange name = request.query.chunk->getUnit(kernel)->getText(kernel).name;
  Extract extract = Extract::forPreview(request.query, kernel);
  uint64_t key =
      llvm::hash_combine(extract.hash(name.begin),
                         llvm::hash_combine_range(session.settings.getFlags()));
  Pending lens = {&request.file, name, key, std::move(request.reply)};
  if (auto known = titles.find(lens.key); known != titles.end())
    return answer(lens, known->second);
  if (llvm::Error error = findInToolkit(ToolkitPart::Ptxas).takeError())
    return answer(lens, "No register count: " + toString(std::move(error)));

  auto entry = pending.insert(pending.end(), std::move(lens));
  entry->child = children.start(
      request.file, entry->range.begin,
      {.arguments = {"preview", "--stage=resources", "--refuse-script"},
       .text = extract.getText(),
       .onEnd = [this, entry](const ChildResult &result) {
         if (std::optional<Listing> listing =
                 Listing::fromJson(result.output)) {
           if (titles.size() == maxCached)
             titles.clear();
           answer(*entry,
                  titles[entry->key] = StringRef(listing->text).rtrim());
         } else {
           answer(*entry, "No register count: " + result.getError());
         }
         pending.erase(entry);
       }});
}

Session::FileHandler gpulsp::serveResourceLenses(Session &session) {
  return std::bind_front(&ResourceLenses::resolve,
                         &session.addFeature<ResourceLenses>());
}
