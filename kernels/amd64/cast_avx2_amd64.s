//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "avx2.h"
#include "convert_avx2.h"

// Casts, in the loop of convert_avx2.h. SI is the source.
#define CAST_END(FROM_SIZE, TO_SIZE) ADDQ $(64*FROM_SIZE), SI; CONVERT_END(TO_SIZE)

// To an integer at least as wide, only the sign bit can be out of range.
// LOAD reads BYTES for each vector.
#define WIDEN(k, bad, inexact, LOAD, BYTES) \
	LOAD    (k*BYTES)(SI), Y8;              \
	VPOR    Y8, bad, bad;                   \
	VMOVDQU Y8, (k*32)(DI);

#define NARROW16(k, bad, inexact, unused, unused2) \
	VPADDW    (k*64)(SI), Y13, Y8;                 \
	VPADDW    (k*64+32)(SI), Y13, Y9;              \
	VPOR      Y8, Y9, Y10;                         \
	VPOR      Y10, bad, bad;                       \
	VPACKUSWB Y9, Y8, Y8;                          \
	VPERMQ    $0xD8, Y8, Y8;                       \
	VPSUBB    Y14, Y8, Y8;                         \
	VMOVDQU   Y8, (k*32)(DI);

// FROM32_TOn is a block that is worked on in 32-bit lanes and stored in n bits.
// GET(j, y, bad, inexact) leaves the j-th eight rows in y as biased integers.
#define FROM32_TO32(GET)                                        \
	GET(0, Y8, Y0, Y4) STORE32(0) GET(1, Y8, Y1, Y5) STORE32(1) \
	GET(2, Y8, Y2, Y6) STORE32(2) GET(3, Y8, Y3, Y7) STORE32(3) \
	GET(4, Y8, Y0, Y4) STORE32(4) GET(5, Y8, Y1, Y5) STORE32(5) \
	GET(6, Y8, Y2, Y6) STORE32(6) GET(7, Y8, Y3, Y7) STORE32(7)

#define FROM32_TO16(GET)                             \
	GET(0, Y8, Y0, Y4) GET(1, Y9, Y0, Y4) STORE16(0) \
	GET(2, Y8, Y1, Y5) GET(3, Y9, Y1, Y5) STORE16(1) \
	GET(4, Y8, Y2, Y6) GET(5, Y9, Y2, Y6) STORE16(2) \
	GET(6, Y8, Y3, Y7) GET(7, Y9, Y3, Y7) STORE16(3)

#define FROM32_TO8(GET)                                                                              \
	GET(0, Y8, Y0, Y4) GET(1, Y9, Y0, Y4) PACK_PAIR GET(2, Y9, Y0, Y4) GET(3, Y10, Y0, Y4) STORE8(0) \
	GET(4, Y8, Y1, Y5) GET(5, Y9, Y1, Y5) PACK_PAIR GET(6, Y9, Y1, Y5) GET(7, Y10, Y1, Y5) STORE8(1)

#define INT32(j, y, bad, inexact) VPADDD (j*32)(SI), Y13, y; VPOR y, bad, bad;

// What truncation took off is below 1, unless the float was out of int32's
// range: then it is at least 2 or NaN, and has the top exponent bit.
#define FLOAT32(j, y, bad, inexact)   \
	VMOVUPS    (j*32)(SI), Y11;       \
	VCVTTPS2DQ Y11, y;                \
	VCVTDQ2PS  y, Y12;                \
	VSUBPS     Y12, Y11, Y11;         \
	VPOR       Y11, inexact, inexact; \
	VPADDD     Y13, y, y;             \
	VPOR       y, bad, bad;

// The loads and steps for FROM64_TOn.
#define LOAD_INT64(j, y, bad) VPADDQ (j*32)(SI), Y13, y;
#define CHECK(y, bad, inexact) VPOR y, bad, bad;

#define LOAD_FLOAT32(j, y, bad) VCVTPS2PD (j*16)(SI), Y12;
#define LOAD_FLOAT64(j, y, bad) VMOVUPD (j*32)(SI), Y12;
#define TRUNCATE(y, bad, inexact)   \
	VROUNDPD $11, Y12, y;           \
	VPXOR    y, Y12, Y12;           \
	VPOR     Y12, inexact, inexact; \
	VADDPD   Y15, y, y;             \
	VPSUBQ   Y15, y, y;             \
	VPADDQ   Y13, y, y;             \
	VPOR     y, bad, bad;

