//===- LimitsTest.cpp - launch-limit and invalid-argument -----------------===//

#include "test/unit/Fixture.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

namespace {
/// The same launch, as a gpu.launch or as a gpu.launch_func.
struct Launch {
  std::array<int64_t, 3> grid = {1, 1, 1}, block = {1, 1, 1};
  std::optional<std::array<int64_t, 3>> cluster;
  int64_t staticBytes = 0, dynamicBytes = 0;
  std::string targets, kernelAttributes;

  std::string write(bool isOutlined) const;
  std::vector<std::string> check(bool isOutlined, StringRef arch = "") const {
    File file(write(isOutlined));
    file.settings.isTargetChosen = !arch.empty();
    if (!arch.empty())
      file.settings.target = Target::find(arch);
    return file.getFindings();
  }
};
} // namespace

std::string Launch::write(bool isOutlined) const {
  std::string constants =
      llvm::formatv("%bytes = arith.constant {0} : i32\n", dynamicBytes);
  auto sizes = [&](StringRef keyword, std::array<int64_t, 3> values) {
    for (auto [axis, value] : llvm::zip(StringRef("xyz"), values))
      constants += llvm::formatv("%{0}{1} = arith.constant {2} : index\n",
                                 keyword, axis, value);
    return llvm::formatv(isOutlined ? " {0} in (%{0}x, %{0}y, %{0}z)"
                                    : " {0}(%{0}0, %{0}1, %{0}2) in (%{0}3 = "
                                      "%{0}x, %{0}4 = %{0}y, %{0}5 = %{0}z)",
                         keyword)
        .str();
  };
  std::string header = cluster ? sizes("clusters", *cluster) : "";
  header += sizes("blocks", grid);
  header += sizes("threads", block) + " dynamic_shared_memory_size %bytes";
  std::string workgroup = llvm::formatv(
      " workgroup(%w : memref<{0}xi8, #gpu.address_space<workgroup>>)",
      staticBytes);
  return "module attributes {gpu.container_module} {\ngpu.module @dev " +
         targets + " {\n" +
         (isOutlined ? "gpu.func @k()" + workgroup + " kernel attributes {" +
                           kernelAttributes + "} {\ngpu.return\n}\n"
                     : "") +
         "}\nfunc.func @host() {\n" + constants +
         (isOutlined ? "gpu.launch_func @dev::@k" + header
                     : "gpu.launch" + header + " module(@dev)" + workgroup +
                           " {\ngpu.terminator\n}") +
         "\nreturn\n}\n}\n";
}

static auto isLimit(const std::string &words) {
  return ElementsAre(AllOf(StartsWith("launch-limit"), HasSubstr(words)));
}

class Limits : public TestWithParam<bool> {
protected:
  auto check(const Launch &launch, StringRef arch = "") {
    return launch.check(GetParam(), arch);
  }
};
INSTANTIATE_TEST_SUITE_P(InlineAndOutlined, Limits, Bool());

TEST_P(Limits, EachSizeMayReachItsLimitButNotPassIt) {
  EXPECT_THAT(check({.grid = {INT32_MAX, 65535, 65535}, .block = {1024, 1, 1}}),
              IsEmpty());
  EXPECT_THAT(check({.block = {4, 4, 64}}), IsEmpty());
  EXPECT_THAT(check({.block = {1025, 1, 1}}), isLimit("1025 threads"));
  EXPECT_THAT(check({.block = {64, 32, 1}}),
              isLimit("2048 threads (64 × 32 × 1)"));
  EXPECT_THAT(check({.block = {1, 1, 65}}), isLimit("block's z size is 65"));
  EXPECT_THAT(check({.grid = {1, 65536, 1}}),
              isLimit("grid's y size is 65536"));
  EXPECT_THAT(check({.grid = {1ll << 31, 1, 1}}), isLimit("grid's x size"));
  EXPECT_THAT(check({.grid = {1, 0, 1}}), isLimit("y size is 0"));
  EXPECT_THAT(check({.block = {-4, 1, 1}}), isLimit("x size is -4"));
  EXPECT_THAT(check({.block = {INT64_MAX, 2, 2}}), isLimit("at least"));
}

TEST_P(Limits, ClustersDependOnTheTargetAndDivideTheGrid) {
  Launch paired = {.grid = {4, 1, 1}, .cluster = {{2, 1, 1}}};
  EXPECT_THAT(check(paired), IsEmpty());
  EXPECT_THAT(check(paired, "sm_80"), isLimit("sm_80 has no clusters"));
  EXPECT_THAT(check({.grid = {3, 1, 1}, .cluster = {{2, 1, 1}}}),
              isLimit("not a multiple"));
  EXPECT_THAT(check({.grid = {8, 4, 1}, .cluster = {{8, 4, 1}}}),
              isLimit("32 blocks"));
  EXPECT_THAT(check({.cluster = {{0, 1, 1}}}),
              isLimit("cluster's x size is 0"));
}

TEST_P(Limits, SharedMemoryCountsStaticAndDynamicTogether) {
  EXPECT_THAT(check({.staticBytes = 49152, .dynamicBytes = 232448 - 49152}),
              IsEmpty());
  EXPECT_THAT(check({.staticBytes = 49153}), isLimit("49153 bytes of static"));
  EXPECT_THAT(check({.staticBytes = 1024, .dynamicBytes = 231425}),
              isLimit("232449 bytes"));
  EXPECT_THAT(check({.dynamicBytes = 65536}, "sm_75"), IsEmpty());
  EXPECT_THAT(check({.dynamicBytes = 65537}, "sm_75"),
              isLimit("sm_75 allows at most 65536"));
  EXPECT_THAT(check({.dynamicBytes = -1}), isLimit("is -1"));
}

