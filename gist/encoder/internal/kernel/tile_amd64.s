// The matrix product's inner loop for amd64. tileGo gives the contract.
//
// Each step loads one row of b's tile, multiplies it by one element from each
// row of a, and adds the products to sums that stay in registers. Meanwhile the
// rows of a that the next tile needs are fetched into the cache, since weights
// come from main memory. A prefetch past the end of a is harmless.

#include "textflag.h"

#define C       DI
#define A       SI
#define LOWER   R14 // the first row of a below those that are read from A
#define B       BX
#define BIAS    AX
#define DEPTH   CX
#define CSTRIDE R8  // this and the other steps are in bytes
#define AROW    R9
#define AROW3   R10 // three times AROW
#define ACOL    R11
#define BSTRIDE R12
#define AHEAD   R13 // what to prefetch

#define STEPS_TO_BYTES \
	SHLQ $2, CSTRIDE;           \
	SHLQ $2, AROW;              \
	SHLQ $2, ACOL;              \
	SHLQ $2, BSTRIDE;           \
	LEAQ (AROW)(AROW*2), AROW3; \
	LEAQ (A)(AROW*8), AHEAD

#define STORE512(sum) \
	VMOVUPS sum, (C); \
	ADDQ    CSTRIDE, C

TEXT ·tileAVX512(SB), NOSPLIT, $0-120
	MOVQ c_base+0(FP), C
	MOVQ a_base+24(FP), A
	MOVQ b_base+48(FP), B
	MOVQ bias+72(FP), BIAS
	MOVQ depth+80(FP), DEPTH
	MOVQ cStride+88(FP), CSTRIDE
	MOVQ aRowStep+96(FP), AROW
	MOVQ aColStep+104(FP), ACOL
	MOVQ bStride+112(FP), BSTRIDE
	STEPS_TO_BYTES
	LEAQ (A)(AROW*4), LOWER

	VBROADCASTSS 0(BIAS), Z0
	VBROADCASTSS 4(BIAS), Z1
	VBROADCASTSS 8(BIAS), Z2
	VBROADCASTSS 12(BIAS), Z3
	VBROADCASTSS 16(BIAS), Z4
	VBROADCASTSS 20(BIAS), Z5
	VBROADCASTSS 24(BIAS), Z6
	VBROADCASTSS 28(BIAS), Z7

step:
	VMOVUPS          (B), Z8
	VFMADD231PS.BCST (A), Z8, Z0
	VFMADD231PS.BCST (A)(AROW*1), Z8, Z1
	VFMADD231PS.BCST (A)(AROW*2), Z8, Z2
	VFMADD231PS.BCST (A)(AROW3*1), Z8, Z3
	VFMADD231PS.BCST (LOWER), Z8, Z4
	VFMADD231PS.BCST (LOWER)(AROW*1), Z8, Z5
	VFMADD231PS.BCST (LOWER)(AROW*2), Z8, Z6
	VFMADD231PS.BCST (LOWER)(AROW3*1), Z8, Z7
	PREFETCHT1       (AHEAD)
	ADDQ             $32, AHEAD
	ADDQ             ACOL, A
	ADDQ             ACOL, LOWER
	ADDQ             BSTRIDE, B
	DECQ             DEPTH
	JNZ              step

	STORE512(Z0)
	STORE512(Z1)
	STORE512(Z2)
	STORE512(Z3)
	STORE512(Z4)
	STORE512(Z5)
	STORE512(Z6)
	STORE512(Z7)
	VZEROUPPER
	RET

// With AVX2 a row of the tile takes two registers, so the tile is done in halves of four rows.

#define START256(bias, left, right) \
	VBROADCASTSS bias, left; \
	VMOVAPS      left, right

#define ADD256(element, left, right) \
	VBROADCASTSS element, Y10;  \
	VFMADD231PS  Y8, Y10, left; \
	VFMADD231PS  Y9, Y10, right

#define STORE256(left, right) \
	VMOVUPS left, (C);    \
	VMOVUPS right, 32(C); \
	ADDQ    CSTRIDE, C

