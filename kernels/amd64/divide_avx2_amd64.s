//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "avx2.h"
#include "convert_avx2.h"

// Integer division goes through float64, where the truncated quotient of two
// numbers below 2^51 is exact. The result is checked like a cast, which catches
// both a zero divisor and an overflow. Larger 64-bit operands stop the kernel.
//
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
#define AS_FLOAT(y) VPADDQ Y15, y, y; VSUBPD Y15, y, y;

#define QUOTIENT(y, bad) \
	AS_FLOAT(y)          \
	AS_FLOAT(Y12)        \
	VDIVPD   Y12, y, y;  \
	VROUNDPD $11, y, y;  \
	WHOLE(y, bad)

#define NARROW(at, y, bad, LOAD) LOAD (at)(SI), y; LOAD (at)(DX), Y12; QUOTIENT(y, bad)
#define INT8(j, y, bad, unused) NARROW(j*4, y, bad, VPMOVSXBQ)
#define INT16(j, y, bad, unused) NARROW(j*8, y, bad, VPMOVSXWQ)
#define INT32(j, y, bad, unused) NARROW(j*16, y, bad, VPMOVSXDQ)
#define UINT8(j, y, bad, unused) NARROW(j*4, y, bad, VPMOVZXBQ)
#define UINT16(j, y, bad, unused) NARROW(j*8, y, bad, VPMOVZXWQ)
#define UINT32(j, y, bad, unused) NARROW(j*16, y, bad, VPMOVZXDQ)

#define WIDE(j, y, bad, unused)  \
	VPADDQ (j*32)(SI), Y13, y;   \
	VPADDQ (j*32)(DX), Y13, Y12; \
	VPOR   y, Y12, y;            \
	VPOR   y, bad, bad;          \
	NARROW(j*32, y, bad, VMOVDQU)

#define ADVANCE ADDQ R8, SI; ADDQ R9, DX;
#define DIVIDE(SIZE, EACH, TO, GET, A) \
	STRIDE(R8, CX, SIZE)               \
	STRIDE(R9, CX, SIZE)               \
	CONVERT(SIZE, EACH(TO, GET, A) ADVANCE)

// func divideInt8AVX2(dst, a, b []int8, rule *castrule.Rule) int
TEXT ·divideInt8AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(1, EACH8, TO8, HALVE, INT8)
	MOVQ AX, ret+80(FP)
	RET

// func divideInt16AVX2(dst, a, b []int16, rule *castrule.Rule) int
TEXT ·divideInt16AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(2, EACH16, TO16, HALVE, INT16)
	MOVQ AX, ret+80(FP)
	RET

// func divideInt32AVX2(dst, a, b []int32, rule *castrule.Rule) int
TEXT ·divideInt32AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(4, EACH32, TO32, HALVE, INT32)
	MOVQ AX, ret+80(FP)
	RET

// func divideInt64AVX2(dst, a, b []int64, rule *castrule.Rule) int
TEXT ·divideInt64AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(8, EACH64, TO64, WIDE, 0)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint8AVX2(dst, a, b []uint8, rule *castrule.Rule) int
TEXT ·divideUint8AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(1, EACH8, TO8, HALVE, UINT8)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint16AVX2(dst, a, b []uint16, rule *castrule.Rule) int
TEXT ·divideUint16AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(2, EACH16, TO16, HALVE, UINT16)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint32AVX2(dst, a, b []uint32, rule *castrule.Rule) int
TEXT ·divideUint32AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(4, EACH32, TO32, HALVE, UINT32)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint64AVX2(dst, a, b []uint64, rule *castrule.Rule) int
TEXT ·divideUint64AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	DIVIDE(8, EACH64, TO64, WIDE, 0)
	MOVQ AX, ret+80(FP)
	RET