TEST_P(Limits, TheModulesTargetsDecideUnlessOneIsChosen) {
  const std::string old = "#nvvm.target<chip = \"sm_86\">",
                    recent = "#nvvm.target<chip = \"sm_90\">";
  EXPECT_THAT(check({.dynamicBytes = 200000, .targets = "[" + old + "]"}),
              isLimit("sm_86"));
  EXPECT_THAT(check({.dynamicBytes = 200000,
                     .targets = "[" + old + ", " + recent + "]"}),
              IsEmpty());
  EXPECT_THAT(
      check({.dynamicBytes = 200000, .targets = "[" + recent + "]"}, "sm_75"),
      isLimit("sm_75"));
  EXPECT_THAT(
      check({.dynamicBytes = 200000, .targets = "[" + old + "]"}, "sm_90"),
      IsEmpty());
  for (const char *other :
       {"[#rocdl.target]", "[#xevm.target]",
        "attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [], "
        "[]>, #spirv.resource_limits<>>}"})
    EXPECT_THAT(
        check({.block = {1, 1, 128}, .staticBytes = 65536, .targets = other}),
        IsEmpty());
}

TEST(Promises, ALaunchMustKeepWhatItsKernelStates) {
  auto check = [](const char *attributes) {
    return Launch{
        .grid = {2, 1, 1}, .block = {128, 2, 1}, .kernelAttributes = attributes}
        .check(true);
  };
  EXPECT_THAT(check("known_block_size = array<i32: 128, 2, 1>, nvvm.maxntid = "
                    "array<i32: 256>"),
              IsEmpty());
  EXPECT_THAT(check("known_block_size = array<i32: 256, 1, 1>"),
              isLimit("128 × 2 × 1, but the kernel's known_block_size requires "
                      "256 × 1 × 1"));
  EXPECT_THAT(check("known_grid_size = array<i32: 4, 1, 1>"),
              isLimit("known_grid_size"));
  EXPECT_THAT(check("nvvm.maxntid = array<i32: 128>"), isLimit("nvvm.maxntid"));
  EXPECT_THAT(check("nvvm.reqntid = array<i32: 256>"), isLimit("nvvm.reqntid"));
}

TEST(Promises, FollowAnEditOfTheKernelOrOfItsModule) {
  File file(Launch{.block = {2048, 1, 1},
                   .targets = "[#rocdl.target]",
                   .kernelAttributes = "known_grid_size = array<i32: 1, 1, 1>"}
                .write(true));
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("i32: 1,", "i32: 7,");
  EXPECT_THAT(file.getFindings(), isLimit("known_grid_size"));
  file.edit("i32: 7,", "i32: 1,");
  file.edit("rocdl", "nvvm");
  EXPECT_THAT(file.getFindings(), isLimit("2048 threads"));
}

TEST(ComputedSizes, AreCheckedOnlyWhereTheyAreCertain) {
  File file(withLaunch(
      "%n: index",
      "%c = arith.constant 64 : i32\n%i = arith.index_cast %c : i32 to index\n"
      "%square = arith.muli %i, %i : index",
      ""));
  file.edit("%sx = %one", "%sx = %n");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("%sy = %one", "%sy = %square");
  EXPECT_THAT(file.getFindings(),
              isLimit("at least 4096 threads (? × 4096 × 1)"));
}

TEST(Parameters, HaveALimitOnTheirBytes) {
  auto check = [](int bytes) {
    return File(llvm::formatv(
                    "gpu.module @m {{\ngpu.func @k(%a: !llvm.array<{0} x i8>) "
                    "kernel {{\ngpu.return\n}\n}",
                    bytes))
        .getFindings();
  };
  EXPECT_THAT(check(32764), IsEmpty());
  EXPECT_THAT(check(32765), isLimit("32765 bytes"));
}

TEST(Parameters, CannotBeTensorsTokensOrFunctions) {
  File file(R"(module attributes {gpu.container_module} {
    gpu.module @m {
      gpu.func @k(%t: tensor<4xf32>, %k: !gpu.async.token) kernel { gpu.return }
      gpu.func @helper(%t: tensor<4xf32>) { gpu.return }
    }
    func.func @f(%a: tensor<4xf32>, %b: !gpu.async.token, %n: index) {
      gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : tensor<4xf32>, %b : !gpu.async.token)
      return
    }
  })");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(StartsWith("invalid-argument '%t': %t is a tensor"),
                          StartsWith("invalid-argument '%k': %k is a token"),
                          StartsWith("invalid-argument '%a'"),
                          StartsWith("invalid-argument '%b'")));
}

TEST(LaunchFunc, IsHeldToItsKernelAtAnyDepth) {
  File file(R"(module attributes {gpu.container_module} {
    gpu.module @m {
      gpu.func @k(%a: index) kernel { gpu.return }
    }
    func.func @f(%n: index, %c: i1) {
      scf.for %i = %n to %n step %n { scf.if %c {
        gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
      } }
      return
    }
  })");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("%a: index", "%a: f32");
  EXPECT_THAT(file.getFindings("verify"),
              ElementsAre(HasSubstr("does not match")));
  file.edit("%a: f32", "");
  EXPECT_THAT(file.getFindings("verify"), ElementsAre(HasSubstr("expected 0")));
  file.edit("func @k", "func @other");
  EXPECT_THAT(file.getFindings("verify"),
              ElementsAre(HasSubstr("is undefined")));
}
