//===- ResultsTest.cpp - What the examples compute ------------------------===//
//
// The results that these tests expect are worked out here, by other means than
// the simulator's.
//
//===----------------------------------------------------------------------===//

#include "test/run/Examples.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>
#include <random>

using namespace mlir::gpulsp::test;
using namespace testing;
using llvm::formatv;
using llvm::StringRef;
using Numbers = std::vector<double>;

static Numbers makeNumbers(int count) {
  std::mt19937 random(count);
  Numbers numbers(count);
  for (double &number : numbers)
    number = int(random() % 19) - 9;
  return numbers;
}

namespace {
struct Argument {
  std::string type;
  /// Empty for a scalar.
  std::string shape;
  Numbers values;
};
} // namespace

/// Calls a function of an example, and returns what its last argument holds.
static Numbers call(const std::string &example, StringRef function,
                    const std::vector<Argument> &arguments) {
  std::string text = readExample(example), body;
  std::vector<std::string> names, types;
  for (auto [i, argument] : llvm::enumerate(arguments)) {
    names.push_back(formatv("%a{0}", i));
    types.push_back(argument.type);
    if (argument.shape.empty()) {
      body += formatv("%a{0} = arith.constant {1} : f32\n", i,
                      argument.values.front());
      continue;
    }
    std::vector<float> values(argument.values.begin(), argument.values.end());
    std::string type = "memref<" + argument.shape + "xf32>";
    text +=
        formatv("memref.global @g{0} : {1} = dense<\"0x{2}\">\n", i, type,
                llvm::toHex(StringRef(reinterpret_cast<char *>(values.data()),
                                      values.size() * sizeof(float))));
    body += formatv(R"(
      %g{0} = memref.get_global @g{0} : {1}
      %d{0} = gpu.alloc host_shared () : {1}
      memref.copy %g{0}, %d{0} : {1} to {1}
      %a{0} = memref.cast %d{0} : {1} to {2}
      %any{0} = memref.cast %d{0} : {1} to memref<*xf32>
    )",
                    i, type, argument.type);
  }
  text += formatv(R"(
    func.func private @printMemrefF32(memref<*xf32>)
    func.func @main() {{
      {0}
      call @{1}({2}) : ({3}) -> ()
      call @printMemrefF32(%any{4}) : (memref<*xf32>) -> ()
      return
    })",
                  body, function, llvm::join(names, ", "),
                  llvm::join(types, ", "), arguments.size() - 1);

  ToolResult run = simulate(text);
  EXPECT_EQ(run.status, 0) << run.errors;
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(StringRef(run.output).split("data =").second, words,
                    "[], \n");
  Numbers result;
  for (StringRef word : words)
    result.push_back(std::stod(word.str()));
  return result;
}

TEST(Results, Saxpy) {
  Numbers x = makeNumbers(700), y(x.rbegin(), x.rend()), expected;
  for (auto [a, b] : llvm::zip(x, y))
    expected.push_back(3 * a + b);
  EXPECT_EQ(call("saxpy", "saxpy",
                 {{"f32", "", {3}},
                  {"memref<?xf32>", "700", x},
                  {"memref<?xf32>", "700", y}}),
            expected);
}

TEST(Results, Matmul) {
  constexpr int m = 32, k = 48, n = 64;
  Numbers a = makeNumbers(m * k), b = makeNumbers(k * n), expected;
  for (int i : llvm::seq(m))
    for (int j : llvm::seq(n)) {
      double &sum = expected.emplace_back();
      for (int p : llvm::seq(k))
        sum += a[i * k + p] * b[p * n + j];
    }
  EXPECT_EQ(call("matmul", "matmul",
                 {{"!matrix", "32x48", a},
                  {"!matrix", "48x64", b},
                  {"!matrix", "32x64", makeNumbers(m * n)}}),
            expected);
}

TEST(Results, Reduction) {
  Numbers x = makeNumbers(1000);
  EXPECT_THAT(call("reduction", "sum",
                   {{"memref<?xf32>", "1000", x}, {"memref<1xf32>", "1", {5}}}),
              ElementsAre(std::reduce(x.begin(), x.end())));
}

TEST(Results, Transposes) {
  constexpr int n = 128;
  Argument matrix = {"!matrix", "128x128"};
  Numbers expected;
  for (int i : llvm::seq(n * n)) {
    matrix.values.push_back(i);
    auto transposed = i % n * n + i / n;
    expected.push_back(transposed);
  }
  for (std::string kind : {"naive", "tiled", "padded"})
    EXPECT_EQ(call("transpose-" + kind, "transpose", {matrix, matrix}),
              expected)
        << kind;
}
