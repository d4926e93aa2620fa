//===- LivePreview.cpp - A preview that follows its launch ----------------===//

#include "server/ide/LivePreview.h"

using namespace mlir;
using namespace mlir::gpulsp;

void LivePreview::show(const Query &query, Operation *launch) {
  Preview fresh = previewKernel(query, launch);
  range = query.chunk->getUnit(launch)->getText(launch).range;
  whyStale.clear();
  if (fresh.isForBrokenText && !preview.text.empty() && !preview.refusal)
    whyStale = "another function that matters to it has an error";
  else
    preview = std::move(fresh);
}

void LivePreview::follow(TextChange change) {
  range = change.follow(range);
  for (Preview::Link &link : preview.links)
    link.source = change.follow(link.source);
}

void LivePreview::refresh(const Document &document, const Settings &settings) {
  whyStale = "the launch has an error";
  // The end is the fallback: a change at the start may have swallowed others.
  for (Offset anchor : {range.begin, range.end}) {
    Query query(document, settings, anchor);
    if (!query.unit || !query.unit->isValid() ||
        query.unit->getLayout().isModule())
      continue;
    whyStale = "the launch is no longer there";
    // An undo of its deletion puts the launch back just before the range.
    std::optional<OpText> around = query.unit->getOpAt(anchor);
    if (around && hasPreview(around->op) &&
        (around->range.begin == anchor || around->range.end == anchor))
      return show(query, around->op);
    for (const OpText &text : query.unit->getOpsIn(range))
      if (hasPreview(text.op))
        return show(query, text.op);
  }
  // One change may span a deletion above and an edit below, which leaves the
  // range where it was and the launch a little before it.
  if (Query query(document, settings, range.begin); !range.empty())
    if (gpu::LaunchOp launch = query.findLaunch())
      show(query, launch);
}
