//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "neon.h"
#include "convert_neon.h"

// Integer division goes through floats, where the truncated quotient is exact:
// float32 for 8 and 16 bits, float64 for the rest. The result is checked like a
// cast, and a zero divisor by itself, since 0/0 would convert to zero. 64-bit
// operands from 2^51 up stop the kernel.
//
//	R1, R2  a, b
//	R4, R5  their lengths on entry, then their strides
#define QUOTIENT(j, v, ZERO, TO_FLOAT, DIV, TO_INT, PLUS)      \
	ZERO(20, 21) OUTSIDE(j, 20)                                \
	TO_FLOAT(v, v) TO_FLOAT(21, 21) DIV(v, v, 21) TO_INT(v, v) \
	IN_RANGE(j, v, PLUS)

#define QUOTIENT32(j, v) QUOTIENT(j, v, CMEQZ_4S, SCVTF_4S, FDIV_4S, FCVTZS_4S, ADD_4S)
#define QUOTIENT64(j, v) QUOTIENT(j, v, CMEQZ_2D, SCVTF_2D, FDIV_2D, FCVTZS_2D, ADD_2D)

#define OPERANDS(j, v, LOAD, BYTES) LOAD (j*BYTES)(R1), F(v); LOAD (j*BYTES)(R2), F21;
#define EXTENDED(v, EXTEND) EXTEND(v, v) EXTEND(21, 21)

#define INT8(j, v) OPERANDS(j, v, FMOVS, 4) EXTENDED(v, SXTL_8B) EXTENDED(v, SXTL_4H) QUOTIENT32(j, v)
#define UINT8(j, v) OPERANDS(j, v, FMOVS, 4) EXTENDED(v, UXTL_8B) EXTENDED(v, UXTL_4H) QUOTIENT32(j, v)
#define INT16(j, v) OPERANDS(j, v, FMOVD, 8) EXTENDED(v, SXTL_4H) QUOTIENT32(j, v)
#define UINT16(j, v) OPERANDS(j, v, FMOVD, 8) EXTENDED(v, UXTL_4H) QUOTIENT32(j, v)
#define INT32(j, v) OPERANDS(j, v, FMOVD, 8) EXTENDED(v, SXTL_2S) QUOTIENT64(j, v)
#define UINT32(j, v) OPERANDS(j, v, FMOVD, 8) EXTENDED(v, UXTL_2S) QUOTIENT64(j, v)
#define WIDE(j, v) OPERANDS(j, v, FMOVQ, 16) IN_RANGE(j, v, ADD_2D) IN_RANGE(j, 21, ADD_2D) QUOTIENT64(j, v)

#define INT8_AS16(j, v) NARROW_TO16(INT8, j, v)
#define INT8_AS8(j, v) NARROW_TO8(INT8_AS16, j, v)
#define UINT8_AS16(j, v) NARROW_TO16(UINT8, j, v)
#define UINT8_AS8(j, v) NARROW_TO8(UINT8_AS16, j, v)
#define INT16_AS16(j, v) NARROW_TO16(INT16, j, v)
#define UINT16_AS16(j, v) NARROW_TO16(UINT16, j, v)
#define INT32_AS32(j, v) NARROW_TO32(INT32, j, v)
#define UINT32_AS32(j, v) NARROW_TO32(UINT32, j, v)

#define ADVANCE ADD R4, R1; ADD R5, R2;
#define DIVIDE(SIZE, VECTORS, SOURCE) \
	STRIDE(R4, R3, SIZE)              \
	STRIDE(R5, R3, SIZE)              \
	CONVERT(SIZE, VECTORS, SOURCE, STORE, STOP_IF_BAD, ADVANCE)

// func divideInt8NEON(dst, a, b []int8, rule *castrule.Rule) int
TEXT ·divideInt8NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(1, VECTORS8, INT8_AS8)
	MOVD R6, ret+80(FP)
	RET

// func divideInt16NEON(dst, a, b []int16, rule *castrule.Rule) int
TEXT ·divideInt16NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(2, VECTORS16, INT16_AS16)
	MOVD R6, ret+80(FP)
	RET

// func divideInt32NEON(dst, a, b []int32, rule *castrule.Rule) int
TEXT ·divideInt32NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(4, VECTORS32, INT32_AS32)
	MOVD R6, ret+80(FP)
	RET

// func divideInt64NEON(dst, a, b []int64, rule *castrule.Rule) int
TEXT ·divideInt64NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(8, VECTORS64, WIDE)
	MOVD R6, ret+80(FP)
	RET

// func divideUint8NEON(dst, a, b []uint8, rule *castrule.Rule) int
TEXT ·divideUint8NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(1, VECTORS8, UINT8_AS8)
	MOVD R6, ret+80(FP)
	RET

// func divideUint16NEON(dst, a, b []uint16, rule *castrule.Rule) int
TEXT ·divideUint16NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(2, VECTORS16, UINT16_AS16)
	MOVD R6, ret+80(FP)
	RET

// func divideUint32NEON(dst, a, b []uint32, rule *castrule.Rule) int
TEXT ·divideUint32NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(4, VECTORS32, UINT32_AS32)
	MOVD R6, ret+80(FP)
	RET

// func divideUint64NEON(dst, a, b []uint64, rule *castrule.Rule) int
TEXT ·divideUint64NEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rule+72(FP), R7
	DIVIDE(8, VECTORS64, WIDE)
	MOVD R6, ret+80(FP)
	RET
