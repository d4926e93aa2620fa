//===- PlantedFaultsTest.cpp - Faults put into the examples ---------------===//

#include "test/run/Examples.h"
#include <set>

using namespace mlir::gpulsp::test;
using namespace testing;
using llvm::StringRef;

/// Replaces `before` in an example, and expects `code` on the line of `needle`.
static void expectFault(const std::string &example, StringRef before,
                        StringRef after, const std::string &code,
                        StringRef needle) {
  std::string text = readExample(example);
  ASSERT_EQ(StringRef(text).count(before), 1u) << before.str();
  text.replace(text.find(before), before.size(), after);
  for (size_t at; (at = text.find("256x256")) != std::string::npos;)
    text.replace(at, strlen("256x256"), "32x32");

  ToolResult run = simulate(text);
  EXPECT_EQ(run.status, 1);
  std::set<std::pair<std::string, int>> found;
  for (const Json &error : getEvents(run, "error"))
    EXPECT_TRUE(found.emplace(error["code"], error["line"]).second) << error;
  EXPECT_THAT(found, Contains(Pair(code, findLine(text, needle))))
      << run.errors;
}

TEST(PlantedFaults, DroppedBarriers) {
  for (auto [example, barrier, read] :
       {std::tuple("matmul", "gpu.barrier // Both", "load %tileB"),
        {"matmul", "gpu.barrier // No", "load %tileA"},
        {"reduction", "gpu.barrier // Every", "%high ="},
        {"reduction", "gpu.barrier // This", "%high ="},
        {"transpose-padded", "gpu.barrier", "load %tile"}})
    expectFault(example, barrier, "//", "data-race", read);
}

TEST(PlantedFaults, ShiftedIndices) {
  expectFault("saxpy", "cmpi ult", "cmpi ule", "out-of-bounds", "load %x[");
  expectFault("matmul", "%k = %c0 to %c16", "%k = %c0 to %depth",
              "out-of-bounds", "load %tileA");
}

TEST(PlantedFaults, PlainStoreForAnAtomic) {
  StringRef store = "memref.store %part, %total[%c0] : memref<1xf32> //";
  expectFault("reduction", "%before =", store, "data-race", store);
}

TEST(PlantedFaults, DroppedStore) {
  expectFault("matmul", "memref.store %b,", "//", "uninitialized-read",
              "load %tileB");
}

TEST(PlantedFaults, BarrierUnderACondition) {
  StringRef moved = "scf.if %adds { gpu.barrier } //";
  expectFault("reduction", "gpu.barrier // This", moved, "divergent-barrier",
              moved);
}

TEST(PlantedFaults, HostBuffer) {
  expectFault("reduction", ", %total: memref<1xf32>) {",
              ") { %total = memref.alloc() : memref<1xf32>", "host-memory",
              "atomic_rmw");
}
