package sample

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
)

// GPU returns the first device. If there is none, the test [Lacks] "cuda". If
// VOLLEY_TEST_BLOCKS is set, the test's launches have at most that many blocks.
func GPU(t testing.TB) *gpu.Device {
	devices, err := gpu.Devices()
	if err != nil {
		Lacks(t, "cuda", err)
	}
	if setting := os.Getenv("VOLLEY_TEST_BLOCKS"); setting != "" {
		blocks, err := strconv.Atoi(setting)
		if err != nil || blocks < 1 {
			t.Fatalf("VOLLEY_TEST_BLOCKS is %q, not a number of blocks", setting)
		}
		LimitBlocks(t, devices[0], blocks)
	}
	return devices[0]
}

// LimitBlocks caps the grid of each launch until the test ends.
func LimitBlocks(t testing.TB, d *gpu.Device, blocks int) {
	earlier := (*device.Device)(d).LimitBlocks(blocks)
	t.Cleanup(func() { (*device.Device)(d).LimitBlocks(earlier) })
}

// Emulator returns the first device of the emulator, which can inject
// faults. Under any other driver the test [Lacks] "emulator".
func Emulator(t testing.TB) *gpu.Device {
	d := GPU(t)
	if !strings.Contains(d.Name(), "emulator") {
		Lacks(t, "emulator", "the device is "+d.Name())
	}
	return d
}
