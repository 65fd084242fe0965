//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// For each mask word, a filter skips the block, walks the set bits, copies it whole,
// or shuffles each vector by a table. The shuffles follow FILTER_BEGIN, and the copy FILTER_NEXT.
//
//	R0   next output
//	R4   length of dst on entry; then the last address with room for a vector
//	R1   the block
//	R3   rows left
//	R2   the next mask word
//	R9   this one; at the end, the number of rows kept
//	R5   the shuffle table
//	R6   the start of dst
//	R7   the end of this block's output
//	R10, R11, R12  the set bits in each pair, nibble and byte of R9
//	R13  0x0101010101010101
//
// A shuffle stores up to a vector past what it keeps, so near the end of dst the
// walk takes over.
#define FILTER_BEGIN(SHIFT, SPARSE)       \
	MOVD   R0, R6;                        \
	ADD    R4<<SHIFT, R0, R4;             \
	SUB    $16, R4;                       \
	MOVD   $0x0101010101010101, R13;      \
	CBZ    R3, done;                      \
block:                                    \
	MOVD.P 8(R2), R9;                     \
	CBZ    R9, next;                      \
	AND    $0xAAAAAAAAAAAAAAAA, R9, R10;  \
	SUB    R10>>1, R9, R10;               \
	AND    $0xCCCCCCCCCCCCCCCC, R10, R11; \
	AND    $0x3333333333333333, R10, R12; \
	ADD    R11>>2, R12, R11;              \
	ADD    R11>>4, R11, R12;              \
	AND    $0x0F0F0F0F0F0F0F0F, R12;      \
	MUL    R13, R12, R8;                  \
	LSR    $56, R8;                       \
	ADD    R8<<SHIFT, R0, R7;             \
	CMP    $SPARSE, R8;                   \
	CCMP   GT, R4, R7, $4;                \
	BLE    sparse;                        \
	CMP    $64, R8;                       \
	BEQ    whole;

// KEEP shuffles the j-th vector, whose rows have 1<<SHIFT bytes. counts has its number of set bits.
#define KEEP(j, SHIFT, counts)                       \
	UBFX  $(j*16>>SHIFT), R9, $(16>>SHIFT), R14;     \
	UBFX  $(j*16>>SHIFT), counts, $(16>>SHIFT), R15; \
	ADD   R14<<4, R5, R14;                           \
	FMOVQ (j*16)(R1), F16;                           \
	FMOVQ (R14), F17;                                \
	VTBL  V17.B16, [V16.B16], V16.B16;               \
	FMOVQ F16, (R0);                                 \
	ADD   R15<<SHIFT, R0;

// Bytes go half a vector at a time, to keep their table small.
#define KEEP_BYTES(j, unused, unused2) \
	UBFX  $(j*8), R9, $8, R14;         \
	UBFX  $(j*8), R12, $8, R15;        \
	ADD   R14<<3, R5, R14;             \
	FMOVD (j*8)(R1), F16;              \
	FMOVD (R14), F17;                  \
	VTBL  V17.B8, [V16.B16], V16.B8;   \
	FMOVD F16, (R0);                   \
	ADD   R15, R0;

#define FILTER_NEXT(SIZE) \
next:                     \
	ADD  $(64*SIZE), R1;  \
	SUBS $64, R3;         \
	BNE  block;           \
	B    done;            \
whole:

#define COPY(k) LOAD_QUAD(k, R1) STORE_QUAD(k, R0)

#define FILTER_END(SIZE, SHIFT, LOAD, STORE) \
	MOVD  R7, R0;                            \
	B     next;                              \
sparse:                                      \
	RBIT  R9, R8;                            \
	SUB   $1, R9, R14;                       \
	CLZ   R8, R8;                            \
	ANDS  R14, R9;                           \
	ADD   R8<<SHIFT, R1, R8;                 \
	LOAD  (R8), R8;                          \
	STORE R8, SIZE(R0);                      \
	BNE   sparse;                            \
	B     next;                              \
done:                                        \
	SUB   R6, R0, R9;                        \
	LSR   $SHIFT, R9

// FilterBits. NEON has no PEXT, so two words at a time are packed in vectors: first
// within each byte, then by joining neighbouring lanes.
//
//	16   the bits
//	17   the mask, as its bits move down
//	18   the positions that have an unselected bit below them, still to be counted
//	19   how many bits each lane holds
//	28   all ones
//	29-31  the low half of each 16, 32 and 64-bit lane
#define PACK_BEGIN AND_16B(16, 16, 17) CNT(19, 17) EOR_16B(18, 17, 28) ADD_16B(18, 18, 18)

// A bit moves down by the number of unselected bits below it. MOVE_BY does one
// binary digit of that; a carry-less product with all ones is the running parity.
#define MOVE_BY(USRA)                       \
	PMUL(20, 18, 28)                        \
	BIC_16B(18, 18, 20)                     \
	AND_16B(20, 20, 17) AND_16B(21, 20, 16) \
	EOR_16B(17, 17, 20) EOR_16B(16, 16, 21) \
	USRA(17, 20) USRA(16, 21)

