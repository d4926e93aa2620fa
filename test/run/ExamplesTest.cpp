//===- ExamplesTest.cpp - What the examples compute and report ------------===//
//
// The results and counts that these tests expect are worked out here, by other
// means than the simulator's.
//
//===----------------------------------------------------------------------===//

#include "test/support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>
#include <set>

using namespace mlir::gpulsp::test;
using namespace testing;
using llvm::formatv;
using llvm::StringRef;
using Json = nlohmann::json;
using Numbers = std::vector<double>;
using Addresses = std::vector<int>;

static std::string readExample(const std::string &name) {
  return readFile(getSourcePath("examples/" + name + ".mlir"));
}

static ToolResult simulate(const std::string &text) {
  return runTool({GPULSP_SERVER, "run", "-", "--on=sim", "--format=json"},
                 text);
}

static std::vector<Json> getEvents(const ToolResult &run, const Json &kind) {
  std::vector<Json> events;
  for (StringRef line : llvm::split(StringRef(run.errors).trim(), '\n'))
    if (Json event = Json::parse(line); event["kind"] == kind)
      events.push_back(event);
  return events;
}

/// The one line of `text` that has `needle`, from 1.
static int findLine(StringRef text, StringRef needle) {
  EXPECT_EQ(text.count(needle), 1u) << needle.str();
  return text.take_front(text.find(needle)).count('\n') + 1;
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Traffic
//===----------------------------------------------------------------------===//

static Addresses forLanes(llvm::function_ref<int(int)> getAddress,
                          int count = 32) {
  Addresses addresses;
  for (int lane : llvm::seq(count))
    addresses.push_back(getAddress(lane));
  return addresses;
}

static Addresses stride(int bytes, int count = 32) {
  return forLanes([&](int lane) { return lane * bytes; }, count);
}

static std::string describeSectors(const Addresses &addresses, int size = 4) {
  std::set<int> bytes, sectors;
  for (int address : addresses)
    for (int byte : llvm::seq(address, address + size)) {
      bytes.insert(byte);
      sectors.insert(byte / 32);
    }
  return formatv("touches {0} sectors a warp, where {1} would do",
                 sectors.size(), (bytes.size() + 31) / 32);
}

static std::string describeBanks(const Addresses &addresses) {
  std::set<int> words[32];
  size_t ways = 0;
  for (int address : addresses) {
    std::set<int> &ofBank = words[address / 4 % 32];
    ofBank.insert(address / 4);
    ways = std::max(ways, ofBank.size());
  }
  if (ways == 1)
    return "has no bank conflict";
  return formatv("has a {0}-way bank conflict", ways);
}

/// The keys of `messages`, and `bad`, are pieces of the lines that are meant.
static void expectTraffic(const std::string &text,
                          const std::map<StringRef, std::string> &messages,
                          const std::vector<StringRef> &bad) {
  ToolResult run = simulate(text);
  EXPECT_EQ(run.status, 0) << run.errors;
  std::map<int, std::string> reported;
  std::set<int> hinted, badLines;
  for (const Json &event : getEvents(run, "traffic")) {
    reported[event["line"]] = event["message"];
    if (!event["label"].get<std::string>().empty())
      hinted.insert(event["line"].get<int>());
  }
  for (const auto &[needle, message] : messages)
    EXPECT_THAT(reported[findLine(text, needle)], HasSubstr(message));
  for (StringRef needle : bad)
    badLines.insert(findLine(text, needle));
  EXPECT_EQ(hinted, badLines);
}

TEST(Traffic, Transposes) {
  StringRef load = "load %in", store = ", %out[", turn = "load %tile";
  std::string row = describeSectors(stride(4));
  expectTraffic(readExample("transpose-naive"),
                {{load, row}, {store, describeSectors(stride(128 * 4))}},
                {store});
  expectTraffic(
      readExample("transpose-tiled"),
      {{load, row}, {store, row}, {turn, describeBanks(stride(32 * 4))}},
      {turn});
  expectTraffic(
      readExample("transpose-padded"),
      {{load, row}, {store, row}, {turn, describeBanks(stride(33 * 4))}}, {});
}

TEST(Traffic, Matmul) {
  // A warp is two rows of 16 threads.
  auto inMatrix = [](int lane) { return 4 * (lane / 16 * 256 + lane % 16); };
  auto inColumn = [](int lane) { return lane / 16 * 64; };
  auto inRow = [](int lane) { return lane % 16 * 4; };
  expectTraffic(readExample("matmul"),
                {{"load %A", describeSectors(forLanes(inMatrix))},
                 {"load %tileA", describeBanks(forLanes(inColumn))},
                 {"load %tileB", describeBanks(forLanes(inRow))}},
                {});
}

/// One warp runs `body`, which sees a `%value` and two buffers of `type`.
static std::string makeKernel(StringRef type, StringRef body) {
  return formatv(R"(
    !shared = memref<2048x{0}, #gpu.address_space<workgroup>>
    !global = memref<2048x{0}>
    func.func @f(%data: !global, %value: {0}) {{
      %c1 = arith.constant 1 : index
      %c32 = arith.constant 32 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
          threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
          workgroup(%tile : !shared) {{
        {1}
        gpu.terminator
      }
      return
    })",
                 type, body);
}

static std::string makeStridedKernel(StringRef type, int step) {
  return makeKernel(type, formatv(R"(
    %step = arith.constant {0} : index
    %i = arith.muli %tx, %step : index
    memref.store %value, %data[%i] : !global
    memref.store %value, %tile[%i] : !shared)",
                                  step)
                              .str());
}

TEST(Traffic, Strides) {
  auto check = [](StringRef type, int size, int step,
                  const std::vector<StringRef> &bad) {
    Addresses addresses = stride(step * size);
    expectTraffic(makeStridedKernel(type, step),
                  {{"%data[", describeSectors(addresses, size)},
                   {"%tile[", describeBanks(addresses)}},
                  bad);
  };
  check("f32", 4, 0, {});
  check("f32", 4, 3, {"%data["});
  check("f32", 4, 12, {"%data[", "%tile["});
  check("f16", 2, 1, {});
  check("f16", 2, 4, {"%data[", "%tile["});
}

TEST(Traffic, WideElementsAreServedByHalfWarps) {
  expectTraffic(makeStridedKernel("f64", 1),
                {{"%data[", describeSectors(stride(8), 8)},
                 {"%tile[", "has no bank conflict"}},
                {});
}

TEST(Traffic, LanesThatSkipRoundsStayWithTheirRound) {
  expectTraffic(makeKernel("f32", R"(
    affine.for %round = 0 to 4 {
      %quarter = affine.apply affine_map<(i) -> (i floordiv 8)>(%tx)
      %turn = arith.cmpi eq, %quarter, %round : index
      scf.if %turn {
        memref.store %value, %data[%tx] : !global
      }
    })"),
                {{"%data[", describeSectors(stride(4, 8))}}, {});
}

/// One warp copies vectors and runs of scalars into workgroup memory and out
/// again. Their types, places and stated alignments are random.
static std::string makeCopies(std::mt19937 &random) {
  const std::pair<const char *, int> elements[] = {
      {"i8", 1}, {"f16", 2}, {"f32", 4}, {"i32", 4}, {"f64", 8}};
  std::vector<std::string> parameters, tiles;
  std::string body;
  for (int i : llvm::seq(6)) {
    auto [element, size] = elements[random() % std::size(elements)];
    int length = 1 << random() % 4, row = length << random() % 2;
    bool isVector = random() % 3;
    std::string global = formatv("memref<32x{0}x{1}>", row, element);
    std::string shared = formatv("memref<32x{0}x{1}, 3>", row, element);
    parameters.push_back(formatv("%in{0}: {1}, %out{0}: {1}", i, global));
    tiles.push_back(formatv("%tile{0}: {1}", i, shared));
    std::string vector = formatv(", vector<{0}x{1}>", length, element);

    auto copy = [&](StringRef from, StringRef fromType, StringRef to,
                    StringRef toType) {
      std::string loads, stores;
      auto align = [&](int column) -> std::string {
        int bytes = std::min(size << random() % 5, size * row);
        return column ? "" : formatv("{{alignment = {0}}", bytes).str();
      };
      for (int column : llvm::seq(isVector ? 1 : length)) {
        StringRef dialect = isVector ? "vector" : "memref";
        StringRef type = isVector ? StringRef(vector) : "";
        std::string name = formatv("%{0}{1}_{2}", from, i, column);
        loads += formatv("{0}_at = arith.constant {1} : index\n"
                         "{0} = {2}.load %{3}{4}[%tx, {0}_at] {5} : {6}{7}\n",
                         name, column, dialect, from, i, align(column),
                         fromType, type);
        stores += formatv("{1}.store {0}, %{2}{3}[%tx, {0}_at] {4} : {5}{6}\n",
                          name, dialect, to, i, align(column), toType, type);
      }
      body += loads + stores + "gpu.barrier\n";
    };
    copy("in", global, "tile", shared);
    copy("tile", shared, "out", global);
  }
  return formatv(R"(gpu.module @m {{
      gpu.func @f({0}) workgroup({1}) kernel {{
        %tx = gpu.thread_id x
        {2}
        gpu.return
      }
    })",
                 llvm::join(parameters, ", "), llvm::join(tiles, ", "), body);
}

