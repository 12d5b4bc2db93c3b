//go:build !amd64 && !arm64

package kernel

// supported returns the routines that this processor can run, slowest first.
func supported() []routines { return []routines{portable} }
