// What the kernels share.

#include <cstdint>

#define KERNEL extern "C" __global__ void

// A kernel in which each thread stores these expressions of its a, b and c.
#define EACH(name, Operand, Result, ...)                                       \
  KERNEL name(const Operand *operands, Result *results, int count) {           \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                             \
    if (i >= count)                                                            \
      return;                                                                  \
    [[maybe_unused]] Operand a = operands[3 * i], b = operands[3 * i + 1],     \
                             c = operands[3 * i + 2];                          \
    storeAll(results, i, __VA_ARGS__);                                         \
  }

#define IN_EACH_MODE(function, ...)                                            \
  function##_rn(__VA_ARGS__), function##_rz(__VA_ARGS__),                      \
      function##_rd(__VA_ARGS__), function##_ru(__VA_ARGS__)

template <typename Result, typename... Values>
__device__ __forceinline__ void storeAll(Result *rows, int row,
                                         Values... values) {
  rows += row * sizeof...(values);
  ((*rows++ = Result(values)), ...);
}
