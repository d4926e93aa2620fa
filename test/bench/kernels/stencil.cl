// stencil.mlir in OpenCL, for a square grid.
kernel void stencil(global const float *in, global float *out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  int left = max(x - 1, 0), right = min(x + 1, n - 1);
  int up = max(y - 1, 0), down = min(y + 1, n - 1);
  float across = in[y * n + left] + in[y * n + right];
  float along = in[up * n + x] + in[down * n + x];
  out[y * n + x] = (across + along + in[y * n + x]) * 0.2f;
}
