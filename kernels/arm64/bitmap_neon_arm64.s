//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// What lies between BYTEWISE and BYTEWISE_END, which advances its pointers, runs on each 32 of R3 bytes.
#define BYTEWISE  \
	CBZ R3, done; \
loop:

#define BYTEWISE_END \
	SUBS $32, R3;    \
	BNE  loop;       \
done:

// ZIP stores OP of the bitmaps at R1 and R2 at R0.
#define ZIP(OP)                   \
	BYTEWISE                      \
	FLDPQ.P 32(R1), (F16, F17);   \
	FLDPQ.P 32(R2), (F18, F19);   \
	OP(16, 16, 18) OP(17, 17, 19) \
	FSTPQ.P (F16, F17), 32(R0);   \
	BYTEWISE_END

// SHIFT moves the bits at R1 by register 30, which is negative. The bytes at R2, one
// further on and moved up by register 31, supply those that cross into each byte.
#define SHIFT                                                                           \
	BYTEWISE                                                                            \
	FLDPQ.P 32(R1), (F16, F17);                                                         \
	FLDPQ.P 32(R2), (F18, F19);                                                         \
	USHL_16B(16, 16, 30) USHL_16B(17, 17, 30) USHL_16B(18, 18, 31) USHL_16B(19, 19, 31) \
	ORR_16B(16, 16, 18) ORR_16B(17, 17, 19)                                             \
	FSTPQ.P (F16, F17), 32(R0);                                                         \
	BYTEWISE_END

// COUNT adds the set bits at R1 to the 16-bit lanes of register 0.
#define COUNT                                                     \
	BYTEWISE                                                      \
	FLDPQ.P 32(R1), (F16, F17);                                   \
	CNT(16, 16) CNT(17, 17) ADD_16B(16, 16, 17) UADALP_16B(0, 16) \
	BYTEWISE_END

// The loop from FILL_BEGIN to FILL_END copies R3 rows from R1, which is R4 long, to R0,
// with register 30 in the rows that are clear in the bitmap at R2.
#define FILL_BEGIN(SIZE, SELECT) STRIDE(R4, R3, SIZE) SELECT BLOCKS
#define FILL_END(SIZE) ADD R4, R1; BLOCKS_END(SIZE)

#define FILL(k, VALID)                                              \
	LOAD_QUAD(k, R1)                                                \
	VALID                                                           \
	BIF(16, 30, 20) BIF(17, 30, 21) BIF(18, 30, 22) BIF(19, 30, 23) \
	STORE_QUAD(k, R0)

// func AndNEON(dst, a, b []byte)
TEXT ·AndNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	ZIP(AND_16B)
	RET

// func OrNEON(dst, a, b []byte)
TEXT ·OrNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	ZIP(ORR_16B)
	RET

// func XorNEON(dst, a, b []byte)
TEXT ·XorNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	ZIP(EOR_16B)
	RET

// func AndNotNEON(dst, a, b []byte)
TEXT ·AndNotNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	ZIP(BIC_16B)
	RET

// func ShiftBitsNEON(dst, src []byte, by int)
TEXT ·ShiftBitsNEON(SB), NOSPLIT, $0-56
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD src_base+24(FP), R1
	MOVD by+48(FP), R8
	ADD  $1, R1, R2
	NEG  R8, R8
	VDUP R8, V30.B16
	ADD  $8, R8
	VDUP R8, V31.B16
	SHIFT
	RET

// func CountBitsNEON(bitmap []byte) int
TEXT ·CountBitsNEON(SB), NOSPLIT, $0-32
	MOVD  bitmap_base+0(FP), R1
	MOVD  bitmap_len+8(FP), R3
	EOR_16B(0, 0, 0)
	COUNT
	UADDLP_8H(0, 0)
	UADDLP_4S(0, 0)
	ADDP_2D(0, 0, 0)
	FMOVD F0, R8
	MOVD  R8, ret+24(FP)
	RET

// func FillNulls8NEON(dst, src []uint8, valid []byte, fill uint8)
TEXT ·FillNulls8NEON(SB), NOSPLIT, $0-73
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R3
	MOVD  src_base+24(FP), R1
	MOVD  src_len+32(FP), R4
	MOVD  valid_base+48(FP), R2
	MOVBU fill+72(FP), R9
	VDUP  R9, V30.B16
	FILL_BEGIN(1, SELECT8)
	FILL(0, VALID8)
	FILL_END(1)
	RET

// func FillNulls16NEON(dst, src []uint16, valid []byte, fill uint16)
TEXT ·FillNulls16NEON(SB), NOSPLIT, $0-74
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R3
	MOVD  src_base+24(FP), R1
	MOVD  src_len+32(FP), R4
	MOVD  valid_base+48(FP), R2
	MOVHU fill+72(FP), R9
	VDUP  R9, V30.H8
	FILL_BEGIN(2, SELECT16)
	FILL(0, VALID16) FILL(1, VALID16)
	FILL_END(2)
	RET

// func FillNulls32NEON(dst, src []uint32, valid []byte, fill uint32)
TEXT ·FillNulls32NEON(SB), NOSPLIT, $0-76
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R3
	MOVD  src_base+24(FP), R1
	MOVD  src_len+32(FP), R4
	MOVD  valid_base+48(FP), R2
	MOVWU fill+72(FP), R9
	VDUP  R9, V30.S4
	FILL_BEGIN(4, SELECT32)
	FILL(0, VALID32) FILL(1, VALID32) FILL(2, VALID32) FILL(3, VALID32)
	FILL_END(4)
	RET

// func FillNulls64NEON(dst, src []uint64, valid []byte, fill uint64)
TEXT ·FillNulls64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD valid_base+48(FP), R2
	MOVD fill+72(FP), R9
	VDUP R9, V30.D2
	FILL_BEGIN(8, SELECT64)
	FILL(0, VALID64) FILL(1, VALID64) FILL(2, VALID64) FILL(3, VALID64)
	FILL(4, VALID64) FILL(5, VALID64) FILL(6, VALID64) FILL(7, VALID64)
	FILL_END(8)
	RET
