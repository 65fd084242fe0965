package cuda

import (
	"slices"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/view"
)

// A rowCheck is the arguments of checkRows, for a later wait to read along with its sizes.
type rowCheck struct {
	slot     errorSlot
	describe func(row int) error
}

// readSizes waits once, for the 64-bit word at each place and for the checks. If
// one of those fails the work, as after any error, the sizes are zero.
func readSizes(c *exec.Context, checks []rowCheck, places ...device.Ptr) []int {
	count := len(places)
	checks = slices.DeleteFunc(slices.Clone(checks), func(check rowCheck) bool { return check.slot == errorSlot{} })
	for _, check := range checks {
		places = append(slices.Clip(places), check.slot.Ptr)
	}
	words, readings := make([]int64, len(places)), make([]device.Reading, len(places))
	for i, place := range places {
		readings[i] = device.Reading{Dst: view.Bytes(words[i : i+1]), Src: place}
	}
	c.Work.ReadAll(readings...)
	for i, check := range checks {
		if row := words[count+i]; row >= 0 && c.Work.Err() == nil {
			c.Work.Fail(check.describe(int(row)))
		}
	}
	sizes := make([]int, count)
	for i := 0; i < count && c.Work.Err() == nil; i++ {
		sizes[i] = int(words[i])
	}
	return sizes
}
