package sample

import (
	"strings"
	"testing"

	"github.com/volley/volley/gpu"
)

// GPU returns the first device, and skips the test if there is none.
func GPU(t testing.TB) *gpu.Device {
	devices, err := gpu.Devices()
	if err != nil {
		t.Skip(err)
	}
	return devices[0]
}

// StandIn returns the first device of the stand-in driver, which can inject
// faults, and skips the test under any other driver.
func StandIn(t testing.TB) *gpu.Device {
	d := GPU(t)
	if !strings.Contains(d.Name(), "stand-in") {
		t.Skip("needs the stand-in driver")
	}
	return d
}
