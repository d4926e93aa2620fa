//===- Diff.cpp - The places where two texts differ -----------------------===//
//
// Patience diff: the lines that both texts have just once are paired first. In
// IR, those are the names of functions, and what lies between them is all
// alike.
//
//===----------------------------------------------------------------------===//

#include "server/text/Diff.h"
#include "server/text/TextBuffer.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Each without the white space around it.
using Lines = ArrayRef<StringRef>;
using LinePair = std::pair<const StringRef *, const StringRef *>;

static SmallVector<StringRef, 0> splitLines(StringRef text) {
  SmallVector<StringRef, 0> lines;
  while (!(text = text.ltrim()).empty()) {
    lines.push_back(text.take_front(text.find_first_of("\r\n")).rtrim());
    text = text.drop_front(lines.back().size());
  }
  return lines;
}

/// The most lines that each side has just once, and in the same order.
static std::vector<LinePair> findAnchors(Lines before, Lines after) {
  struct Count {
    unsigned before = 0, after = 0;
    const StringRef *inAfter = nullptr;
  };
  DenseMap<StringRef, Count> counts;
  for (StringRef line : before)
    ++counts[line].before;
  for (const StringRef &line : after) {
    Count &count = counts[line];
    ++count.after;
    count.inAfter = &line;
  }

  // A longest increasing subsequence: `ends[n]` is the best end of n + 1 links.
  struct Link {
    LinePair lines;
    int previous;
  };
  std::vector<Link> links;
  std::vector<int> ends;
  for (const StringRef &line : before) {
    const Count &count = counts[line];
    if (count.before != 1 || count.after != 1)
      continue;
    auto end = llvm::partition_point(ends, [&](int link) {
      return links[link].lines.second < count.inAfter;
    });
    links.push_back(
        {{&line, count.inAfter}, end == ends.begin() ? -1 : end[-1]});
    (end == ends.end() ? ends.emplace_back() : *end) = links.size() - 1;
  }
  std::vector<LinePair> anchors;
  for (int link = ends.empty() ? -1 : ends.back(); link >= 0;
       link = links[link].previous)
    anchors.push_back(links[link].lines);
  std::ranges::reverse(anchors);
  return anchors;
}

static void pairEnds(Lines before, Lines after, std::vector<LinePair> &pairs) {
  for (; !before.empty() && !after.empty() && before[0] == after[0];
       before = before.drop_front(), after = after.drop_front())
    pairs.emplace_back(&before.front(), &after.front());
  for (; !before.empty() && !after.empty() && before.back() == after.back();
       before = before.drop_back(), after = after.drop_back())
    pairs.emplace_back(&before.back(), &after.back());
}

/// Adds the lines that correspond to `pairs`, in any order.
static void pairLines(Lines before, Lines after, unsigned depth,
                      std::vector<LinePair> &pairs) {
  // Each level looks at every line once.
  constexpr unsigned maxDepth = 4;
  std::vector<LinePair> anchors;
  if (before != after && depth < maxDepth)
    anchors = findAnchors(before, after);
  if (anchors.empty())
    return pairEnds(before, after, pairs);
  llvm::append_range(pairs, anchors);
  anchors.emplace_back(before.end(), after.end());
  LinePair start = {before.begin(), after.begin()};
  for (LinePair anchor : anchors) {
    pairLines({start.first, anchor.first}, {start.second, anchor.second},
              depth + 1, pairs);
    if (anchor != anchors.back())
      start = {anchor.first + 1, anchor.second + 1};
  }
}

SmallVector<Hunk, 1> gpulsp::findHunks(StringRef before, StringRef after) {
  SmallVector<Hunk, 1> hunks;
  auto add = [&](StringRef old, StringRef now) {
    if (old == now)
      return;
    TextChange change = findChange(old, now);
    hunks.push_back({change.before.shifted(old.data() - before.data()),
                     TextRange{change.before.begin, change.newEnd}.shifted(
                         now.data() - after.data())});
  };
  add(before, after);
  auto hasLines = [](StringRef text) {
    return text.find_first_of("\r\n") != StringRef::npos;
  };
  if (hunks.empty() || !hasLines(hunks[0].before.in(before)) ||
      !hasLines(hunks[0].after.in(after)))
    return hunks;

  SmallVector<StringRef, 0> oldLines = splitLines(before);
  SmallVector<StringRef, 0> newLines = splitLines(after);
  std::vector<LinePair> pairs;
  pairLines(oldLines, newLines, /*depth=*/0, pairs);
  llvm::sort(pairs);
  hunks.clear();
  const char *oldDone = before.begin(), *newDone = after.begin();
  auto addUpTo = [&](const char *old, const char *now) {
    add(StringRef(oldDone, old - oldDone), StringRef(newDone, now - newDone));
  };
  for (auto [old, now] : pairs) {
    addUpTo(old->begin(), now->begin());
    oldDone = old->end();
    newDone = now->end();
  }
  addUpTo(before.end(), after.end());
  return hunks;
}
