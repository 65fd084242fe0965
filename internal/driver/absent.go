//go:build !cuda || !cgo || !linux

package driver

import "fmt"

// Built reports whether this program can use a GPU at all.
const Built = false

// Devices finds none.
func Devices() ([]Info, error) {
	return nil, fmt.Errorf("%w: this program was not built for Linux with cgo and the tag cuda", ErrNoDevice)
}
