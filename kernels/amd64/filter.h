// The frame of a filter, shared by AVX2 and AVX-512. For each mask word it
// skips the block, walks the set bits, or runs PACK over every row.
//
//	DI   next output
//	R8   length of dst on entry; then the last address with room for a vector
//	SI   the block
//	R9   length of src on entry; then its end
//	BX   the block's mask word
//	AX   the bits left to walk; at the end, the number of rows kept
//	R10  the end of this block's output
//	R11  the start of dst
//	R12  for PACK's table
//	CX, DX  scratch
//
// PACK and the unrolled walk store up to a vector past what they keep. Near the
// end of dst the exact walk takes over, so nothing outside dst is touched.

// PICK copies the row of the lowest set bit to the i-th next output. When no
// bit is left it copies row 0, which is overwritten or past the kept rows.
#define PICK(i, SIZE, LOAD, STORE) \
	TZCNTQ AX, CX;                 \
	BLSRQ  AX, AX;                 \
	ANDL   $63, CX;                \
	LOAD   (SI)(CX*SIZE), DX;      \
	STORE  DX, (i*SIZE)(DI);

#define FILTER(SIZE, SHIFT, LOAD, STORE, VECTOR, SPARSE, PACK) \
	MOVQ    DI, R11;                                           \
	LEAQ    -VECTOR(DI)(R8*SIZE), R8;                          \
	LEAQ    (SI)(R9*SIZE), R9;                                 \
	JMP     check;                                             \
walk:                                                          \
	PICK(0, SIZE, LOAD, STORE)                                 \
	PICK(1, SIZE, LOAD, STORE)                                 \
	PICK(2, SIZE, LOAD, STORE)                                 \
	ADDQ    $(3*SIZE), DI;                                     \
	TESTQ   AX, AX;                                            \
	JNZ     walk;                                              \
	JMP     advance;                                           \
exact:                                                         \
	PICK(0, SIZE, LOAD, STORE)                                 \
	ADDQ    $SIZE, DI;                                         \
	TESTQ   AX, AX;                                            \
	JNZ     exact;                                             \
	JMP     next;                                              \
	PCALIGN $32;                                               \
block:                                                         \
	MOVQ    (BX), AX;                                          \
	POPCNTQ AX, CX;                                            \
	JZ      next;                                              \
	LEAQ    (DI)(CX*SIZE), R10;                                \
	CMPQ    R10, R8;                                           \
	JA      exact;                                             \
	CMPL    CX, $SPARSE;                                       \
	JBE     walk;                                              \
	PACK                                                       \
advance:                                                       \
	MOVQ    R10, DI;                                           \
next:                                                          \
	ADDQ    $(64*SIZE), SI;                                    \
	ADDQ    $8, BX;                                            \
check:                                                         \
	CMPQ    SI, R9;                                            \
	JB      block;                                             \
	MOVQ    DI, AX;                                            \
	SUBQ    R11, AX;                                           \
	SHRQ    $SHIFT, AX;                                        \
	VZEROUPPER