/// Each instruction of `ptx` is one request, and its lanes share no byte.
static void expectFiguresOf(StringRef ptx, StringRef space,
                            const std::string &memory, const Json &figures) {
  int requests = 0, bytes = 0;
  llvm::Regex access(
      ("(ld|st)\\." + space + "(\\.v([248]))?\\.[bufs]([0-9]+)").str());
  for (StringRef line : llvm::split(ptx, '\n'))
    if (llvm::SmallVector<StringRef> parts; access.match(line, &parts)) {
      ++requests;
      bytes += 32 * (parts[3].empty() ? 1 : std::stoi(parts[3].str())) *
               std::stoi(parts[4].str()) / 8;
    }
  EXPECT_GT(requests, 0);
  EXPECT_EQ(figures[memory + "Requests"], requests);
  EXPECT_EQ(figures[memory + "Bytes"], bytes);
}

TEST(Traffic, TotalsAreThoseOfThePtx) {
  for (unsigned seed : llvm::seq(getNumSeeds(4))) {
    std::mt19937 random(seed);
    std::string text = makeCopies(random);
    SCOPED_TRACE(text);
    ToolResult run = simulate(text);
    ASSERT_EQ(run.status, 0) << run.errors;
    std::vector<Json> totals = getEvents(run, "totals");
    ASSERT_EQ(totals.size(), 1u);
    std::string ptx =
        runTool({GPULSP_SERVER, "preview", "-", "--line=2", "--stage=ptx"},
                text)
            .output;
    expectFiguresOf(ptx, "global", "global", totals[0]["figures"]);
    expectFiguresOf(ptx, "shared", "workgroup", totals[0]["figures"]);
  }
}

//===----------------------------------------------------------------------===//
// Planted faults
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Previews
//===----------------------------------------------------------------------===//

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
