//===- PreviewsTest.cpp - The source lines of a preview -------------------===//

#include "test/run/Examples.h"

using namespace mlir::gpulsp::test;
using namespace testing;
using llvm::StringRef;

/// The source line of the first line with `needle` in a preview of saxpy.
static int findSource(const std::string &flag, StringRef needle) {
  std::string text = readExample("saxpy");
  ToolResult run =
      runTool({GPULSP_SERVER, "preview", "-", "--format=json", flag, "--line",
               std::to_string(findLine(text, "gpu.launch"))},
              text);
  EXPECT_EQ(run.status, 0) << run.errors;
  Json listing = Json::parse(run.output);
  StringRef code = listing["text"].get_ref<std::string &>();
  EXPECT_EQ(listing["sourceLines"].size(), code.count('\n'));
  return listing["sourceLines"].at(
      code.take_front(code.find(needle)).count('\n'));
}

TEST(Previews, MapTheMultiplicationToItsSource) {
  int line = findLine(readExample("saxpy"), "arith.mulf");
  EXPECT_EQ(findSource("--stage=nvvm", "llvm.fmul"), line);
  EXPECT_EQ(findSource("--stage=llvm", "fmul"), line);
  EXPECT_EQ(findSource("--stage=ptx", "mul.rn.f32"), line);
  EXPECT_EQ(findSource("--passes=convert-arith-to-llvm", "llvm.fmul"), line);
}

TEST(Previews, MapMachineCodeToItsSource) {
  std::string found = runTool({GPULSP_SERVER, "doctor"}, "").output;
  if (StringRef(found).contains("ptxas: missing") ||
      StringRef(found).contains("nvdisasm: missing"))
    GTEST_SKIP() << "needs ptxas and nvdisasm: scripts/install-cuda";
  EXPECT_EQ(findSource("--stage=sass", "FMUL"),
            findLine(readExample("saxpy"), "arith.mulf"));
}
