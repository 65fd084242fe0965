//go:build !purego && !noasm

#include "textflag.h"

// func fetch(table unsafe.Pointer, size uintptr, indices []uint32)
TEXT ·fetch(SB), NOSPLIT, $0-40
	MOVD table+0(FP), R0
	MOVD size+8(FP), R1
	MOVD indices_base+16(FP), R2
	MOVD indices_len+24(FP), R3
	SUB  $1, R1, R5
	B    check

next:
	MOVWU.P 4(R2), R4
	MADD    R1, R0, R4, R4 // the value's address
	PRFM    (R4), PLDL1KEEP
	ADD     R5, R4
	PRFM    (R4), PLDL1KEEP

check:
	SUBS $1, R3
	BGE  next
	RET
