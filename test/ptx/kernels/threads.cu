// Threads that work together. test_threads.py has the right results.

#include "each.h"
#include <cooperative_groups.h>
#include <cuda_fp16.h>

constexpr unsigned everyLane = ~0u;

KERNEL transpose(const float *in, float *out, int size) {
  __shared__ float tile[8][9];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 8 + y) * size + blockIdx.x * 8 + x];
  __syncthreads();
  out[(blockIdx.x * 8 + y) * size + blockIdx.y * 8 + x] = tile[x][y];
}

// The dynamic array must start after the static one, and be aligned.
KERNEL scan(long long *data) {
  __shared__ char marks[3];
  extern __shared__ long long sums[];
  int i = threadIdx.x;
  if (i < 3)
    marks[i] = i + 1;
  sums[i] = data[i];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    long long before = i >= step ? sums[i - step] : 0;
    __syncthreads();
    sums[i] += before;
  }
  data[i] = sums[i] * marks[i % 3];
}

KERNEL barrierVotes(const int *in, int *out) {
  int x = in[threadIdx.x];
  int odd = __syncthreads_count(x & 1), every = __syncthreads_and(x >= 0);
  int most = __syncthreads_and(x > 0), some = __syncthreads_or(x == 0);
  storeAll(out, threadIdx.x, odd, !!every, !!most, !!some);
}

// The first warp hands values to the second, and the third has left.
KERNEL namedBarriers(int *out) {
  __shared__ int box[32];
  int lane = threadIdx.x % 32;
  if (threadIdx.x >= 64)
    return;
  for (int round = 0; round < 3; ++round)
    if (threadIdx.x < 32) {
      box[lane] = 100 * round + lane;
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[32 * round + lane] = box[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
}

KERNEL shuffles(const int *in, int *out, int width) {
  int x = in[threadIdx.x];
  storeAll(out, threadIdx.x, __shfl_sync(everyLane, x, x, width),
           __shfl_up_sync(everyLane, x, 3, width), __shfl_down_sync(everyLane, x, 2, width),
           __shfl_xor_sync(everyLane, x, 5, width),
           __shfl_xor_sync(everyLane, x * 0.5, 1) * 2);
}

KERNEL votes(const int *in, unsigned *out) {
  int x = in[threadIdx.x], same;
  storeAll(out, threadIdx.x, __ballot_sync(everyLane, x & 1), __any_sync(everyLane, x == 2),
           __all_sync(everyLane, x > -3), __uni_sync(everyLane, x < 9),
           __match_any_sync(everyLane, x), __match_any_sync(everyLane, (long long)x << 32),
           __match_all_sync(everyLane, x, &same), __match_all_sync(everyLane, x / 9, &same),
           __reduce_add_sync(everyLane, x), __reduce_min_sync(everyLane, x),
           __reduce_max_sync(everyLane, unsigned(x)),
           __reduce_xor_sync(everyLane, unsigned(x)));
}

// The two sides of a branch each talk among themselves.
KERNEL divergence(const int *in, int *out) {
  __shared__ int box[32];
  int lane = threadIdx.x, x = in[lane];
  unsigned odd = __ballot_sync(everyLane, x & 1);
  if (x & 1)
    box[lane] = __reduce_add_sync(odd, x);
  else
    box[lane] = __shfl_sync(~odd, x, __ffs(~odd) - 1);
  __syncwarp();
  out[lane] = box[lane ^ 1];
}

KERNEL groups(int *data) {
  namespace cg = cooperative_groups;
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  int sum = data[threadIdx.x];
  for (int step = 4; step; step /= 2)
    sum += tile.shfl_xor(sum, step);
  tile.sync();
  data[threadIdx.x] = sum + tile.meta_group_rank();
}

KERNEL atomics(const int *in, int *words, unsigned long long *wide,
               float *single, double *twice, half2 *pair, int *tickets) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = in[i];
  auto *bits = reinterpret_cast<unsigned *>(words);
  atomicSub(words, x);
  atomicMin(words + 1, x);
  atomicMax(bits + 2, x);
  atomicAnd(words + 3, x | 0x50);
  atomicOr(words + 4, x & 0x3c);
  atomicXor(words + 5, x);
  atomicInc(bits + 6, 9);
  atomicDec(bits + 7, 9);
  for (int seen = 0, old; (old = atomicCAS(words + 8, seen, seen + x)) != seen;)
    seen = old;
  atomicAdd(wide, (unsigned long long)x << 30);
  atomicAdd(single, x);
  atomicAdd(twice, x * 0.25);
  atomicAdd(pair, half2(1, x % 2));
  tickets[i] = atomicExch(words + 9, i);
}

KERNEL histogram(const unsigned char *in, int count, int *out) {
  __shared__ int bins[16];
  if (threadIdx.x < 16)
    bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x)
    atomicAdd_block(bins + in[i] / 16, 1);
  __syncthreads();
  if (threadIdx.x < 16)
    atomicAdd(out + threadIdx.x, bins[threadIdx.x]);
}

// Threads take turns from the last to the first, so each must let others run.
KERNEL spin(int *turn, volatile unsigned *value) {
  int own = blockDim.x - 1 - threadIdx.x;
  while (atomicAdd(turn, 0) != own)
    ;
  __threadfence();
  *value = *value * 3 + threadIdx.x;
  __threadfence();
  atomicAdd(turn, 1);
}

// Whichever block ends last adds up the parts.
KERNEL lastBlock(volatile int *parts, unsigned *done, int *total) {
  parts[blockIdx.x] = blockIdx.x * blockIdx.x;
  __threadfence();
  if (atomicInc(done, gridDim.x) != gridDim.x - 1)
    return;
  __threadfence();
#pragma unroll 1
  for (int i = 0; i < gridDim.x; ++i)
    *total += parts[i];
}
