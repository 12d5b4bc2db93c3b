// The routines for arm64. portable.go gives the contracts.

#include "textflag.h"

#define C       R0
#define A       R1 // the first of the four rows in hand
#define B       R2
#define BIAS    R3
#define DEPTH   R4
#define CSTRIDE R5 // this and the other steps are in bytes
#define AROW    R6
#define ACOL    R7
#define BSTRIDE R8

#define START(s0, s1, s2, s3) \
	VLD1R.P 4(BIAS), [s0.S4]; \
	VMOV    s0.B16, s1.B16;   \
	VMOV    s0.B16, s2.B16;   \
	VMOV    s0.B16, s3.B16

#define ADD_ROW(row, s0, s1, s2, s3) \
	VLD1R (row), [V20.S4];       \
	ADD   ACOL, row;             \
	VFMLA V16.S4, V20.S4, s0.S4; \
	VFMLA V17.S4, V20.S4, s1.S4; \
	VFMLA V18.S4, V20.S4, s2.S4; \
	VFMLA V19.S4, V20.S4, s3.S4

#define STORE(s0, s1, s2, s3) \
	VST1 [s0.S4, s1.S4, s2.S4, s3.S4], (C); \
	ADD  CSTRIDE, C

// A row of the tile takes four registers, so the tile is done in halves of four
// rows. Each step loads one row of b's tile, multiplies it by one element from
// each row of a, and adds the products to sums that stay in registers.
TEXT ·tileNEON(SB), NOSPLIT, $0-120
	MOVD c_base+0(FP), C
	MOVD a_base+24(FP), A
	MOVD bias+72(FP), BIAS
	MOVD cStride+88(FP), CSTRIDE
	MOVD aRowStep+96(FP), AROW
	MOVD aColStep+104(FP), ACOL
	MOVD bStride+112(FP), BSTRIDE
	LSL  $2, CSTRIDE
	LSL  $2, AROW
	LSL  $2, ACOL
	LSL  $2, BSTRIDE
	MOVD $2, R9

half:
	MOVD b_base+48(FP), B
	MOVD depth+80(FP), DEPTH
	MOVD A, R10
	ADD  AROW, R10, R11
	ADD  AROW, R11, R12
	ADD  AROW, R12, R13
	ADD  AROW, R13, A
	START(V0, V1, V2, V3)
	START(V4, V5, V6, V7)
	START(V8, V9, V10, V11)
	START(V12, V13, V14, V15)

step:
	VLD1 (B), [V16.S4, V17.S4, V18.S4, V19.S4]
	ADD  BSTRIDE, B
	ADD_ROW(R10, V0, V1, V2, V3)
	ADD_ROW(R11, V4, V5, V6, V7)
	ADD_ROW(R12, V8, V9, V10, V11)
	ADD_ROW(R13, V12, V13, V14, V15)
	SUB  $1, DEPTH
	CBNZ DEPTH, step

	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	SUB  $1, R9
	CBNZ R9, half
	RET

// Go's assembler has no names for the signed widening instructions, so they are spelled as words.
TEXT ·dotsNEON(SB), NOSPLIT, $0-72
	MOVD out_base+0(FP), R0
	MOVD out_len+8(FP), R1
	MOVD rows_base+24(FP), R2

row:
	MOVD query_base+48(FP), R3
	MOVD query_len+56(FP), R4
	VEOR V0.B16, V0.B16, V0.B16
	VEOR V1.B16, V1.B16, V1.B16

sixteen:
	VLD1.P 16(R2), [V2.B16]
	VLD1.P 32(R3), [V4.H8, V5.H8]
	WORD   $0x0f08a446 // SXTL   V6.8H, V2.8B
	WORD   $0x4f08a447 // SXTL2  V7.8H, V2.16B
	WORD   $0x0e6480c0 // SMLAL  V0.4S, V6.4H, V4.4H
	WORD   $0x4e6480c1 // SMLAL2 V1.4S, V6.8H, V4.8H
	WORD   $0x0e6580e0 // SMLAL  V0.4S, V7.4H, V5.4H
	WORD   $0x4e6580e1 // SMLAL2 V1.4S, V7.8H, V5.8H
	SUB    $16, R4
	CBNZ   R4, sixteen

	VADD   V1.S4, V0.S4, V0.S4
	VADDV  V0.S4, V0
	VMOV   V0.S[0], R5
	MOVW.P R5, 4(R0)
	SUB    $1, R1
	CBNZ   R1, row
	RET
