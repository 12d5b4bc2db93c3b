package packer

var T = map[string]float64{}

func t(name string, v float64) float64 {
	if o, ok := T[name]; ok {
		return o
	}
	return v
}
