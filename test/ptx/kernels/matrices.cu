// Tensor cores, and the copies that feed them. test_matrices.py has the right
// results.

#include "each.h"
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

// D = 2 * (A * B + D), where A is stored by rows and B by columns.
template <int M, int N, int K, typename Fragment, typename In, typename Out>
__device__ static void multiply(const In *a, const In *b, Out *d) {
  wmma::fragment<wmma::matrix_a, M, N, K, Fragment, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Fragment, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, M, N, K, Out> sum;
  wmma::load_matrix_sync(left, a, K);
  wmma::load_matrix_sync(right, b, K);
  wmma::load_matrix_sync(sum, d, N, wmma::mem_row_major);
  wmma::mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; ++i)
    sum.x[i] += sum.x[i];
  wmma::store_matrix_sync(d, sum, N, wmma::mem_row_major);
}

#define WMMA(name, M, N, K, Fragment, In, Out)                                 \
  KERNEL name(const In *a, const In *b, Out *d) {                              \
    multiply<M, N, K, Fragment>(a, b, d);                                      \
  }
WMMA(wmmaF16, 16, 16, 16, half, half, float)
WMMA(wmmaTall, 32, 8, 16, half, half, half)
WMMA(wmmaBf16, 8, 32, 16, nv_bfloat16, nv_bfloat16, float)
WMMA(wmmaTf32, 16, 16, 8, wmma::precision::tf32, float, float)
WMMA(wmmaS8, 16, 16, 16, signed char, signed char, int)
WMMA(wmmaF64, 8, 8, 4, double, double, double)

__device__ static unsigned toShared(const void *address) {
  return __cvta_generic_to_shared(address);
}

// D (16x8) = A (16x16) * B (16x8), all stored by rows.
KERNEL tensorPipeline(const half *a, const half *b, float2 *d) {
  __shared__ alignas(16) half left[16][16], right[16][8];
  int lane = threadIdx.x;
  __pipeline_memcpy_async(&left[lane / 2][lane % 2 * 8], a + lane * 8, 16);
  __pipeline_memcpy_async(&right[lane / 2][lane % 2 * 4], b + lane * 4, 8);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncwarp();

  unsigned x[4], y[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
               : "r"(toShared(&left[lane % 16][lane / 16 * 8]))
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
               : "=r"(y[0]), "=r"(y[1])
               : "r"(toShared(right[lane % 16]))
               : "memory");
  float2 top = {}, bottom = {};
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(top.x), "+f"(top.y), "+f"(bottom.x), "+f"(bottom.y)
      : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  d[lane] = top;
  d[32 + lane] = bottom;
}

// D (16x8) += A * B, where a row of A and a column of B have eight words.
#define MMA(name, variant)                                                     \
  KERNEL name(const unsigned *a, const unsigned *b, uint2 *d) {                \
    int at = threadIdx.x / 4 * 8 + threadIdx.x % 4;                            \
    uint2 &top = d[threadIdx.x], &bottom = d[32 + threadIdx.x];                \
    asm("mma.sync.aligned." variant                                            \
        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"               \
        : "+r"(top.x), "+r"(top.y), "+r"(bottom.x), "+r"(bottom.y)             \
        : "r"(a[at]), "r"(a[at + 64]), "r"(a[at + 4]), "r"(a[at + 68]),        \
          "r"(b[at]), "r"(b[at + 4]));                                         \
  }
MMA(mmaBf16, "m16n8k16.row.col.f32.bf16.bf16.f32")
MMA(mmaTf32, "m16n8k8.row.col.f32.tf32.tf32.f32")
MMA(mmaS8, "m16n8k32.row.col.s32.s8.s8.s32")

// Adds up rows while the next is on its way. A copy's last word is zero-filled.
KERNEL doubleBuffer(const int4 *rows, int count, int *out) {
  __shared__ int4 stages[2][32];
  int lane = threadIdx.x, sum = 0;
#pragma unroll 1
  for (int row = 0; row <= count; ++row) {
    if (row < count)
      __pipeline_memcpy_async(&stages[row % 2][lane], rows + row * 32 + lane,
                              16, 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (row > 0) {
      int4 v = stages[(row - 1) % 2][31 - lane];
      sum += v.x + v.y + v.z + v.w;
    }
    __syncthreads();
  }
  out[lane] = sum;
}
