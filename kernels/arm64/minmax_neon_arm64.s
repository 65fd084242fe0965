//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Min and Max. Registers are REDUCE's, and:
//
//	0-7  the best so far
//	30   the starting value, which stands in for nulls
//	R9   the starting value, then the result
//
// BEST(OP, best, v) keeps the better of two registers in the first.
#define NATIVE(OP, best, v) OP(best, best, v)

// NEON has no 64-bit minimum or maximum. Its float ones return NaN for a
// signalling NaN, so floats compare and select too.
#define LESS(GREATER, best, v) GREATER(29, best, v) BIT(best, v, 29)
#define MORE(GREATER, best, v) GREATER(29, v, best) BIT(best, v, 29)

#define KEEP(k, BEST, OP) BEST(OP, (k&1)*4, 16) BEST(OP, (k&1)*4+1, 17) BEST(OP, (k&1)*4+2, 18) BEST(OP, (k&1)*4+3, 19)
#define ALL(k, BEST, OP) LOAD_QUAD(k, R1) KEEP(k, BEST, OP)
#define VALID(VALID_N, k, BEST, OP) LOAD_QUAD(k, R1) VALID_N BIF(16, 30, 20) BIF(17, 30, 21) BIF(18, 30, 22) BIF(19, 30, 23) KEEP(k, BEST, OP)

#define MASKED8(k, BEST, OP) VALID(VALID8, k, BEST, OP)
#define MASKED16(k, BEST, OP) VALID(VALID16, k, BEST, OP)
#define MASKED32(k, BEST, OP) VALID(VALID32, k, BEST, OP)
#define MASKED64(k, BEST, OP) VALID(VALID64, k, BEST, OP)

#define ROTATED(BYTES, BEST, OP) VEXT $BYTES, V0.B16, V0.B16, V16.B16; BEST(OP, 0, 16)
#define START(j, unused, unused2) ORR_16B(j, 30, 30)

#define EXTREME(SIZE, QUADS, SELECT_N, MASKED, BEST, OP)                                                     \
	EIGHT(0, START, 0, 0)                                                                                    \
	REDUCE(SIZE, SELECT_N, QUADS(ALL, BEST, OP), QUADS(MASKED, BEST, OP))                                    \
	BEST(OP, 0, 4) BEST(OP, 1, 5) BEST(OP, 2, 6) BEST(OP, 3, 7) BEST(OP, 0, 1) BEST(OP, 2, 3) BEST(OP, 0, 2) \
	ROTATED(8, BEST, OP)

#define EXTREME8(BEST, OP) \
	VDUP R9, V30.B16;      \
	EXTREME(1, QUADS8, SELECT8, MASKED8, BEST, OP) ROTATED(4, BEST, OP) ROTATED(2, BEST, OP) ROTATED(1, BEST, OP)

#define EXTREME16(BEST, OP) VDUP R9, V30.H8; EXTREME(2, QUADS16, SELECT16, MASKED16, BEST, OP) ROTATED(4, BEST, OP) ROTATED(2, BEST, OP)
#define EXTREME32(BEST, OP) VDUP R9, V30.S4; EXTREME(4, QUADS32, SELECT32, MASKED32, BEST, OP) ROTATED(4, BEST, OP)
#define EXTREME64(BEST, OP) VDUP R9, V30.D2; EXTREME(8, QUADS64, SELECT64, MASKED64, BEST, OP)

// func MinInt8NEON(best int8, values []int8, valid []byte) int8
TEXT ·MinInt8NEON(SB), NOSPLIT, $0-57
	MOVBU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME8(NATIVE, SMIN_16B)
	FMOVD F0, R9
	MOVB  R9, ret+56(FP)
	RET

// func MinInt16NEON(best int16, values []int16, valid []byte) int16
TEXT ·MinInt16NEON(SB), NOSPLIT, $0-58
	MOVHU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME16(NATIVE, SMIN_8H)
	FMOVD F0, R9
	MOVH  R9, ret+56(FP)
	RET

// func MinInt32NEON(best int32, values []int32, valid []byte) int32
TEXT ·MinInt32NEON(SB), NOSPLIT, $0-60
	MOVWU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME32(NATIVE, SMIN_4S)
	FMOVD F0, R9
	MOVW  R9, ret+56(FP)
	RET

// func MinInt64NEON(best int64, values []int64, valid []byte) int64
TEXT ·MinInt64NEON(SB), NOSPLIT, $0-64
	MOVD  best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME64(LESS, CMGT_2D)
	FMOVD F0, R9
	MOVD  R9, ret+56(FP)
	RET

// func MinUint8NEON(best uint8, values []uint8, valid []byte) uint8
TEXT ·MinUint8NEON(SB), NOSPLIT, $0-57
	MOVBU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME8(NATIVE, UMIN_16B)
	FMOVD F0, R9
	MOVB  R9, ret+56(FP)
	RET

