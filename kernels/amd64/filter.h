// Shared by the AVX2 and AVX-512 filters: SI is the block, AX the bits left to walk,
// and DI the next output. It clobbers CX and DX.

// PICK copies the row of the lowest set bit to the i-th next output. When no
// bit is left it copies row 0, which is overwritten or past the kept rows.
#define PICK(i, SIZE, LOAD, STORE) \
	TZCNTQ AX, CX;                 \
	BLSRQ  AX, AX;                 \
	ANDL   $63, CX;                \
	LOAD   (SI)(CX*SIZE), DX;      \
	STORE  DX, (i*SIZE)(DI);
