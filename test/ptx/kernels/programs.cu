// Calls, branches and kinds of memory. test_programs.py has the right results.

#include "each.h"
#include <cassert>
#include <cstdio>

KERNEL positions(unsigned *out) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread =
      (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned lane, below;
  asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;"
      : "=r"(lane), "=r"(below));
  storeAll(out, block * blockDim.x * blockDim.y * blockDim.z + thread,
           threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y,
           blockIdx.z, gridDim.z, lane, below);
}

struct Mixed {
  signed char small;
  double large;
  short list[5];
  float last;
};

__device__ __noinline__ static Mixed advance(Mixed mixed, int i) {
  mixed.list[i % 5] += mixed.small;
  mixed.large *= mixed.last;
  return mixed;
}

KERNEL structures(bool negate, Mixed mixed, short offset, double *out) {
  int i = threadIdx.x;
  Mixed next = advance(mixed, i);
  storeAll(out, i, negate ? -next.large : next.large, next.list[i % 5] + offset,
           mixed.list[(i + 1) % 5]);
}

KERNEL sortLocally(int *rows, int length) {
  int sorted[16], *row = rows + threadIdx.x * length;
#pragma unroll 1
  for (int i = 0; i < length; ++i) {
    int at = i;
    for (; at > 0 && sorted[at - 1] > row[i]; --at)
      sorted[at] = sorted[at - 1];
    sorted[at] = row[i];
  }
#pragma unroll 1
  for (int i = 0; i < length; ++i)
    row[i] = sorted[i];
}

// Each level hands the address of its own variable to the next.
__device__ __noinline__ static int fibonacci(int n, int *calls) {
  int own = 1;
  int sum = n < 2 ? n : fibonacci(n - 1, &own) + fibonacci(n - 2, &own);
  *calls += own;
  return sum;
}

KERNEL recursion(int *out) {
  int calls = 0, value = fibonacci(threadIdx.x % 9, &calls);
  storeAll(out, threadIdx.x, value, calls);
}

__device__ static int twice(int x) { return 2 * x; }
__device__ static int square(int x) { return x * x; }
__device__ int (*functions[])(int) = {twice, square};

struct Shape {
  __device__ virtual int measure(int x) const { return x + 1; }
};
struct Cube : Shape {
  __device__ int measure(int x) const override { return x * x * x; }
};
__device__ __noinline__ static int measure(const Shape &shape, int x) {
  return shape.measure(x);
}

KERNEL indirectCalls(int *out) {
  int i = threadIdx.x;
  Shape shape;
  Cube cube;
  storeAll(out, i, functions[i % 2](i), measure(i % 3 ? shape : cube, i));
}

// Each thread interprets the digits of its number.
KERNEL interpreter(const unsigned *programs, unsigned *out) {
  unsigned x = 1;
  for (unsigned rest = programs[threadIdx.x]; rest; rest /= 10)
    switch (rest % 10) {
    case 0: x += 3; break;
    case 1: x *= 5; break;
    case 2: x ^= rest; break;
    case 3: x >>= 1; [[fallthrough]];
    case 4: x -= 7; break;
    case 5: x = ~x; break;
    case 6: x %= 11; break;
    case 7: x *= x; break;
    case 8: continue;
    default: out[threadIdx.x] = -x; return;
    }
  out[threadIdx.x] = x;
}

__constant__ short primes[] = {2, 3, -5, 7};
__constant__ int fromHost[4];
__device__ double weights[4] = {0.5, -1.25};
__device__ double *second = &weights[1];
__device__ const char *word = "ptx!";
__device__ int launches = 40;

KERNEL variables(double *out) {
  int i = threadIdx.x;
  storeAll(out, i, primes[i], fromHost[i], weights[i], *second, word[i]);
  if (i == 0)
    ++launches;
}

KERNEL vectors(const float4 *__restrict__ in, float4 *out, const char4 *bytes,
               longlong2 *pairs) {
  int i = threadIdx.x;
  float4 v = in[i];
  char4 b = __ldcg(bytes + i);
  __stcs(out + i, make_float4(v.w, v.z, v.y, v.x));
  pairs[i] = make_longlong2(b.x + b.y, b.z * b.w);
}

__device__ __noinline__ static int bump(int *anywhere) {
  return ++*anywhere + 1000 * __isShared(anywhere) + 2000 * __isGlobal(anywhere);
}

KERNEL genericAddresses(int *global, int *out) {
  __shared__ int shared[32];
  int i = threadIdx.x, local = 100 + i;
  shared[i] = 200 + i;
  int seen = bump(i % 3 == 0 ? &local : i % 3 == 1 ? shared + i : global + i);
  storeAll(out, i, seen, local, shared[i], global[i]);
}

KERNEL heap(int *out) {
  int count = threadIdx.x + 1;
  auto *numbers = static_cast<volatile int *>(malloc(count * sizeof(int)));
#pragma unroll 1
  for (int i = 0; i < count; ++i)
    numbers[i] = i + (i ? numbers[i - 1] : 0);
  out[threadIdx.x] = numbers[count - 1];
  free(const_cast<int *>(numbers));
}

KERNEL prints(int n) {
  printf("%d|%5.2f|%s|%llx|%c|%-4u|%e|%%\n", -n, n / 8.0f, word,
         (1ull << 40) + n, 'a' + n, n, 1e10 * n);
}

KERNEL asserts(int limit) { assert(threadIdx.x < limit); }
