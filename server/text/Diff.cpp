//===- Diff.cpp - The places where two texts differ -----------------------===//
//
// Patience diff: the lines that both texts have just once are paired first. The
// first lines of launches are all alike, so a line is told by its block too.
//
//===----------------------------------------------------------------------===//

#include "server/text/Diff.h"
#include "server/text/TextBuffer.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
struct Line {
  /// Without the white space around it.
  StringRef text;
  /// Of its text, and of that with the lines that are indented under it.
  uint64_t hash, hashWithBlock;

  bool operator==(const Line &other) const { return text == other.text; }
};
} // namespace

using Lines = ArrayRef<Line>;
using LinePair = std::pair<const Line *, const Line *>;

static std::vector<Line> splitLines(StringRef text) {
  std::vector<Line> lines;
  // The indentation and the number of each line whose block goes on.
  SmallVector<std::pair<size_t, size_t>> open;
  auto closeFrom = [&](size_t indentation) {
    while (!open.empty() && open.back().first >= indentation) {
      uint64_t closed = lines[open.pop_back_val().second].hashWithBlock;
      if (!open.empty()) {
        uint64_t &outer = lines[open.back().second].hashWithBlock;
        outer = llvm::hash_combine(outer, closed);
      }
    }
  };
  for (StringRef rest; !(rest = text.ltrim()).empty();) {
    StringRef space = text.drop_back(rest.size());
    size_t indentation = space.size() - space.rtrim(" \t").size();
    StringRef line = rest.take_front(rest.find_first_of("\r\n")).rtrim();
    closeFrom(indentation);
    open.emplace_back(indentation, lines.size());
    uint64_t hash = llvm::xxh3_64bits(line);
    lines.push_back({line, hash, hash});
    text = rest.drop_front(line.size());
  }
  closeFrom(0);
  return lines;
}

/// The most lines that each side has just once, and in the same order.
static std::vector<LinePair> findAnchors(Lines before, Lines after,
                                         uint64_t Line::*key) {
  struct Count {
    unsigned before = 0, after = 0;
    const Line *inAfter = nullptr;
  };
  DenseMap<uint64_t, Count> counts;
  for (const Line &line : before)
    ++counts[line.*key].before;
  for (const Line &line : after) {
    Count &count = counts[line.*key];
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
  for (const Line &line : before) {
    const Count &count = counts[line.*key];
    if (count.before != 1 || count.after != 1 || *count.inAfter != line)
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
    for (uint64_t Line::*key : {&Line::hashWithBlock, &Line::hash})
      if (anchors.empty())
        anchors = findAnchors(before, after, key);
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

static SmallVector<Hunk, 1> findHunks(StringRef before, StringRef after) {
  SmallVector<Hunk, 1> hunks;
  auto add = [&](StringRef old, StringRef now) {
    if (old == now)
      return;
    TextChange change = findChange(old, now);
    hunks.push_back({change.before.shifted(old.data() - before.data()),
                     TextRange{change.before.begin, change.newEnd}.shifted(
                         now.data() - after.data())});
  };
  std::vector<Line> oldLines = splitLines(before), newLines = splitLines(after);
  std::vector<LinePair> pairs;
  pairLines(oldLines, newLines, /*depth=*/0, pairs);
  llvm::sort(pairs);
  const char *oldDone = before.begin(), *newDone = after.begin();
  auto addUpTo = [&](const char *old, const char *now) {
    add(StringRef(oldDone, old - oldDone), StringRef(newDone, now - newDone));
  };
  for (auto [old, now] : pairs) {
    addUpTo(old->text.begin(), now->text.begin());
    oldDone = old->text.end();
    newDone = now->text.end();
  }
  addUpTo(before.end(), after.end());
  return hunks;
}

Difference gpulsp::findDifference(StringRef old, TextRange range,
                                  StringRef text) {
  // Clients replace a line, or all the text, to change one character of it.
  TextChange change = findChange(range.in(old), text);
  TextRange removed = change.before.shifted(range.begin);
  StringRef added = text.slice(change.before.begin, change.newEnd);
  if (removed.empty() && added.empty())
    return {};
  unsigned numWithLines = removed.in(old).contains('\n') + added.contains('\n');
  if (!numWithLines || range.empty() || text.empty()) {
    auto end = static_cast<Offset>(removed.begin + added.size());
    return {{{removed, {removed.begin, end}}}, added.str()};
  }

  // In text as repetitive as IR, the ends that look unchanged may have moved.
  // That holds outside the range too if it comes from a reload, which both
  // removes and adds lines.
  TextRange limit =
      numWithLines == 2 ? TextRange{0, static_cast<Offset>(old.size())} : range;
  Offset reach = std::max<Offset>(removed.size(), added.size()) + 4096;
  TextRange window = {removed.begin -
                          std::min(removed.begin - limit.begin, reach),
                      removed.end + std::min(limit.end - removed.end, reach)};
  std::string now = (old.slice(window.begin, removed.begin) + added +
                     old.slice(removed.end, window.end))
                        .str();
  SmallVector<Hunk, 1> hunks = findHunks(window.in(old), now);
  now = StringRef(now)
            .slice(hunks.front().after.begin, hunks.back().after.end)
            .str();
  for (Hunk &hunk : hunks)
    hunk = {hunk.before.shifted(window.begin),
            hunk.after.shifted(window.begin)};
  return {std::move(hunks), std::move(now)};
}
