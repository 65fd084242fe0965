//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Min and Max. Registers are REDUCE's, and:
//
//	Y0-Y3  the best so far
//	Y12    the starting value, which stands in for nulls
//	Y13    the sign bit, for uint64
//	AX     the starting value, then the result
//
// BEST(OP, best) keeps the better of Y8 and best. The float instructions return
// their first operand, in Go's order, if either is NaN; so best goes there.
#define NATIVE(OP, best) OP best, Y8, best;

// AVX2 has no 64-bit minimum or maximum, and compares only signed lanes.
#define LESS(a, b) VPCMPGTQ a, b, Y10;
#define MORE(a, b) VPCMPGTQ b, a, Y10;
#define SIGNED(TEST, best) TEST(Y8, best) VBLENDVPD Y10, Y8, best, best;
#define UNSIGNED(TEST, best)  \
	VPXOR     Y13, Y8, Y10;   \
	VPXOR     Y13, best, Y11; \
	TEST(Y10, Y11)            \
	VBLENDVPD Y10, Y8, best, best;

#define ALL(k, best, unused, BEST, OP) VMOVDQU (k*32)(SI), Y8; BEST(OP, best)
#define VALID(NULLS, k, best, BEST, OP) \
	NULLS(k)                            \
	VMOVDQU   (k*32)(SI), Y8;           \
	VPBLENDVB Y9, Y12, Y8, Y8;          \
	BEST(OP, best)

#define VALID8(k, best, unused, BEST, OP) VALID(NULLS8, k, best, BEST, OP)
#define VALID16(k, best, unused, BEST, OP) VALID(NULLS16, k, best, BEST, OP)
#define VALID32(k, best, unused, BEST, OP) VALID(NULLS32, k, best, BEST, OP)
#define VALID64(k, best, unused, BEST, OP) VALID(NULLS64, k, best, BEST, OP)

// EXTREME leaves the four 64-bit columns of the accumulators folded into one.
#define EXTREME(SIZE, EACH, SELECT, MASKED, BEST, OP)                \
	VMOVDQA Y12, Y0;                                                 \
	VMOVDQA Y12, Y1;                                                 \
	VMOVDQA Y12, Y2;                                                 \
	VMOVDQA Y12, Y3;                                                 \
	REDUCE(SIZE, EACH(ALL, BEST, OP), SELECT EACH(MASKED, BEST, OP)) \
	VMOVDQA Y1, Y8; BEST(OP, Y0)                                     \
	VMOVDQA Y3, Y8; BEST(OP, Y2)                                     \
	VMOVDQA Y2, Y8; BEST(OP, Y0)                                     \
	VPERMQ  $0x4E, Y0, Y8; BEST(OP, Y0)                              \
	VPSHUFD $0x4E, Y0, Y8; BEST(OP, Y0)

#define HALVE(BITS, OP) VPSRLQ $BITS, Y0, Y8; NATIVE(OP, Y0)
#define START(BROADCAST) VMOVQ AX, X12; BROADCAST X12, Y12;
#define RESULT VMOVQ X0, AX; VZEROUPPER

#define EXTREME8(OP) START(VPBROADCASTB) EXTREME(1, EACH8, SELECT8, VALID8, NATIVE, OP) HALVE(32, OP) HALVE(16, OP) HALVE(8, OP) RESULT
#define EXTREME16(OP) START(VPBROADCASTW) EXTREME(2, EACH16, SELECT16, VALID16, NATIVE, OP) HALVE(32, OP) HALVE(16, OP) RESULT
#define EXTREME32(OP) START(VPBROADCASTD) EXTREME(4, EACH32, SELECT32, VALID32, NATIVE, OP) HALVE(32, OP) RESULT
#define EXTREME64(BEST, OP) START(VPBROADCASTQ) SPLAT(SIGN64, Y13) EXTREME(8, EACH64, SELECT64, VALID64, BEST, OP) RESULT

// func MinInt8AVX2(best int8, values []int8, valid []byte) int8
TEXT ·MinInt8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMINSB)
	MOVB AX, ret+56(FP)
	RET

// func MinInt16AVX2(best int16, values []int16, valid []byte) int16
TEXT ·MinInt16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMINSW)
	MOVW AX, ret+56(FP)
	RET

// func MinInt32AVX2(best int32, values []int32, valid []byte) int32
TEXT ·MinInt32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMINSD)
	MOVL AX, ret+56(FP)
	RET

// func MinInt64AVX2(best int64, values []int64, valid []byte) int64
TEXT ·MinInt64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(SIGNED, LESS)
	MOVQ AX, ret+56(FP)
	RET

// func MinUint8AVX2(best uint8, values []uint8, valid []byte) uint8
TEXT ·MinUint8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMINUB)
	MOVB AX, ret+56(FP)
	RET

// func MinUint16AVX2(best uint16, values []uint16, valid []byte) uint16
TEXT ·MinUint16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMINUW)
	MOVW AX, ret+56(FP)
	RET

// func MinUint32AVX2(best uint32, values []uint32, valid []byte) uint32
TEXT ·MinUint32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMINUD)
	MOVL AX, ret+56(FP)
	RET

// func MinUint64AVX2(best uint64, values []uint64, valid []byte) uint64
TEXT ·MinUint64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(UNSIGNED, LESS)
	MOVQ AX, ret+56(FP)
	RET

// func MinFloat32AVX2(best float32, values []float32, valid []byte) float32
TEXT ·MinFloat32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VMINPS)
	MOVL AX, ret+56(FP)
	RET

// func MinFloat64AVX2(best float64, values []float64, valid []byte) float64
TEXT ·MinFloat64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(NATIVE, VMINPD)
	MOVQ AX, ret+56(FP)
	RET

// func MaxInt8AVX2(best int8, values []int8, valid []byte) int8
TEXT ·MaxInt8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMAXSB)
	MOVB AX, ret+56(FP)
	RET

// func MaxInt16AVX2(best int16, values []int16, valid []byte) int16
TEXT ·MaxInt16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMAXSW)
	MOVW AX, ret+56(FP)
	RET

// func MaxInt32AVX2(best int32, values []int32, valid []byte) int32
TEXT ·MaxInt32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMAXSD)
	MOVL AX, ret+56(FP)
	RET

// func MaxInt64AVX2(best int64, values []int64, valid []byte) int64
TEXT ·MaxInt64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(SIGNED, MORE)
	MOVQ AX, ret+56(FP)
	RET

// func MaxUint8AVX2(best uint8, values []uint8, valid []byte) uint8
TEXT ·MaxUint8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMAXUB)
	MOVB AX, ret+56(FP)
	RET

// func MaxUint16AVX2(best uint16, values []uint16, valid []byte) uint16
TEXT ·MaxUint16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMAXUW)
	MOVW AX, ret+56(FP)
	RET

// func MaxUint32AVX2(best uint32, values []uint32, valid []byte) uint32
TEXT ·MaxUint32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMAXUD)
	MOVL AX, ret+56(FP)
	RET

// func MaxUint64AVX2(best uint64, values []uint64, valid []byte) uint64
TEXT ·MaxUint64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(UNSIGNED, MORE)
	MOVQ AX, ret+56(FP)
	RET

// func MaxFloat32AVX2(best float32, values []float32, valid []byte) float32
TEXT ·MaxFloat32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VMAXPS)
	MOVL AX, ret+56(FP)
	RET

// func MaxFloat64AVX2(best float64, values []float64, valid []byte) float64
TEXT ·MaxFloat64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(NATIVE, VMAXPD)
	MOVQ AX, ret+56(FP)
	RET
