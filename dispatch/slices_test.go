package dispatch_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/race"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
)

func Example() {
	var config dispatch.Config // the defaults
	prices := []float64{9.5, 120, 30, 480}
	mask, dear := make([]byte, 1), make([]float64, len(prices))

	_ = dispatch.CompareScalar(config, mask, dispatch.Greater, prices, 100)
	kept, _ := dispatch.FilterValues(config, dear, prices, dispatch.Bitmap{Bytes: mask})
	total, _ := dispatch.SumFloats(config, dear[:kept], dispatch.Bitmap{})
	fmt.Println(dear[:kept], total)
	// Output: [120 480] 600
}

func bitAt(b dispatch.Bitmap, row int) bool { return kernels.Bit(b.Bytes, b.Offset+row) }

func TestSliceLevelCalls(t *testing.T) {
	s := sample.New(t)
	for _, backend := range sample.Backends(t, dispatch.Statuses()) {
		for _, rows := range []int{0, 1, 77, 1000, sample.Rounds(140001)} {
			config := dispatch.Config{Backend: backend}
			valid := dispatch.Bitmap{Bytes: s.Junk(rows/8 + 2), Offset: 3}
			mask := dispatch.Bitmap{Bytes: s.Junk(rows/8 + 3), Offset: 13}
			a, b, floats, indices := make([]int32, rows), make([]int32, rows), make([]float32, rows), make([]int64, rows)
			var kept []int32
			var sum, trues int64
			least, greatest := int32(math.MaxInt32), int32(math.MinInt32)
			for i := range rows {
				a[i], b[i], floats[i], indices[i] = math.MaxInt32, 0, float32(math.NaN()), -1
				if bitAt(valid, i) {
					a[i], b[i], indices[i] = s.Int32N(200)-100, 1+s.Int32N(9), s.Int64N(int64(rows))
					floats[i], sum, trues = float32(a[i]), sum+int64(a[i]), trues+1
					least, greatest = min(least, a[i]), max(greatest, a[i])
				}
				if bitAt(mask, i) {
					kept = append(kept, a[i])
				}
			}

			out, narrow, bits := make([]int32, rows), make([]int8, rows), make([]byte, kernels.BitmapBytes(rows))
			var right bool // set by calls that return their result
			everyValid := func(holds func(int) bool) func() bool {
				return func() bool {
					for i := range rows {
						if bitAt(valid, i) && !holds(i) {
							return false
						}
					}
					return true
				}
			}
			everyBit := func(want func(int) bool) func() bool {
				return func() bool {
					for i := range 8 * len(bits) {
						if kernels.Bit(bits, i) != (i < rows && want(i)) {
							return false
						}
					}
					return true
				}
			}
			returned := func() bool { return right }

			for name, c := range map[string]struct {
				call  func() error
				check func() bool
			}{
				"SumInts": {func() error {
					got, err := dispatch.SumInts(config, a, valid)
					right = got == kernels.Widen(sum)
					return err
				}, returned},
				"SumFloats": {func() error {
					got, err := dispatch.SumFloats(config, floats, valid)
					right = got == float64(sum)
					return err
				}, returned},
				"MinValues": {func() error {
					got, found, err := dispatch.MinValues(config, floats, dispatch.Bitmap{})
					right = found == (trues > 0) && (!found || got == float32(least))
					return err
				}, returned},
				"MaxValues": {func() error {
					got, found, err := dispatch.MaxValues(config, a, valid)
					right = found == (trues > 0) && (!found || got == greatest)
					return err
				}, returned},
				"CountBits": {func() error {
					got, err := dispatch.CountBits(config, valid, rows)
					right = int64(got) == trues
					return err
				}, returned},
				"FilterValues": {func() error {
					count, err := dispatch.FilterValues(config, out[:len(kept)], a, mask)
					right = slices.Equal(out[:count], kept)
					return err
				}, returned},
				"FilterBits": {func() error {
					count, err := dispatch.FilterBits(config, bits, valid, mask, rows)
					right = count == len(kept)
					for i, v := range kept {
						right = right && kernels.Bit(bits, i) == (v != math.MaxInt32)
					}
					return err
				}, returned},
				"TakeValues": {
					func() error { return dispatch.TakeValues(config, out, a, indices, valid) },
					everyValid(func(i int) bool { return out[i] == a[indices[i]] }),
				},
				"TakeBits": {
					func() error { return dispatch.TakeBits(config, bits, mask, rows, indices, valid) },
					everyValid(func(i int) bool { return kernels.Bit(bits, i) == bitAt(mask, int(indices[i])) }),
				},
				"CastValues": {
					func() error { return dispatch.CastValues(config, narrow, floats, valid, false) },
					everyValid(func(i int) bool { return int32(narrow[i]) == a[i] }),
				},
				"CompareValues": {
					func() error { return dispatch.CompareValues(config, bits, dispatch.LessEqual, a, b) },
					everyBit(func(i int) bool { return a[i] <= b[i] }),
				},
				"CompareScalar": {
					func() error { return dispatch.CompareScalar(config, bits, dispatch.NotEqual, b, 5) },
					everyBit(func(i int) bool { return b[i] != 5 }),
				},
				"ArithmeticValues": {
					func() error { return dispatch.ArithmeticValues(config, out, dispatch.Divide, a, b, valid) },
					everyValid(func(i int) bool { return out[i] == a[i]/b[i] }),
				},
				"ArithmeticScalar": {
					func() error { return dispatch.ArithmeticScalar(config, out, dispatch.Multiply, a, 3, valid) },
					everyValid(func(i int) bool { return out[i] == a[i]*3 }),
				},
				"AndBits": {
					func() error { return dispatch.AndBits(config, bits, valid, mask, rows) },
					everyBit(func(i int) bool { return bitAt(valid, i) && bitAt(mask, i) }),
				},
				"OrBits": {
					func() error { return dispatch.OrBits(config, bits, valid, mask, rows) },
					everyBit(func(i int) bool { return bitAt(valid, i) || bitAt(mask, i) }),
				},
				"NotBits": {
					func() error { return dispatch.NotBits(config, bits, mask, rows) },
					everyBit(func(i int) bool { return !bitAt(mask, i) }),
				},
			} {
				if err := c.call(); err != nil || !c.check() {
					t.Errorf("%s on %s, %d rows: wrong result (error: %v)", name, backend, rows, err)
				}
				if allocations := sample.Allocations(3, func() { _ = c.call() }); allocations > 0 && !race.Enabled {
					t.Errorf("%s on %s, %d rows: %v allocations", name, backend, rows, allocations)
				}
			}
		}
	}
}

