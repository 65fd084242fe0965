//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// Min and Max. Z0-Z3 are the best so far; AX is the starting value, then the result.
// The float instructions return their first operand, in Go's order, if either is
// NaN; so the best goes there.
#define STEP(k, best, unused, LOAD, OP) LOAD (k*64)(SI), K1, Z8; OP best, Z8, K1, best;

#define ROTATED(QUADS, OP) VALIGNQ $QUADS, Z0, Z0, Z8; OP Z0, Z8, Z0;
#define HALVE(BITS, OP) VPSRLQ $BITS, X0, X8; OP X0, X8, X0;

#define EXTREME(SIZE, BROADCAST, EACH, LOAD, OP)                            \
	BROADCAST AX, Z0; BROADCAST AX, Z1; BROADCAST AX, Z2; BROADCAST AX, Z3; \
	REDUCE512(SIZE, EACH, STEP, LOAD, OP)                                   \
	FOLD(OP, Z0, Z1, Z2, Z3)                                                \
	ROTATED(4, OP) ROTATED(2, OP) ROTATED(1, OP)

#define RESULT VMOVQ X0, AX; VZEROUPPER

#define EXTREME8(OP) EXTREME(1, VPBROADCASTB, ZMM8, VMOVDQU8.Z, OP) HALVE(32, OP) HALVE(16, OP) HALVE(8, OP) RESULT
#define EXTREME16(OP) EXTREME(2, VPBROADCASTW, ZMM16, VMOVDQU16.Z, OP) HALVE(32, OP) HALVE(16, OP) RESULT
#define EXTREME32(OP) EXTREME(4, VPBROADCASTD, ZMM32, VMOVDQU32.Z, OP) HALVE(32, OP) RESULT
#define EXTREME64(OP) EXTREME(8, VPBROADCASTQ, ZMM64, VMOVDQU64.Z, OP) RESULT

// func MinInt8AVX512(best int8, values []int8, valid []byte) int8
TEXT ·MinInt8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMINSB)
	MOVB AX, ret+56(FP)
	RET

// func MinInt16AVX512(best int16, values []int16, valid []byte) int16
TEXT ·MinInt16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMINSW)
	MOVW AX, ret+56(FP)
	RET

// func MinInt32AVX512(best int32, values []int32, valid []byte) int32
TEXT ·MinInt32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMINSD)
	MOVL AX, ret+56(FP)
	RET

// func MinInt64AVX512(best int64, values []int64, valid []byte) int64
TEXT ·MinInt64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(VPMINSQ)
	MOVQ AX, ret+56(FP)
	RET

// func MinUint8AVX512(best uint8, values []uint8, valid []byte) uint8
TEXT ·MinUint8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMINUB)
	MOVB AX, ret+56(FP)
	RET

// func MinUint16AVX512(best uint16, values []uint16, valid []byte) uint16
TEXT ·MinUint16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMINUW)
	MOVW AX, ret+56(FP)
	RET

// func MinUint32AVX512(best uint32, values []uint32, valid []byte) uint32
TEXT ·MinUint32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMINUD)
	MOVL AX, ret+56(FP)
	RET

// func MinUint64AVX512(best uint64, values []uint64, valid []byte) uint64
TEXT ·MinUint64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(VPMINUQ)
	MOVQ AX, ret+56(FP)
	RET

// func MinFloat32AVX512(best float32, values []float32, valid []byte) float32
TEXT ·MinFloat32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VMINPS)
	MOVL AX, ret+56(FP)
	RET

// func MinFloat64AVX512(best float64, values []float64, valid []byte) float64
TEXT ·MinFloat64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(VMINPD)
	MOVQ AX, ret+56(FP)
	RET

// func MaxInt8AVX512(best int8, values []int8, valid []byte) int8
TEXT ·MaxInt8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMAXSB)
	MOVB AX, ret+56(FP)
	RET

// func MaxInt16AVX512(best int16, values []int16, valid []byte) int16
TEXT ·MaxInt16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMAXSW)
	MOVW AX, ret+56(FP)
	RET

// func MaxInt32AVX512(best int32, values []int32, valid []byte) int32
TEXT ·MaxInt32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMAXSD)
	MOVL AX, ret+56(FP)
	RET

// func MaxInt64AVX512(best int64, values []int64, valid []byte) int64
TEXT ·MaxInt64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(VPMAXSQ)
	MOVQ AX, ret+56(FP)
	RET

// func MaxUint8AVX512(best uint8, values []uint8, valid []byte) uint8
TEXT ·MaxUint8AVX512(SB), NOSPLIT, $0-57
	MOVB best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME8(VPMAXUB)
	MOVB AX, ret+56(FP)
	RET

// func MaxUint16AVX512(best uint16, values []uint16, valid []byte) uint16
TEXT ·MaxUint16AVX512(SB), NOSPLIT, $0-58
	MOVW best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME16(VPMAXUW)
	MOVW AX, ret+56(FP)
	RET

// func MaxUint32AVX512(best uint32, values []uint32, valid []byte) uint32
TEXT ·MaxUint32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VPMAXUD)
	MOVL AX, ret+56(FP)
	RET

// func MaxUint64AVX512(best uint64, values []uint64, valid []byte) uint64
TEXT ·MaxUint64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(VPMAXUQ)
	MOVQ AX, ret+56(FP)
	RET

// func MaxFloat32AVX512(best float32, values []float32, valid []byte) float32
TEXT ·MaxFloat32AVX512(SB), NOSPLIT, $0-60
	MOVL best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME32(VMAXPS)
	MOVL AX, ret+56(FP)
	RET

// func MaxFloat64AVX512(best float64, values []float64, valid []byte) float64
TEXT ·MaxFloat64AVX512(SB), NOSPLIT, $0-64
	MOVQ best+0(FP), AX
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	EXTREME64(VMAXPD)
	MOVQ AX, ret+56(FP)
	RET
