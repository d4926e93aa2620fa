//===- TrafficTest.cpp - The traffic that a run reports -------------------===//
//
// The counts that these tests expect are worked out here, by other means than
// the simulator's.
//
//===----------------------------------------------------------------------===//

#include "test/run/Examples.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include <random>
#include <set>

using namespace mlir::gpulsp::test;
using namespace testing;
using llvm::formatv;
using llvm::StringRef;
using Addresses = std::vector<int>;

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
