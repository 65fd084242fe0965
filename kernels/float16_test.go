package kernels_test

import (
	"math"
	"testing"

	"github.com/volley/volley/kernels"
)

func TestEveryFloat16AndTheTiesBetweenThem(t *testing.T) {
	for half := range uint16(0x7C00) {
		want := math.Ldexp(float64(half&0x3FF|min(half>>10, 1)<<10), int(max(half>>10, 1))-25)
		if got := kernels.FromFloat16(half | 0x8000); float64(got) != -want {
			t.Fatalf("%#x is %v, want %v", half|0x8000, got, -want)
		}
		tie := want + math.Ldexp(1, int(max(half>>10, 1))-26)
		for v, nearest := range map[float64]uint16{want: half, math.Nextafter(tie, 0): half, tie: (half + 1) &^ 1, math.Nextafter(tie, 1e9): half + 1} {
			if got, ok := kernels.ToFloat16(v); got != nearest || ok != (nearest != 0x7C00) {
				t.Fatalf("%v becomes %#x (%t), want %#x", v, got, ok, nearest)
			}
		}
	}
}
