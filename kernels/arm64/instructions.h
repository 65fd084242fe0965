// The vector instructions, as macros over register numbers, in Arm's operand order:
// the destination first. Go's assembler lacks most of them, and cannot compute a
// register's number for the rest. A name ends in the arrangement of its source.
//
// To add one, write its line with an encoding of zero and its mnemonic on v0, then
// run tools/neon, which has asm2plan9s fill the encoding in.
#define ADD_16B(d, n, m)    WORD $(0x4e208400 | (m)<<16 | (n)<<5 | (d));  // add v0.16b, v0.16b, v0.16b
#define ADD_8H(d, n, m)     WORD $(0x4e608400 | (m)<<16 | (n)<<5 | (d));  // add v0.8h, v0.8h, v0.8h
#define ADD_4S(d, n, m)     WORD $(0x4ea08400 | (m)<<16 | (n)<<5 | (d));  // add v0.4s, v0.4s, v0.4s
#define ADD_2D(d, n, m)     WORD $(0x4ee08400 | (m)<<16 | (n)<<5 | (d));  // add v0.2d, v0.2d, v0.2d
#define ADDP_16B(d, n, m)   WORD $(0x4e20bc00 | (m)<<16 | (n)<<5 | (d));  // addp v0.16b, v0.16b, v0.16b
#define ADDP_2D(d, n, m)    WORD $(0x4ee0bc00 | (m)<<16 | (n)<<5 | (d));  // addp v0.2d, v0.2d, v0.2d
#define AND_16B(d, n, m)    WORD $(0x4e201c00 | (m)<<16 | (n)<<5 | (d));  // and v0.16b, v0.16b, v0.16b
#define BIC_16B(d, n, m)    WORD $(0x4e601c00 | (m)<<16 | (n)<<5 | (d));  // bic v0.16b, v0.16b, v0.16b
#define BIF(d, n, m)        WORD $(0x6ee01c00 | (m)<<16 | (n)<<5 | (d));  // bif v0.16b, v0.16b, v0.16b
#define BIT(d, n, m)        WORD $(0x6ea01c00 | (m)<<16 | (n)<<5 | (d));  // bit v0.16b, v0.16b, v0.16b
#define CMEQ_16B(d, n, m)   WORD $(0x6e208c00 | (m)<<16 | (n)<<5 | (d));  // cmeq v0.16b, v0.16b, v0.16b
#define CMEQ_8H(d, n, m)    WORD $(0x6e608c00 | (m)<<16 | (n)<<5 | (d));  // cmeq v0.8h, v0.8h, v0.8h
#define CMEQ_4S(d, n, m)    WORD $(0x6ea08c00 | (m)<<16 | (n)<<5 | (d));  // cmeq v0.4s, v0.4s, v0.4s
#define CMEQ_2D(d, n, m)    WORD $(0x6ee08c00 | (m)<<16 | (n)<<5 | (d));  // cmeq v0.2d, v0.2d, v0.2d
#define CMEQZ_4S(d, n)      WORD $(0x4ea09800 | (n)<<5 | (d));            // cmeq v0.4s, v0.4s, #0
#define CMEQZ_2D(d, n)      WORD $(0x4ee09800 | (n)<<5 | (d));            // cmeq v0.2d, v0.2d, #0
#define CMGT_16B(d, n, m)   WORD $(0x4e203400 | (m)<<16 | (n)<<5 | (d));  // cmgt v0.16b, v0.16b, v0.16b
#define CMGT_8H(d, n, m)    WORD $(0x4e603400 | (m)<<16 | (n)<<5 | (d));  // cmgt v0.8h, v0.8h, v0.8h
#define CMGT_4S(d, n, m)    WORD $(0x4ea03400 | (m)<<16 | (n)<<5 | (d));  // cmgt v0.4s, v0.4s, v0.4s
#define CMGT_2D(d, n, m)    WORD $(0x4ee03400 | (m)<<16 | (n)<<5 | (d));  // cmgt v0.2d, v0.2d, v0.2d
#define CMHI_16B(d, n, m)   WORD $(0x6e203400 | (m)<<16 | (n)<<5 | (d));  // cmhi v0.16b, v0.16b, v0.16b
#define CMHI_8H(d, n, m)    WORD $(0x6e603400 | (m)<<16 | (n)<<5 | (d));  // cmhi v0.8h, v0.8h, v0.8h
#define CMHI_4S(d, n, m)    WORD $(0x6ea03400 | (m)<<16 | (n)<<5 | (d));  // cmhi v0.4s, v0.4s, v0.4s
#define CMHI_2D(d, n, m)    WORD $(0x6ee03400 | (m)<<16 | (n)<<5 | (d));  // cmhi v0.2d, v0.2d, v0.2d
#define CMLTZ_16B(d, n)     WORD $(0x4e20a800 | (n)<<5 | (d));            // cmlt v0.16b, v0.16b, #0
#define CMLTZ_8H(d, n)      WORD $(0x4e60a800 | (n)<<5 | (d));            // cmlt v0.8h, v0.8h, #0
#define CMLTZ_4S(d, n)      WORD $(0x4ea0a800 | (n)<<5 | (d));            // cmlt v0.4s, v0.4s, #0
#define CNT(d, n)           WORD $(0x4e205800 | (n)<<5 | (d));            // cnt v0.16b, v0.16b
#define EOR_16B(d, n, m)    WORD $(0x6e201c00 | (m)<<16 | (n)<<5 | (d));  // eor v0.16b, v0.16b, v0.16b
#define FADD_4S(d, n, m)    WORD $(0x4e20d400 | (m)<<16 | (n)<<5 | (d));  // fadd v0.4s, v0.4s, v0.4s
#define FADD_2D(d, n, m)    WORD $(0x4e60d400 | (m)<<16 | (n)<<5 | (d));  // fadd v0.2d, v0.2d, v0.2d
#define FCMEQ_4S(d, n, m)   WORD $(0x4e20e400 | (m)<<16 | (n)<<5 | (d));  // fcmeq v0.4s, v0.4s, v0.4s
#define FCMEQ_2D(d, n, m)   WORD $(0x4e60e400 | (m)<<16 | (n)<<5 | (d));  // fcmeq v0.2d, v0.2d, v0.2d
#define FCMGE_4S(d, n, m)   WORD $(0x6e20e400 | (m)<<16 | (n)<<5 | (d));  // fcmge v0.4s, v0.4s, v0.4s
#define FCMGE_2D(d, n, m)   WORD $(0x6e60e400 | (m)<<16 | (n)<<5 | (d));  // fcmge v0.2d, v0.2d, v0.2d
#define FCMGT_4S(d, n, m)   WORD $(0x6ea0e400 | (m)<<16 | (n)<<5 | (d));  // fcmgt v0.4s, v0.4s, v0.4s
#define FCMGT_2D(d, n, m)   WORD $(0x6ee0e400 | (m)<<16 | (n)<<5 | (d));  // fcmgt v0.2d, v0.2d, v0.2d
#define FCVTL(d, n)         WORD $(0x0e617800 | (n)<<5 | (d));            // fcvtl v0.2d, v0.2s
#define FCVTL2(d, n)        WORD $(0x4e617800 | (n)<<5 | (d));            // fcvtl2 v0.2d, v0.4s
#define FCVTN(d, n)         WORD $(0x0e616800 | (n)<<5 | (d));            // fcvtn v0.2s, v0.2d
#define FCVTN2(d, n)        WORD $(0x4e616800 | (n)<<5 | (d));            // fcvtn2 v0.4s, v0.2d
#define FCVTZS_4S(d, n)     WORD $(0x4ea1b800 | (n)<<5 | (d));            // fcvtzs v0.4s, v0.4s
#define FCVTZS_2D(d, n)     WORD $(0x4ee1b800 | (n)<<5 | (d));            // fcvtzs v0.2d, v0.2d
#define FDIV_4S(d, n, m)    WORD $(0x6e20fc00 | (m)<<16 | (n)<<5 | (d));  // fdiv v0.4s, v0.4s, v0.4s
#define FDIV_2D(d, n, m)    WORD $(0x6e60fc00 | (m)<<16 | (n)<<5 | (d));  // fdiv v0.2d, v0.2d, v0.2d
#define FMUL_4S(d, n, m)    WORD $(0x6e20dc00 | (m)<<16 | (n)<<5 | (d));  // fmul v0.4s, v0.4s, v0.4s
#define FMUL_2D(d, n, m)    WORD $(0x6e60dc00 | (m)<<16 | (n)<<5 | (d));  // fmul v0.2d, v0.2d, v0.2d
#define FRINTZ_4S(d, n)     WORD $(0x4ea19800 | (n)<<5 | (d));            // frintz v0.4s, v0.4s
#define FRINTZ_2D(d, n)     WORD $(0x4ee19800 | (n)<<5 | (d));            // frintz v0.2d, v0.2d
#define FSUB_4S(d, n, m)    WORD $(0x4ea0d400 | (m)<<16 | (n)<<5 | (d));  // fsub v0.4s, v0.4s, v0.4s
#define FSUB_2D(d, n, m)    WORD $(0x4ee0d400 | (m)<<16 | (n)<<5 | (d));  // fsub v0.2d, v0.2d, v0.2d
#define ORR_16B(d, n, m)    WORD $(0x4ea01c00 | (m)<<16 | (n)<<5 | (d));  // orr v0.16b, v0.16b, v0.16b
#define PMUL(d, n, m)       WORD $(0x6e209c00 | (m)<<16 | (n)<<5 | (d));  // pmul v0.16b, v0.16b, v0.16b
#define SADALP_16B(d, n)    WORD $(0x4e206800 | (n)<<5 | (d));            // sadalp v0.8h, v0.16b
#define SADALP_8H(d, n)     WORD $(0x4e606800 | (n)<<5 | (d));            // sadalp v0.4s, v0.8h
#define SADALP_4S(d, n)     WORD $(0x4ea06800 | (n)<<5 | (d));            // sadalp v0.2d, v0.4s
#define SADDLP_16B(d, n)    WORD $(0x4e202800 | (n)<<5 | (d));            // saddlp v0.8h, v0.16b
#define SADDLP_4S(d, n)     WORD $(0x4ea02800 | (n)<<5 | (d));            // saddlp v0.2d, v0.4s
#define SCVTF_4S(d, n)      WORD $(0x4e21d800 | (n)<<5 | (d));            // scvtf v0.4s, v0.4s
#define SCVTF_2D(d, n)      WORD $(0x4e61d800 | (n)<<5 | (d));            // scvtf v0.2d, v0.2d
#define SMAX_16B(d, n, m)   WORD $(0x4e206400 | (m)<<16 | (n)<<5 | (d));  // smax v0.16b, v0.16b, v0.16b
#define SMAX_8H(d, n, m)    WORD $(0x4e606400 | (m)<<16 | (n)<<5 | (d));  // smax v0.8h, v0.8h, v0.8h
#define SMAX_4S(d, n, m)    WORD $(0x4ea06400 | (m)<<16 | (n)<<5 | (d));  // smax v0.4s, v0.4s, v0.4s
#define SMIN_16B(d, n, m)   WORD $(0x4e206c00 | (m)<<16 | (n)<<5 | (d));  // smin v0.16b, v0.16b, v0.16b
#define SMIN_8H(d, n, m)    WORD $(0x4e606c00 | (m)<<16 | (n)<<5 | (d));  // smin v0.8h, v0.8h, v0.8h
#define SMIN_4S(d, n, m)    WORD $(0x4ea06c00 | (m)<<16 | (n)<<5 | (d));  // smin v0.4s, v0.4s, v0.4s
#define SMULL_8B(d, n, m)   WORD $(0x0e20c000 | (m)<<16 | (n)<<5 | (d));  // smull v0.8h, v0.8b, v0.8b
#define SMULL_4H(d, n, m)   WORD $(0x0e60c000 | (m)<<16 | (n)<<5 | (d));  // smull v0.4s, v0.4h, v0.4h
#define SMULL_2S(d, n, m)   WORD $(0x0ea0c000 | (m)<<16 | (n)<<5 | (d));  // smull v0.2d, v0.2s, v0.2s
#define SMULL2_16B(d, n, m) WORD $(0x4e20c000 | (m)<<16 | (n)<<5 | (d));  // smull2 v0.8h, v0.16b, v0.16b
#define SMULL2_8H(d, n, m)  WORD $(0x4e60c000 | (m)<<16 | (n)<<5 | (d));  // smull2 v0.4s, v0.8h, v0.8h
#define SMULL2_4S(d, n, m)  WORD $(0x4ea0c000 | (m)<<16 | (n)<<5 | (d));  // smull2 v0.2d, v0.4s, v0.4s
#define SQADD_16B(d, n, m)  WORD $(0x4e200c00 | (m)<<16 | (n)<<5 | (d));  // sqadd v0.16b, v0.16b, v0.16b
#define SQADD_8H(d, n, m)   WORD $(0x4e600c00 | (m)<<16 | (n)<<5 | (d));  // sqadd v0.8h, v0.8h, v0.8h
#define SQADD_4S(d, n, m)   WORD $(0x4ea00c00 | (m)<<16 | (n)<<5 | (d));  // sqadd v0.4s, v0.4s, v0.4s
#define SQADD_2D(d, n, m)   WORD $(0x4ee00c00 | (m)<<16 | (n)<<5 | (d));  // sqadd v0.2d, v0.2d, v0.2d
#define SQSUB_16B(d, n, m)  WORD $(0x4e202c00 | (m)<<16 | (n)<<5 | (d));  // sqsub v0.16b, v0.16b, v0.16b
#define SQSUB_8H(d, n, m)   WORD $(0x4e602c00 | (m)<<16 | (n)<<5 | (d));  // sqsub v0.8h, v0.8h, v0.8h
#define SQSUB_4S(d, n, m)   WORD $(0x4ea02c00 | (m)<<16 | (n)<<5 | (d));  // sqsub v0.4s, v0.4s, v0.4s
#define SQSUB_2D(d, n, m)   WORD $(0x4ee02c00 | (m)<<16 | (n)<<5 | (d));  // sqsub v0.2d, v0.2d, v0.2d
#define SSRA32_2D(d, n)     WORD $(0x4f601400 | (n)<<5 | (d));            // ssra v0.2d, v0.2d, #32
#define SUB_16B(d, n, m)    WORD $(0x6e208400 | (m)<<16 | (n)<<5 | (d));  // sub v0.16b, v0.16b, v0.16b
#define SUB_8H(d, n, m)     WORD $(0x6e608400 | (m)<<16 | (n)<<5 | (d));  // sub v0.8h, v0.8h, v0.8h
#define SUB_4S(d, n, m)     WORD $(0x6ea08400 | (m)<<16 | (n)<<5 | (d));  // sub v0.4s, v0.4s, v0.4s
#define SUB_2D(d, n, m)     WORD $(0x6ee08400 | (m)<<16 | (n)<<5 | (d));  // sub v0.2d, v0.2d, v0.2d
#define UADALP_16B(d, n)    WORD $(0x6e206800 | (n)<<5 | (d));            // uadalp v0.8h, v0.16b
#define UADALP_8H(d, n)     WORD $(0x6e606800 | (n)<<5 | (d));            // uadalp v0.4s, v0.8h
#define UADALP_4S(d, n)     WORD $(0x6ea06800 | (n)<<5 | (d));            // uadalp v0.2d, v0.4s
#define UADDLP_16B(d, n)    WORD $(0x6e202800 | (n)<<5 | (d));            // uaddlp v0.8h, v0.16b
#define UADDLP_8H(d, n)     WORD $(0x6e602800 | (n)<<5 | (d));            // uaddlp v0.4s, v0.8h
#define UADDLP_4S(d, n)     WORD $(0x6ea02800 | (n)<<5 | (d));            // uaddlp v0.2d, v0.4s
#define UMAX_16B(d, n, m)   WORD $(0x6e206400 | (m)<<16 | (n)<<5 | (d));  // umax v0.16b, v0.16b, v0.16b
#define UMAX_8H(d, n, m)    WORD $(0x6e606400 | (m)<<16 | (n)<<5 | (d));  // umax v0.8h, v0.8h, v0.8h
#define UMAX_4S(d, n, m)    WORD $(0x6ea06400 | (m)<<16 | (n)<<5 | (d));  // umax v0.4s, v0.4s, v0.4s
#define UMAXP_4S(d, n, m)   WORD $(0x6ea0a400 | (m)<<16 | (n)<<5 | (d));  // umaxp v0.4s, v0.4s, v0.4s
#define UMIN_16B(d, n, m)   WORD $(0x6e206c00 | (m)<<16 | (n)<<5 | (d));  // umin v0.16b, v0.16b, v0.16b
#define UMIN_8H(d, n, m)    WORD $(0x6e606c00 | (m)<<16 | (n)<<5 | (d));  // umin v0.8h, v0.8h, v0.8h
#define UMIN_4S(d, n, m)    WORD $(0x6ea06c00 | (m)<<16 | (n)<<5 | (d));  // umin v0.4s, v0.4s, v0.4s
#define UMULL_8B(d, n, m)   WORD $(0x2e20c000 | (m)<<16 | (n)<<5 | (d));  // umull v0.8h, v0.8b, v0.8b
#define UMULL_4H(d, n, m)   WORD $(0x2e60c000 | (m)<<16 | (n)<<5 | (d));  // umull v0.4s, v0.4h, v0.4h
#define UMULL_2S(d, n, m)   WORD $(0x2ea0c000 | (m)<<16 | (n)<<5 | (d));  // umull v0.2d, v0.2s, v0.2s
#define UMULL2_16B(d, n, m) WORD $(0x6e20c000 | (m)<<16 | (n)<<5 | (d));  // umull2 v0.8h, v0.16b, v0.16b
#define UMULL2_8H(d, n, m)  WORD $(0x6e60c000 | (m)<<16 | (n)<<5 | (d));  // umull2 v0.4s, v0.8h, v0.8h
#define UMULL2_4S(d, n, m)  WORD $(0x6ea0c000 | (m)<<16 | (n)<<5 | (d));  // umull2 v0.2d, v0.4s, v0.4s
#define UQADD_16B(d, n, m)  WORD $(0x6e200c00 | (m)<<16 | (n)<<5 | (d));  // uqadd v0.16b, v0.16b, v0.16b
#define UQADD_8H(d, n, m)   WORD $(0x6e600c00 | (m)<<16 | (n)<<5 | (d));  // uqadd v0.8h, v0.8h, v0.8h
#define UQADD_4S(d, n, m)   WORD $(0x6ea00c00 | (m)<<16 | (n)<<5 | (d));  // uqadd v0.4s, v0.4s, v0.4s
#define UQADD_2D(d, n, m)   WORD $(0x6ee00c00 | (m)<<16 | (n)<<5 | (d));  // uqadd v0.2d, v0.2d, v0.2d
#define UQSUB_16B(d, n, m)  WORD $(0x6e202c00 | (m)<<16 | (n)<<5 | (d));  // uqsub v0.16b, v0.16b, v0.16b
#define UQSUB_8H(d, n, m)   WORD $(0x6e602c00 | (m)<<16 | (n)<<5 | (d));  // uqsub v0.8h, v0.8h, v0.8h
#define UQSUB_4S(d, n, m)   WORD $(0x6ea02c00 | (m)<<16 | (n)<<5 | (d));  // uqsub v0.4s, v0.4s, v0.4s
#define UQSUB_2D(d, n, m)   WORD $(0x6ee02c00 | (m)<<16 | (n)<<5 | (d));  // uqsub v0.2d, v0.2d, v0.2d
#define USHL_16B(d, n, m)   WORD $(0x6e204400 | (m)<<16 | (n)<<5 | (d));  // ushl v0.16b, v0.16b, v0.16b
#define USHL_8H(d, n, m)    WORD $(0x6e604400 | (m)<<16 | (n)<<5 | (d));  // ushl v0.8h, v0.8h, v0.8h
#define USHL_4S(d, n, m)    WORD $(0x6ea04400 | (m)<<16 | (n)<<5 | (d));  // ushl v0.4s, v0.4s, v0.4s
#define USHL_2D(d, n, m)    WORD $(0x6ee04400 | (m)<<16 | (n)<<5 | (d));  // ushl v0.2d, v0.2d, v0.2d
#define USHR16_4S(d, n)     WORD $(0x6f300400 | (n)<<5 | (d));            // ushr v0.4s, v0.4s, #16
#define USHR32_2D(d, n)     WORD $(0x6f600400 | (n)<<5 | (d));            // ushr v0.2d, v0.2d, #32
#define USHR8_8H(d, n)      WORD $(0x6f180400 | (n)<<5 | (d));            // ushr v0.8h, v0.8h, #8
#define USRA1_16B(d, n)     WORD $(0x6f0f1400 | (n)<<5 | (d));            // usra v0.16b, v0.16b, #1
#define USRA2_16B(d, n)     WORD $(0x6f0e1400 | (n)<<5 | (d));            // usra v0.16b, v0.16b, #2
#define USRA32_2D(d, n)     WORD $(0x6f601400 | (n)<<5 | (d));            // usra v0.2d, v0.2d, #32
#define USRA4_16B(d, n)     WORD $(0x6f0c1400 | (n)<<5 | (d));            // usra v0.16b, v0.16b, #4
#define UZP1_16B(d, n, m)   WORD $(0x4e001800 | (m)<<16 | (n)<<5 | (d));  // uzp1 v0.16b, v0.16b, v0.16b
#define UZP1_8H(d, n, m)    WORD $(0x4e401800 | (m)<<16 | (n)<<5 | (d));  // uzp1 v0.8h, v0.8h, v0.8h
#define UZP1_4S(d, n, m)    WORD $(0x4e801800 | (m)<<16 | (n)<<5 | (d));  // uzp1 v0.4s, v0.4s, v0.4s
#define UZP2_16B(d, n, m)   WORD $(0x4e005800 | (m)<<16 | (n)<<5 | (d));  // uzp2 v0.16b, v0.16b, v0.16b
#define UZP2_8H(d, n, m)    WORD $(0x4e405800 | (m)<<16 | (n)<<5 | (d));  // uzp2 v0.8h, v0.8h, v0.8h
#define UZP2_4S(d, n, m)    WORD $(0x4e805800 | (m)<<16 | (n)<<5 | (d));  // uzp2 v0.4s, v0.4s, v0.4s

