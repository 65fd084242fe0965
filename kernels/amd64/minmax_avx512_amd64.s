//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"
#include "reduce_avx512.h"

// Min and Max. Z0-Z3 are the best so far; AX is the starting value, then the result.
#define START(BROADCAST) BROADCAST AX, Z0; BROADCAST AX, Z1; BROADCAST AX, Z2; BROADCAST AX, Z3;

#define LOAD8(k) VMOVDQU8.Z (k*64)(SI), K1, Z8;
#define LOAD16(k) VMOVDQU16.Z (k*64)(SI), K1, Z8;
#define LOAD32(k) VMOVDQU32.Z (k*64)(SI), K1, Z8;
#define LOAD64(k) VMOVDQU64.Z (k*64)(SI), K1, Z8;

// The float instructions return their first operand, in Go's order, if either is
// NaN; so the best goes there.
#define KEEP(OP, best, unused) OP best, Z8, K1, best;

// COLUMNS reduces the eight 64-bit columns of Z0 to one, and HALVE the lanes within that.
#define COLUMNS(OP)                        \
	VALIGNQ $4, Z0, Z0, Z8; OP Z0, Z8, Z0; \
	VALIGNQ $2, Z0, Z0, Z8; OP Z0, Z8, Z0; \
	VALIGNQ $1, Z0, Z0, Z8; OP Z0, Z8, Z0;

#define HALVE(BITS, OP) VPSRLQ $BITS, X0, X8; OP X0, X8, X0;

#define RESULT8(OP) FOLD(OP, Z0, Z1, Z2, Z3) COLUMNS(OP) HALVE(32, OP) HALVE(16, OP) HALVE(8, OP) VMOVQ X0, AX; VZEROUPPER
#define RESULT16(OP) FOLD(OP, Z0, Z1, Z2, Z3) COLUMNS(OP) HALVE(32, OP) HALVE(16, OP) VMOVQ X0, AX; VZEROUPPER
#define RESULT32(OP) FOLD(OP, Z0, Z1, Z2, Z3) COLUMNS(OP) HALVE(32, OP) VMOVQ X0, AX; VZEROUPPER
#define RESULT64(OP) FOLD(OP, Z0, Z1, Z2, Z3) COLUMNS(OP) VMOVQ X0, AX; VZEROUPPER

// func MinInt8AVX512(best int8, values []int8, valid []byte) int8
TEXT ·MinInt8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTB)
	REDUCE8(LOAD8, KEEP, VPMINSB)
	RESULT8(VPMINSB)
	MOVB AX, ret+56(FP)
	RET

// func MinInt16AVX512(best int16, values []int16, valid []byte) int16
TEXT ·MinInt16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTW)
	REDUCE16(LOAD16, KEEP, VPMINSW)
	RESULT16(VPMINSW)
	MOVW AX, ret+56(FP)
	RET

// func MinInt32AVX512(best int32, values []int32, valid []byte) int32
TEXT ·MinInt32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTD)
	REDUCE32(LOAD32, KEEP, VPMINSD)
	RESULT32(VPMINSD)
	MOVL AX, ret+56(FP)
	RET

// func MinInt64AVX512(best int64, values []int64, valid []byte) int64
TEXT ·MinInt64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTQ)
	REDUCE64(8, LOAD64, KEEP, VPMINSQ)
	RESULT64(VPMINSQ)
	MOVQ AX, ret+56(FP)
	RET

// func MinUint8AVX512(best uint8, values []uint8, valid []byte) uint8
TEXT ·MinUint8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTB)
	REDUCE8(LOAD8, KEEP, VPMINUB)
	RESULT8(VPMINUB)
	MOVB AX, ret+56(FP)
	RET

// func MinUint16AVX512(best uint16, values []uint16, valid []byte) uint16
TEXT ·MinUint16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTW)
	REDUCE16(LOAD16, KEEP, VPMINUW)
	RESULT16(VPMINUW)
	MOVW AX, ret+56(FP)
	RET

