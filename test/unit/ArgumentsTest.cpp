//===- ArgumentsTest.cpp - Why values are kernel arguments ----------------===//

#include "server/ide/actions/Actions.h"
#include "test/unit/ApplyAction.h"
#include "test/unit/Fixture.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

/// A launch that uses the index `%v`, which `host` defines.
static std::string capture(const std::string &host) {
  return "func.func private @next() -> index\n" +
         withLaunch("%m: memref<?xindex>, %n: index", host,
                    "memref.store %v, %m[%tx] : memref<?xindex>");
}

TEST(Arguments, GivesTheRealReason) {
  const std::pair<std::string, std::string> reasons[] = {
      {"%v = memref.load %m[%one] : memref<?xindex>",
       "it reads memory (memref.load)"},
      {"%v = func.call @next() : () -> index",
       "it may have side effects (func.call)"},
      {"%v = scf.execute_region -> index {\n memref.store %n, %m[%n] : "
       "memref<?xindex>\n scf.yield %n : index }",
       "it has side effects (scf.execute_region)"},
      {"%v = arith.divui %n, %one : index",
       "it is too costly to repeat in every thread (arith.divui)"},
      {"%v = arith.addi %n, %one : index",
       "it needs %n, which would become a new argument"},
      {"%v = \"toy.make\"() : () -> index",
       "its op is not registered and may have side effects (toy.make)"},
      {"%v = gpu.thread_id x",
       "it depends on where it is computed (gpu.thread_id)"},
  };
  for (const auto &[host, reason] : reasons)
    EXPECT_THAT(File(capture(host)).getFindings(),
                ElementsAre("unsinkable-argument '%v': %v must be a kernel "
                            "argument: " +
                            reason));
}

TEST(Arguments, ReportsPlainInputsOnlyOnRequest) {
  File file(withLaunch("%n: index", "%m = gpu.alloc () : memref<4xindex>",
                       "memref.store %n, %m[%tx] : memref<4xindex>"));
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.settings.reportsInputs = true;
  file.document.forgetChecks();
  EXPECT_THAT(file.getFindings(),
              ElementsAre(HasSubstr("%n must be a kernel argument: it is an "
                                    "argument of the function"),
                          HasSubstr("it is a buffer (gpu.alloc)")));
}

TEST(Arguments, MarksTheFirstUseInTheBodyAndWalksTheChain) {
  File file(capture("%a = memref.load %m[%one] : memref<?xindex>\n"
                    "%b = arith.addi %a, %one : index\n"
                    "%v = arith.muli %b, %b : index"));
  file.edit("%gx = %one", "%gx = %v");
  std::vector<Finding> findings = getDiagnostics(file.document, file.settings);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].range.begin, file.find("%v, %m[%tx]").begin);

  std::vector<std::pair<Offset, std::string>> chain;
  for (const Finding::Related &note : findings[0].related)
    chain.emplace_back(note.range.begin, note.message);
  EXPECT_THAT(chain,
              ElementsAre(Pair(file.find("%v =").begin, HasSubstr("needs %b")),
                          Pair(file.find("%b =").begin, HasSubstr("needs %a")),
                          Pair(file.find("%a =").begin,
                               "%a: it reads memory (memref.load)")));
}

TEST(Arguments, NamesAResultByItsNumber) {
  File file("func.func private @two() -> (index, index)\n" +
            withLaunch("%m: memref<?xindex>",
                       "%pair:2 = func.call @two() : () -> (index, index)",
                       "memref.store %pair#1, %m[%tx] : memref<?xindex>"));
  EXPECT_THAT(
      file.getFindings(),
      ElementsAre(StartsWith("unsinkable-argument '%pair#1': %pair#1 must")));
}

TEST(Arguments, SaysWhenOnlyTheSettingKeepsAValue) {
  File file(readCase("sink-addi-stays-argument"));
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.settings.sink = SinkPolicy::Upstream;
  file.document.forgetChecks();
  EXPECT_THAT(file.getFindings(),
              ElementsAre(EndsWith(
                  "the sink setting upstream does not move arith.addi")));
}

TEST(Arguments, Cases) {
  StringRef code = "unsinkable-argument";
  EXPECT_THAT(
      File(readCase("matmul-and-reduction")).getFindings(code),
      ElementsAre(AllOf(HasSubstr("%ktiles must"), HasSubstr("too costly"))));
  EXPECT_THAT(File(readCase("sink-big-tensor-constant")).getFindings(code),
              ElementsAre(HasSubstr("it is a large constant")));
  EXPECT_THAT(File(readCase("sink-cycle-in-graph-region")).getFindings(code),
              ElementsAre(HasSubstr(
                  "%a must be a kernel argument: it depends on itself")));
  EXPECT_THAT(File(readCase("sink-host-function-pointer")).getFindings(code),
              ElementsAre(HasSubstr("it is an address")));
  EXPECT_THAT(
      File(readCase("tensor-and-function-captured"))
          .getFindings("invalid-argument"),
      ElementsAre(HasSubstr("%t is a tensor"), HasSubstr("%f is a function")));
}

