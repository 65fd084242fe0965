//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "neon.h"
#include "convert_neon.h"

// Casts, from the sources and sinks of convert_neon.h. R1 is the source. A block is
// piped in vectors of the narrower type: sources narrow, and sinks widen.
#define ADVANCE(SIZE) ADD $(64*SIZE), R1;
#define NEVER_STOP
#define CAST(FROM_SIZE, TO_SIZE, VECTORS, SOURCE, SINK) CONVERT(TO_SIZE, VECTORS, SOURCE, SINK, STOP_IF_BAD, ADVANCE(FROM_SIZE))
#define LOSSLESS(FROM_SIZE, TO_SIZE, VECTORS, SINK) CONVERT(TO_SIZE, VECTORS, LOAD, SINK, NEVER_STOP, ADVANCE(FROM_SIZE))

// Sources.
#define LOAD(j, v) FMOVQ (j*16)(R1), F(v);
#define SIGNS(j, v) LOAD(j, v) OUTSIDE(j, v)
#define INT16(j, v) LOAD(j, v) IN_RANGE(j, v, ADD_8H)
#define INT32(j, v) LOAD(j, v) IN_RANGE(j, v, ADD_4S)
#define INT64(j, v) LOAD(j, v) IN_RANGE(j, v, ADD_2D)

// The conversion saturates, which the range check sees, and makes NaN zero, which
// only the difference from the truncated value shows.
#define TRUNCATE(j, v, FRINTZ, SUB, TO_INT, PLUS) FRINTZ(21, v) SUB(21, v, 21) INEXACT(j, 21) TO_INT(v, v) IN_RANGE(j, v, PLUS)
#define TRUNCATE64(j, v) TRUNCATE(j, v, FRINTZ_2D, FSUB_2D, FCVTZS_2D, ADD_2D)
#define FLOAT32(j, v) LOAD(j, v) TRUNCATE(j, v, FRINTZ_4S, FSUB_4S, FCVTZS_4S, ADD_4S)
#define FLOAT64(j, v) LOAD(j, v) TRUNCATE64(j, v)

#define INT16_AS8(j, v) NARROW_TO8(INT16, j, v)
#define INT32_AS16(j, v) NARROW_TO16(INT32, j, v)
#define INT32_AS8(j, v) NARROW_TO8(INT32_AS16, j, v)
#define INT64_AS32(j, v) NARROW_TO32(INT64, j, v)
#define INT64_AS16(j, v) NARROW_TO16(INT64_AS32, j, v)
#define INT64_AS8(j, v) NARROW_TO8(INT64_AS16, j, v)
#define FLOAT32_AS16(j, v) NARROW_TO16(FLOAT32, j, v)
#define FLOAT32_AS8(j, v) NARROW_TO8(FLOAT32_AS16, j, v)
#define FLOAT64_AS32(j, v) NARROW_TO32(FLOAT64, j, v)
#define FLOAT64_AS16(j, v) NARROW_TO16(FLOAT64_AS32, j, v)
#define FLOAT64_AS8(j, v) NARROW_TO8(FLOAT64_AS16, j, v)

// Integers become floats as signed numbers, and are converted back to see what was lost.
#define ROUND_TRIP(j, v, TO_FLOAT, TO_INT) TO_FLOAT(21, v) TO_INT(20, 21) EOR_16B(20, 20, v) INEXACT(j, 20) STORE(j, 21)
#define ROUND_TRIP32(j, v) ROUND_TRIP(j, v, SCVTF_4S, FCVTZS_4S)
#define ROUND_TRIP64(j, v) ROUND_TRIP(j, v, SCVTF_2D, FCVTZS_2D)

// The way to float32 is through float64, which must be exact or it would round twice.
#define INT64_AS_FLOAT32(j, v)                                            \
	INT64((2*j), 17) INT64((2*j+1), 18) SCVTF_2D(17, 17) SCVTF_2D(18, 18) \
	FCVTN(v, 17) FCVTN2(v, 18)                                            \
	FCVTL(20, v) FCVTL2(21, v) EOR_16B(20, 20, 17) EOR_16B(21, 21, 18) INEXACT(0, 20) INEXACT(1, 21)

// Any infinity stops this; Rule.Bias is one, shifted past its sign.
#define FLOAT64_AS_FLOAT32(j, v)  \
	FLDPQ (j*32)(R1), (F17, F18); \
	FCVTN(v, 17) FCVTN2(v, 18) ADD_4S(20, v, v) CMEQ_4S(20, 20, 29) OUTSIDE(j, 20)

