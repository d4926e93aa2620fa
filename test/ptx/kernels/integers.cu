// Integers and their bits. test_integers.py has the right results.

#include "each.h"

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

EACH(arithmetic32, u32, u32, a + b, a - b, a * b + c, -a, a / (b | 1),
     a % (b | 1), int(a) / (int(b) >> 2 | 2), int(a) % (int(b) >> 2 | 2),
     int(a) / 7, a % 10, __umulhi(a, b), __mulhi(a, b), __mul24(a, b),
     __umul24(a, b), min(a, b), max(int(a), int(b)), abs(int(a) >> 1),
     __sad(a, b, c), __usad(a, b, c), __hadd(int(a), int(b)), __urhadd(a, b))

EACH(arithmetic64, u64, u64, a + b, a - b, a * b + c, a / (b | 1), a % (b | 1),
     i64(a) / (i64(b) >> 2 | 2), i64(a) % (i64(b) >> 2 | 2), __umul64hi(a, b),
     __mul64hi(a, b), i64(int(a)) * int(b), u64(u32(a)) * u32(b) + c, max(a, b),
     min(i64(a), i64(b)), a << b % 64, a >> b % 64, i64(a) >> b % 64,
     __popcll(a), __clzll(a), __ffsll(a), __brevll(a))

EACH(narrow, uint16_t, int, int8_t(a) * int8_t(b), uint8_t(a + b),
     int16_t(a * b + c), int16_t(a) >> b % 16, uint16_t(a / (b | 1)),
     int16_t(a) < int16_t(b) ? a : c, uint8_t(a) % (uint8_t(b) | 1))

EACH(bits, u32, u32, (a & b) | (~a & c), a ^ b ^ c, a << b % 32, a >> b % 32,
     int(a) >> b % 32, __popc(a), __clz(a), __ffs(a), __brev(a),
     __byte_perm(a, b, c & 0x7777), __funnelshift_l(a, b, c),
     __funnelshift_r(a, b, c), __funnelshift_lc(a, b, c),
     __funnelshift_rc(a, b, c), a >> 5 & 0x3ff, int(a << 7) >> 20,
     (a < b) != (int(b) <= int(c)))

EACH(packed, u32, u32, __dp4a(int(a), int(b), int(c)), __dp4a(a, b, c),
     __dp2a_lo(int(a), int(b), int(c)), __dp2a_hi(a, b, c), __vadd4(a, b),
     __vabsdiffu4(a, b), __vmaxs2(a, b), __vaddss2(a, b), __vcmpltu4(a, b))

#define PTX(instruction)                                                       \
  [=] {                                                                        \
    u32 result;                                                                \
    asm(instruction ";" : "=r"(result) : "r"(a), "r"(b), "r"(c));              \
    return result;                                                             \
  }()
#define FIELD "{ .reg .b32 p, n; and.b32 p, %2, 63; and.b32 n, %3, 63; "

// What C++ leaves undefined, or has no name for.
EACH(assembly, u32, u32, PTX("shl.b32 %0, %1, %2"), PTX("shr.u32 %0, %1, %2"),
     PTX("shr.s32 %0, %1, %2"), PTX(FIELD "bfe.u32 %0, %1, p, n; } //"),
     PTX(FIELD "bfe.s32 %0, %1, p, n; } //"),
     PTX(FIELD "bfi.b32 %0, %1, %2, p, n; } //"), PTX("bfind.s32 %0, %1"),
     PTX("bfind.shiftamt.u32 %0, %1"), PTX("lop3.b32 %0, %1, %2, %3, 0xe8"),
     PTX("prmt.b32 %0, %1, %2, %3"), PTX("add.sat.s32 %0, %1, %2"),
     PTX("mad.hi.s32 %0, %1, %2, %3"), PTX("cvt.sat.s8.s32 %0, %1"),
     PTX("cnot.b32 %0, %1"), PTX("slct.b32.s32 %0, %1, %2, %3"),
     PTX("set.lt.u32.s32 %0, %1, %2"))

using u128 = unsigned __int128;
__device__ static u128 join(u64 high, u64 low) { return u128(high) << 64 | low; }

EACH(wide, u64, u64, (join(a, b) + join(c, a)) >> 64,
     (join(a, b) - join(c, a)) >> 64, join(a, b) * join(b, c) >> 64,
     join(a, b) >> c % 128, join(a, b) / (c | 1), join(a, b) % (c | 1))

// The upper half of a * b + c, from words of 32 bits.
__device__ static u64 multiplyByWords(u64 a, u64 b, u64 c) {
  u64 high;
  asm("{ .reg .u32 a<2>, b<2>, w<4>;\n"
      "mov.b64 {a0, a1}, %1; mov.b64 {b0, b1}, %2; mov.b64 {w0, w1}, %3;\n"
      "mad.lo.cc.u32 w0, a0, b0, w0; madc.hi.cc.u32 w1, a0, b0, w1;\n"
      "madc.lo.cc.u32 w2, a1, b1, 0; madc.hi.u32 w3, a1, b1, 0;\n"
      "mad.lo.cc.u32 w1, a0, b1, w1; madc.hi.cc.u32 w2, a0, b1, w2;\n"
      "addc.u32 w3, w3, 0;\n"
      "mad.lo.cc.u32 w1, a1, b0, w1; madc.hi.cc.u32 w2, a1, b0, w2;\n"
      "addc.u32 w3, w3, 0; mov.b64 %0, {w2, w3}; }"
      : "=l"(high)
      : "l"(a), "l"(b), "l"(c));
  return high;
}

// The third word of (0, c, a) - (0, a, b).
__device__ static u64 borrow(u64 a, u64 b, u64 c) {
  u64 top;
  asm("{ .reg .u64 t; sub.cc.u64 t, %1, %2; subc.cc.u64 t, %3, %1;\n"
      "subc.u64 %0, 0, 0; }"
      : "=l"(top)
      : "l"(a), "l"(b), "l"(c));
  return top;
}

EACH(carries, u64, u64, multiplyByWords(a, b, c), borrow(a, b, c))
