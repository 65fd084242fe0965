//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Min and Max. Registers are those of a reduction, and:
//
//	Y0-Y3  the best so far
//	Y8     the next candidates
//	Y12    the starting value, which stands in for nulls
//	Y13    the sign bit, for uint64
//	AX     the starting value, then the result
#define START(BROADCAST) VMOVQ AX, X12; BROADCAST X12, Y12;
#define START_ACCUMULATORS VMOVDQA Y12, Y0; VMOVDQA Y12, Y1; VMOVDQA Y12, Y2; VMOVDQA Y12, Y3;
#define ALL(k) VMOVDQU (k*32)(SI), Y8;
#define VALID(k) VMOVDQU (k*32)(SI), Y8; VPBLENDVB Y9, Y12, Y8, Y8;
#define RESULT VMOVQ X0, AX; VZEROUPPER

// KEEP keeps the better of Y8 and best. The float instructions return their first
// operand, in Go's order, if either is NaN; so best goes there.
#define KEEP(OP, best) OP best, Y8, best;

// COLUMNS reduces the accumulators to one 64-bit column, and HALVE the lanes within that.
#define COLUMNS(OP)                       \
	VMOVDQA Y1, Y8; OP Y0, Y8, Y0;        \
	VMOVDQA Y3, Y8; OP Y2, Y8, Y2;        \
	VMOVDQA Y2, Y8; OP Y0, Y8, Y0;        \
	VPERMQ  $0x4E, Y0, Y8; OP Y0, Y8, Y0; \
	VPSHUFD $0x4E, Y0, Y8; OP Y0, Y8, Y0;

#define HALVE(BITS, OP) VPSRLQ $BITS, Y0, Y8; OP Y0, Y8, Y0;

#define MIN_MAX8(OP)                                                \
	START(VPBROADCASTB) START_ACCUMULATORS                          \
	REDUCE_PLAIN                                                    \
	ALL(0) KEEP(OP, Y0) ALL(1) KEEP(OP, Y1)                         \
	REDUCE_MASKED(1)                                                \
	SELECT8                                                         \
	NULLS8(0) VALID(0) KEEP(OP, Y0) NULLS8(1) VALID(1) KEEP(OP, Y1) \
	REDUCE_END(1)                                                   \
	COLUMNS(OP) HALVE(32, OP) HALVE(16, OP) HALVE(8, OP) RESULT

#define MIN_MAX16(OP)                                                               \
	START(VPBROADCASTW) START_ACCUMULATORS                                          \
	REDUCE_PLAIN                                                                    \
	ALL(0) KEEP(OP, Y0) ALL(1) KEEP(OP, Y1) ALL(2) KEEP(OP, Y2) ALL(3) KEEP(OP, Y3) \
	REDUCE_MASKED(2)                                                                \
	SELECT16                                                                        \
	NULLS16(0) VALID(0) KEEP(OP, Y0) NULLS16(1) VALID(1) KEEP(OP, Y1)               \
	NULLS16(2) VALID(2) KEEP(OP, Y2) NULLS16(3) VALID(3) KEEP(OP, Y3)               \
	REDUCE_END(2)                                                                   \
	COLUMNS(OP) HALVE(32, OP) HALVE(16, OP) RESULT

#define MIN_MAX32(OP)                                                               \
	START(VPBROADCASTD) START_ACCUMULATORS                                          \
	REDUCE_PLAIN                                                                    \
	ALL(0) KEEP(OP, Y0) ALL(1) KEEP(OP, Y1) ALL(2) KEEP(OP, Y2) ALL(3) KEEP(OP, Y3) \
	ALL(4) KEEP(OP, Y0) ALL(5) KEEP(OP, Y1) ALL(6) KEEP(OP, Y2) ALL(7) KEEP(OP, Y3) \
	REDUCE_MASKED(4)                                                                \
	SELECT32                                                                        \
	NULLS32(0) VALID(0) KEEP(OP, Y0) NULLS32(1) VALID(1) KEEP(OP, Y1)               \
	NULLS32(2) VALID(2) KEEP(OP, Y2) NULLS32(3) VALID(3) KEEP(OP, Y3)               \
	NULLS32(4) VALID(4) KEEP(OP, Y0) NULLS32(5) VALID(5) KEEP(OP, Y1)               \
	NULLS32(6) VALID(6) KEEP(OP, Y2) NULLS32(7) VALID(7) KEEP(OP, Y3)               \
	REDUCE_END(4)                                                                   \
	COLUMNS(OP) HALVE(32, OP) RESULT