// Sinks. WIDEN gives each half of a vector to a sink of twice as wide lanes; each
// level has its own register.
#define WIDEN(SINK, LOWER, UPPER, spare, j, v) LOWER(spare, v) SINK((2*j), spare) UPPER(spare, v) SINK((2*j+1), spare)
#define FROM_INT8(SINK, j, v) WIDEN(SINK, SXTL_8B, SXTL2_16B, 17, j, v)
#define FROM_INT16(SINK, j, v) WIDEN(SINK, SXTL_4H, SXTL2_8H, 18, j, v)
#define FROM_INT32(SINK, j, v) WIDEN(SINK, SXTL_2S, SXTL2_4S, 19, j, v)
#define FROM_UINT8(SINK, j, v) WIDEN(SINK, UXTL_8B, UXTL2_16B, 17, j, v)
#define FROM_UINT16(SINK, j, v) WIDEN(SINK, UXTL_4H, UXTL2_8H, 18, j, v)
#define FROM_UINT32(SINK, j, v) WIDEN(SINK, UXTL_2S, UXTL2_4S, 19, j, v)

#define AS_FLOAT32(j, v) SCVTF_4S(v, v) STORE(j, v)
#define AS_FLOAT64(j, v) SCVTF_2D(v, v) STORE(j, v)
#define AS_INT64(j, v) TRUNCATE64(j, v) STORE(j, v)
#define FLOAT32_TO64(j, v) WIDEN(AS_INT64, FCVTL, FCVTL2, 19, j, v)
#define FLOAT32_TO_FLOAT64(j, v) WIDEN(STORE, FCVTL, FCVTL2, 19, j, v)

#define INT8_TO16(j, v) FROM_INT8(STORE, j, v)
#define INT16_TO32(j, v) FROM_INT16(STORE, j, v)
#define INT8_TO32(j, v) FROM_INT8(INT16_TO32, j, v)
#define INT32_TO64(j, v) FROM_INT32(STORE, j, v)
#define INT16_TO64(j, v) FROM_INT16(INT32_TO64, j, v)
#define INT8_TO64(j, v) FROM_INT8(INT16_TO64, j, v)
#define INT16_TO_FLOAT32(j, v) FROM_INT16(AS_FLOAT32, j, v)
#define INT8_TO_FLOAT32(j, v) FROM_INT8(INT16_TO_FLOAT32, j, v)
#define INT32_TO_FLOAT64(j, v) FROM_INT32(AS_FLOAT64, j, v)
#define INT16_TO_FLOAT64(j, v) FROM_INT16(INT32_TO_FLOAT64, j, v)
#define INT8_TO_FLOAT64(j, v) FROM_INT8(INT16_TO_FLOAT64, j, v)
#define UINT8_TO16(j, v) FROM_UINT8(STORE, j, v)
#define UINT16_TO32(j, v) FROM_UINT16(STORE, j, v)
#define UINT8_TO32(j, v) FROM_UINT8(UINT16_TO32, j, v)
#define UINT32_TO64(j, v) FROM_UINT32(STORE, j, v)
#define UINT16_TO64(j, v) FROM_UINT16(UINT32_TO64, j, v)
#define UINT8_TO64(j, v) FROM_UINT8(UINT16_TO64, j, v)
#define UINT16_TO_FLOAT32(j, v) FROM_UINT16(AS_FLOAT32, j, v)
#define UINT8_TO_FLOAT32(j, v) FROM_UINT8(UINT16_TO_FLOAT32, j, v)
#define UINT32_TO_FLOAT64(j, v) FROM_UINT32(AS_FLOAT64, j, v)
#define UINT16_TO_FLOAT64(j, v) FROM_UINT16(UINT32_TO_FLOAT64, j, v)
#define UINT8_TO_FLOAT64(j, v) FROM_UINT8(UINT16_TO_FLOAT64, j, v)

// func castCopy8NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy8NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(1, 1, VECTORS8, SIGNS, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castCopy16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(2, 2, VECTORS16, SIGNS, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castCopy32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 4, VECTORS32, SIGNS, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castCopy64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 8, VECTORS64, SIGNS, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castInt8To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8To16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(1, 2, VECTORS8, SIGNS, INT8_TO16)
	MOVD R6, ret+32(FP)
	RET

// func castInt8To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(1, 4, VECTORS8, SIGNS, INT8_TO32)
	MOVD R6, ret+32(FP)
	RET

// func castInt8To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(1, 8, VECTORS8, SIGNS, INT8_TO64)
	MOVD R6, ret+32(FP)
	RET

