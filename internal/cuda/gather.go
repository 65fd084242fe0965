package cuda

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
)

// A selector queues the move of the rows that a mask or indices choose, one buffer at a time.
type selector interface {
	takeValues(c *exec.Context, src device.Ptr, width int) device.Ptr
	// takeRuns moves so many bits for each row. They are clear where the selector is null.
	takeRuns(c *exec.Context, src device.Bits, length int) device.Ptr
	// validity is takeRuns for a source with every bit set, but null if the selector has no nulls.
	validity(c *exec.Context, length int) device.Ptr
	// indices returns the numbers of the chosen rows. Unlike a mask, they give zeros where they are null.
	indices(c *exec.Context) deviceIndices
}

// A gathering applies a selector to arrays of any layout. It starts them all before it
// finishes any, so that one wait tells the sizes of all their text.
type gathering struct {
	*exec.Context
	selector selector
	rows     int // that it chooses

	hasMoved  bool         // some kernel has read the selector
	textSizes []device.Ptr // where the device will have each
}

// An unfinished array needs the sizes of its gathering's text. It gives nil if the work has failed.
type unfinished func(textSizes []int) *device.Array

func (g *gathering) startAll(sources []*device.Array) []unfinished {
	started := make([]unfinished, len(sources))
	for i, src := range sources {
		started[i] = g.start(src, 1)
	}
	return started
}

// finish waits only if there is text or a check.
func (g *gathering) finish(started []unfinished, checks ...rowCheck) []*device.Array {
	return finishAll(started, readSizes(g.Context, checks, g.textSizes...))
}

func finishAll(started []unfinished, textSizes []int) []*device.Array {
	arrays := make([]*device.Array, len(started))
	for i, finish := range started {
		arrays[i] = finish(textSizes)
	}
	return arrays
}

// start moves a run of so many rows of src for each chosen row. So the elements of a
// fixed-size list go as one wide value, and have no indices of their own.
func (g *gathering) start(src *device.Array, length int) unfinished {
	dtype, rows := src.DataType(), g.Work.Size(g.rows, length)
	parts := device.Parts{Dictionary: src.Parts().Dictionary}
	var values, valid device.Ptr
	var children []unfinished
	var text *chosenText
	switch layout, _ := data.LayoutOf(dtype); {
	case layout == data.LayoutBits:
		values = g.bits(src.Bits(), length)
	case device.IsText(dtype):
		text = g.measureText(src, length)
	case layout == data.LayoutFixed || parts.Dictionary != nil:
		values = g.values(src.Values(), device.ValueWidth(dtype), length)
	default:
		for _, child := range src.Parts().Children {
			children = append(children, g.start(child, g.Work.Size(length, device.ChildRows(dtype))))
		}
	}
	if src.Validity() != (device.Bits{}) {
		valid = g.bits(src.Validity(), length)
	} else {
		valid = g.selector.validity(g.Context, length)
	}
	return func(textSizes []int) *device.Array {
		if parts.Children = finishAll(children, textSizes); text != nil {
			values, parts.Text = text.offsets, text.copyBytes(g.Context, textSizes)
		}
		return deviceArray(g.Context, dtype, rows, values, valid, parts)
	}
}

func (g *gathering) values(src device.Ptr, width, length int) device.Ptr {
	width = g.Work.Size(length, width)
	g.hasMoved = g.hasMoved || width > 0
	return g.selector.takeValues(g.Context, src, width)
}

func (g *gathering) bits(src device.Bits, length int) device.Ptr {
	g.hasMoved = g.hasMoved || length > 0
	return g.selector.takeRuns(g.Context, src, length)
}

// chosenText is the chosen rows of a string or binary array, before their bytes are copied.
type chosenText struct {
	src             *device.Array
	rows, number    int        // number is its place among the gathering's sizes
	starts, offsets device.Ptr // of each row, in src and in the result
}

// launchText queues the kernel of take_text.cu for a type's offsets.
func launchText(c *exec.Context, name string, dtype arrow.DataType, grid device.Grid, arguments ...any) {
	c.Work.Launch("take_text", fmt.Sprint(name, "_", 8*device.ValueWidth(dtype)), grid, arguments...)
}

// measureText queues the result's offsets, which wrap if its size is too great for them.
func (g *gathering) measureText(src *device.Array, length int) *chosenText {
	dtype, width := src.DataType(), device.ValueWidth(src.DataType())
	t := &chosenText{src: src, rows: g.Work.Size(g.rows, length), number: len(g.textSizes)}
	if t.rows == 0 {
		t.offsets = g.Work.Filled(width, 0)
		return t
	}
	in, runBytes := g.selector.indices(g.Context), g.Work.Size(length, width)
	t.starts, g.hasMoved = in.takeValues(g.Context, src.Values(), runBytes), true
	ends := in.takeValues(g.Context, src.Values().Plus(width), runBytes)
	t.offsets = deviceValues(g.Context, t.rows+1, width)
	tiles := device.ForEach(t.rows)
	totals := g.Work.Alloc(8 * (tiles.Wanted + 1))
	launchText(g.Context, "text_count", dtype, tiles, totals, t.starts, ends, t.rows)
	scanTiles(g.Context, totals, tiles)
	launchText(g.Context, "text_offsets", dtype, tiles, t.offsets, totals, t.starts, ends, t.rows)
	g.textSizes = append(g.textSizes, totalOf(totals, tiles))
	return t
}

func (t *chosenText) copyBytes(c *exec.Context, textSizes []int) device.Ptr {
	const wordBytes, spanWords = 16, 32 // as in take_text.cu
	if t.rows == 0 || textSizes[t.number] == 0 {
		return device.Ptr{}
	}
	dtype, size := t.src.DataType(), textSizes[t.number]
	c.Work.Fail(exec.CheckOffsets(dtype, float64(size), device.ValueWidth(dtype)))
	words := (size-1)/wordBytes + 1
	bounds := (words-1)/spanWords + 2
	text, owners := deviceValues(c, words, wordBytes), deviceValues(c, bounds, 8)
	launchText(c, "text_locate", dtype, device.ForEach(bounds), owners, t.offsets, t.rows, size)
	launchText(c, "text_copy", dtype, device.ForEach(words), text, t.src.Parts().Text, t.src.Values(), t.src.Len(), t.starts, t.offsets, owners, size)
	return text
}
