//===- ExtractTest.cpp - What a compiling child is given ------------------===//

#include "server/ide/run/Extract.h"
#include "server/ide/run/RunTarget.h"
#include "test/unit/Fixture.h"
#include "test/unit/RandomProgram.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static Extract extractKernel(const File &file, StringRef needle) {
  Query query = file.at(needle);
  return Extract::forPreview(query, findKernel(query));
}

/// The ops that the kernel repeats and the values that it takes, as written.
static std::vector<std::string> describeCaptures(const File &file,
                                                 LineColumn place) {
  const TextBuffer &buffer = file.document.getBuffer();
  Query query(file.document, file.settings,
              buffer.getOffset(place, Encoding::Utf8) + 1);
  gpu::LaunchOp launch = query.findLaunch();
  if (!launch)
    return {"no launch"};
  std::vector<std::string> parts = {
      buffer[query.unit->getText(launch).range].str()};
  Captures captures = analyzeCaptures(launch.getBody(), SinkPolicy::Arithmetic);
  for (Operation *op : captures.sunk)
    parts.push_back(buffer[query.unit->getText(op).range].str());
  for (mlir::Value value : captures.arguments)
    parts.push_back(query.unit->spell(value) +
                    query.unit->spell(value.getType()));
  return parts;
}

TEST(Extract, IsValidAndHasTheSameKernelInTheSamePlace) {
  size_t numThinned = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    File file(generateProgram(seed),
              {.hugeUnitSize = seed % 3 ? 0U : 1U << 20});
    for (const Unit &unit : file.document.getChunkAt(0).getUnits()) {
      for (const OpText &launch : unit.getLaunches()) {
        Query query(file.document, file.settings, launch.name.begin);
        File extract(Extract::forPreview(query, launch.op).getText());
        ASSERT_THAT(getReadErrors(extract.document), IsEmpty())
            << extract.getText().str();
        LineColumn place =
            query.buffer.getPosition(launch.name.begin, Encoding::Utf8);
        ASSERT_EQ(describeCaptures(extract, place),
                  describeCaptures(file, place));
        numThinned +=
            !extract.getText().contains(query.buffer[unit.getRange()]);
      }
    }
  }
  EXPECT_GT(numThinned, 20U);
}

TEST(Extract, EndsAChainOfTokens) {
  std::string async = "gpu.launch async [%t0]" + launchHeader.substr(10);
  File file(withLaunch("",
                       "%t0 = gpu.wait async\n%t1 = " + async +
                           " {\ngpu.printf \"first\"\ngpu.terminator\n}\n"
                           "%t2 = gpu.launch async [%t1]" +
                           launchHeader.substr(10) +
                           " {\ngpu.printf \"second\"\ngpu.terminator\n}",
                       "gpu.printf \"third\""),
            {.hugeUnitSize = 0});
  std::string text = extractKernel(file, "\"second").getText();
  EXPECT_THAT(text,
              AllOf(HasSubstr("second"), HasSubstr("%t1 = gpu.wait async"),
                    Not(HasSubstr("first")), Not(HasSubstr("third"))));
  EXPECT_THAT(File(text).getFindings(), IsEmpty());
}

TEST(Extract, ForARunHasTheEntryItsArgumentsAndAllErrors) {
  File file("// gpu-run: n=1\n" + withLaunch("%n: index", "", "", "other") +
            "// gpu-run: n=2\n\n" + withLaunch("%n: index", "", "", "wanted") +
            "func.func @broken() { oops }");
  EXPECT_THAT(Extract::forRun(file.document, *findRunTarget(file.at("@wanted")))
                  .getText(),
              AllOf(HasSubstr("n=2"), HasSubstr("oops"), Not(HasSubstr("n=1")),
                    Not(HasSubstr("@other"))));
}

TEST(Extract, HasAHashThatFollowsOnlyTheCodeOfTheKernel) {
  File file("func.func @callee() {\n gpu.printf \"a\"\n return\n}\n" +
            withLaunch("", "", "gpu.printf \"b\"", "other") +
            withLaunch("%n: index", "", "func.call @callee() : () -> ()"));
  auto hash = [&] {
    Query query = file.at("func.call");
    return extractKernel(file, "func.call")
        .hash(query.unit->getText(query.findLaunch()).name.begin);
  };
  uint64_t before = hash();
  file.edit("\"b\"", "\"c\"\n");
  file.edit("%n: index", "%m: index // A comment.\n");
  EXPECT_EQ(hash(), before);
  file.edit("\"a\"", "\"d\"");
  EXPECT_NE(hash(), before);
}
