//===- main.cpp - Launching an OpenCL kernel on PoCL ----------------------===//
//
// Usage: gpulsp-bench-pocl cold|warm FILE KERNEL N THREADS_X THREADS_Y
//                          BLOCK_X BLOCK_Y FLOATS...
//
// The kernel takes a buffer of each number of FLOATS, and then N. The last
// buffer is its result. Writes a launch's seconds as a double, and then the
// result's bytes. `cold` launches once; `warm` gives the median of later ones.
//
//===----------------------------------------------------------------------===//

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

static void check(cl_int status) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(status));
}

/// Calls a function whose last parameter is for its status.
template <typename Function, typename... Arguments>
static auto create(Function function, Arguments... arguments) {
  cl_int status;
  auto object = function(arguments..., &status);
  check(status);
  return object;
}

static cl_device_id findPocl() {
  std::vector<cl_platform_id> platforms(16);
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  platforms.resize(std::min<size_t>(count, platforms.size()));
  for (cl_platform_id platform : platforms) {
    char name[256] = {};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(name), name, nullptr);
    if (name != std::string("Portable Computing Language"))
      continue;
    cl_device_id device;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    return device;
  }
  throw std::runtime_error("PoCL is not installed");
}

static cl_kernel compile(cl_context context, const char *path,
                         const char *name) {
  std::string source;
  std::getline(std::ifstream(path), source, '\0');
  const char *text = source.c_str();
  cl_program program =
      create(clCreateProgramWithSource, context, 1, &text, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return create(clCreateKernel, program, name);
}

/// What `mlir-gpu-lsp run` puts in the buffer with this index.
static std::vector<float> seed(unsigned index, size_t count) {
  std::mt19937 random(index);
  std::vector<float> values(count);
  for (float &value : values)
    value = float(random() % 128 + 1) / 128;
  return values;
}

int main(int argc, char **argv) try {
  constexpr int firstBuffer = 9;
  if (argc <= firstBuffer)
    throw std::runtime_error("too few arguments");
  bool isWarm = argv[1] == std::string("warm");
  cl_int n = std::stoi(argv[4]);
  size_t threads[] = {std::stoul(argv[5]), std::stoul(argv[6])};
  size_t block[] = {std::stoul(argv[7]), std::stoul(argv[8])};

  cl_device_id device = findPocl();
  cl_context context =
      create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = create(clCreateCommandQueue, context, device, 0);
  cl_kernel kernel = compile(context, argv[2], argv[3]);

  std::vector<float> values;
  cl_mem buffer = nullptr;
  unsigned numBuffers = argc - firstBuffer;
  for (unsigned i = 0; i < numBuffers; ++i) {
    values = seed(i, std::stoul(argv[firstBuffer + i]));
    buffer = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR,
                    values.size() * sizeof(float), values.data());
    check(clSetKernelArg(kernel, i, sizeof(cl_mem),
                         static_cast<void *>(&buffer)));
  }
  check(clSetKernelArg(kernel, numBuffers, sizeof(n), &n));
  size_t resultBytes = values.size() * sizeof(float);

  auto timeLaunch = [&] {
    float zero = 0;
    check(clEnqueueFillBuffer(queue, buffer, &zero, sizeof(zero), 0,
                              resultBytes, 0, nullptr, nullptr));
    check(clFinish(queue));
    auto start = std::chrono::steady_clock::now();
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, threads, block, 0,
                                 nullptr, nullptr));
    check(clFinish(queue));
    auto end = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(end - start).count();
  };
  double seconds = timeLaunch();
  if (isWarm) {
    std::vector<double> samples;
    for (double spent = 0; samples.size() < 3 || spent < 0.2;)
      spent += samples.emplace_back(timeLaunch());
    std::ranges::sort(samples);
    seconds = samples[samples.size() / 2];
  }
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, resultBytes,
                            values.data(), 0, nullptr, nullptr));
  std::fwrite(&seconds, sizeof(seconds), 1, stdout);
  std::fwrite(values.data(), 1, resultBytes, stdout);
} catch (const std::exception &error) {
  std::fprintf(stderr, "gpulsp-bench-pocl: %s\n", error.what());
  return 1;
}
