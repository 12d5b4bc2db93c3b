// The other routines for amd64, with AVX2 and FMA. portable.go gives the contracts.

#include "textflag.h"

// FILL sets every lane of a register to a constant. It overwrites X15.
#define FILL(constant, register) \
	VMOVSS       constant, X15; \
	VBROADCASTSS X15, register

TEXT ·geluAVX2(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	FILL($(0.0000053830), Y4)
	FILL($(0.0000488906), Y5)
	FILL($(0.0000380036), Y6)
	FILL($(0.0032776263), Y7)
	FILL($(0.0211410061), Y8)
	FILL($(0.0498673470), Y9)
	FILL($(1.0), Y10)
	FILL($(0.5), Y11)
	FILL($(10.0), Y12) // tailEnd
	VXORPS Y13, Y13, Y13

next:
	VMOVUPS      (DI), Y0
	VSUBPS       Y0, Y13, Y1
	VMAXPS       Y0, Y1, Y1
	VMINPS       Y12, Y1, Y1 // size
	VMOVAPS      Y4, Y2
	VFMADD213PS  Y5, Y1, Y2
	VFMADD213PS  Y6, Y1, Y2
	VFMADD213PS  Y7, Y1, Y2
	VFMADD213PS  Y8, Y1, Y2
	VFMADD213PS  Y9, Y1, Y2
	VFMADD213PS  Y10, Y1, Y2 // p
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VDIVPS       Y2, Y1, Y1
	VMAXPS       Y0, Y13, Y0
	VFNMADD231PS Y11, Y1, Y0
	VMOVUPS      Y0, (DI)
	ADDQ         $32, DI
	SUBQ         $8, CX
	JNZ          next
	VZEROUPPER
	RET

// The next two routines make three passes down a strip of columns. AX is the
// offset of the row in bytes and CX its number; DX is the stride and BX the number of rows.

#define FIRST_ROW \
	XORQ AX, AX; \
	XORQ CX, CX

#define NEXT_ROW(pass) \
	ADDQ DX, AX; \
	INCQ CX;     \
	CMPQ CX, BX; \
	JLT  pass

// The exponential of x is 2^n·e^r, where n is the integer nearest to x/ln 2 and
// r is what remains. As r is small, its Taylor series is good to 3e-6 after six terms.
TEXT ·softmaxAVX2(SB), NOSPLIT, $0-44
	MOVQ         x_base+0(FP), DI
	MOVQ         rows+24(FP), BX
	MOVQ         stride+32(FP), DX
	SHLQ         $2, DX
	VMOVSS       scale+40(FP), X5
	VBROADCASTSS X5, Y5
	FILL($(-30.0), Y6)       // leastExponent
	FILL($(1.44269504), Y7)  // 1/ln 2
	FILL($(0.693147181), Y8) // ln 2
	FILL($(0.00833333333), Y9)
	FILL($(0.0416666667), Y10)
	FILL($(0.166666667), Y11)
	FILL($(0.5), Y12)
	FILL($(1.0), Y13)
	VMOVUPS      (DI), Y3    // most
	VXORPS       Y4, Y4, Y4  // sum
	FIRST_ROW

most:
	VMAXPS (DI)(AX*1), Y3, Y3
	NEXT_ROW(most)
	FIRST_ROW

exponentiate:
	VMOVUPS      (DI)(AX*1), Y0
	VSUBPS       Y3, Y0, Y0
	VMULPS       Y5, Y0, Y0
	VMAXPS       Y6, Y0, Y0
	VMULPS       Y7, Y0, Y1
	VCVTPS2DQ    Y1, Y1      // n
	VCVTDQ2PS    Y1, Y2
	VFNMADD231PS Y8, Y2, Y0  // r
	VMOVAPS      Y9, Y2
	VFMADD213PS  Y10, Y0, Y2
	VFMADD213PS  Y11, Y0, Y2
	VFMADD213PS  Y12, Y0, Y2
	VFMADD213PS  Y13, Y0, Y2
	VFMADD213PS  Y13, Y0, Y2 // e^r
	VPSLLD       $23, Y1, Y1
	VPADDD       Y1, Y2, Y2  // Adding n to the exponent's bits multiplies by 2^n.
	VADDPS       Y2, Y4, Y4
	VMOVUPS      Y2, (DI)(AX*1)
	NEXT_ROW(exponentiate)
	VDIVPS       Y4, Y13, Y4
	FIRST_ROW

divide:
	VMULPS  (DI)(AX*1), Y4, Y0
	VMOVUPS Y0, (DI)(AX*1)
	NEXT_ROW(divide)
	VZEROUPPER
	RET

TEXT ·normalizeAVX2(SB), NOSPLIT, $0-108
	MOVQ         x_base+0(FP), DI
	MOVQ         add_base+24(FP), SI
	MOVQ         gain_base+48(FP), R8
	MOVQ         gain_len+56(FP), BX
	MOVQ         bias_base+72(FP), R9
	MOVQ         stride+96(FP), DX
	SHLQ         $2, DX
	VMOVSS       epsilon+104(FP), X5
	VBROADCASTSS X5, Y5
	VXORPS       Y3, Y3, Y3 // the sum, and then the mean
	VXORPS       Y4, Y4, Y4 // the squares, and then the scale
	VCVTSI2SSQ   BX, X3, X6
	VBROADCASTSS X6, Y6
	FILL($(1.0), Y7)
	FIRST_ROW

sum:
	VMOVUPS (DI)(AX*1), Y0
	VADDPS  (SI)(AX*1), Y0, Y0
	VMOVUPS Y0, (DI)(AX*1)
	VADDPS  Y0, Y3, Y3
	NEXT_ROW(sum)
	VDIVPS  Y6, Y3, Y3
	FIRST_ROW

squares:
	VSUBPS      (DI)(AX*1), Y3, Y0
	VFMADD231PS Y0, Y0, Y4
	NEXT_ROW(squares)
	VDIVPS      Y6, Y4, Y4
	VADDPS      Y5, Y4, Y4
	VSQRTPS     Y4, Y4
	VDIVPS      Y4, Y7, Y4
	FIRST_ROW

scale:
	VMOVUPS      (DI)(AX*1), Y0
	VSUBPS       Y3, Y0, Y0
	VMULPS       Y4, Y0, Y0
	VBROADCASTSS (R8)(CX*4), Y1
	VBROADCASTSS (R9)(CX*4), Y2
	VFMADD213PS  Y2, Y1, Y0
	VMOVUPS      Y0, (DI)(AX*1)
	NEXT_ROW(scale)
	VZEROUPPER
	RET

TEXT ·dotsAVX2(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ rows_base+24(FP), SI
	MOVQ query_base+48(FP), DX
	MOVQ query_len+56(FP), BX

row:
	VPXOR Y0, Y0, Y0
	XORQ  AX, AX

sixteen:
	PREFETCHT0 2048(SI)(AX*1)
	VPMOVSXBW  (SI)(AX*1), Y1
	VPMADDWD   (DX)(AX*2), Y1, Y1
	VPADDD     Y1, Y0, Y0
	ADDQ       $16, AX
	CMPQ       AX, BX
	JLT        sixteen

	// Add up the eight lanes.
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, (DI)
	ADDQ         $4, DI
	ADDQ         BX, SI
	DECQ         CX
	JNZ          row
	VZEROUPPER
	RET
