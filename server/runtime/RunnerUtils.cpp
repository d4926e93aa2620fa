//===- RunnerUtils.cpp - MLIR's helpers for test programs -----------------===//
//
// What programs written for `mlir-runner` call. MLIR's own libraries of these
// link LLVM, which a built program must not need.
//
//===----------------------------------------------------------------------===//

#include "mlir/ExecutionEngine/RunnerUtils.h"
#include "server/runtime/Floats.h"
#include "server/runtime/HostAccesses.h"
#include <chrono>
#include <cinttypes>
#include <cstring>

using namespace mlir::gpulsp::runtime;

template <typename T>
static void printUnranked(int64_t rank, void *descriptor) {
  checkHostAccess(MemRefView(rank, descriptor, sizeof(T)), mlir::gpulsp::Reads);
  UnrankedMemRefType<T> memref = {rank, descriptor};
  impl::printMemRef(memref);
}

// The second name is the one that `llvm.emit_c_interface` calls.
#define DEFINE_PRINTER(Suffix, Declared, Printed)                              \
  void printMemref##Suffix(int64_t rank, void *descriptor) {                   \
    printUnranked<Printed>(rank, descriptor);                                  \
  }                                                                            \
  void _mlir_ciface_printMemref##Suffix(UnrankedMemRefType<Declared> *m) {     \
    printUnranked<Printed>(m->rank, m->descriptor);                            \
  }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

DEFINE_PRINTER(I8, int8_t, int8_t)
DEFINE_PRINTER(I16, int16_t, int16_t)
DEFINE_PRINTER(I32, int32_t, int32_t)
DEFINE_PRINTER(I64, int64_t, int64_t)
DEFINE_PRINTER(Ind, impl::index_type, impl::index_type)
DEFINE_PRINTER(F16, f16, Half)
DEFINE_PRINTER(BF16, bf16, BFloat)
DEFINE_PRINTER(F32, float, float)
DEFINE_PRINTER(F64, double, double)
DEFINE_PRINTER(C32, impl::complex32, impl::complex32)
DEFINE_PRINTER(C64, impl::complex64, impl::complex64)

void printI64(int64_t value) { std::printf("%" PRId64, value); }
void printU64(uint64_t value) { std::printf("%" PRIu64, value); }
void printF64(double value) { std::printf("%g", value); }
void printF32(float value) { printF64(value); }
void printF16(uint16_t bits) { printF32(std::bit_cast<Half>(bits)); }
void printBF16(uint16_t bits) { printF32(std::bit_cast<BFloat>(bits)); }
void printString(const char *text) { std::fputs(text, stdout); }
void printOpen() { printString("( "); }
void printClose() { printString(" )"); }
void printComma() { printString(", "); }
void printNewline() { printString("\n"); }
void printFlops(double flops) {
  std::fprintf(stderr, "%f GFLOPS\n", flops / 1e9);
}

int64_t _mlir_ciface_nanoTime() {
  using namespace std::chrono;
  return nanoseconds(steady_clock::now().time_since_epoch()).count();
}
int64_t nanoTime() { return _mlir_ciface_nanoTime(); }
double rtclock() { return double(nanoTime()) / 1e9; }

void memrefCopy(int64_t elementBytes, UnrankedMemRefType<char> *source,
                UnrankedMemRefType<char> *target) {
  MemRefView from(source->rank, source->descriptor, elementBytes);
  MemRefView to(target->rank, target->descriptor, elementBytes);
  checkHostAccess(from, mlir::gpulsp::Reads | mlir::gpulsp::IsCopy);
  checkHostAccess(to, mlir::gpulsp::Writes);
  for (int64_t i = 0, end = from.getNumElements(); i < end; ++i)
    std::memcpy(to.data + to.getOffset(i), from.data + from.getOffset(i),
                elementBytes);
}

// Compiled code calls these two, which libgcc lacks before version 13. They
// return their result the way that a _Float16 is returned.
_Float16 __truncsfbf2(float value) {
  return std::bit_cast<_Float16>(BFloat(value));
}
_Float16 __truncdfbf2(double value) { return __truncsfbf2(float(value)); }

} // extern "C"
// NOLINTEND(readability-identifier-naming)
