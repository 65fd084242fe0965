// The loop of checked conversions, shared by casts and integer division. The steps of
// its block store each vector k of the result at DI, and OR evidence into two accumulators:
//
//	bad      tested against Rule.Outside
//	inexact  tested against Rule.Inexact
//
// Integers travel biased, so that every range starts at zero: then one mask
// checks the range, and unsigned packing narrows. Registers:
//
//	CX      rows
//	AX      rows done
//	R10     the castrule.Rule
//	Y0-Y3   bad
//	Y4-Y7   inexact
//	Y8-Y12  lanes in flight
//	Y13     Rule.Bias
//	Y14     Rule.Unbias
//	Y15     MAGIC

// MAGIC is 1.5*2^52 as a float64. Added to a whole number below 2^51 in
// magnitude, it leaves that number in the low bits of the mantissa. So VADDPD and then
// VPSUBQ of it turn such a float into an integer, and VPADDQ and then VSUBPD turn it back.
// NaN, infinities and magnitudes from 2^51 come out far outside any range.
#define MAGIC 0x4338000000000000

// The block between CONVERT_BEGIN and CONVERT_END, which also advances the inputs, runs
// until every row is done or a check fails.
#define CONVERT_BEGIN                   \
	SPLAT(MAGIC, Y15)                   \
	VPBROADCASTQ rule_Bias(R10), Y13;   \
	VPBROADCASTQ rule_Unbias(R10), Y14; \
	ZERO_ACCUMULATORS                   \
	XORL         AX, AX;                \
	JMP          check;                 \
	PCALIGN      $32;                   \
block:

#define CONVERT_END(SIZE)                                                        \
	VPBROADCASTQ rule_Outside(R10), Y10;                                         \
	VPBROADCASTQ rule_Inexact(R10), Y11;                                         \
	VPOR Y0, Y1, Y8; VPOR Y2, Y3, Y9; VPOR Y8, Y9, Y8; VPTEST Y10, Y8; JNZ stop; \
	VPOR Y4, Y5, Y8; VPOR Y6, Y7, Y9; VPOR Y8, Y9, Y8; VPTEST Y11, Y8; JNZ stop; \
	ADDQ         $(64*SIZE), DI;                                                 \
	ADDQ         $64, AX;                                                        \
check:                                                                           \
	CMPQ         AX, CX;                                                         \
	JB           block;                                                          \
stop:                                                                            \
	VZEROUPPER

// HALVE packs the 64-bit lanes of y and Y11 into y's 32-bit ones.
#define HALVE(y) VSHUFPS $0x88, Y11, y, y; VPERMQ $0xD8, y, y;

// STOREn takes the bias off and stores vector k. STORE16 packs the 32-bit lanes of Y8 and
// Y9 first. STORE8 packs four such vectors: two that PACK_PAIR left in Y8, then Y9 and Y10.
#define STORE64(k) VPSUBQ Y14, Y8, Y8; VMOVDQU Y8, (k*32)(DI);
#define STORE32(k) VPSUBD Y14, Y8, Y8; VMOVDQU Y8, (k*32)(DI);
#define STORE16(k) VPACKUSDW Y9, Y8, Y8; VPERMQ $0xD8, Y8, Y8; VPSUBW Y14, Y8, Y8; VMOVDQU Y8, (k*32)(DI);
#define PACK_PAIR VPACKUSDW Y9, Y8, Y8;
#define STORE8(k)                 \
	VPACKUSDW Y10, Y9, Y9;        \
	VPACKUSWB Y9, Y8, Y8;         \
	VMOVDQU   ·packOrder(SB), Y9; \
	VPERMD    Y8, Y9, Y8;         \
	VPSUBB    Y14, Y8, Y8;        \
	VMOVDQU   Y8, (k*32)(DI);

// FROM64_TOn is a block that is worked on in 64-bit lanes and stored in n bits.
// LOAD(j, y, bad) reads the j-th four rows; STEP(y, bad, inexact) leaves them in y as
// biased integers. Both may use Y12.
#define FROM64_TO64(LOAD, STEP)                                                                 \
	LOAD(0, Y8, Y0) STEP(Y8, Y0, Y4) STORE64(0) LOAD(1, Y8, Y1) STEP(Y8, Y1, Y5) STORE64(1)     \
	LOAD(2, Y8, Y2) STEP(Y8, Y2, Y6) STORE64(2) LOAD(3, Y8, Y3) STEP(Y8, Y3, Y7) STORE64(3)     \
	LOAD(4, Y8, Y0) STEP(Y8, Y0, Y4) STORE64(4) LOAD(5, Y8, Y1) STEP(Y8, Y1, Y5) STORE64(5)     \
	LOAD(6, Y8, Y2) STEP(Y8, Y2, Y6) STORE64(6) LOAD(7, Y8, Y3) STEP(Y8, Y3, Y7) STORE64(7)     \
	LOAD(8, Y8, Y0) STEP(Y8, Y0, Y4) STORE64(8) LOAD(9, Y8, Y1) STEP(Y8, Y1, Y5) STORE64(9)     \
	LOAD(10, Y8, Y2) STEP(Y8, Y2, Y6) STORE64(10) LOAD(11, Y8, Y3) STEP(Y8, Y3, Y7) STORE64(11) \
	LOAD(12, Y8, Y0) STEP(Y8, Y0, Y4) STORE64(12) LOAD(13, Y8, Y1) STEP(Y8, Y1, Y5) STORE64(13) \
	LOAD(14, Y8, Y2) STEP(Y8, Y2, Y6) STORE64(14) LOAD(15, Y8, Y3) STEP(Y8, Y3, Y7) STORE64(15)

