// attention.mlir in OpenCL.
kernel void attention(global const float *Q, global const float *K, global const float *V,
                      global float *O, int n) {
  local float queries[8][32], keys[32][33], values[32][32], scores[8][32], weights[8][32];
  int tx = get_local_id(0), ty = get_local_id(1), row = get_global_id(1);
  queries[ty][tx] = Q[row * 32 + tx];
  float top = -INFINITY, total = 0, mix = 0;
  for (int first = 0; first < n; first += 32) {
    for (int j = ty; j < 32; j += 8) {
      keys[j][tx] = K[(first + j) * 32 + tx];
      values[j][tx] = V[(first + j) * 32 + tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float product = 0;
    for (int d = 0; d < 32; ++d)
      product += queries[ty][d] * keys[tx][d];
    float score = product * 0.17677669f;
    scores[ty][tx] = score;
    barrier(CLK_LOCAL_MEM_FENCE);
    float newTop = top;
    for (int j = 0; j < 32; ++j)
      newTop = fmax(newTop, scores[ty][j]);
    weights[ty][tx] = exp(score - newTop);
    float decay = exp(top - newTop);
    top = newTop;
    total *= decay;
    mix *= decay;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 32; ++j) {
      float weight = weights[ty][j];
      total += weight;
      mix += weight * values[j][tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  O[row * 32 + tx] = mix / total;
}
