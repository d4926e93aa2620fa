// Kernels with instructions that few programs have. test_rare.py runs them.

#include "each.h"
#include <alloca.h>
#include <mma.h>

using namespace nvcuda::wmma;

KERNEL growsStack(int *out) {
  volatile int *own = (int *)alloca(4 * (threadIdx.x + 1));
#pragma unroll 1
  for (int i = 0; i <= threadIdx.x; ++i)
    own[i] = i ? own[i - 1] + i : 0;
  out[threadIdx.x] = own[threadIdx.x];
}

KERNEL parts(const unsigned *in, unsigned *out) {
  unsigned a = in[0], b = in[1], c = in[2];
#define VIDEO(i, text) asm(text : "=r"(out[i]) : "r"(a), "r"(b), "r"(c))
  VIDEO(0, "vadd4.u32.u32.u32.sat %0, %1, %2, %3;");
  VIDEO(1, "vabsdiff4.u32.s32.s32.add %0, %1, %2, %3;");
  VIDEO(2, "vmax2.s32.s32.s32 %0.h0, %1.h01, %2, %3;");
  VIDEO(3, "vset4.u32.u32.lt %0, %1, %2, %3;");
  VIDEO(4, "vsub.s32.u32.s32 %0.b2, %1.b3, %2.h0, %3;");
}

/// A has 8 rows of 128 bits, and B as many columns.
template <typename Element, int depth>
__device__ void multiplyNarrow(const unsigned *a, const unsigned *b, int *d) {
  fragment<matrix_a, 8, 8, depth, Element, row_major> left;
  fragment<matrix_b, 8, 8, depth, Element, col_major> right;
  fragment<accumulator, 8, 8, depth, int> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(left, a, depth);
  load_matrix_sync(right, b, depth);
  if constexpr (depth == 128)
    bmma_sync(sums, left, right, sums);
  else
    mma_sync(sums, left, right, sums);
  store_matrix_sync(d, sums, 8, mem_row_major);
}

KERNEL narrow(const unsigned *a, const unsigned *b, int *nibbles, int *bits) {
  multiplyNarrow<experimental::precision::s4, 32>(a, b, nibbles);
  multiplyNarrow<experimental::precision::b1, 128>(a, b, bits);
}

/// Each lane has its registers of A, B and the result in a row.
KERNEL quads(const uint2 *as, const uint2 *bs, float *ds) {
  uint2 a = as[threadIdx.x], b = bs[threadIdx.x];
  float *d = ds + 8 * threadIdx.x;
  asm("mma.sync.aligned.m8n8k4.row.row.f32.f16.f16.f32 "
      "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9}, {%10, %11}, "
      "{%0, %1, %2, %3, %4, %5, %6, %7};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]),
        "+f"(d[6]), "+f"(d[7])
      : "r"(a.x), "r"(a.y), "r"(b.x), "r"(b.y));
}

KERNEL sparse(const uint2 *as, const uint2 *bs, const unsigned *metadata,
              float *ds) {
  uint2 a = as[threadIdx.x], b = bs[threadIdx.x];
  float *d = ds + 4 * threadIdx.x;
  asm("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6, %7}, {%0, %1, %2, %3}, %8, 2;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(b.x), "r"(b.y), "r"(metadata[threadIdx.x]));
}

KERNEL transposes(unsigned *pairs) {
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;"
      : "+r"(pairs[threadIdx.x]));
}

extern __shared__ char plain[];
extern __shared__ __align__(128) char aligned[];

KERNEL layout(unsigned *out) {
  __shared__ char first[3];
  __shared__ double second[2];
  __shared__ short third[5];
  const void *arrays[] = {third, first, second, plain, aligned};
  for (const void *array : arrays)
    *out++ = __cvta_generic_to_shared(array) - __cvta_generic_to_shared(first);
}

KERNEL awaits(volatile int *flag) {
  while (!*flag)
    ;
  *flag = 2;
}

KERNEL signals(volatile int *flag) { *flag = 1; }

KERNEL races(int *out) { *out = threadIdx.x; }