// AVX2 has no minimum or maximum of 64-bit integers, and compares only signed lanes. So at
// this width each function has its own way to keep the better of Y8 and best.
#define MIN_INT64(best) VPCMPGTQ Y8, best, Y10; VBLENDVPD Y10, Y8, best, best;
#define MAX_INT64(best) VPCMPGTQ best, Y8, Y10; VBLENDVPD Y10, Y8, best, best;
#define MIN_UINT64(best) VPXOR Y13, Y8, Y10; VPXOR Y13, best, Y11; VPCMPGTQ Y10, Y11, Y10; VBLENDVPD Y10, Y8, best, best;
#define MAX_UINT64(best) VPXOR Y13, Y8, Y10; VPXOR Y13, best, Y11; VPCMPGTQ Y11, Y10, Y10; VBLENDVPD Y10, Y8, best, best;
#define MIN_FLOAT64(best) VMINPD best, Y8, best;
#define MAX_FLOAT64(best) VMAXPD best, Y8, best;

#define MIN_MAX64(BEST)                                                 \
	START(VPBROADCASTQ) SPLAT(SIGN64, Y13) START_ACCUMULATORS           \
	REDUCE_PLAIN                                                        \
	ALL(0) BEST(Y0) ALL(1) BEST(Y1) ALL(2) BEST(Y2) ALL(3) BEST(Y3)     \
	ALL(4) BEST(Y0) ALL(5) BEST(Y1) ALL(6) BEST(Y2) ALL(7) BEST(Y3)     \
	ALL(8) BEST(Y0) ALL(9) BEST(Y1) ALL(10) BEST(Y2) ALL(11) BEST(Y3)   \
	ALL(12) BEST(Y0) ALL(13) BEST(Y1) ALL(14) BEST(Y2) ALL(15) BEST(Y3) \
	REDUCE_MASKED(8)                                                    \
	SELECT64                                                            \
	NULLS64(0) VALID(0) BEST(Y0) NULLS64(1) VALID(1) BEST(Y1)           \
	NULLS64(2) VALID(2) BEST(Y2) NULLS64(3) VALID(3) BEST(Y3)           \
	NULLS64(4) VALID(4) BEST(Y0) NULLS64(5) VALID(5) BEST(Y1)           \
	NULLS64(6) VALID(6) BEST(Y2) NULLS64(7) VALID(7) BEST(Y3)           \
	NULLS64(8) VALID(8) BEST(Y0) NULLS64(9) VALID(9) BEST(Y1)           \
	NULLS64(10) VALID(10) BEST(Y2) NULLS64(11) VALID(11) BEST(Y3)       \
	NULLS64(12) VALID(12) BEST(Y0) NULLS64(13) VALID(13) BEST(Y1)       \
	NULLS64(14) VALID(14) BEST(Y2) NULLS64(15) VALID(15) BEST(Y3)       \
	REDUCE_END(8)                                                       \
	VMOVDQA Y1, Y8; BEST(Y0)                                            \
	VMOVDQA Y3, Y8; BEST(Y2)                                            \
	VMOVDQA Y2, Y8; BEST(Y0)                                            \
	VPERMQ  $0x4E, Y0, Y8; BEST(Y0)                                     \
	VPSHUFD $0x4E, Y0, Y8; BEST(Y0)                                     \
	RESULT

