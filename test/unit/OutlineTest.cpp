//===- OutlineTest.cpp - The text edit against the pass -------------------===//

#include "passes/Transforms/Outline.h"
#include "server/ide/outline/Outline.h"
#include "server/text/Lexer.h"
#include "test/unit/Oracle.h"
#include "test/unit/RandomProgram.h"
#include <filesystem>

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static std::multiset<std::string> getComments(StringRef text) {
  std::multiset<std::string> comments;
  Lexer lexer(text);
  while (Token token = lexer.nextOrComment())
    if (token.is(TokenKind::Comment))
      comments.insert(token.text.rtrim().str());
  return comments;
}

static SmallVector<gpu::LaunchOp> getLaunches(Operation *root) {
  SmallVector<gpu::LaunchOp> launches;
  root->walk<WalkOrder::PreOrder>(
      [&](gpu::LaunchOp op) { launches.push_back(op); });
  return launches;
}

/// Outlines each launch of `text` alone, and then all, as an edit and with the
/// pass. Returns the number of launches.
static size_t expectEditsMatchPass(const std::string &text, SinkPolicy policy,
                                   Oracle &oracle) {
  File file(text);
  if (!getReadErrors(file.document).empty() || !oracle.parse(text))
    return 0;
  const Chunk &chunk = file.document.getChunkAt(0);
  SmallVector<gpu::LaunchOp> launches = getLaunches(chunk.getRoot());
  for (size_t chosen = 0; chosen <= launches.size() && !launches.empty();
       ++chosen) {
    bool isAll = chosen == launches.size();
    Outlining outlining =
        isAll ? outlineAllLaunches(file.document, policy)
              : outlineLaunch(file.document, chunk, launches[chosen], policy);

    OwningOpRef<ModuleOp> expected = oracle.parse(text);
    SymbolIndex index;
    OutlinePlanner planner(index, policy);
    bool isRefused = false;
    for (auto [i, launch] : llvm::enumerate(getLaunches(*expected)))
      if (isAll || i == chosen)
        isRefused |= planner.add(launch).has_value();
    EXPECT_EQ(isRefused, !outlining.refusals.empty()) << text;
    if (isAll || !isRefused)
      outlineLaunches(planner.getPlans());

    std::string edited = applyEdits(text, outlining.edits);
    OwningOpRef<ModuleOp> actual = oracle.parse(edited);
    EXPECT_TRUE(actual) << oracle.messages << edited;
    if (!actual)
      return 0;
    EXPECT_EQ(print(*actual), print(*expected)) << edited;
    EXPECT_TRUE(std::ranges::includes(getComments(edited), getComments(text)))
        << edited;
    if (StringRef(text).contains("\r\n"))
      EXPECT_EQ(StringRef(edited).count('\n'), StringRef(edited).count("\r\n"));
  }
  return launches.size();
}

TEST(Outline, EditMatchesPassOnCases) {
  Oracle oracle;
  size_t count = 0;
  for (const std::string &name : listCases())
    for (SinkPolicy policy : {SinkPolicy::Arithmetic, SinkPolicy::None})
      count += expectEditsMatchPass(readCase(name), policy, oracle);
  EXPECT_GT(count, 100U);
}

TEST(Outline, TakesOrRefusesOddFiles) {
  Oracle oracle;
  for (bool isRefused : {false, true}) {
    std::string folder = getSourcePath("test/unit/Inputs/") +
                         (isRefused ? "refused" : "outlined");
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
      SCOPED_TRACE(entry.path());
      File file(readFile(entry.path()));
      EXPECT_THAT(file.getFindings("verify"), IsEmpty());
      Outlining outlining =
          outlineAllLaunches(file.document, SinkPolicy::Arithmetic);
      EXPECT_EQ(outlining.edits.empty(), isRefused);
      EXPECT_EQ(outlining.refusals.empty(), !isRefused);
      if (!isRefused)
        EXPECT_GT(expectEditsMatchPass(file.getText().str(),
                                       SinkPolicy::Arithmetic, oracle),
                  0U);
    }
  }
}

