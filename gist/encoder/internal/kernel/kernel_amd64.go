package kernel

import "golang.org/x/sys/cpu"

// supported returns the routines that this processor can run, slowest first.
func supported() []routines {
	sse := portable
	sse.name, sse.tile = "sse", tileSSE
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return []routines{portable, sse}
	}
	avx2 := routines{"avx2", tileAVX2, geluAVX2, softmaxAVX2, normalizeAVX2, dotsAVX2}
	if !cpu.X86.HasAVX512F {
		return []routines{portable, sse, avx2}
	}
	avx512 := avx2
	avx512.name, avx512.tile = "avx512", tileAVX512
	return []routines{portable, sse, avx2, avx512}
}

//go:noescape
func tileAVX512(c, a, b []float32, bias *[TileRows]float32, depth, cStride, aRowStep, aColStep, bStride int)

//go:noescape
func tileAVX2(c, a, b []float32, bias *[TileRows]float32, depth, cStride, aRowStep, aColStep, bStride int)

//go:noescape
func tileSSE(c, a, b []float32, bias *[TileRows]float32, depth, cStride, aRowStep, aColStep, bStride int)

//go:noescape
func geluAVX2(x []float32)

//go:noescape
func softmaxAVX2(x []float32, rows, stride int, scale float32)

//go:noescape
func normalizeAVX2(x, add, gain, bias []float32, stride int, epsilon float32)

//go:noescape
func dotsAVX2(out []int32, rows []byte, query []int16)
