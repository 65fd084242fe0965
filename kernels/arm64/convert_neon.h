// The loop of checked conversions, shared by casts and integer division. A source
// SOURCE(j, v) leaves the block's j-th vector in register v, and may OR evidence into
// two pairs of accumulators, the even or the odd one as j is. Registers are BLOCKS', and:
//
//	0, 1    tested against Rule.Outside
//	2, 3    tested against Rule.Inexact
//	16-19   vectors in flight
//	20, 21  scratch
//	29-31   the Rule's Bias, Outside and Inexact; R7 points at it
#define CONVERT_BEGIN                           \
	MOVD rule_Bias(R7), R8; VDUP R8, V29.D2;    \
	MOVD rule_Outside(R7), R8; VDUP R8, V30.D2; \
	MOVD rule_Inexact(R7), R8; VDUP R8, V31.D2; \
	ZERO_0_TO_3                                 \
	BLOCKS

#define STOP_IF_BAD                                                                                 \
	ORR_16B(16, 0, 1) ORR_16B(17, 2, 3) AND_16B(16, 16, 30) AND_16B(17, 17, 31) ORR_16B(16, 16, 17) \
	UMAXP_4S(16, 16, 16) STOP_IF_SET

// TOn narrows two vectors into v, as n-bit lanes. The second is in a register that
// belongs to the width: 17, 18 or 19. So a vector of bytes is made from four of 32-bit lanes by
//
//	SOURCE(0, 16) SOURCE(1, 18) TO16(16) SOURCE(2, 19) SOURCE(3, 18) TO16(19) TO8(16)
#define TO32(v) UZP1_4S(v, v, 17)
#define TO16(v) UZP1_8H(v, v, 18)
#define TO8(v)  UZP1_16B(v, v, 19)

#define STORE(j, v) FMOVQ F(v), ((j)*16)(R0);
