// Floating-point numbers. test_floats.py has the right results.

#include "each.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

EACH(rounding32, float, float, IN_EACH_MODE(__fadd, a, b),
     IN_EACH_MODE(__fmul, a, b), IN_EACH_MODE(__fmaf, a, b, c),
     IN_EACH_MODE(__fdiv, a, b), IN_EACH_MODE(__fsqrt, a),
     IN_EACH_MODE(__frcp, a))

EACH(rounding64, double, double, IN_EACH_MODE(__dadd, a, b),
     IN_EACH_MODE(__dmul, a, b), IN_EACH_MODE(__fma, a, b, c),
     IN_EACH_MODE(__ddiv, a, b), IN_EACH_MODE(__dsqrt, a),
     IN_EACH_MODE(__drcp, a))

EACH(comparisons, float, float, a < b, !(a >= b), a != b, a == b, isnan(a),
     isinf(a), fminf(a, b), fmaxf(a, b), fabsf(a), -a, copysignf(3, b),
     __saturatef(a), rintf(a), truncf(a), floorf(a), ceilf(a), a > c ? b : c)

EACH(toIntegers, float, long long, IN_EACH_MODE(__float2int, a),
     IN_EACH_MODE(__float2uint, a), IN_EACH_MODE(__float2ll, a),
     IN_EACH_MODE(__double2int, double(a) * b))

EACH(fromIntegers, unsigned long long, double, IN_EACH_MODE(__int2float, a),
     IN_EACH_MODE(__uint2float, a), IN_EACH_MODE(__ull2float, a),
     IN_EACH_MODE(__ll2double, a))

EACH(narrowing, double, float, IN_EACH_MODE(__double2float, a),
     IN_EACH_MODE(__float2half, float(a)), __double2half(a),
     __float2bfloat16_rn(a), __float2bfloat16_rz(a),
     __floats2half2_rn(a, b).x, __floats2half2_rn(a, b).y,
     __floats2bfloat162_rn(a, b).y)

template <typename T, typename Pair>
__device__ static void computeHalves(const float *operands, float *results,
                                     int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  T a = operands[3 * i], b = operands[3 * i + 1], c = operands[3 * i + 2];
  Pair ab(a, b), bc(b, c), ca(c, a), fused = __hfma2(ab, bc, ca);
  storeAll(results, i, __hadd_rn(a, b), __hsub_rn(a, b), __hmul_rn(a, b),
           __hfma(a, b, c), __hneg(a), __habs(a), __hmin(a, b), __hmax(a, b),
           __hmax_nan(a, b), __hlt(a, b), __hgeu(a, b), fused.x, fused.y,
           __hadd2_rn(ab, bc).y, __hle2(ab, bc).y, __lowhigh2highlow(ab).x);
}

KERNEL halves(const float *operands, float *results, int count) {
  computeHalves<half, half2>(operands, results, count);
}

KERNEL bfloats(const float *operands, float *results, int count) {
  computeHalves<nv_bfloat16, nv_bfloat162>(operands, results, count);
}

EACH(library32, float, float, expf(a), logf(b), sinf(a), tanhf(a), erff(a),
     powf(b, a), atan2f(a, b), cbrtf(a), rsqrtf(b), fmodf(a, b))

EACH(library64, double, double, exp(a), log(b), cos(a * 1e9), atan(a), rsqrt(b))

EACH(approximations, float, float, __expf(a), __log2f(b), __sinf(a), __cosf(a),
     __fdividef(a, b), __powf(b, a))