// func castInt16To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(2, 4, VECTORS16, SIGNS, INT16_TO32)
	MOVD R6, ret+32(FP)
	RET

// func castInt16To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(2, 8, VECTORS16, SIGNS, INT16_TO64)
	MOVD R6, ret+32(FP)
	RET

// func castInt32To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt32To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 8, VECTORS32, SIGNS, INT32_TO64)
	MOVD R6, ret+32(FP)
	RET

// func castUint8To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8To16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 2, VECTORS8, UINT8_TO16)
	MOVD R6, ret+32(FP)
	RET

// func castUint8To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 4, VECTORS8, UINT8_TO32)
	MOVD R6, ret+32(FP)
	RET

// func castUint8To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 8, VECTORS8, UINT8_TO64)
	MOVD R6, ret+32(FP)
	RET

// func castUint16To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(2, 4, VECTORS16, UINT16_TO32)
	MOVD R6, ret+32(FP)
	RET

// func castUint16To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(2, 8, VECTORS16, UINT16_TO64)
	MOVD R6, ret+32(FP)
	RET

// func castUint32To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint32To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(4, 8, VECTORS32, UINT32_TO64)
	MOVD R6, ret+32(FP)
	RET

// func cast16To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast16To8NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(2, 1, VECTORS8, INT16_AS8, STORE)
	MOVD R6, ret+32(FP)
	RET

// func cast32To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32To8NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 1, VECTORS8, INT32_AS8, STORE)
	MOVD R6, ret+32(FP)
	RET

// func cast32To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32To16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 2, VECTORS16, INT32_AS16, STORE)
	MOVD R6, ret+32(FP)
	RET

// func cast64To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64To8NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 1, VECTORS8, INT64_AS8, STORE)
	MOVD R6, ret+32(FP)
	RET

// func cast64To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64To16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 2, VECTORS16, INT64_AS16, STORE)
	MOVD R6, ret+32(FP)
	RET

// func cast64To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 4, VECTORS32, INT64_AS32, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat32To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To8NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 1, VECTORS8, FLOAT32_AS8, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat32To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 2, VECTORS16, FLOAT32_AS16, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat32To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 4, VECTORS32, FLOAT32, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat32To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 8, VECTORS32, LOAD, FLOAT32_TO64)
	MOVD R6, ret+32(FP)
	RET

// func castFloat64To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To8NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 1, VECTORS8, FLOAT64_AS8, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat64To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To16NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 2, VECTORS16, FLOAT64_AS16, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat64To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 4, VECTORS32, FLOAT64_AS32, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castFloat64To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 8, VECTORS64, FLOAT64, STORE)
	MOVD R6, ret+32(FP)
	RET

// func castInt8ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 4, VECTORS8, INT8_TO_FLOAT32)
	MOVD R6, ret+32(FP)
	RET

// func castInt8ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 8, VECTORS8, INT8_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func castInt16ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(2, 4, VECTORS16, INT16_TO_FLOAT32)
	MOVD R6, ret+32(FP)
	RET

// func castInt16ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(2, 8, VECTORS16, INT16_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func castInt32ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt32ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(4, 8, VECTORS32, INT32_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func castUint8ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 4, VECTORS8, UINT8_TO_FLOAT32)
	MOVD R6, ret+32(FP)
	RET

// func castUint8ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(1, 8, VECTORS8, UINT8_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func castUint16ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(2, 4, VECTORS16, UINT16_TO_FLOAT32)
	MOVD R6, ret+32(FP)
	RET

// func castUint16ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(2, 8, VECTORS16, UINT16_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func castUint32ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint32ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(4, 8, VECTORS32, UINT32_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func cast32ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(4, 4, VECTORS32, INT32, ROUND_TRIP32)
	MOVD R6, ret+32(FP)
	RET

// func cast64ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 4, VECTORS32, INT64_AS_FLOAT32, STORE)
	MOVD R6, ret+32(FP)
	RET

// func cast64ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 8, VECTORS64, INT64, ROUND_TRIP64)
	MOVD R6, ret+32(FP)
	RET

// func castFloat32ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32ToFloat64NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	LOSSLESS(4, 8, VECTORS32, FLOAT32_TO_FLOAT64)
	MOVD R6, ret+32(FP)
	RET

// func castFloat64ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64ToFloat32NEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R3
	MOVD rule+24(FP), R7
	CAST(8, 4, VECTORS32, FLOAT64_AS_FLOAT32, STORE)
	MOVD R6, ret+32(FP)
	RET
