// Package cuda holds the sources of Volley's CUDA kernels, and the PTX that
// tools/ptx compiles from them. Each .cu file is one family, loaded as one module.
package cuda

import "embed"

//go:embed ptx/*.ptx
var modules embed.FS

// PTX returns the compiled form of a family.
func PTX(family string) (string, error) {
	code, err := modules.ReadFile("ptx/" + family + ".ptx")
	return string(code), err
}
