// examples/matmul.mlir in OpenCL, for square matrices.
kernel void matmul(global const float *A, global const float *B, global float *C, int n) {
  local float tileA[16][16], tileB[16][16];
  int tx = get_local_id(0), ty = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k0 = 0; k0 < n; k0 += 16) {
    tileA[ty][tx] = A[row * n + k0 + tx];
    tileB[ty][tx] = B[(k0 + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k)
      sum += tileA[ty][k] * tileB[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  C[row * n + column] = sum;
}
