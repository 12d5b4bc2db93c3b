package kernel

// supported returns the routines that this processor can run, slowest first.
// Every arm64 processor has NEON.
func supported() []routines {
	neon := portable
	neon.name, neon.tile, neon.dots = "neon", tileNEON, dotsNEON
	return []routines{portable, neon}
}

//go:noescape
func tileNEON(c, a, b []float32, bias *[TileRows]float32, depth, cStride, aRowStep, aColStep, bStride int)

//go:noescape
func dotsNEON(out []int32, rows []byte, query []int16)