// func MinUint32AVX512(best uint32, values []uint32, valid []byte) uint32
TEXT ·MinUint32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTD)
	REDUCE32(LOAD32, KEEP, VPMINUD)
	RESULT32(VPMINUD)
	MOVL AX, ret+56(FP)
	RET

// func MinUint64AVX512(best uint64, values []uint64, valid []byte) uint64
TEXT ·MinUint64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTQ)
	REDUCE64(8, LOAD64, KEEP, VPMINUQ)
	RESULT64(VPMINUQ)
	MOVQ AX, ret+56(FP)
	RET

// func MinFloat32AVX512(best float32, values []float32, valid []byte) float32
TEXT ·MinFloat32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTD)
	REDUCE32(LOAD32, KEEP, VMINPS)
	RESULT32(VMINPS)
	MOVL AX, ret+56(FP)
	RET

// func MinFloat64AVX512(best float64, values []float64, valid []byte) float64
TEXT ·MinFloat64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTQ)
	REDUCE64(8, LOAD64, KEEP, VMINPD)
	RESULT64(VMINPD)
	MOVQ AX, ret+56(FP)
	RET

// func MaxInt8AVX512(best int8, values []int8, valid []byte) int8
TEXT ·MaxInt8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTB)
	REDUCE8(LOAD8, KEEP, VPMAXSB)
	RESULT8(VPMAXSB)
	MOVB AX, ret+56(FP)
	RET

// func MaxInt16AVX512(best int16, values []int16, valid []byte) int16
TEXT ·MaxInt16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTW)
	REDUCE16(LOAD16, KEEP, VPMAXSW)
	RESULT16(VPMAXSW)
	MOVW AX, ret+56(FP)
	RET

// func MaxInt32AVX512(best int32, values []int32, valid []byte) int32
TEXT ·MaxInt32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTD)
	REDUCE32(LOAD32, KEEP, VPMAXSD)
	RESULT32(VPMAXSD)
	MOVL AX, ret+56(FP)
	RET

// func MaxInt64AVX512(best int64, values []int64, valid []byte) int64
TEXT ·MaxInt64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTQ)
	REDUCE64(8, LOAD64, KEEP, VPMAXSQ)
	RESULT64(VPMAXSQ)
	MOVQ AX, ret+56(FP)
	RET

// func MaxUint8AVX512(best uint8, values []uint8, valid []byte) uint8
TEXT ·MaxUint8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTB)
	REDUCE8(LOAD8, KEEP, VPMAXUB)
	RESULT8(VPMAXUB)
	MOVB AX, ret+56(FP)
	RET

// func MaxUint16AVX512(best uint16, values []uint16, valid []byte) uint16
TEXT ·MaxUint16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTW)
	REDUCE16(LOAD16, KEEP, VPMAXUW)
	RESULT16(VPMAXUW)
	MOVW AX, ret+56(FP)
	RET

// func MaxUint32AVX512(best uint32, values []uint32, valid []byte) uint32
TEXT ·MaxUint32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTD)
	REDUCE32(LOAD32, KEEP, VPMAXUD)
	RESULT32(VPMAXUD)
	MOVL AX, ret+56(FP)
	RET

// func MaxUint64AVX512(best uint64, values []uint64, valid []byte) uint64
TEXT ·MaxUint64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTQ)
	REDUCE64(8, LOAD64, KEEP, VPMAXUQ)
	RESULT64(VPMAXUQ)
	MOVQ AX, ret+56(FP)
	RET

// func MaxFloat32AVX512(best float32, values []float32, valid []byte) float32
TEXT ·MaxFloat32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTD)
	REDUCE32(LOAD32, KEEP, VMAXPS)
	RESULT32(VMAXPS)
	MOVL AX, ret+56(FP)
	RET

// func MaxFloat64AVX512(best float64, values []float64, valid []byte) float64
TEXT ·MaxFloat64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	START(VPBROADCASTQ)
	REDUCE64(8, LOAD64, KEEP, VMAXPD)
	RESULT64(VMAXPD)
	MOVQ AX, ret+56(FP)
	RET
