package dispatch

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

const viewBytes = 16

func isView(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.STRING_VIEW || dtype.ID() == arrow.BINARY_VIEW
}

func badView(dtype arrow.DataType, v *kernels.View) error {
	return data.Malformed(dtype, "a view has %d bytes at offset %d of buffer %d", int32(v.Length), int32(v.Offset), int32(v.Buffer))
}

// bufferSizes is what kernels.CheckViews takes for one array. A call keeps those of
// its last two arrays, which may have thousands of buffers each.
type bufferSizes struct {
	of    *array.Data
	sizes []uint32
}

func (c *call) sizesOf(d *array.Data) []uint32 {
	known := &c.bufferSizes
	if known[0].of != d {
		known[0], known[1] = known[1], known[0]
	}
	if known[0].of != d {
		sizes := known[0].sizes[:0]
		for _, buffer := range d.Buffers()[2:] {
			if sizes = append(sizes, 0); buffer != nil {
				sizes[len(sizes)-1] = uint32(min(uint64(buffer.Len()), math.MaxUint32))
			}
		}
		known[0] = bufferSizes{d, append(sizes, make([]uint32, max(kernels.MinSizes-len(sizes), 0))...)}
	}
	return known[0].sizes
}

// checkViews checks views, at most a task of them, against the buffers of d. valid is their validity.
func (c *call) checkViews(d *array.Data, views []kernels.View, valid Bitmap) error {
	sizes := c.sizesOf(d)
	for row := 0; row < len(views); {
		end := min(row+inPlace, len(views))
		if row += texts.checkViews.pick(c)(views[row:end], sizes); row == end {
			continue
		}
		if valid.IsValid(row) {
			return badView(d.DataType(), &views[row])
		}
		row++
	}
	return nil
}

// pickViews shares every data buffer.
func (c *call) pickViews(col *column, p picker) (arrow.ArrayData, error) {
	out, err := c.pickBuffer(col, bufferRef{1, viewBytes, 0}, p)
	if err != nil {
		return nil, err
	}
	chunks, err := c.chunksOf(col, p)
	if err != nil {
		return nil, err
	}
	var contents []*memory.Buffer
	bases := make([]uint32, len(col.Chunks)+1)
	for i := range col.Chunks {
		contents = append(contents, col.Chunks[i].Data.Buffers()[2:]...)
		bases[i+1] = uint32(len(contents))
	}
	views := view.As[kernels.View](out.values)
	for row, at := range chunks {
		v, base, isLong := &views[row], bases[at.chunk], uint32(bitOf(views[row].Length > kernels.InlineBytes))
		if v.Buffer*isLong >= max(bases[at.chunk+1]-base, 1-isLong) && out.isValid(row) {
			return nil, badView(col.Type, v)
		}
		v.Buffer += base * isLong
	}
	result := c.assemble(out, col.Type, nil, contents...)
	if p.rows >= col.Rows && c.hasSoundViews(col) { // in their own order, they are quicker to check
		return result, nil
	}
	return result, runRows(c, viewsJob{result, views, Bitmap{Bytes: out.valid}}, len(views), viewBytes)
}

// hasSoundViews is false for several chunks too.
func (c *call) hasSoundViews(col *column) bool {
	if len(col.Chunks) != 1 {
		return false
	}
	ch := &col.Chunks[0]
	views, err := ch.Buffer(1, viewBytes, ch.Rows)
	return err == nil && runRows(c, viewsJob{ch.Data, view.As[kernels.View](views), ch.Valid}, ch.Rows, viewBytes) == nil
}

// A viewsJob checks an array's views.
type viewsJob struct {
	of    *array.Data
	views []kernels.View
	valid Bitmap
}

func (j viewsJob) run(c *call, task int) error {
	start, end := taskRange(task, len(j.views))
	return c.checkViews(j.of, j.views[start:end], j.valid.Skip(start))
}
