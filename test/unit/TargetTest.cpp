//===- TargetTest.cpp - The target of a module ----------------------------===//

#include "test/unit/Fixture.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

/// The chip that a module with `chips` gets on a GPU, or else the error.
static std::string resolveForGpu(unsigned capability,
                                 std::vector<std::string> chips) {
  for (std::string &chip : chips)
    chip = "#nvvm.target<chip = \"" + chip + "\">";
  File file("gpu.module @m [" + llvm::join(chips, ", ") + "] {\n}\n");
  TargetChoice choice;
  choice.preferGpu(capability);
  ModuleTarget target =
      resolveTarget(&file.at("@m").chunk->getRoot().front(), choice, {});
  return target.error.empty() ? target.chip->name.str() : target.error;
}

TEST(Targets, AGpuGetsItsOwnChipUnlessTheModuleNamesOne) {
  EXPECT_EQ(resolveForGpu(86, {"sm_50"}), "sm_86");
  EXPECT_EQ(resolveForGpu(103, {"sm_50"}), "sm_103a");
  EXPECT_EQ(resolveForGpu(130, {"sm_50"}), "sm_121");
  EXPECT_EQ(resolveForGpu(103, {"sm_80"}), "sm_80");
  EXPECT_EQ(resolveForGpu(103, {"sm_100f"}), "sm_100f");
  EXPECT_EQ(resolveForGpu(103, {"sm_80", "sm_90", "sm_100a", "sm_120"}),
            "sm_90");
  EXPECT_THAT(resolveForGpu(103, {"sm_100a"}), HasSubstr("cannot run"));
  EXPECT_THAT(resolveForGpu(120, {"sm_100f"}), HasSubstr("cannot run"));
  EXPECT_THAT(resolveForGpu(80, {"sm_90"}), HasSubstr("(sm_80) cannot run"));
}

TEST(Targets, AnOpThatTheChipLacksGetsOneFindingThatFollowsEdits) {
  File file(R"(gpu.module @m [#nvvm.target<chip = "sm_90">] {
  gpu.func @k() kernel {
    nvvm.griddepcontrol wait
    gpu.return
  }
})");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("sm_90", "sm_80");
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("unsupported-op")));
  file.edit("griddepcontrol wait", "cluster.wait");
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("verify")));
  file.edit("\">", "\", verifyTarget = false>");
  EXPECT_THAT(file.getFindings(), IsEmpty());
}