// To floats.
#define SMALL_TO_FLOAT32(k, bad, inexact, LOAD, BYTES) \
	LOAD      (k*BYTES)(SI), Y8;                       \
	VCVTDQ2PS Y8, Y8;                                  \
	VMOVUPS   Y8, (k*32)(DI);

#define INT32_TO_FLOAT32(k, bad, inexact, unused, unused2) \
	VMOVDQU    (k*32)(SI), Y8;                             \
	VCVTDQ2PS  Y8, Y9;                                     \
	VMOVUPS    Y9, (k*32)(DI);                             \
	VCVTTPS2DQ Y9, Y9;                                     \
	VPXOR      Y8, Y9, Y9;                                 \
	VPOR       Y8, bad, bad;                               \
	VPOR       Y9, inexact, inexact;

#define SMALL_TO_FLOAT64(k, bad, inexact, LOAD, BYTES) \
	LOAD    (k*BYTES)(SI), Y8;                         \
	VPADDQ  Y15, Y8, Y8;                               \
	VSUBPD  Y15, Y8, Y8;                               \
	VMOVUPD Y8, (k*32)(DI);

#define INT64_TO_FLOAT64(k, bad, inexact, unused, unused2) \
	VMOVDQU (k*32)(SI), Y8;                                \
	VPADDQ  Y13, Y8, Y9;                                   \
	VPOR    Y9, bad, bad;                                  \
	VPADDQ  Y15, Y8, Y8;                                   \
	VSUBPD  Y15, Y8, Y8;                                   \
	VMOVUPD Y8, (k*32)(DI);

#define INT64_TO_FLOAT32(k, bad, inexact, unused, unused2) \
	VMOVDQU    (k*32)(SI), Y8;                             \
	VPADDQ     Y13, Y8, Y9;                                \
	VPOR       Y9, bad, bad;                               \
	VPADDQ     Y15, Y8, Y8;                                \
	VSUBPD     Y15, Y8, Y8;                                \
	VCVTPD2PSY Y8, X9;                                     \
	VMOVUPS    X9, (k*16)(DI);                             \
	VCVTPS2PD  X9, Y9;                                     \
	VPXOR      Y8, Y9, Y9;                                 \
	VPOR       Y9, inexact, inexact;

#define FLOAT32_TO_FLOAT64(k, bad, inexact, unused, unused2) VCVTPS2PD (k*16)(SI), Y8; VMOVUPD Y8, (k*32)(DI);

// Any infinity stops this step; the portable version tells overflow from an infinite
// input. Y13 is an infinity without its sign bit, shifted up by one.
#define FLOAT64_TO_FLOAT32(k, bad, inexact, unused, unused2) \
	VCVTPD2PSY  (k*64)(SI), X8;                              \
	VCVTPD2PSY  (k*64+32)(SI), X9;                           \
	VINSERTF128 $1, X9, Y8, Y8;                              \
	VMOVUPS     Y8, (k*32)(DI);                              \
	VPADDD      Y8, Y8, Y8;                                  \
	VPCMPEQD    Y13, Y8, Y8;                                 \
	VPOR        Y8, bad, bad;

// func castCopy8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy8AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH8(WIDEN, VMOVDQU, 32)
	CAST_END(1, 1)
	MOVQ AX, ret+32(FP)
	RET

// func castCopy16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH16(WIDEN, VMOVDQU, 32)
	CAST_END(2, 2)
	MOVQ AX, ret+32(FP)
	RET