TEST(Arguments, SinksAChainOfAnyLength) {
  std::string host = "%v0 = arith.constant 0 : index\n";
  for (int i = 1; i <= 50000; ++i)
    host +=
        llvm::formatv("%v{0} = arith.addi %v{1}, %v{1} : index\n", i, i - 1);
  File file(capture(host + "%v = arith.addi %v50000, %one : index"));
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(Arguments, PublishesThoseNearestTheLastEdit) {
  std::string text;
  for (int i = 0; i < 300; ++i)
    text += withLaunch(
        "%m: memref<?xindex>", "%v = memref.load %m[%one] : memref<?xindex>",
        "memref.store %v, %m[%tx] : memref<?xindex>", "f" + std::to_string(i));
  File file(text);
  EXPECT_EQ(file.getFindings().size(), 300U);
  std::vector<Finding> published =
      getDiagnostics(file.document, file.settings, text.size());
  ASSERT_EQ(published.size(), 200U);
  EXPECT_GT(published.front().range.begin, file.find("@f100(").begin);
  EXPECT_THAT(published.back().message, HasSubstr("100 more like this"));
}

static std::optional<CodeAction> findSinkAnyway(const Query &query) {
  for (CodeAction &action : getActions(query, {query.cursor, query.cursor}))
    if (StringRef(action.title).starts_with("Sink anyway"))
      return std::move(action);
  return std::nullopt;
}

TEST(SinkAnyway, MovesAnOpThatOnlyTheLaunchUses) {
  File file(capture("%v = arith.divui %n, %one : index // rounded down"));
  file.edit("memref.store %v, %m[%tx]", "memref.store %v, %m[%n]");
  Query query = file.at("%v, %m");
  std::optional<CodeAction> action = findSinkAnyway(query);
  ASSERT_TRUE(action);
  EXPECT_EQ(action->title, "Sink anyway: %v (kernel arguments: 3 → 2)");
  File after(applyEdits(file.getText(), llvm::cantFail(action->getEdits())));
  EXPECT_THAT(after.getText().str(),
              HasSubstr(": index\n  " + launchHeader +
                        " {\n    %v = arith.divui %n, %one : index // rounded "
                        "down\n    memref.store %v,"));
  EXPECT_THAT(after.getFindings(), IsEmpty());
}

TEST(SinkAnyway, CopiesAnOpThatTheHostUsesToo) {
  File file(capture("%v = arith.divui %n, %one : index\n"
                    "  %v_0 = arith.addi %v, %v : index"));
  Query query = file.at("%v, %m");
  std::optional<CodeAction> action = findSinkAnyway(query);
  ASSERT_TRUE(action);
  EXPECT_THAT(action->title, EndsWith("2 → 2)"));
  File after(applyEdits(file.getText(), llvm::cantFail(action->getEdits())));
  EXPECT_THAT(
      after.getText().str(),
      HasSubstr("%v_1 = arith.divui %n, %one : index\n    memref.store %v_1,"));
  EXPECT_THAT(after.getFindings(), IsEmpty());
}

TEST(SinkAnyway, IsNotOfferedWhereItWouldChangeTheMeaning) {
  for (const char *host :
       {"%v = memref.load %m[%one] : memref<?xindex>",
        "%v = func.call @next() : () -> index", "%v = gpu.thread_id x"}) {
    File file(capture(host));
    EXPECT_FALSE(findSinkAnyway(file.at("%v, %m"))) << host;
  }
}

TEST(SinkAnyway, IsNotOfferedWhereAnOperandWouldBeAnotherValue) {
  std::string text = capture("cf.br ^later\n^launch:");
  text.insert(text.rfind('}'),
              "^later:\n  %tx = func.call @next() : () -> index\n"
              "  %v = arith.divui %tx, %tx : index\n  cf.br ^launch\n");
  File file(text);
  EXPECT_THAT(file.getFindings(), ElementsAre(HasSubstr("too costly")));
  EXPECT_FALSE(findSinkAnyway(file.at("%v, %m")));
}

TEST(SinkAnyway, LeavesWhatReadsAnUnrankedMemRefOnTheHost) {
  File file(readCase("editor/sink-unranked-dim"));
  EXPECT_FALSE(applyAction(file, "%n : index to", "Sink anyway"));
  file.edit("%v = arith", "%r = memref.rank %u : memref<*xi32>\n%v = arith");
  EXPECT_THAT(file.getFindings("unsinkable-argument"),
              ElementsAre(HasSubstr("%n must be a kernel argument: it reads")));
}

TEST(SinkAnyway, TakesTheCommentsOfAnOpThatMoves) {
  File file(withLaunch("%n: index",
                       "// Far.\n\n  // One.\n  // Two.\n"
                       "  %half = arith.divui %n, %n : index // Beside.",
                       "gpu.printf \"%lld\", %half : index"));
  ASSERT_TRUE(applyAction(file, "%half : index", "Sink anyway"));
  EXPECT_THAT(file.getText().str(),
              HasSubstr("// Far.\n\n  " + launchHeader +
                        " {\n    // One.\n    // Two.\n"
                        "    %half = arith.divui %n, %n : index // Beside.\n"));
}
