package volley

import (
	"fmt"

	"github.com/volley/volley/internal/ops/custom"
)

// Register adds a row-wise function of your own. It then has its name in volley.Call, in
// pipelines, where it is fused like the others, and in their text. It runs on the CPU.
//
//	err := volley.Register("hypot", "returns the length of (x, y).", func(dst, x, y []float64) {
//		for i := range dst {
//			dst[i] = math.Hypot(x[i], y[i])
//		}
//	})
//
// f takes a zeroed slice for the result and one for each operand, all of one length, and may return
// an error. Their elements are Go's integers and floats, bool, string, []byte, time.Duration or
// time.Time, which comes in UTC and is stored in nanoseconds. Operands are converted by casts that fail
// rather than lose a value. One of another kind, such as text for a number, is an arrow.ErrType.
//
// A null operand gives null. f never sees such a row, nor one that a filter has dropped or a
// condition spares. For a dictionary it may instead get the values, even unused ones; an error on
// a value that no row needs is ignored. Any other error or panic of f fails the call, and names the row.
//
// f is called from several goroutines at once. Each row of its result must depend only on the same
// row of its operands, and it must keep no slice after it returns.
//
// The name has lower-case letters, digits and underscores. One that is taken, or that has another
// meaning in an expression, is refused. doc is a sentence that goes on from the name.
func Register(name, doc string, f any) error {
	if err := custom.Register(name, doc, f); err != nil {
		return fmt.Errorf("volley: register %.100q: %w", name, err)
	}
	return nil
}