TEXT ·tileAVX2(SB), NOSPLIT, $0-120
	MOVQ c_base+0(FP), C
	MOVQ a_base+24(FP), A
	MOVQ bias+72(FP), BIAS
	MOVQ cStride+88(FP), CSTRIDE
	MOVQ aRowStep+96(FP), AROW
	MOVQ aColStep+104(FP), ACOL
	MOVQ bStride+112(FP), BSTRIDE
	STEPS_TO_BYTES
	LEAQ (A)(AROW*4), LOWER
	MOVQ $2, DX

half:
	MOVQ b_base+48(FP), B
	MOVQ depth+80(FP), DEPTH
	START256(0(BIAS), Y0, Y1)
	START256(4(BIAS), Y2, Y3)
	START256(8(BIAS), Y4, Y5)
	START256(12(BIAS), Y6, Y7)

step:
	VMOVUPS    (B), Y8
	VMOVUPS    32(B), Y9
	ADD256((A), Y0, Y1)
	ADD256((A)(AROW*1), Y2, Y3)
	ADD256((A)(AROW*2), Y4, Y5)
	ADD256((A)(AROW3*1), Y6, Y7)
	PREFETCHT1 (AHEAD)
	ADDQ       $16, AHEAD
	ADDQ       ACOL, A
	ADDQ       BSTRIDE, B
	DECQ       DEPTH
	JNZ        step

	STORE256(Y0, Y1)
	STORE256(Y2, Y3)
	STORE256(Y4, Y5)
	STORE256(Y6, Y7)
	MOVQ LOWER, A
	ADDQ $16, BIAS
	DECQ DX
	JNZ  half
	VZEROUPPER
	RET

// With SSE, which every amd64 processor has, a row of the tile takes four
// registers, so the tile is done two rows at a time.

#define START128(bias, s0, s1, s2, s3) \
	MOVSS  bias, s0;   \
	SHUFPS $0, s0, s0; \
	MOVAPS s0, s1;     \
	MOVAPS s0, s2;     \
	MOVAPS s0, s3

#define ADD128(columns, upper, lower) \
	MOVUPS columns, X10; \
	MOVAPS X10, X11;     \
	MULPS  X8, X10;      \
	MULPS  X9, X11;      \
	ADDPS  X10, upper;   \
	ADDPS  X11, lower

#define STORE128(s0, s1, s2, s3) \
	MOVUPS s0, (C);   \
	MOVUPS s1, 16(C); \
	MOVUPS s2, 32(C); \
	MOVUPS s3, 48(C); \
	ADDQ   CSTRIDE, C

TEXT ·tileSSE(SB), NOSPLIT, $0-120
	MOVQ c_base+0(FP), C
	MOVQ a_base+24(FP), A
	MOVQ bias+72(FP), BIAS
	MOVQ cStride+88(FP), CSTRIDE
	MOVQ aRowStep+96(FP), AROW
	MOVQ aColStep+104(FP), ACOL
	MOVQ bStride+112(FP), BSTRIDE
	STEPS_TO_BYTES
	MOVQ $4, DX

pair:
	MOVQ b_base+48(FP), B
	MOVQ depth+80(FP), DEPTH
	LEAQ (A)(AROW*2), LOWER
	START128(0(BIAS), X0, X1, X2, X3)
	START128(4(BIAS), X4, X5, X6, X7)

step:
	MOVSS  (A), X8
	MOVSS  (A)(AROW*1), X9
	SHUFPS $0, X8, X8
	SHUFPS $0, X9, X9
	ADD128((B), X0, X4)
	ADD128(16(B), X1, X5)
	ADD128(32(B), X2, X6)
	ADD128(48(B), X3, X7)
	ADDQ   ACOL, A
	ADDQ   BSTRIDE, B
	DECQ   DEPTH
	JNZ    step

	STORE128(X0, X1, X2, X3)
	STORE128(X4, X5, X6, X7)
	MOVQ LOWER, A
	ADDQ $8, BIAS
	DECQ DX
	JNZ  pair
	RET
