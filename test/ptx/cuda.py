"""The CUDA driver API, for tests that run the PTX in kernels/.

GPULSP_LIBCUDA names the driver, and GPULSP_KERNELS another folder of PTX.
"""

import ctypes
import functools
import os
import pathlib
import struct
import subprocess
import sys
import unittest

HERE = pathlib.Path(__file__).resolve().parent
KERNELS = pathlib.Path(os.environ.get("GPULSP_KERNELS", HERE / "kernels"))
Handle, Size = ctypes.c_void_p, ctypes.c_size_t


class CudaError(Exception):
    pass


@functools.cache
def get_driver():
    driver = ctypes.CDLL(os.environ["GPULSP_LIBCUDA"])
    device, context = ctypes.c_int(), Handle()
    assert not driver.cuInit(0)
    assert not driver.cuDeviceGet(ctypes.byref(device), 0)
    assert not driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)
    assert not driver.cuCtxSetCurrent(context)
    return driver


def attempt(function, *arguments):
    """Returns the name of the call's result, without `CUDA_ERROR_`."""
    name = ctypes.c_char_p()
    result = getattr(get_driver(), function)(*arguments)
    assert not get_driver().cuGetErrorName(result, ctypes.byref(name)), result
    return name.value.decode().removeprefix("CUDA_").removeprefix("ERROR_")


def call(function, *arguments):
    if (result := attempt(function, *arguments)) != "SUCCESS":
        raise CudaError(f"{function}: {result}")


def create(function, *arguments):
    """Calls a function whose first parameter receives a handle."""
    handle = Handle()
    call(function, ctypes.byref(handle), *arguments)
    return handle


class Buffer:
    """Device memory. `code` is that of its elements, as `struct` spells it."""

    def __init__(self, code, values):
        values = list(values)
        self.layout = struct.Struct(f"{len(values)}{code}")
        self.size = Size(self.layout.size)
        self.address = create("cuMemAlloc_v2", self.size)
        call("cuMemcpyHtoD_v2", self.address, self.layout.pack(*values), self.size)

    def read(self):
        data = ctypes.create_string_buffer(self.layout.size)
        call("cuMemcpyDtoH_v2", data, self.address, self.size)
        return list(self.layout.unpack(data))


def output(code, count):
    """A buffer of a value that shows where a kernel stored nothing."""
    return Buffer(code, [77] * count)


def load_text(ptx):
    log = ctypes.create_string_buffer(4096)
    # CU_JIT_ERROR_LOG_BUFFER, and its size.
    options = (ctypes.c_int * 2)(5, 6)
    values = (Size * 2)(ctypes.addressof(log), len(log))
    try:
        return create("cuModuleLoadDataEx", ptx.encode(), 2, options, values)
    except CudaError as error:
        raise CudaError(f"{error}: {log.value.decode()}") from None


@functools.cache
def load(file):
    return load_text((KERNELS / f"{file}.ptx").read_text())


def find_kernel(name):
    """`name` is FILE.KERNEL."""
    file, kernel = name.split(".")
    return create("cuModuleGetFunction", load(file), kernel.encode())


def pack(argument):
    if isinstance(argument, Buffer):
        return bytes(argument.address)
    if isinstance(argument, (int, float)):
        return struct.pack("i" if isinstance(argument, int) else "f", argument)
    return bytes(argument)


def launch(kernel, *arguments, grid=1, block=32, shared=0, stream=None):
    """An `int` or a `float` is passed in 32 bits, and `bytes` as they are."""
    function = find_kernel(kernel) if isinstance(kernel, str) else kernel
    data = [ctypes.create_string_buffer(pack(argument)) for argument in arguments]
    pointers = (Handle * len(data))(*map(ctypes.addressof, data))
    sizes = [(s, 1, 1) if isinstance(s, int) else s for s in (grid, block)]
    call("cuLaunchKernel", function, *sizes[0], *sizes[1], shared, stream, pointers, None)


def run(kernel, *arguments, **shape):
    launch(kernel, *arguments, **shape)
    call("cuCtxSynchronize")


def run_apart(statements):
    """Runs Python in a process of its own, since a fault ends a context."""
    command = [sys.executable, "-BSc", f"from cuda import *\n{statements}"]
    return subprocess.run(command, cwd=HERE, capture_output=True, text=True, timeout=60)


class KernelTest(unittest.TestCase):
    def assert_holds(self, buffer, expected):
        actual, expected = buffer.read(), list(expected)
        self.assertEqual(len(actual), len(expected))
        wrong = [(i, a, e) for i, (a, e) in enumerate(zip(actual, expected)) if a != e]
        self.assertFalse(wrong[:5], "(index, actual, expected)")

    def check_each(self, kernel, codes, rows, reference, agree=None):
        """Checks a kernel made by each.h, which has a thread for each row.

        `codes` are the types of operands and results. `reference` takes a row
        and returns the results; None stands for one that CUDA leaves open.
        """
        expected = [reference(*row) for row in rows]
        width, mask = len(expected[0]), (1 << 8 * struct.calcsize(codes[1])) - 1
        agree = agree or (lambda actual, wanted: actual == wanted & mask)
        operands = Buffer(codes[0], (x for row in rows for x in [*row, 0, 0][:3]))
        results = output(codes[1], len(rows) * width)
        run(kernel, operands, results, len(rows), grid=-(-len(rows) // 64), block=64)
        actual, wrong = iter(results.read()), {}
        for row, values in zip(rows, expected):
            for column, (wanted, got) in enumerate(zip(values, actual)):
                if wanted is not None and not agree(got, wanted):
                    wrong.setdefault(column, f"{row} gives {got}, not {wanted}")
        self.assertFalse(wrong, "the first wrong result of each column")