#define FROM64_TO32(LOAD, STEP)                                                                \
	LOAD(0, Y8, Y0) STEP(Y8, Y0, Y4) LOAD(1, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y8) STORE32(0)   \
	LOAD(2, Y8, Y1) STEP(Y8, Y1, Y5) LOAD(3, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y8) STORE32(1)   \
	LOAD(4, Y8, Y2) STEP(Y8, Y2, Y6) LOAD(5, Y11, Y2) STEP(Y11, Y2, Y6) HALVE(Y8) STORE32(2)   \
	LOAD(6, Y8, Y3) STEP(Y8, Y3, Y7) LOAD(7, Y11, Y3) STEP(Y11, Y3, Y7) HALVE(Y8) STORE32(3)   \
	LOAD(8, Y8, Y0) STEP(Y8, Y0, Y4) LOAD(9, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y8) STORE32(4)   \
	LOAD(10, Y8, Y1) STEP(Y8, Y1, Y5) LOAD(11, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y8) STORE32(5) \
	LOAD(12, Y8, Y2) STEP(Y8, Y2, Y6) LOAD(13, Y11, Y2) STEP(Y11, Y2, Y6) HALVE(Y8) STORE32(6) \
	LOAD(14, Y8, Y3) STEP(Y8, Y3, Y7) LOAD(15, Y11, Y3) STEP(Y11, Y3, Y7) HALVE(Y8) STORE32(7)

#define FROM64_TO16(LOAD, STEP)                                                                \
	LOAD(0, Y8, Y0) STEP(Y8, Y0, Y4) LOAD(1, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y8)              \
	LOAD(2, Y9, Y0) STEP(Y9, Y0, Y4) LOAD(3, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y9) STORE16(0)   \
	LOAD(4, Y8, Y1) STEP(Y8, Y1, Y5) LOAD(5, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y8)              \
	LOAD(6, Y9, Y1) STEP(Y9, Y1, Y5) LOAD(7, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y9) STORE16(1)   \
	LOAD(8, Y8, Y2) STEP(Y8, Y2, Y6) LOAD(9, Y11, Y2) STEP(Y11, Y2, Y6) HALVE(Y8)              \
	LOAD(10, Y9, Y2) STEP(Y9, Y2, Y6) LOAD(11, Y11, Y2) STEP(Y11, Y2, Y6) HALVE(Y9) STORE16(2) \
	LOAD(12, Y8, Y3) STEP(Y8, Y3, Y7) LOAD(13, Y11, Y3) STEP(Y11, Y3, Y7) HALVE(Y8)            \
	LOAD(14, Y9, Y3) STEP(Y9, Y3, Y7) LOAD(15, Y11, Y3) STEP(Y11, Y3, Y7) HALVE(Y9) STORE16(3)

#define FROM64_TO8(LOAD, STEP)                                                                 \
	LOAD(0, Y8, Y0) STEP(Y8, Y0, Y4) LOAD(1, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y8)              \
	LOAD(2, Y9, Y0) STEP(Y9, Y0, Y4) LOAD(3, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y9) PACK_PAIR    \
	LOAD(4, Y9, Y0) STEP(Y9, Y0, Y4) LOAD(5, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y9)              \
	LOAD(6, Y10, Y0) STEP(Y10, Y0, Y4) LOAD(7, Y11, Y0) STEP(Y11, Y0, Y4) HALVE(Y10) STORE8(0) \
	LOAD(8, Y8, Y1) STEP(Y8, Y1, Y5) LOAD(9, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y8)              \
	LOAD(10, Y9, Y1) STEP(Y9, Y1, Y5) LOAD(11, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y9) PACK_PAIR  \
	LOAD(12, Y9, Y1) STEP(Y9, Y1, Y5) LOAD(13, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y9)            \
	LOAD(14, Y10, Y1) STEP(Y10, Y1, Y5) LOAD(15, Y11, Y1) STEP(Y11, Y1, Y5) HALVE(Y10) STORE8(1)
