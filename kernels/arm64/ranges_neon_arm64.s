//go:build !purego && !noasm

#include "textflag.h"

// COPY_RANGES moves each range in blocks of 32 bytes. It stops at a range that is
// long enough for memmove, or whose last block would pass the end of either side.
//
//	R0, R4  dst, src
//	R1, R5  the last place in each where a range may end
//	R2      where the next range goes
//	R3      offsets
//	R6, R8  starts, ends
//	R9, R7  rows done, and in all
//	R10     the range's start; then its next block
//	R11     its end; then the bytes left
//	R12     where its next block goes
#define COPY_RANGES(SIZE, LOAD, STORE) \
	SUB    $32, R1;                    \
	SUB    $32, R5;                    \
	MOVD   $0, R9;                     \
	CBZ    R7, done;                   \
row:                                   \
	LOAD   SIZE(R6), R10;              \
	LOAD   SIZE(R8), R11;              \
	CMP    R5, R11;                    \
	BGT    done;                       \
	SUB    R10, R11;                   \
	ADD    R0, R2, R12;                \
	ADD    R11, R2;                    \
	CMP    R1, R2;                     \
	BGT    done;                       \
	CMP    $1024, R11;                 \
	BGT    done;                       \
	ADD    R4, R10;                    \
block:                                 \
	FLDPQ.P 32(R10), (F0, F1);         \
	FSTPQ.P (F0, F1), 32(R12);         \
	SUBS   $32, R11;                   \
	BGT    block;                      \
	STORE  R2, SIZE(R3);               \
	ADD    $1, R9;                     \
	CMP    R7, R9;                     \
	BLT    row;                        \
done:

TEXT ·CopyRanges32NEON(SB), NOSPLIT, $0-136
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD at+24(FP), R2
	MOVD offsets_base+32(FP), R3
	MOVD src_base+56(FP), R4
	MOVD src_len+64(FP), R5
	MOVD starts_base+80(FP), R6
	MOVD starts_len+88(FP), R7
	MOVD ends_base+104(FP), R8
	COPY_RANGES(4, MOVW.P, MOVW.P)
	MOVD R9, ret+128(FP)
	RET

TEXT ·CopyRanges64NEON(SB), NOSPLIT, $0-136
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD at+24(FP), R2
	MOVD offsets_base+32(FP), R3
	MOVD src_base+56(FP), R4
	MOVD src_len+64(FP), R5
	MOVD starts_base+80(FP), R6
	MOVD starts_len+88(FP), R7
	MOVD ends_base+104(FP), R8
	COPY_RANGES(8, MOVD.P, MOVD.P)
	MOVD R9, ret+128(FP)
	RET
