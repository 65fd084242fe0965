package selection

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// gatherViews shares every data buffer.
func gatherViews(c *exec.Context, col *exec.Column, p Selector) (arrow.ArrayData, error) {
	out, err := gatherBuffer(c, col, BufferRef{1, exec.ViewBytes, 0}, p)
	if err != nil {
		return nil, err
	}
	chunks, err := chunksOf(c, col, p)
	if err != nil {
		return nil, err
	}
	var contents []*memory.Buffer
	bases := make([]uint32, len(col.Chunks)+1)
	for i := range col.Chunks {
		contents = append(contents, col.Chunks[i].Data.Buffers()[2:]...)
		bases[i+1] = uint32(len(contents))
	}
	views := view.As[kernels.View](out.Values)
	for row, at := range chunks {
		v, base, isLong := &views[row], bases[at.Chunk], uint32(types.BitOf(views[row].Length > kernels.InlineBytes))
		if v.Buffer*isLong >= max(bases[at.Chunk+1]-base, 1-isLong) && out.IsValid(row) {
			return nil, exec.BadView(col.Type, v)
		}
		v.Buffer += base * isLong
	}
	result := c.Assemble(out, col.Type, nil, contents...)
	if p.Rows >= col.Rows && hasSoundViews(c, col) { // in their own order, they are quicker to check
		return result, nil
	}
	return result, exec.RunRows(c, viewsJob{result, views, exec.Bitmap{Bytes: out.Valid}}, len(views), exec.ViewBytes)
}

// hasSoundViews is false for several chunks too.
func hasSoundViews(c *exec.Context, col *exec.Column) bool {
	if len(col.Chunks) != 1 {
		return false
	}
	ch := &col.Chunks[0]
	views, err := ch.Buffer(1, exec.ViewBytes, ch.Rows)
	return err == nil && exec.RunRows(c, viewsJob{ch.Data, view.As[kernels.View](views), ch.Valid}, ch.Rows, exec.ViewBytes) == nil
}

// A viewsJob checks an array's views.
type viewsJob struct {
	of    *array.Data
	views []kernels.View
	valid exec.Bitmap
}

func (j viewsJob) Run(c *exec.Context, morsel int) error {
	start, end := exec.MorselRange(morsel, len(j.views))
	return c.CheckViews(j.of, j.views[start:end], j.valid.Skip(start))
}
