// Kernels with which test_rules.py keeps and breaks the hardware's rules.

#include "each.h"

KERNEL loadWord(const char *data, int offset, int *out) {
  *out = *reinterpret_cast<const int *>(data + offset);
}

KERNEL storeVector(char *data, int offset, int *out) {
  *reinterpret_cast<int4 *>(data + offset) = make_int4(1, 2, 3, 4);
}

KERNEL addAtomically(char *data, int offset, int *out) {
  atomicAdd(reinterpret_cast<unsigned long long *>(data + offset), 1);
}

KERNEL storeShared(char *data, int offset, int *out) {
  extern __shared__ char dynamic[];
  *reinterpret_cast<volatile int *>(dynamic + offset) = 1;
}

KERNEL copyAsync(char *data, int offset, int *out) {
  extern __shared__ char dynamic[];
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::
                   "r"(unsigned(__cvta_generic_to_shared(dynamic + offset))),
               "l"(data));
}

KERNEL traps(char *data, int offset, int *out) {
  if (offset)
    __trap();
}

KERNEL __launch_bounds__(64) append(int *number, int digit) {
  if (threadIdx.x == 0)
    *number = *number * 10 + digit;
}
