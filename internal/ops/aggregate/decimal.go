package aggregate

import (
	"fmt"
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// digitsOf checks that a decimal type holds a total.
func digitsOf(total *kernels.DecimalSum, dtype arrow.DataType) (kernels.Int256, error) {
	digits, ok := total.Int256()
	if !ok || !digits.Fits(int(dtype.(arrow.DecimalType).GetPrecision())) {
		return digits, DigitsOverflow(total.Big(), dtype)
	}
	return digits, nil
}

// DigitsOverflow is the error for a total that a decimal type does not hold.
func DigitsOverflow(digits *big.Int, dtype arrow.DataType) error {
	return fmt.Errorf("%w: the total, with the digits %s, overflows %s", arrow.ErrInvalid, digits, dtype)
}

// IntegerOverflow is the same for a type of integers.
func IntegerOverflow(total *big.Int, dtype arrow.DataType) error {
	return data.Invalid("the total %s overflows %s", total, dtype)
}

func decimalMean(total *kernels.DecimalSum, count int64, dtype arrow.DataType) (float64, error) {
	exact := types.RatOf(total.Big(), types.ScaleOf(dtype))
	mean, _ := exact.Quo(exact, big.NewRat(count, 1)).Float64()
	if math.IsInf(mean, 0) {
		return 0, fmt.Errorf("%w: the mean of %s overflows float64", arrow.ErrInvalid, dtype)
	}
	return mean, nil
}

// addDecimals adds the live rows of a column of at most a morsel.
func addDecimals(c *exec.Context, sum *kernels.DecimalSum, col *exec.Column, live []byte) {
	for p := c.Spans(0, col.Rows, exec.FastPathRows, col, nil); p.Next(); {
		valid := exec.BitRange(live, p.Start, p.End)
		if words, fit := c.Words(col, p.Start, p.End, 0); fit {
			total := [1]kernels.Int128{exec.WordLoops.SumInts.For(c.ISA)(words, valid)}
			sum.Add(view.Bytes(total[:]), nil, types.SizeOf[kernels.Int128]())
		} else {
			sum.Add(c.Values(col, p.Start, p.End), valid, col.Width)
		}
	}
}