TEST(Outline, EditMatchesPassOnRandomLaunches) {
  Oracle oracle;
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    std::string text = generateProgram(seed);
    EXPECT_GT(
        expectEditsMatchPass(text, static_cast<SinkPolicy>(seed % 3), oracle),
        0U)
        << "seed " << seed << "\n"
        << oracle.messages << text;
  }
}

TEST(Outline, EditMatchesPassOnTheCorpus) {
  SKIP_WITHOUT_CORPUS();
  Oracle oracle;
  size_t count = 0;
  for (const CorpusFile &file : listCorpus())
    if (file.numLaunches)
      for (const std::string &chunk : getChunkTexts(readFile(file.path)))
        count += expectEditsMatchPass(chunk, SinkPolicy::Arithmetic, oracle);
  EXPECT_GT(count, 120U);
}

static std::string outlineAt(const std::string &text,
                             StringRef needle = "gpu.launch") {
  File file(text);
  Query query = file.at(needle);
  Outlining outlining = outlineLaunch(
      file.document, *query.chunk, query.findLaunch(), SinkPolicy::Arithmetic);
  return outlining.refusals.empty() ? applyEdits(text, outlining.edits)
                                    : outlining.refusals[0].message;
}

TEST(Outline, KeepsTheAuthorsText) {
  EXPECT_EQ(outlineAt("// RUN: x\r\n"
                      "!buf = memref<4xindex>\r\n"
                      "// Fills it.\r\n"
                      "func.func @fill(%m: !buf) {\r\n"
                      "\t%one = arith.constant 1 : index\r\n"
                      "\t" +
                      launchHeader +
                      " // in the header\r\n"
                      "\t{ // at the brace\r\n"
                      "\t\tmemref.store %one,  %m[%tx] : !buf // spaced\r\n"
                      "\r\n"
                      "\t\tgpu.terminator\r\n"
                      "\t} // after\r\n"
                      "\treturn\r\n"
                      "}"),
            "// RUN: x\r\n"
            "!buf = memref<4xindex>\r\n"
            "module attributes {gpu.container_module} {\r\n"
            "// Fills it.\r\n"
            "func.func @fill(%m: !buf) {\r\n"
            "\t%one = arith.constant 1 : index\r\n"
            "\t// in the header\r\n"
            "\tgpu.launch_func @fill_kernel::@fill_kernel\r\n"
            "\t\t\tblocks in (%one, %one, %one) threads in (%one, %one, %one) "
            "args(%m : !buf) // after\r\n"
            "\treturn\r\n"
            "}\r\n"
            "\r\n"
            "gpu.module @fill_kernel {\r\n"
            "\tgpu.func @fill_kernel(%m: !buf) kernel\r\n"
            "\t\t\tattributes {known_block_size = array<i32: 1, 1, 1>, "
            "known_grid_size = array<i32: 1, 1, 1>} { // at the brace\r\n"
            "\t\t%tx = gpu.thread_id x\r\n"
            "\t\t%one = arith.constant 1 : index\r\n"
            "\t\tmemref.store %one,  %m[%tx] : !buf // spaced\r\n"
            "\r\n"
            "\t\tgpu.return\r\n"
            "\t}\r\n"
            "}\r\n"
            "}");
}

TEST(Outline, KeepsACommentOnItsFunction) {
  for (std::string above :
       {"", "\xEF\xBB\xBF", "// RUN: x\n", "// A file.\n\n", "// -----\n"})
    EXPECT_THAT(outlineAt(above + "// gpu-run: n=1\n" + withLaunch("", "", "")),
                StartsWith(above + "module attributes {gpu.container_module} "
                                   "{\n// gpu-run: n=1\nfunc.func"));
}

