package kernel

import "math"

var portable = routines{"go", tileGo, geluGo, softmaxGo, normalizeGo, dotsGo}

// tileGo sets one tile of c to bias plus the product of TileRows rows of a and
// TileCols columns of b. It keeps eight sums in registers at a time.
func tileGo(c, a, b []float32, bias *[TileRows]float32, depth, cStride, aRowStep, aColStep, bStride int) {
	for row := 0; row < TileRows; row += 2 {
		for col := 0; col < TileCols; col += 4 {
			s0, s1, s2, s3 := bias[row], bias[row], bias[row], bias[row]
			t0, t1, t2, t3 := bias[row+1], bias[row+1], bias[row+1], bias[row+1]
			i, j := row*aRowStep, col
			for range depth {
				upper, lower, x := a[i], a[i+aRowStep], b[j:j+4:j+4]
				s0, s1, s2, s3 = s0+upper*x[0], s1+upper*x[1], s2+upper*x[2], s3+upper*x[3]
				t0, t1, t2, t3 = t0+lower*x[0], t1+lower*x[1], t2+lower*x[2], t3+lower*x[3]
				i, j = i+aColStep, j+bStride
			}
			*(*[4]float32)(c[row*cStride+col:]) = [4]float32{s0, s1, s2, s3}
			*(*[4]float32)(c[(row+1)*cStride+col:]) = [4]float32{t0, t1, t2, t3}
		}
	}
}

// geluGo replaces each x with x·Φ(x), where Φ is the standard normal
// distribution function. The length of x is a positive multiple of TileCols.
//
// It uses formula 26.2.19 of Abramowitz and Stegun, by which the tail
// 1-Φ(|x|) is 1/(2·p(|x|)^16) for a polynomial p, to within 1.5e-7.
func geluGo(x []float32) {
	for i, v := range x {
		size := min(math.Float32frombits(math.Float32bits(v)&^(1<<31)), tailEnd)
		p := 1 + size*(0.0498673470+size*(0.0211410061+size*(0.0032776263+size*(0.0000380036+size*(0.0000488906+size*0.0000053830)))))
		p *= p
		p *= p
		p *= p
		p *= p
		x[i] = max(v, 0) - 0.5*size/p
	}
}

// tailEnd is where the tail has become too small to matter. Stopping there keeps p^16 finite.
const tailEnd = 10

// softmaxGo is [Softmax] for stripCols columns.
func softmaxGo(x []float32, rows, stride int, scale float32) {
	for col := range stripCols {
		end := col + rows*stride
		most, sum := x[col], float32(0)
		for i := col; i < end; i += stride {
			most = max(most, x[i])
		}
		for i := col; i < end; i += stride {
			x[i] = float32(math.Exp(float64(max((x[i]-most)*scale, leastExponent))))
			sum += x[i]
		}
		for i := col; i < end; i += stride {
			x[i] /= sum
		}
	}
}

// leastExponent keeps a softmax's results clear of subnormal numbers, which are slow.
const leastExponent = -30

// normalizeGo is [AddAndNormalize] for stripCols columns of len(gain) rows.
func normalizeGo(x, add, gain, bias []float32, stride int, epsilon float32) {
	rows := float32(len(gain))
	for col := range stripCols {
		var sum, squares float32
		for row := range gain {
			i := row*stride + col
			x[i] += add[i]
			sum += x[i]
		}
		mean := sum / rows
		for row := range gain {
			deviation := x[row*stride+col] - mean
			squares += deviation * deviation
		}
		scale := 1 / float32(math.Sqrt(float64(squares/rows+epsilon)))
		for row := range gain {
			i := row*stride + col
			x[i] = (x[i]-mean)*scale*gain[row] + bias[row]
		}
	}
}

// dotsGo is [Dots] for at least one row.
func dotsGo(out []int32, rows []byte, query []int16) {
	for i := range out {
		var sum int32
		for j, b := range rows[i*len(query):][:len(query)] {
			sum += int32(int8(b)) * int32(query[j])
		}
		out[i] = sum
	}
}
