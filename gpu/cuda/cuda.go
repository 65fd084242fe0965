// Package cuda holds the sources of Volley's CUDA kernels, and the PTX that
// tools/ptx compiles from them. Each .cu file is one family, loaded as one module;
// but operators.cu holds the parts of the kernels that Volley generates.
package cuda

import (
	"embed"
	"strings"
)

//go:embed ptx/*.ptx
var modules embed.FS

// Operators is the compiled form of operators.cu, which operator.cuh describes.
//
//go:embed operators.ptx
var Operators string

// PTX returns the compiled form of a family.
func PTX(family string) (string, error) {
	code, err := modules.ReadFile("ptx/" + family + ".ptx")
	return string(code), err
}

// Families returns the name of every family.
func Families() (families []string) {
	files, _ := modules.ReadDir("ptx") // it is embedded
	for _, file := range files {
		families = append(families, strings.TrimSuffix(file.Name(), ".ptx"))
	}
	return families
}