// Less is greater with the sources swapped.
#define CMLT_2D(d, n, m)    WORD $(0x4ee03400 | (n)<<16 | (m)<<5 | (d));  // cmgt v0.2d, v0.2d, v0.2d
#define CMLO_2D(d, n, m)    WORD $(0x6ee03400 | (n)<<16 | (m)<<5 | (d));  // cmhi v0.2d, v0.2d, v0.2d
#define FCMLT_4S(d, n, m)   WORD $(0x6ea0e400 | (n)<<16 | (m)<<5 | (d));  // fcmgt v0.4s, v0.4s, v0.4s
#define FCMLT_2D(d, n, m)   WORD $(0x6ee0e400 | (n)<<16 | (m)<<5 | (d));  // fcmgt v0.2d, v0.2d, v0.2d

// Extension is SXTL or UXTL, by one bit of the encoding.
#define SIGNED   0
#define UNSIGNED 1

#define XTL_8B(sign, d, n)   WORD $(0x0f08a400 | (sign)<<29 | (n)<<5 | (d)); // sxtl v0.8h, v0.8b
#define XTL_4H(sign, d, n)   WORD $(0x0f10a400 | (sign)<<29 | (n)<<5 | (d)); // sxtl v0.4s, v0.4h
#define XTL_2S(sign, d, n)   WORD $(0x0f20a400 | (sign)<<29 | (n)<<5 | (d)); // sxtl v0.2d, v0.2s
#define XTL2_16B(sign, d, n) WORD $(0x4f08a400 | (sign)<<29 | (n)<<5 | (d)); // sxtl2 v0.8h, v0.16b
#define XTL2_8H(sign, d, n)  WORD $(0x4f10a400 | (sign)<<29 | (n)<<5 | (d)); // sxtl2 v0.4s, v0.8h
#define XTL2_4S(sign, d, n)  WORD $(0x4f20a400 | (sign)<<29 | (n)<<5 | (d)); // sxtl2 v0.2d, v0.4s
