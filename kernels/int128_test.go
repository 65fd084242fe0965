package kernels_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
)

func TestInt128AgreesWithMathBig(t *testing.T) {
	s := sample.New(t)
	draw := func() kernels.Int128 {
		x := kernels.Widen(int64(s.Uint64()) >> s.IntN(64)).Times(1 << s.IntN(63))
		return x.Add(kernels.Widen(sample.Pick[int64](s, 0, 0, 1, -1, s.Int64())))
	}
	for range sample.Rounds(20000) {
		x, y, divisor := draw(), draw(), max(s.Uint64()>>(1+s.IntN(63)), 1)
		bigDivisor := new(big.Int).SetUint64(divisor)

		if got, want := x.Add(y).Big(), new(big.Int).Add(x.Big(), y.Big()); got.Cmp(want) != 0 {
			t.Fatalf("%s + %s = %s, want %s", x, y, got, want)
		}
		if got, want := x.Compare(y), x.Big().Cmp(y.Big()); got != want {
			t.Fatalf("%s compared with %s is %d, want %d", x, y, got, want)
		}
		want, remainder := new(big.Int).DivMod(x.Big(), bigDivisor, new(big.Int))
		if got, exact := x.Over(divisor); got.Big().Cmp(want) != 0 || exact != (remainder.Sign() == 0) {
			t.Fatalf("%s over %d = %s (exact: %t), want %s", x, divisor, got, exact, want)
		}
		if want, _ := new(big.Float).SetInt(x.Big()).Float64(); x.Float64() != want {
			t.Fatalf("%s as a float is %v, want %v", x, x.Float64(), want)
		}
		if want, _ := new(big.Rat).SetFrac(x.Big(), bigDivisor).Float64(); x.Ratio(divisor) != want {
			t.Fatalf("%s / %d = %v, want %v", x, divisor, x.Ratio(divisor), want)
		}
		if _, fits := x.Int64(); fits != x.Big().IsInt64() {
			t.Fatalf("%s fits int64: %t", x, fits)
		}
		if _, fits := x.Uint64(); fits != x.Big().IsUint64() {
			t.Fatalf("%s fits uint64: %t", x, fits)
		}
	}
	if got := (kernels.Int128{Hi: math.MinInt64}).Float64(); got != -0x1p127 {
		t.Fatalf("the least Int128 is %v as a float", got)
	}
}
