//===- DiffTest.cpp - The places where two texts differ -------------------===//

#include "server/text/Diff.h"
#include "test/unit/Fixture.h"
#include <random>

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static SmallVector<Hunk, 1> diffWhole(StringRef before, StringRef after) {
  return findDifference(before, {0, static_cast<Offset>(before.size())}, after)
      .hunks;
}

TEST(Diff, HunksTurnOneTextIntoTheOther) {
  const char *const pieces[] = {"a", "b",  "c",  "d",   "e",
                                " ", "\n", "\n", "\r\n"};
  std::mt19937 random(1);
  auto generate = [&] {
    std::string text;
    for (unsigned count = random() % 40; count--;)
      text += pieces[random() % std::size(pieces)];
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    std::string before = generate(), after = generate();
    TextEdits edits;
    for (Hunk hunk : diffWhole(before, after)) {
      ASSERT_TRUE(edits.empty() || edits.back().range.end <= hunk.before.begin);
      edits.push_back({hunk.before, hunk.after.in(after).str()});
    }
    ASSERT_EQ(applyEdits(before, edits), after) << before;
  }
}

TEST(Diff, TellsFunctionsApartThatDifferOnlyInName) {
  auto function = [](const char *name) { return withLaunch("", "", "", name); };
  std::string before = function("a") + function("b");
  std::string after = "// new\n" + function("z") + before + function("y");
  SmallVector<Hunk, 1> hunks = diffWhole(before, after);
  ASSERT_THAT(hunks, SizeIs(2));
  EXPECT_EQ(hunks[0].before, TextRange());
  EXPECT_THAT(hunks[1].after.in(after).str(), HasSubstr("func.func @y() {"));
  EXPECT_GE(hunks[1].before.begin, before.size() - 1);
}
