package cuda

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// callRowWise is the one call of a row-wise function: a kernel that has only its operator.
func callRowWise(c *exec.Context, b *function.Bound) (data.Column, error) {
	g, args := newGenerator(c, "rows", b.Rows), make([]value, len(b.Args))
	defer g.sets.close()
	for i := range b.Args {
		if o := &b.Args[i]; o.Col != nil {
			args[i] = g.load(o.Given, onDevice(c, o.Col))
		}
	}
	result := g.store(b.Result, g.call(b, args, ptx.True))
	failures := g.check()
	g.run()
	checkRows(c, failures, func(row int) error { return replayCall(c, b, row) })
	return (*gpu.Array)(result), c.Work.Err()
}

// replayCall returns why a row has no result, and leaves the operands cut to that row.
// The GPU tells only which row that is; the CPU then says why.
func replayCall(c *exec.Context, b *function.Bound, row int) error {
	for i := range b.Args {
		if o := &b.Args[i]; o.Col != nil {
			one, err := downloadRow(c, o.Col.Device, row)
			if err == nil {
				o.Col, err = c.Open(one)
			}
			if err != nil {
				return err
			}
		}
	}
	_, err := b.Run(c)
	return cmp.Or(types.MoveError(err, func(int) int { return row }), onlyOnGPU(int64(row)))
}

func onlyOnGPU(row int64) error {
	return fmt.Errorf("%w: row %d fails on the GPU, but not on the CPU", gpu.ErrDevice, row)
}

// downloadRow returns an array that the call owns.
func downloadRow(c *exec.Context, a *device.Array, row int) (arrow.Array, error) {
	one, err := a.Slice(row, row+1)
	if err != nil {
		return nil, err
	}
	defer one.Release()
	downloaded, err := c.Work.Download(one, exec.Temporaries)
	if err == nil {
		c.Own(downloaded)
	}
	return downloaded, err
}

// as returns a column's values as a kind that holds them all.
func as(c *exec.Context, col *exec.Column, kind kernels.Kind) device.Ptr {
	values := onDevice(c, col).values
	if col.Kind == kind {
		return values
	}
	g, dst := newGenerator(c, "rows", col.Rows), deviceValues(c, col.Rows, kind.Size())
	g.Store(c.Work.Address(dst), kind.Size(), []ptx.Reg{g.as(g.Load(c.Work.Address(values), col.Kind.Size())[0], col.Kind, kind)})
	g.run()
	return dst
}