// func MinUint16NEON(best uint16, values []uint16, valid []byte) uint16
TEXT ·MinUint16NEON(SB), NOSPLIT, $0-58
	MOVHU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME16(NATIVE, UMIN_8H)
	FMOVD F0, R9
	MOVH  R9, ret+56(FP)
	RET

// func MinUint32NEON(best uint32, values []uint32, valid []byte) uint32
TEXT ·MinUint32NEON(SB), NOSPLIT, $0-60
	MOVWU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME32(NATIVE, UMIN_4S)
	FMOVD F0, R9
	MOVW  R9, ret+56(FP)
	RET

// func MinUint64NEON(best uint64, values []uint64, valid []byte) uint64
TEXT ·MinUint64NEON(SB), NOSPLIT, $0-64
	MOVD  best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME64(LESS, CMHI_2D)
	FMOVD F0, R9
	MOVD  R9, ret+56(FP)
	RET

// func MinFloat32NEON(best float32, values []float32, valid []byte) float32
TEXT ·MinFloat32NEON(SB), NOSPLIT, $0-60
	MOVWU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME32(LESS, FCMGT_4S)
	FMOVD F0, R9
	MOVW  R9, ret+56(FP)
	RET

// func MinFloat64NEON(best float64, values []float64, valid []byte) float64
TEXT ·MinFloat64NEON(SB), NOSPLIT, $0-64
	MOVD  best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME64(LESS, FCMGT_2D)
	FMOVD F0, R9
	MOVD  R9, ret+56(FP)
	RET

// func MaxInt8NEON(best int8, values []int8, valid []byte) int8
TEXT ·MaxInt8NEON(SB), NOSPLIT, $0-57
	MOVBU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME8(NATIVE, SMAX_16B)
	FMOVD F0, R9
	MOVB  R9, ret+56(FP)
	RET

// func MaxInt16NEON(best int16, values []int16, valid []byte) int16
TEXT ·MaxInt16NEON(SB), NOSPLIT, $0-58
	MOVHU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME16(NATIVE, SMAX_8H)
	FMOVD F0, R9
	MOVH  R9, ret+56(FP)
	RET

// func MaxInt32NEON(best int32, values []int32, valid []byte) int32
TEXT ·MaxInt32NEON(SB), NOSPLIT, $0-60
	MOVWU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME32(NATIVE, SMAX_4S)
	FMOVD F0, R9
	MOVW  R9, ret+56(FP)
	RET

// func MaxInt64NEON(best int64, values []int64, valid []byte) int64
TEXT ·MaxInt64NEON(SB), NOSPLIT, $0-64
	MOVD  best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME64(MORE, CMGT_2D)
	FMOVD F0, R9
	MOVD  R9, ret+56(FP)
	RET

// func MaxUint8NEON(best uint8, values []uint8, valid []byte) uint8
TEXT ·MaxUint8NEON(SB), NOSPLIT, $0-57
	MOVBU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME8(NATIVE, UMAX_16B)
	FMOVD F0, R9
	MOVB  R9, ret+56(FP)
	RET

// func MaxUint16NEON(best uint16, values []uint16, valid []byte) uint16
TEXT ·MaxUint16NEON(SB), NOSPLIT, $0-58
	MOVHU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME16(NATIVE, UMAX_8H)
	FMOVD F0, R9
	MOVH  R9, ret+56(FP)
	RET

// func MaxUint32NEON(best uint32, values []uint32, valid []byte) uint32
TEXT ·MaxUint32NEON(SB), NOSPLIT, $0-60
	MOVWU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME32(NATIVE, UMAX_4S)
	FMOVD F0, R9
	MOVW  R9, ret+56(FP)
	RET

// func MaxUint64NEON(best uint64, values []uint64, valid []byte) uint64
TEXT ·MaxUint64NEON(SB), NOSPLIT, $0-64
	MOVD  best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME64(MORE, CMHI_2D)
	FMOVD F0, R9
	MOVD  R9, ret+56(FP)
	RET

// func MaxFloat32NEON(best float32, values []float32, valid []byte) float32
TEXT ·MaxFloat32NEON(SB), NOSPLIT, $0-60
	MOVWU best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME32(MORE, FCMGT_4S)
	FMOVD F0, R9
	MOVW  R9, ret+56(FP)
	RET

// func MaxFloat64NEON(best float64, values []float64, valid []byte) float64
TEXT ·MaxFloat64NEON(SB), NOSPLIT, $0-64
	MOVD  best+0(FP), R9
	MOVD  values_base+8(FP), R1
	MOVD  values_len+16(FP), R3
	MOVD  valid_base+32(FP), R2
	MOVD  valid_len+40(FP), R4
	EXTREME64(MORE, FCMGT_2D)
	FMOVD F0, R9
	MOVD  R9, ret+56(FP)
	RET
