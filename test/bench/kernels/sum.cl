// examples/reduction.mlir in OpenCL, which has no atomic sum of floats.
// The host clears `total`.
kernel void sum(global const float *x, global float *total, int n) {
  local float partials[256];
  int tx = get_local_id(0), i = get_global_id(0);
  partials[tx] = i < n ? x[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int level = 0; level < 8; ++level) {
    int distance = 128 >> level;
    if (tx < distance)
      partials[tx] += partials[tx + distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tx == 0) {
    volatile global int *bits = (volatile global int *)total;
    int seen;
    do
      seen = *bits;
    while (atomic_cmpxchg(bits, seen, as_int(as_float(seen) + partials[0])) != seen);
  }
}
