//===- Printing.cpp - printf and assertions in kernels --------------------===//

#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Intrinsics.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

/// From `address` to the end of the memory that it lies in.
static std::span<const char> getBytesFrom(const char *address) {
  for (std::span<char> array : currentThread->privateArrays)
    if (size_t(address - array.data()) < array.size())
      return {address, array.data() + array.size()};
  Buffer *buffer = currentThread->block->findBuffer(address);
  if (!buffer || !buffer->contains(address, 1))
    return {};
  return {address, buffer->begin + buffer->size};
}

namespace {
/// The arguments of `vprintf`: each aligned to its size.
class Arguments {
public:
  explicit Arguments(const char *data) : bytes(getBytesFrom(data)) {}

  /// Zero, once a format asks for more than it was given.
  template <typename T>
  T take() {
    T value = {};
    next = (next + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    if (next < bytes.size())
      std::memcpy(&value, &bytes[next],
                  std::min(sizeof(T), bytes.size() - next));
    next += sizeof(T);
    ++numTaken;
    return value;
  }

  std::span<const char> getTaken() const {
    return bytes.first(std::min(next, bytes.size()));
  }

  int32_t numTaken = 0;

private:
  std::span<const char> bytes;
  size_t next = 0;
};
} // namespace

static std::string readString(const char *address) {
  std::span<const char> bytes = getBytesFrom(address);
  if (bytes.empty())
    return "(invalid)";
  return {address, strnlen(address, bytes.size())};
}

static void printConversion(std::string flags, std::string_view length,
                            char conversion, Arguments &arguments) {
  for (size_t star; (star = flags.find('*')) != std::string::npos;)
    flags.replace(star, 1, concat(arguments.take<int32_t>()));
  auto print = [&](std::string_view size, auto value) {
    std::printf(concat('%', flags, size, conversion).c_str(), value);
  };
  if (std::strchr("diouxX", conversion)) {
    if (length.empty() || length == "h" || length == "hh")
      print(length, arguments.take<int32_t>());
    else
      print("ll", arguments.take<long long>());
  } else if (std::strchr("aAeEfFgG", conversion)) {
    print("", arguments.take<double>());
  } else if (conversion == 'c') {
    print("", arguments.take<int32_t>());
  } else if (conversion == 'p') {
    print("", arguments.take<void *>());
  } else if (conversion == 's') {
    print("", readString(arguments.take<char *>()).c_str());
  } else {
    std::putchar(conversion);
  }
}

std::span<const char> runtime::printFormatted(const char *formatAddress,
                                              const char *data,
                                              int32_t &numArguments) {
  currentThread->block->requireOrder();
  Arguments arguments(data);
  std::string format = readString(formatAddress);
  for (const char *at = format.c_str(); *at; ++at) {
    if (*at != '%') {
      std::putchar(*at);
      continue;
    }
    const char *flags = at + 1;
    const char *length = flags + std::strspn(flags, "#0- +.*123456789");
    at = length + std::strspn(length, "hlzjt");
    if (!*at)
      break;
    printConversion({flags, length}, {length, at}, *at, arguments);
  }
  numArguments = arguments.numTaken;
  return arguments.getTaken();
}

extern "C" int32_t gpulspPrintf(const char *formatAddress, const char *data) {
  int32_t numArguments;
  printFormatted(formatAddress, data, numArguments);
  return numArguments;
}

/// Prints what the CUDA driver would.
extern "C" void gpulspFailAssertion(SiteId site, const char *message,
                                    const char *file, uint32_t line,
                                    const char *function) {
  Thread &thread = *currentThread;
  Block &block = *thread.block;
  block.requireOrder();
  report(
      {Event::Kind::Note,
       concat(readString(file), ':', line, ": ", readString(function),
              ": block: [", joinWith(block.position, ","), "], thread: [",
              joinWith(toCoordinates(thread.id, block.launch.shape.block), ","),
              "] Assertion `", readString(message), "` failed.")});
  addFinding("run-failed", site, 0, [&] {
    return concat("assertion fails in ",
                  block.describe(block.number, thread.id), ": ",
                  readString(message));
  });
  block.hasTrapped = true;
  thread.exit();
}

void runtime::trap(SiteId site, const std::string &what, const char *code) {
  Thread &thread = *currentThread;
  Block &block = *thread.block;
  block.requireOrder();
  addFinding(code, site, 0, [&] {
    return concat(block.describe(block.number, thread.id), ' ', what);
  });
  block.hasTrapped = true;
  thread.exit();
}

extern "C" void gpulspTrap(SiteId site) { trap(site, "traps"); }
