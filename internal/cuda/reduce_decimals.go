package cuda

import (
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
)

// reduceDecimals makes the one call of an aggregate as a program that has nothing else.
func reduceDecimals(c *exec.Context, b *function.Bound) (scalar.Scalar, error) {
	col := b.Args[0].Col
	if onDevice(c, col); c.Work.Err() != nil {
		return nil, c.Work.Err()
	}
	call := &program.Node{Op: program.Call, Function: b.Function, Args: []*program.Node{{Op: program.Input, Detail: 0, Type: col.Type}}}
	w := NewWorker(c.Settings, c.Device, &program.Program{
		Inputs: map[int]int{0: 0}, Aggregates: true, Accumulators: []*program.Node{call}, Results: []program.Result{{Output: b.Final()}},
	})
	defer w.Close()
	w.totals.add(&pass{c, w, program.Batch{Columns: []data.Column{(*gpu.Array)(col.Device)}, Rows: col.Rows}, 0})
	results, checks := w.totals.finish(c, w.program, int64(col.Rows))
	if readSizes(c, checks); c.Work.Err() != nil {
		return nil, c.Work.Err()
	}
	row, err := downloadRow(c, results[0], 0)
	if err == nil {
		col, err = c.Open(row)
	}
	if err != nil {
		return nil, err
	}
	return c.ScalarOf(col)
}