// JOIN puts each lane's upper half right after the bits in its lower half. A shift
// reads only the lowest byte of its count.
#define JOIN(UPPER, USHL, ADDLP, lower) UPPER(20, 16) AND_16B(16, 16, lower) USHL(20, 20, 19) ORR_16B(16, 16, 20) ADDLP(19, 19)

// APPEND adds a packed word to R6, which holds R5 bits of the word at R0.
#define APPEND(lane)       \
	VMOV V16.D[lane], R9;  \
	VMOV V19.D[lane], R10; \
	LSL  R5, R9, R11;      \
	ORR  R11, R6;          \
	MOVD R6, (R0);         \
	MVN  R5, R11;          \
	LSR  $1, R9;           \
	LSR  R11, R9;          \
	ADD  R10, R5;          \
	ANDS $64, R5, R11;     \
	CSEL NE, R9, R6, R6;   \
	ADD  R11>>3, R0;       \
	AND  $63, R5;

// func Filter8NEON(dst, src []uint8, mask []byte) int
TEXT ·Filter8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R4
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R3
	MOVD mask_base+48(FP), R2
	MOVD $·keep8(SB), R5
	FILTER_BEGIN(0, 8)
	TIMES8(KEEP_BYTES, 0, 0)
	FILTER_NEXT(1)
	COPY(0)
	FILTER_END(1, 0, MOVBU, MOVB.P)
	MOVD R9, ret+72(FP)
	RET

// func Filter16NEON(dst, src []uint16, mask []byte) int
TEXT ·Filter16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R4
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R3
	MOVD mask_base+48(FP), R2
	MOVD $·keep16(SB), R5
	FILTER_BEGIN(1, 8)
	TIMES8(KEEP, 1, R12)
	FILTER_NEXT(2)
	COPY(0) COPY(1)
	FILTER_END(2, 1, MOVHU, MOVH.P)
	MOVD R9, ret+72(FP)
	RET

// func Filter32NEON(dst, src []uint32, mask []byte) int
TEXT ·Filter32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R4
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R3
	MOVD mask_base+48(FP), R2
	MOVD $·keep32(SB), R5
	FILTER_BEGIN(2, 14)
	TIMES16(KEEP, 2, R11)
	FILTER_NEXT(4)
	COPY(0) COPY(1) COPY(2) COPY(3)
	FILTER_END(4, 2, MOVWU, MOVW.P)
	MOVD R9, ret+72(FP)
	RET

// func Filter64NEON(dst, src []uint64, mask []byte) int
TEXT ·Filter64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R4
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R3
	MOVD mask_base+48(FP), R2
	MOVD $·keep64(SB), R5
	FILTER_BEGIN(3, 28)
	TIMES32(KEEP, 3, R10)
	FILTER_NEXT(8)
	COPY(0) COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7)
	FILTER_END(8, 3, MOVD, MOVD.P)
	MOVD R9, ret+72(FP)
	RET

// func FilterBitsNEON(dst []byte, at int, src, mask []byte, rows int) int
TEXT ·FilterBitsNEON(SB), NOSPLIT, $0-96
	MOVD    dst_base+0(FP), R7
	MOVD    at+24(FP), R5
	MOVD    src_base+32(FP), R1
	MOVD    mask_base+56(FP), R2
	MOVD    rows+80(FP), R3
	LSR     $6, R5, R8
	ADD     R8<<3, R7, R0
	AND     $63, R5
	MOVD    $-1, R8
	VDUP    R8, V28.D2
	LSL     R5, R8
	MOVD    (R0), R6
	BIC     R8, R6
	USHR8_8H(29, 28)
	USHR16_4S(30, 28)
	USHR32_2D(31, 28)
	SUBS    $128, R3
	BLT     odd
pair:
	FMOVQ.P 16(R1), F16
	FMOVQ.P 16(R2), F17
	PACK_BEGIN
	MOVE_BY(USRA1_16B) MOVE_BY(USRA2_16B) MOVE_BY(USRA4_16B)
	JOIN(USHR8_8H, USHL_8H, UADDLP_16B, 29) JOIN(USHR16_4S, USHL_4S, UADDLP_8H, 30) JOIN(USHR32_2D, USHL_2D, UADDLP_4S, 31)
	APPEND(0)
	APPEND(1)
	SUBS    $128, R3
	BGE     pair
odd:
	TBZ     $6, R3, done
	FMOVD   (R1), F16
	FMOVD   (R2), F17
	PACK_BEGIN
	MOVE_BY(USRA1_16B) MOVE_BY(USRA2_16B) MOVE_BY(USRA4_16B)
	JOIN(USHR8_8H, USHL_8H, UADDLP_16B, 29) JOIN(USHR16_4S, USHL_4S, UADDLP_8H, 30) JOIN(USHR32_2D, USHL_2D, UADDLP_4S, 31)
	APPEND(0)
done:
	MOVD    R6, (R0)
	SUB     R7, R0
	ADD     R0<<3, R5, R9
	MOVD    R9, ret+88(FP)
	RET
