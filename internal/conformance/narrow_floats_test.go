package conformance

import (
	"math"
	"math/big"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/kernels"
)

// besideTies returns the ties between some floats and the next, with the numbers just below
// and above them, and the bits that each rounds to. Infinity's bits stand for an overflow.
func besideTies(bits []uint32, sign uint32, valueOf func(uint32) float64, places int) (texts []string, want []uint32) {
	step := new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil))
	for _, low := range bits {
		tie := new(big.Rat).SetFloat64((valueOf(low) + valueOf(low+1)) / 2)
		for i, v := range []*big.Rat{new(big.Rat).Sub(tie, step), tie, new(big.Rat).Add(tie, step)} {
			nearest := [...]uint32{low, (low + 1) &^ 1, low + 1}[i]
			texts, want = append(texts, v.FloatString(places), "-"+v.FloatString(places)), append(want, nearest, nearest|sign)
		}
	}
	return texts, want
}

func TestTextAndDecimalsAreRoundedOnceToNarrowFloats(t *testing.T) {
	const infinity = 0x7C00
	halves := []uint32{infinity - 1}
	for low := uint32(0); low < infinity; low += 37 {
		halves = append(halves, low)
	}
	halfValue := func(bits uint32) float64 { return min(float64(kernels.FromFloat16(uint16(bits))), 65536) }
	singleValue := func(bits uint32) float64 { return float64(math.Float32frombits(bits)) }

	for _, c := range []struct {
		from   arrow.DataType
		places int
	}{
		{arrow.BinaryTypes.String, 30}, {arrow.BinaryTypes.StringView, 100},
		{&arrow.Decimal128Type{Precision: 38, Scale: 30}, 30}, {&arrow.Decimal256Type{Precision: 76, Scale: 60}, 60},
	} {
		cast := func(texts []string, to arrow.DataType) arrow.Array {
			builder := array.NewStringBuilder(memory.DefaultAllocator)
			builder.AppendValues(texts, nil)
			col, err := volley.Cast(t.Context(), builder.NewArray(), c.from)
			if err == nil {
				col, err = volley.Cast(t.Context(), col, to, volley.NullOnError())
			}
			if err != nil {
				t.Fatal(err)
			}
			return col.(arrow.Array)
		}
		texts, want := besideTies(halves, 0x8000, halfValue, c.places)
		got := cast(texts, arrow.FixedWidthTypes.Float16).(*array.Float16)
		for i, text := range texts {
			if overflows := want[i]&infinity == infinity; got.IsNull(i) != overflows || !overflows && uint32(got.Value(i).Uint16()) != want[i] {
				t.Fatalf("the %s %s became %s, not %#x", c.from, text, got.ValueStr(i), want[i])
			}
		}
		texts, want = besideTies([]uint32{0x3F800000, 0x3F800001, 0x4B800000, 0x4B800001}, 1<<31, singleValue, c.places)
		for i, bits := range arrow.GetData[uint32](arrow.GetBytes(cast(texts, arrow.PrimitiveTypes.Float32).(*array.Float32).Values())) {
			if bits != want[i] {
				t.Fatalf("the %s %s became %#x, not %#x", c.from, texts[i], bits, want[i])
			}
		}
	}
}