TEST(Outline, KeepsTheLocationsOfBuffersAndIds) {
  File file(R"(func.func @f(%n: index) {
    "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0,1,1,1,1,1,1,0,0,0,0>}> ({
    ^bb0(%bx: index loc("id"), %by: index, %bz: index, %tx: index, %ty: index, %tz: index,
         %gx: index, %gy: index, %gz: index, %sx: index, %sy: index, %sz: index,
         %tile: memref<4xindex, affine_map<(i) -> (i)>, 3> loc(fused["a", "b"]), %own: memref<1xi8, 5>):
      memref.store %bx, %tile[%tx] : memref<4xindex, 3>
      gpu.terminator
    }) {workgroup_attributions = 1} : (index, index, index, index, index, index) -> ()
    return
  })");
  std::string edited =
      applyEdits(file.getText(),
                 outlineAllLaunches(file.document, SinkPolicy::None).edits);
  EXPECT_THAT(edited, AllOf(HasSubstr("gpu.block_id x loc(\"id\")"),
                            HasSubstr("3> loc(fused[\"a\", \"b\"]))"),
                            HasSubstr("5>)")));
  EXPECT_TRUE(Oracle().parse(edited)) << edited;
}

TEST(Outline, LeavesTheOtherLaunchAlone) {
  std::string text = readCase("matmul-and-reduction");
  size_t second = text.find("  %len = ");
  EXPECT_THAT(outlineAt(text), HasSubstr(text.substr(second)));
  EXPECT_THAT(outlineAt(text, "%base ="),
              HasSubstr(text.substr(text.find("func.func"),
                                    second - text.find("func.func"))));
}

TEST(Outline, TakesAFileOnOneLine) {
  Oracle oracle;
  std::string text = withLaunch("%m: memref<4xindex>", "",
                                "memref.store %one, %m[%tx] : memref<4xindex>");
  llvm::replace(text, '\n', ' ');
  for (const std::string &file :
       {text, "module{" + text + "}", "#a = 1 " + text + "#b = 2"})
    EXPECT_EQ(expectEditsMatchPass(file, SinkPolicy::Arithmetic, oracle), 1U);
}

TEST(Outline, GivesAnOpTheDialectThatItLoses) {
  Oracle oracle;
  std::string text =
      "func.func private @f()\n" + readCase("deps-without-token-roundtrip");
  text.insert(text.find("gpu.terminator"), "call @f() : () -> ()\n");
  EXPECT_EQ(expectEditsMatchPass(text, SinkPolicy::Arithmetic, oracle), 1U);
}

TEST(Outline, RefusesWhatBrokenTextMightContradict) {
  std::string launch = withLaunch("", "", "func.call @f() : () -> ()");
  EXPECT_THAT(outlineAt("func.func @f() {\n  acme.step\n}\n" + launch),
              HasSubstr("it needs @f, whose text cannot be read"));
  EXPECT_THAT(
      outlineAt("memref.global @g : memref<1xi8> = dense<0>\n"
                "func.func @other() {\n  acme.poke @g\n}\n" +
                withLaunch("", "", "%g = memref.get_global @g : memref<1xi8>")),
      HasSubstr("@g is also used by text that cannot be read"));
}

TEST(Outline, PreviewMapsItsLinesToTheSource) {
  File file(readCase("matmul-and-reduction"));
  Query query = file.at("%base =");
  Preview preview = previewLaunch(file.document, *query.chunk,
                                  query.findLaunch(), SinkPolicy::Arithmetic);
  TextBuffer shown(preview.text);
  std::map<std::string, std::string> sources;
  for (Preview::Link link : preview.links)
    sources[shown[shown.getLineRange(link.previewLine)].trim().str()] =
        query.buffer[query.buffer.getLineAt(link.source)].trim().str();
  for (const char *line : {"%j = arith.minui %i, %last : index",
                           "%last = arith.subi %len, %c1 : index",
                           "%r = arith.mulf %x, %two : f32"})
    EXPECT_EQ(sources[line], line);
  EXPECT_THAT(sources["%tx = gpu.thread_id x"], StartsWith("threads(%tx"));
  EXPECT_EQ(sources["gpu.return"], "gpu.terminator");
}
