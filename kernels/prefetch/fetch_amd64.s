//go:build !purego && !noasm

#include "textflag.h"

// func fetch(table unsafe.Pointer, size uintptr, indices []uint32)
TEXT ·fetch(SB), NOSPLIT, $0-40
	MOVQ table+0(FP), SI
	MOVQ size+8(FP), DX
	MOVQ indices_base+16(FP), BX
	MOVQ indices_len+24(FP), CX
	LEAQ -1(SI)(DX*1), DI       // the last byte of the first value
	JMP  check

next:
	MOVL       (BX), AX
	IMULQ      DX, AX
	PREFETCHT0 (SI)(AX*1)
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $4, BX

check:
	DECQ CX
	JGE  next
	RET