// func MinInt8AVX2(best int8, values []int8, valid []byte) int8
TEXT ·MinInt8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX8(VPMINSB)
	MOVB AX, ret+56(FP)
	RET

// func MinInt16AVX2(best int16, values []int16, valid []byte) int16
TEXT ·MinInt16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX16(VPMINSW)
	MOVW AX, ret+56(FP)
	RET

// func MinInt32AVX2(best int32, values []int32, valid []byte) int32
TEXT ·MinInt32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX32(VPMINSD)
	MOVL AX, ret+56(FP)
	RET

// func MinInt64AVX2(best int64, values []int64, valid []byte) int64
TEXT ·MinInt64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX64(MIN_INT64)
	MOVQ AX, ret+56(FP)
	RET

// func MinUint8AVX2(best uint8, values []uint8, valid []byte) uint8
TEXT ·MinUint8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX8(VPMINUB)
	MOVB AX, ret+56(FP)
	RET

// func MinUint16AVX2(best uint16, values []uint16, valid []byte) uint16
TEXT ·MinUint16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX16(VPMINUW)
	MOVW AX, ret+56(FP)
	RET

// func MinUint32AVX2(best uint32, values []uint32, valid []byte) uint32
TEXT ·MinUint32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX32(VPMINUD)
	MOVL AX, ret+56(FP)
	RET

// func MinUint64AVX2(best uint64, values []uint64, valid []byte) uint64
TEXT ·MinUint64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX64(MIN_UINT64)
	MOVQ AX, ret+56(FP)
	RET

// func MinFloat32AVX2(best float32, values []float32, valid []byte) float32
TEXT ·MinFloat32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX32(VMINPS)
	MOVL AX, ret+56(FP)
	RET

// func MinFloat64AVX2(best float64, values []float64, valid []byte) float64
TEXT ·MinFloat64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX64(MIN_FLOAT64)
	MOVQ AX, ret+56(FP)
	RET

// func MaxInt8AVX2(best int8, values []int8, valid []byte) int8
TEXT ·MaxInt8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX8(VPMAXSB)
	MOVB AX, ret+56(FP)
	RET

// func MaxInt16AVX2(best int16, values []int16, valid []byte) int16
TEXT ·MaxInt16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX16(VPMAXSW)
	MOVW AX, ret+56(FP)
	RET

// func MaxInt32AVX2(best int32, values []int32, valid []byte) int32
TEXT ·MaxInt32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX32(VPMAXSD)
	MOVL AX, ret+56(FP)
	RET

// func MaxInt64AVX2(best int64, values []int64, valid []byte) int64
TEXT ·MaxInt64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX64(MAX_INT64)
	MOVQ AX, ret+56(FP)
	RET

// func MaxUint8AVX2(best uint8, values []uint8, valid []byte) uint8
TEXT ·MaxUint8AVX2(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX8(VPMAXUB)
	MOVB AX, ret+56(FP)
	RET

// func MaxUint16AVX2(best uint16, values []uint16, valid []byte) uint16
TEXT ·MaxUint16AVX2(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX16(VPMAXUW)
	MOVW AX, ret+56(FP)
	RET

// func MaxUint32AVX2(best uint32, values []uint32, valid []byte) uint32
TEXT ·MaxUint32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX32(VPMAXUD)
	MOVL AX, ret+56(FP)
	RET

// func MaxUint64AVX2(best uint64, values []uint64, valid []byte) uint64
TEXT ·MaxUint64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX64(MAX_UINT64)
	MOVQ AX, ret+56(FP)
	RET

// func MaxFloat32AVX2(best float32, values []float32, valid []byte) float32
TEXT ·MaxFloat32AVX2(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX32(VMAXPS)
	MOVL AX, ret+56(FP)
	RET

// func MaxFloat64AVX2(best float64, values []float64, valid []byte) float64
TEXT ·MaxFloat64AVX2(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	MIN_MAX64(MAX_FLOAT64)
	MOVQ AX, ret+56(FP)
	RET
