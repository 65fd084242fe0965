//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// Loops on 16-byte values: decimals and views.
//
//	DI        dst
//	SI        the values
//	CX        rows left
//	Z30, Z31  the indices of the even and the odd lanes of two vectors
#define EVEN_AND_ODD(WIDEN, ADD, ONES) \
	WIDEN ·evenLanes(SB), Z30;         \
	SPLAT512(ONES, Z31)                \
	ADD Z30, Z31, Z31;

// UNZIP leaves the even lanes of a and b in even, and the odd ones in a.
#define UNZIP(PERMUTE, a, b, even) \
	VMOVDQA64 a, even;             \
	PERMUTE b, Z30, even;          \
	PERMUTE b, Z31, a;

#define LOAD_TWO(at, a, b) PREFETCHT0 (at+2048)(SI); PREFETCHT0 (at+2112)(SI); VMOVDQU64 (at)(SI), a; VMOVDQU64 (at+64)(SI), b;

// It moves a view's prefix to the top of its word, first byte highest, and clears the rest.
DATA prefixFirst<>+0(SB)/8, $0x0405060780808080
DATA prefixFirst<>+8(SB)/8, $0x0C0D0E0F80808080
GLOBL prefixFirst<>(SB), RODATA|NOPTR, $16

// A value fits if its high word, plus the top bit of its low word, is zero. Z3 gathers those sums.
//
// func Narrow128AVX512(dst []int64, src [][2]uint64) bool
TEXT ·Narrow128AVX512(SB), NOSPLIT, $0-49
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	EVEN_AND_ODD(VPMOVZXBQ, VPADDQ, 1)
	VPXORQ  Z3, Z3, Z3
	JMP     check
	PCALIGN $32

eight:
	LOAD_TWO(0, Z0, Z1)
	UNZIP(VPERMT2Q, Z0, Z1, Z2)
	VMOVDQU64 Z2, (DI)
	VPSRLQ    $63, Z2, Z2
	VPADDQ    Z2, Z0, Z0
	VPORQ     Z0, Z3, Z3
	ADDQ      $128, SI
	ADDQ      $64, DI

check:
	SUBQ     $8, CX
	JGE      eight
	VPTESTMQ Z3, Z3, K1
	KORTESTB K1, K1
	SETEQ    ret+48(FP)
	VZEROUPPER
	RET

// Neighbouring views nearly always lie in neighbouring buffers, so their sizes are looked
// up in a window of 32, from the first long view's. A gather, which takes five times as
// long on Zen 5, serves the others.
//
//	AX      rows done
//	BX      sizes
//	R8      the last start of a window
//	K1      the long views
//	Z0-Z2   their lengths, buffers and offsets
//	Z27-29  the number of sizes; 32; the longest inline string
//
// func CheckViewsAVX512(views []kernels.View, sizes []uint32) int
TEXT ·CheckViewsAVX512(SB), NOSPLIT, $0-56
	MOVQ views_base+0(FP), SI
	MOVQ views_len+8(FP), CX
	MOVQ sizes_base+24(FP), BX
	MOVQ sizes_len+32(FP), R8
	EVEN_AND_ODD(VPMOVZXBD, VPADDD, 0x100000001)
	VPBROADCASTD R8, Z27
	SPLAT512(0x2000000020, Z28)
	SPLAT512(0xC0000000C, Z29)
	SUBQ    $32, R8
	XORL    AX, AX
	JMP     check
	PCALIGN $32

sixteen:
	LOAD_TWO(0, Z4, Z5)
	LOAD_TWO(128, Z6, Z7)
	UNZIP(VPERMT2D, Z4, Z5, Z1)
	UNZIP(VPERMT2D, Z6, Z7, Z3)
	UNZIP(VPERMT2D, Z1, Z3, Z0)
	VPERMT2D     Z6, Z31, Z4
	VPCMPUD      $6, Z29, Z0, K1     // length > 12
	KMOVW        K1, DX
	ORL          $0x8000, DX
	TZCNTL       DX, DX
	SHLL         $4, DX
	MOVL         8(SI)(DX*1), DX     // window = min(the first long view's buffer, R8)
	CMPQ         DX, R8
	CMOVQHI      R8, DX
	VPBROADCASTD DX, Z5
	VPSUBD       Z5, Z1, Z5
	VPCMPUD      $5, Z28, Z5, K1, K2 // buffer - window >= 32
	KORTESTW     K2, K2
	JNZ          gather
	VMOVDQU32    (BX)(DX*4), Z6
	VPERMT2D     64(BX)(DX*4), Z5, Z6

sized:
	VPORD    Z0, Z4, Z5
	VPMOVD2M Z5, K2
	KANDW    K1, K2, K2         // length or offset < 0
	VPADDD   Z0, Z4, Z4
	VPCMPUD  $6, Z6, Z4, K1, K3 // offset + length > size
	KORTESTW K2, K3
	JNZ      stop
	ADDQ     $256, SI
	ADDQ     $16, AX

check:
	CMPQ AX, CX
	JB   sixteen

stop:
	MOVQ AX, ret+48(FP)
	VZEROUPPER
	RET

gather:
	VPCMPUD    $1, Z27, Z1, K1, K2 // buffer < len(sizes); any other has size 0
	VPXORQ     Z6, Z6, Z6
	VPGATHERDD (BX)(Z1*4), K2, Z6
	JMP        sized

//	Z25-29  all ones; the low half of a word; prefixFirst; k.Prefix; k.Longest
//
// func ViewKeysAVX512(keys []uint64, views []kernels.View, k kernels.Keying)
TEXT ·ViewKeysAVX512(SB), NOSPLIT, $0-64
	MOVQ      keys_base+0(FP), DI
	MOVQ      views_base+24(FP), SI
	MOVQ      views_len+32(FP), CX
	MOVQ      k_Prefix+48(FP), R8
	MOVQ      k_Longest+56(FP), R9
	VPMOVZXBQ ·evenLanes(SB), Z30
	SPLAT512(-1, Z25)
	SPLAT512(0xFFFFFFFF, Z26)
	VBROADCASTI32X4 prefixFirst<>(SB), Z27
	VPBROADCASTQ    R8, Z28
	VPBROADCASTQ    R9, Z29
	JMP             check
	PCALIGN         $32

eight:
	VMOVDQU64  (SI), Z0
	VPERMT2Q   64(SI), Z30, Z0
	VPANDQ     Z26, Z0, Z1       // length
	VPSHUFB    Z27, Z0, Z0       // word
	VPMINUQ    Z28, Z1, Z2
	VPSLLQ     $3, Z2, Z2
	VPSRLVQ    Z2, Z25, Z2       // the bits after the prefix
	VPMINUQ    Z29, Z1, Z1
	VPTERNLOGQ $0xBA, Z1, Z2, Z0 // word &^ those | min(length, k.Longest)
	VMOVDQU64  Z0, (DI)
	ADDQ       $128, SI
	ADDQ       $64, DI

check:
	SUBQ $8, CX
	JGE  eight
	VZEROUPPER
	RET