// func castCopy32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(WIDEN, VMOVDQU, 32)
	CAST_END(4, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castCopy64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castCopy64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VMOVDQU, 32)
	CAST_END(8, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castInt8To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8To16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH16(WIDEN, VPMOVSXBW, 16)
	CAST_END(1, 2)
	MOVQ AX, ret+32(FP)
	RET

// func castInt8To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(WIDEN, VPMOVSXBD, 8)
	CAST_END(1, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castInt8To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VPMOVSXBQ, 4)
	CAST_END(1, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castInt16To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(WIDEN, VPMOVSXWD, 16)
	CAST_END(2, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castInt16To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VPMOVSXWQ, 8)
	CAST_END(2, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castInt32To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt32To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VPMOVSXDQ, 16)
	CAST_END(4, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castUint8To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8To16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH16(WIDEN, VPMOVZXBW, 16)
	CAST_END(1, 2)
	MOVQ AX, ret+32(FP)
	RET

// func castUint8To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(WIDEN, VPMOVZXBD, 8)
	CAST_END(1, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castUint8To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VPMOVZXBQ, 4)
	CAST_END(1, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castUint16To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(WIDEN, VPMOVZXWD, 16)
	CAST_END(2, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castUint16To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VPMOVZXWQ, 8)
	CAST_END(2, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castUint32To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint32To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(WIDEN, VPMOVZXDQ, 16)
	CAST_END(4, 8)
	MOVQ AX, ret+32(FP)
	RET

// func cast16To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast16To8AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH8(NARROW16, 0, 0)
	CAST_END(2, 1)
	MOVQ AX, ret+32(FP)
	RET

// func cast32To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32To8AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM32_TO8(INT32)
	CAST_END(4, 1)
	MOVQ AX, ret+32(FP)
	RET

// func cast32To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32To16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM32_TO16(INT32)
	CAST_END(4, 2)
	MOVQ AX, ret+32(FP)
	RET

// func cast64To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64To8AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO8(LOAD_INT64, CHECK)
	CAST_END(8, 1)
	MOVQ AX, ret+32(FP)
	RET

// func cast64To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64To16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO16(LOAD_INT64, CHECK)
	CAST_END(8, 2)
	MOVQ AX, ret+32(FP)
	RET

// func cast64To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO32(LOAD_INT64, CHECK)
	CAST_END(8, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To8AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM32_TO8(FLOAT32)
	CAST_END(4, 1)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM32_TO16(FLOAT32)
	CAST_END(4, 2)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM32_TO32(FLOAT32)
	CAST_END(4, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO64(LOAD_FLOAT32, TRUNCATE)
	CAST_END(4, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To8AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO8(LOAD_FLOAT64, TRUNCATE)
	CAST_END(8, 1)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To16AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO16(LOAD_FLOAT64, TRUNCATE)
	CAST_END(8, 2)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO32(LOAD_FLOAT64, TRUNCATE)
	CAST_END(8, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	FROM64_TO64(LOAD_FLOAT64, TRUNCATE)
	CAST_END(8, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castInt8ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(SMALL_TO_FLOAT32, VPMOVSXBD, 8)
	CAST_END(1, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castInt8ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt8ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(SMALL_TO_FLOAT64, VPMOVSXBQ, 4)
	CAST_END(1, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castInt16ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(SMALL_TO_FLOAT32, VPMOVSXWD, 16)
	CAST_END(2, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castInt16ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt16ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(SMALL_TO_FLOAT64, VPMOVSXWQ, 8)
	CAST_END(2, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castInt32ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castInt32ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(SMALL_TO_FLOAT64, VPMOVSXDQ, 16)
	CAST_END(4, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castUint8ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(SMALL_TO_FLOAT32, VPMOVZXBD, 8)
	CAST_END(1, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castUint8ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint8ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(SMALL_TO_FLOAT64, VPMOVZXBQ, 4)
	CAST_END(1, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castUint16ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(SMALL_TO_FLOAT32, VPMOVZXWD, 16)
	CAST_END(2, 4)
	MOVQ AX, ret+32(FP)
	RET

// func castUint16ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint16ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(SMALL_TO_FLOAT64, VPMOVZXWQ, 8)
	CAST_END(2, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castUint32ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castUint32ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(SMALL_TO_FLOAT64, VPMOVZXDQ, 16)
	CAST_END(4, 8)
	MOVQ AX, ret+32(FP)
	RET

// func cast32ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(INT32_TO_FLOAT32, 0, 0)
	CAST_END(4, 4)
	MOVQ AX, ret+32(FP)
	RET

// func cast64ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(INT64_TO_FLOAT32, 0, 0)
	CAST_END(8, 4)
	MOVQ AX, ret+32(FP)
	RET

// func cast64ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(INT64_TO_FLOAT64, 0, 0)
	CAST_END(8, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32ToFloat64AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH64(FLOAT32_TO_FLOAT64, 0, 0)
	CAST_END(4, 8)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64ToFloat32AVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CONVERT_BEGIN
	EACH32(FLOAT64_TO_FLOAT32, 0, 0)
	CAST_END(8, 4)
	MOVQ AX, ret+32(FP)
	RET
