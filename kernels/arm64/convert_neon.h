// What checked conversions share, for casts and integer division. A source
// SOURCE(j, v) leaves its j-th vector in register v; a sink SINK(j, v) takes it
// from there. Both may OR evidence into two pairs of accumulators:
//
//	0, 1    tested against Rule.Outside
//	2, 3    tested against Rule.Inexact
//	16-19   vectors in flight
//	20, 21  scratch
//	29-31   the Rule's Bias, Outside and Inexact; R7 points at it
#define OUTSIDE(j, v) ORR_16B((j&1), (j&1), v)
#define INEXACT(j, v) ORR_16B(2+(j&1), 2+(j&1), v)
#define IN_RANGE(j, v, PLUS) PLUS(20, v, 29) OUTSIDE(j, 20)

#define STORE(j, v) FMOVQ F(v), (j*16)(R0);
#define PIPE(j, SOURCE, SINK) SOURCE(j, 16) SINK(j, 16)

#define STOP_IF_BAD                                                                                 \
	ORR_16B(16, 0, 1) ORR_16B(17, 2, 3) AND_16B(16, 16, 30) AND_16B(17, 17, 31) ORR_16B(16, 16, 17) \
	STOP_IF_ANY

// CONVERT pipes each of a block's VECTORS, then runs CHECK and ADVANCE.
#define CONVERT(SIZE, VECTORS, SOURCE, SINK, CHECK, ADVANCE) \
	MOVD rule_Bias(R7), R8; VDUP R8, V29.D2;                 \
	MOVD rule_Outside(R7), R8; VDUP R8, V30.D2;              \
	MOVD rule_Inexact(R7), R8; VDUP R8, V31.D2;              \
	EACH(EOR_16B, 0, 0, 0)                                   \
	BLOCKS(SIZE, VECTORS(PIPE, SOURCE, SINK) CHECK ADVANCE)
