"""Kernels in Triton. test_triton.py has the right results."""

import triton
import triton.language as tl


@triton.jit
def saxpy(x, y, a, count):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    inside = at < count
    tl.store(y + at, a * tl.load(x + at, inside) + tl.load(y + at, inside), inside)


@triton.jit
def softmax(rows, length):
    at = tl.arange(0, 128)
    row = rows + tl.program_id(0) * length + at
    x = tl.load(row, at < length, other=-float("inf"))
    powers = tl.exp(x - tl.max(x))
    tl.store(row, powers / tl.sum(powers), at < length)


@triton.jit
def statistics(values, sums, best, total):
    at = tl.arange(0, 128)
    x = tl.load(values + at)
    tl.store(sums + at, tl.cumsum(x))
    tl.store(best, tl.argmax(x, 0))
    tl.atomic_add(total, tl.sum(x))


@triton.jit
def matmul(a, b, c, steps):
    rows, columns, depth = tl.arange(0, 32), tl.arange(0, 16), tl.arange(0, 16)
    total = tl.zeros((32, 16), tl.float32)
    for step in range(steps):
        k = step * 16 + depth
        left = tl.load(a + rows[:, None] * steps * 16 + k[None, :])
        total += tl.dot(left, tl.load(b + k[:, None] * 16 + columns[None, :]))
    tl.store(c + rows[:, None] * 16 + columns[None, :], total.to(tl.float16))


@triton.jit
def chain(a, b, c, d):
    """The first product has A in shared memory, and the second in registers."""
    wide, narrow = tl.arange(0, 64), tl.arange(0, 16)
    left = tl.load(a + wide[:, None] * 64 + wide[None, :])
    middle = tl.dot(left, tl.load(b + wide[:, None] * 16 + narrow[None, :]))
    right = tl.load(c + narrow[:, None] + narrow[None, :] * 16)
    tl.store(d + wide[:, None] * 16 + narrow[None, :], tl.dot(middle.to(tl.float16), right))


# These are compiled for a warp group of sm_90, and so use wgmma.
GROUP_KERNELS = [chain]

SIGNATURES = {
    chain: "*fp16 *fp16 *fp16 *fp32",
    saxpy: "*fp32 *fp32 fp32 i32",
    softmax: "*fp32 i32",
    statistics: "*i32 *i32 *i32 *i32",
    matmul: "*fp16 *fp16 *fp16 i32",
}
