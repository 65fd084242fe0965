// Integer sums, for AVX2 and AVX-512. The includer names the vector registers SCRATCH,
// ONES, SIGNS and ZEROS, and the instructions XOR and MOVE.
//
//	Y0-Y3  running sums
//	Y4-Y7  for 32 and 64 bits, running sums of each value's top 16 bits
//	ONES   ones, for 16 bits
//	SIGNS  the sign bit of each lane, for 8 and 16 bits
//	R8     the rows added
//	DX:AX  the result
//
// The instructions that widen as they add take only unsigned bytes and signed
// words. The other two types flip their sign bit, and take the bias off at the end.
#define ADD_UINT8(v, sum, top) VPSADBW v, ZEROS, SCRATCH; VPADDQ SCRATCH, sum, sum;
#define ADD_INT8(v, sum, top) XOR v, SIGNS, SCRATCH; VPSADBW SCRATCH, ZEROS, SCRATCH; VPADDQ SCRATCH, sum, sum;
#define ADD_INT16(v, sum, top) VPMADDWD v, ONES, SCRATCH; VPADDD SCRATCH, sum, sum;
#define ADD_UINT16(v, sum, top) XOR v, SIGNS, SCRATCH; VPMADDWD SCRATCH, ONES, SCRATCH; VPADDD SCRATCH, sum, sum;

// Wider sums are left to wrap. The top bits give the total to within less than
// one wrap, because there are at most 2^15 rows.
#define ADD_INT32(v, sum, top) MOVE v, SCRATCH; VPADDD SCRATCH, sum, sum; VPSRAD $16, SCRATCH, SCRATCH; VPADDD SCRATCH, top, top;
#define ADD_UINT32(v, sum, top) MOVE v, SCRATCH; VPADDD SCRATCH, sum, sum; VPSRLD $16, SCRATCH, SCRATCH; VPADDD SCRATCH, top, top;
#define ADD_INT64(v, sum, top) MOVE v, SCRATCH; VPADDQ SCRATCH, sum, sum; VPSRAD $16, SCRATCH, SCRATCH; VPADDD SCRATCH, top, top;
#define ADD_UINT64(v, sum, top) MOVE v, SCRATCH; VPADDQ SCRATCH, sum, sum; VPSRLD $16, SCRATCH, SCRATCH; VPADDD SCRATCH, top, top;

// ACROSS adds the four 64-bit columns of y, whose lower half is x, into r.
#define ACROSS(ADD, y, x, r)   \
	VEXTRACTI128 $1, y, X8;    \
	ADD          X8, x, x;     \
	VPSHUFD      $0x4E, x, X8; \
	ADD          X8, x, x;     \
	VMOVQ        x, r;

// HALVES adds the two 32-bit halves of r, as signed numbers.
#define HALVES(r)       \
	RORXQ   $32, r, CX; \
	ADDL    CX, r;      \
	MOVLQSX r, r;

// NARROW_TOTAL adds BIAS for each of the R8 rows to AX, and extends it into DX.
#define NARROW_TOTAL(BIAS) \
	IMUL3Q $BIAS, R8, R8;  \
	ADDQ   R8, AX;         \
	CQO;                   \
	VZEROUPPER

#define TOTAL8(BIAS) FOLD(VPADDQ, Y0, Y1, Y2, Y3) ACROSS(VPADDQ, Y0, X0, AX) NARROW_TOTAL(BIAS)
#define TOTAL16(BIAS) FOLD(VPADDD, Y0, Y1, Y2, Y3) ACROSS(VPADDD, Y0, X0, AX) HALVES(AX) NARROW_TOTAL(BIAS)

// The total is the estimate from the top bits, plus what the wrapped sum exceeds it by.
#define TOTAL32                                             \
	FOLD(VPADDD, Y0, Y1, Y2, Y3) ACROSS(VPADDD, Y0, X0, AX) \
	FOLD(VPADDD, Y4, Y5, Y6, Y7) ACROSS(VPADDD, Y4, X4, BX) \
	HALVES(AX)                                              \
	HALVES(BX)                                              \
	SHLQ $16, BX;                                           \
	SUBL BX, AX;                                            \
	ADDQ BX, AX;                                            \
	CQO;                                                    \
	VZEROUPPER

#define TOTAL64                                             \
	FOLD(VPADDQ, Y0, Y1, Y2, Y3) ACROSS(VPADDQ, Y0, X0, AX) \
	FOLD(VPADDD, Y4, Y5, Y6, Y7) ACROSS(VPADDD, Y4, X4, BX) \
	SARQ $32, BX;                                           \
	MOVQ BX, DX;                                            \
	SARQ $16, DX;                                           \
	SHLQ $48, BX;                                           \
	CMPQ AX, BX;                                            \
	ADCQ $0, DX;                                            \
	VZEROUPPER
