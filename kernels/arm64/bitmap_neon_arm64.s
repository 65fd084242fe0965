//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// BYTEWISE runs STEP, which advances its pointers, on each 32 of R3 bytes.
#define BYTEWISE(STEP) \
	CBZ  R3, done;     \
loop:                  \
	STEP               \
	SUBS $32, R3;      \
	BNE  loop;         \
done:

#define LOAD_PAIR FLDPQ.P 32(R1), (F16, F17);
#define STORE_PAIR FSTPQ.P (F16, F17), 32(R0);

// ZIP stores OP of the bitmaps at R1 and R2 at R0.
#define ZIP(OP) LOAD_PAIR FLDPQ.P 32(R2), (F18, F19); OP(16, 16, 18) OP(17, 17, 19) STORE_PAIR

// SHIFT moves the bits at R1 by register 30, which is negative. The bytes at R2, one
// further on and moved up by register 31, supply those that cross into each byte.
#define SHIFT                                                                           \
	LOAD_PAIR                                                                           \
	FLDPQ.P 32(R2), (F18, F19);                                                         \
	USHL_16B(16, 16, 30) USHL_16B(17, 17, 30) USHL_16B(18, 18, 31) USHL_16B(19, 19, 31) \
	ORR_16B(16, 16, 18) ORR_16B(17, 17, 19)                                             \
	STORE_PAIR

#define COUNT LOAD_PAIR CNT(16, 16) CNT(17, 17) ADD_16B(16, 16, 17) UADALP_16B(0, 16)

#define FILLED(k, VALID_N, unused)                                  \
	LOAD_QUAD(k, R1)                                                \
	VALID_N                                                         \
	BIF(16, 30, 20) BIF(17, 30, 21) BIF(18, 30, 22) BIF(19, 30, 23) \
	STORE_QUAD(k, R0)

#define ADVANCE ADD R4, R1;

// FILL copies R3 rows from R1, which is R4 long, to R0, with register 30 in the
// rows that are clear in the bitmap at R2.
#define FILL(SIZE, QUADS, SELECT_N, VALID_N) \
	STRIDE(R4, R3, SIZE)                     \
	SELECT_N                                 \
	BLOCKS(SIZE, QUADS(FILLED, VALID_N, 0) ADVANCE)

// func AndNEON(dst, a, b []byte)
TEXT ·AndNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	BYTEWISE(ZIP(AND_16B))
	RET

// func OrNEON(dst, a, b []byte)
TEXT ·OrNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	BYTEWISE(ZIP(ORR_16B))
	RET

// func XorNEON(dst, a, b []byte)
TEXT ·XorNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	BYTEWISE(ZIP(EOR_16B))
	RET

// func AndNotNEON(dst, a, b []byte)
TEXT ·AndNotNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	BYTEWISE(ZIP(BIC_16B))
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
	BYTEWISE(SHIFT)
	RET

// func CountBitsNEON(bitmap []byte) int
TEXT ·CountBitsNEON(SB), NOSPLIT, $0-32
	MOVD  bitmap_base+0(FP), R1
	MOVD  bitmap_len+8(FP), R3
	EOR_16B(0, 0, 0)
	BYTEWISE(COUNT)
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
	FILL(1, QUADS8, SELECT8, VALID8)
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
	FILL(2, QUADS16, SELECT16, VALID16)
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
	FILL(4, QUADS32, SELECT32, VALID32)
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
	FILL(8, QUADS64, SELECT64, VALID64)
	RET
