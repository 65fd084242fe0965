package function

import (
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels/text"
)

// A UnaryLoop computes dst from the values of a span of x, at most exec.FastPathRows. live is as in Rows.
// It returns the number of rows before the first live one that overflows, which is all if none does.
type UnaryLoop func(c *exec.Context, x *exec.Column, dst, values, live []byte) (done int)

// Unary returns the kernel of a function from one fixed-width column to another.
// It sees to chunks and slices, and names the row and value of an overflow.
func Unary(loop UnaryLoop) Kernel {
	return func(c *exec.Context, b *Bound, r Rows) error {
		x := b.Args[0].Col
		_, width := data.LayoutOf(b.Result)
		for p := c.Spans(r.Start, r.End, exec.FastPathRows, x, nil); p.Next(); {
			values := c.Values(x, p.Start, p.End)
			if done := loop(c, x, r.Values[p.Start*width:p.End*width], values, r.LiveIn(p.Start, p.End)); done < p.End-p.Start {
				return types.ErrorAt(p.Start+done, "%s(%s) overflows %s", b.Function.Name, describe(x, values[done*x.Width:][:x.Width]), b.Result)
			}
		}
		return nil
	}
}

func describe(col *exec.Column, row []byte) string {
	if col.Family == types.Decimal {
		digits, _ := types.DecimalLoaderOf(col.Type)(row)
		return string(text.AppendDecimal(nil, digits))
	}
	return types.LoadNumber(col.Kind, row, 0).String()
}