func TestSliceLevelCallsCheckTheirArguments(t *testing.T) {
	var config dispatch.Config
	values, none := make([]int64, 128), dispatch.Bitmap{}
	full := dispatch.Bitmap{Bytes: slices.Repeat([]byte{0xFF}, 16)}
	short := dispatch.Bitmap{Bytes: full.Bytes, Offset: 1}
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"short validity":    second(dispatch.SumInts(config, values, short)),
		"negative offset":   second(dispatch.CountBits(config, dispatch.Bitmap{Bytes: full.Bytes, Offset: -1}, 8)),
		"negative rows":     dispatch.NotBits(config, make([]byte, 16), full, -9),
		"short mask":        second(dispatch.FilterValues(config, make([]int64, 128), values, short)),
		"no mask":           second(dispatch.FilterValues(config, make([]int64, 128), values, none)),
		"short filter":      second(dispatch.FilterValues(config, make([]int64, 127), values, full)),
		"filter in place":   second(dispatch.FilterValues(config, values, values, full)),
		"take over indices": dispatch.TakeValues(config, values, []int64{1}, values, none),
		"short cast":        dispatch.CastValues(config, make([]int8, 127), values, none, false),
		"cast, short valid": dispatch.CastValues(config, make([]int8, 128), values, short, false),
		"lossy cast":        dispatch.CastValues(config, make([]int8, 1), []float64{0.5}, none, false),
		"short bitmap":      dispatch.CompareScalar(config, make([]byte, 15), dispatch.Less, values, 0),
		"unequal lengths":   dispatch.CompareValues(config, make([]byte, 16), dispatch.Less, values, values[:64]),
		"no comparison":     dispatch.CompareScalar(config, make([]byte, 16), 77, values, 0),
		"no operator":       dispatch.ArithmeticScalar(config, make([]int64, 128), 9, values, 0, none),
		"division by zero":  dispatch.ArithmeticScalar(config, make([]int64, 128), dispatch.Divide, values, 0, none),
		"unknown backend":   second(dispatch.SumInts(dispatch.Config{Backend: "abacus"}, values, none)),
	} {
		if !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("%s: got %v, want an ErrInvalid", name, err)
		}
	}
	if err := dispatch.TakeValues(config, make([]int64, 1), values, []int8{-128}, none); !errors.Is(err, arrow.ErrIndex) {
		t.Errorf("a negative index: got %v, want an ErrIndex", err)
	}
}
