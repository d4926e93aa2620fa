//===- LaunchHoverTest.cpp - Hover and lens on launches -------------------===//

#include "server/ide/Lenses.h"
#include "server/ide/hover/Hover.h"
#include "test/unit/Fixture.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static std::string hoverOnLaunch(const File &file, StringRef needle,
                                 MarkupKind kind = MarkupKind::PlainText) {
  std::optional<Hover> found = getHover(file.at(needle, 1));
  return found ? found->contents.render(kind) : "";
}

TEST(LaunchHover, ShowsSizesArgumentsSunkOpsAndCopies) {
  File file(readCase("matmul-and-reduction"));
  EXPECT_THAT(hoverOnLaunch(file, "gpu.launch"),
              StartsWith(R"(gpu.launch becomes @work_kernel::@work_kernel

5 arguments (184 bytes)

- %ktiles: index (8 bytes): it is too costly to repeat in every thread (arith.divui)
- %A: memref<?x?xf32> (56 bytes): it is an argument of the function
- %B: memref<?x?xf32> (56 bytes): it is an argument of the function
- %alpha: f32 (4 bytes): it is an argument of the function
- %C: memref<?x?xf32> (56 bytes): it is an argument of the function

Sizes

- Grid: %gn × %gm × 1
- Block: 16 × 16 × 1 = 256 threads
- Total threads: 256 × %gn × %gm
- Shared memory: 2048 bytes static

Sunk into the kernel: %tile, %c0, %c1, %zero

Copied into its module: nothing)"));
  EXPECT_THAT(hoverOnLaunch(file, "blocks(%bx, %by, %bz) in (%gx = %nb",
                            MarkupKind::Markdown),
              AllOf(HasSubstr("- `%v: memref<?xf32>` (40 bytes)"),
                    HasSubstr("**Copied into its module:** `@scale`")));
}

TEST(LaunchHover, KeepsTheUsersTextAsText) {
  std::string name = "@\"`[x](command:evil)` | <b>\"";
  File file("memref.global " + name + " : memref<1xi8> = dense<0>\n" +
            withLaunch("", "%h = memref.get_global " + name + " : memref<1xi8>",
                       "%g = memref.get_global " + name + " : memref<1xi8>"));
  EXPECT_THAT(hoverOnLaunch(file, "gpu.launch", MarkupKind::Markdown),
              HasSubstr(R"(\@"\`\[x\](command:evil)\` \| \<b\>")"));
  EXPECT_EQ(
      Phrase().code("a`|").render(MarkupKind::Markdown, /*isInTable=*/true),
      "`` a`\\| ``");
}

TEST(LaunchHover, LensSumsItUp) {
  File file(readCase("matmul-and-reduction"));
  std::vector<std::string> titles;
  for (const Lens &lens : getLenses(file.document, file.settings, 0))
    titles.push_back(lens.title);
  EXPECT_THAT(titles,
              IsSupersetOf({"Preview outlined kernel", "Outline this launch"}));
  EXPECT_THAT(titles, Contains(StartsWith(
                          "grid %gn×%gm×1 · block 16×16×1 · shared 2048 bytes "
                          "static · 5 arguments (184 bytes)")));
}

TEST(LaunchHover, KnowsTheVendorsIdsToo) {
  File file(withLaunch("", "", "%t = nvvm.read.ptx.sreg.tid.y : i32"));
  EXPECT_THAT(hoverOnLaunch(file, "%t ="), HasSubstr("%t: thread y, always 0"));
}

TEST(SymbolHover, HasTheSignatureWithoutTheBody) {
  File file("func.func @f() attributes {a} { // why\n  return\n}");
  EXPECT_THAT(hoverOnLaunch(file, "@f"),
              StartsWith("func.func @f() attributes {a}\n"));
}

static std::string withConfig(const std::string &parameters) {
  return "func.func private @f() attributes {cuf.launch_config = "
         "#cuf.launch_config<" +
         parameters + ">}";
}

TEST(LaunchConfig, HoverExplainsEachAxis) {
  File file(readCase("cuf-launch-config"));
  for (const char *place :
       {"cuf.launch_config =", "#cuf.launch_config<", "\"nb\""})
    EXPECT_THAT(hoverOnLaunch(file, place), HasSubstr(R"(3 dimensions

!$cuf kernel do(3) <<<(8, nb, *), ...>>>

Axis  Grid  Meaning
x     8     8 blocks, fixed
y     nb    as many blocks as the variable nb holds at the launch
z     *     chosen by the compiler, to cover the loop

The compiler chooses the grid's size in z.)"));
}

TEST(LaunchConfig, HoverWorksThroughAnAliasAndInBrokenText) {
  File file("#c = #cuf.launch_config<dims = 1 : i64,\n grid = [\"*\"]>\n"
            "func.func @f() attributes {cuf.launch_config = #c} { oops }");
  for (const char *place : {"#c =", "grid", "#c}"})
    EXPECT_THAT(hoverOnLaunch(file, place),
                HasSubstr("!$cuf kernel do(1) <<<*, ...>>>"));
}

TEST(LaunchConfig, ReportsContradictions) {
  const std::pair<const char *, const char *> cases[] = {
      {R"(dims = 2 : i64, grid = ["64"])",
       "dims is 2, but the grid has 1 entry"},
      {R"(dims = 4 : i64, grid = ["1", "1", "1", "1"])",
       "1, 2 or 3 dimensions"},
      {R"(dims = 1 : i64, grid = ["n+1"])", "the grid entry \"n+1\" is not"},
      {R"(dims = 1 : i64, grid = [""])", "the grid entry \"\" is not"},
      {R"(dims = 1 : i64, grid = [64])", "the grid entry 64 : i64 is not"}};
  for (auto [parameters, message] : cases)
    EXPECT_THAT(
        File(withConfig(parameters)).getFindings(),
        ElementsAre(AllOf(StartsWith("launch-config '#cuf.launch_config<"),
                          HasSubstr(message))));
  EXPECT_THAT(
      File(withConfig(R"(dims = 2 : i64, grid = ["64", "*"])")).getFindings(),
      IsEmpty());
}
