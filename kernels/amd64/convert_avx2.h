// The steps that checked conversions are made of, shared by casts and integer
// division. A step is called by EACHn for each vector k of the result, which it
// stores at DI. It ORs evidence into two accumulators:
//
//	bad      tested against Rule.Outside
//	inexact  tested against Rule.Inexact
//
// Integers travel biased, so that every range starts at zero: then one mask
// checks the range, and unsigned packing narrows. Registers:
//
//	R10     the castrule.Rule
//	Y8-Y12  lanes in flight
//	Y13     Rule.Bias
//	Y14     Rule.Unbias
//	Y15     MAGIC

// MAGIC is 1.5*2^52 as a float64. Added to a whole number below 2^51 in
// magnitude, it leaves that number in the low bits of the mantissa.
#define MAGIC 0x4338000000000000

// CONVERT runs BLOCK, which also advances the inputs, until CX rows are done or a
// check fails. AX is the number of rows done.
#define CONVERT(SIZE, BLOCK)                 \
	SPLAT(MAGIC, Y15)                        \
	VPBROADCASTQ rule_Bias(R10), Y13;    \
	VPBROADCASTQ rule_Unbias(R10), Y14;  \
	ZERO_ACCUMULATORS                        \
	XORL         AX, AX;                     \
	JMP          check;                      \
	PCALIGN      $32;                        \
block:                                       \
	BLOCK                                    \
	VPBROADCASTQ rule_Outside(R10), Y10; \
	VPBROADCASTQ rule_Inexact(R10), Y11; \
	ANY(Y10, Y0, Y1, Y2, Y3)                 \
	ANY(Y11, Y4, Y5, Y6, Y7)                 \
	ADDQ         $(64*SIZE), DI;             \
	ADDQ         $64, AX;                    \
check:                                       \
	CMPQ         AX, CX;                     \
	JB           block;                      \
stop:                                        \
	VZEROUPPER

#define ANY(mask, a, b, c, d) \
	VPOR   a, b, Y8;          \
	VPOR   c, d, Y9;          \
	VPOR   Y8, Y9, Y8;        \
	VPTEST mask, Y8;          \
	JNZ    stop;

// WHOLE turns the whole float64 lanes of y into biased 64-bit integers.
// NaN, infinities and magnitudes from 2^51 come out far outside any range.
#define WHOLE(y, bad) \
	VADDPD Y15, y, y; \
	VPSUBQ Y15, y, y; \
	VPADDQ Y13, y, y; \
	VPOR   y, bad, bad;

// A source GET(j, y, bad, inexact, A) leaves its j-th vector of biased integers
// in y, which is Y8, Y9 or Y10. HALVE makes a source of eight 32-bit lanes from
// one of four 64-bit lanes.
#define HALVE(j, y, bad, inexact, GET) \
	GET((2*j), y, bad, inexact)        \
	GET((2*j+1), Y11, bad, inexact)    \
	VSHUFPS $0x88, Y11, y, y;          \
	VPERMQ  $0xD8, y, y;

#define TO64(k, bad, inexact, GET, unused) \
	GET(k, Y8, bad, inexact)               \
	VPSUBQ  Y14, Y8, Y8;                   \
	VMOVDQU Y8, (k*32)(DI);

#define TO32(k, bad, inexact, GET, A) \
	GET(k, Y8, bad, inexact, A)       \
	VPSUBD  Y14, Y8, Y8;              \
	VMOVDQU Y8, (k*32)(DI);

#define TO16(k, bad, inexact, GET, A) \
	GET((2*k), Y8, bad, inexact, A)   \
	GET((2*k+1), Y9, bad, inexact, A) \
	VPACKUSDW Y9, Y8, Y8;             \
	VPERMQ    $0xD8, Y8, Y8;          \
	VPSUBW    Y14, Y8, Y8;            \
	VMOVDQU   Y8, (k*32)(DI);

#define TO8(k, bad, inexact, GET, A)   \
	GET((4*k), Y8, bad, inexact, A)    \
	GET((4*k+1), Y9, bad, inexact, A)  \
	VPACKUSDW Y9, Y8, Y8;              \
	GET((4*k+2), Y9, bad, inexact, A)  \
	GET((4*k+3), Y10, bad, inexact, A) \
	VPACKUSDW Y10, Y9, Y9;             \
	VPACKUSWB Y9, Y8, Y8;              \
	VMOVDQU   ·packOrder(SB), Y9;      \
	VPERMD    Y8, Y9, Y8;              \
	VPSUBB    Y14, Y8, Y8;             \
	VMOVDQU   Y8, (k*32)(DI);
