package dispatch

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

func isView(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.STRING_VIEW || dtype.ID() == arrow.BINARY_VIEW
}

// planLayouts casts between the layouts of strings and binary values. Contents are
// shared where the target can point into them.
func planLayouts(from, to arrow.DataType) castPlan {
	if fixed, ok := to.(*arrow.FixedSizeBinaryType); ok {
		return byRows(to, to, func(dst, src []byte, _ bool) problem {
			if copy(dst, src); len(src) != fixed.ByteWidth {
				return "does not have the length of"
			}
			return converts
		})
	}
	isFixed := from.ID() == arrow.FIXED_SIZE_BINARY
	sameLayout := !isFixed && isView(from) == isView(to) && offsetWidth(from) == offsetWidth(to)
	return castPlan{to, func(c *call, col *column, options CastOptions) (_ arrow.ArrayData, err error) {
		out, nullified := output{rows: col.Rows}, false
		if isString(to) && !isString(from) {
			if nullified, err = c.checkUTF8(&out, col, to, options); err != nil {
				return nil, err
			}
		}
		if sameLayout && !nullified {
			return relabel(to).run(c, col, options)
		}
		if out.validBuffer == nil {
			c.rowValidity(&out, col, CastOptions{})
		}
		switch {
		case isView(to) && !isView(from):
			return c.toViews(&out, col, to)
		case isView(to):
			ch := &col.Chunks[0]
			size := sizeOf[textView]()
			out.valuesBuffer = c.window(ch.Data.Buffers()[1], ch.Offset*size, ch.Rows*size)
			return c.assemble(&out, to, nil, ch.Data.Buffers()[2:]...), nil
		case offsetWidth(to) == 4:
			return toOffsets[int32](c, &out, col, to)
		}
		return toOffsets[int64](c, &out, col, to)
	}}
}

func (c *call) window(buffer *memory.Buffer, start, size int) *memory.Buffer {
	window := memory.SliceBuffer(buffer, start, size)
	c.own(window)
	return window
}

// checkUTF8 prepares out's validity, and reports whether it made any row null.
func (c *call) checkUTF8(out *output, col *column, to arrow.DataType, options CastOptions) (nullified bool, err error) {
	c.rowValidity(out, col, options)
	err = c.eachTask(col.Rows, func(c *call, _, start, end int) error {
		return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
			for i, src := range rows {
				if !utf8.Valid(src) {
					if err := refuse(out, col, first+i, src, "is not UTF-8, so it cannot be", to, options); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
	valid, _ := cpu{}.countValid(c, col)
	return options.NullOnError && c.countBits(Bitmap{Bytes: out.valid}, col.Rows) < valid, err
}

// newOffsets returns an output of one more offset than rows, the first of them zero.
func (c *call) newOffsets(rows, width int) (output, error) {
	out, err := c.newOutput(rows+1, width, false)
	if out.rows = rows; err == nil {
		clear(out.values[:width])
	}
	return out, err
}

// placeTasks returns where each task's contents start in a result, and then their
// end, if the type's offsets can count them.
func placeTasks(dtype arrow.DataType, sizes []float64) ([]int, error) {
	// A start that an int cannot hold is nonsense, but then so is the total, which is refused.
	total, starts := 0.0, make([]int, 1, len(sizes)+1)
	for _, size := range sizes {
		total += size
		starts = append(starts, int(total))
	}
	storage := data.StorageOf(dtype)
	return starts, checkOffsets(storage, total, offsetWidth(storage))
}

func toOffsets[O kernels.Offset](c *call, out *output, col *column, to arrow.DataType) (arrow.ArrayData, error) {
	eachValid := func(visit func(task, row int, src []byte)) error {
		return c.eachTask(col.Rows, func(c *call, task, start, end int) error {
			return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
				for i, src := range rows {
					if !out.isValid(first + i) {
						src = nil
					}
					visit(task, first+i, src)
				}
				return nil
			})
		})
	}
	const apart = 16 // so that tasks' counters do not share a cache line
	counters, sizes := make([]int64, apart*taskCount(col.Rows)), make([]float64, taskCount(col.Rows))
	if err := eachValid(func(task, _ int, src []byte) { counters[apart*task] += int64(len(src)) }); err != nil {
		return nil, err
	}
	for task := range sizes {
		sizes[task] = float64(counters[apart*task])
	}
	bases, err := placeTasks(to, sizes)
	if err != nil {
		return nil, err
	}
	offsets, err := c.newOffsets(col.Rows, sizeOf[O]())
	if err != nil {
		return nil, err
	}
	for task := range sizes {
		counters[apart*task] = int64(bases[task])
	}
	contents, ends := c.allocate(bases[len(sizes)]), view.As[O](offsets.values)[1:]
	dst := contents.Bytes()
	err = eachValid(func(task, row int, src []byte) {
		at := &counters[apart*task]
		*at += int64(copy(dst[*at:], src))
		ends[row] = O(*at)
	})
	out.values, out.valuesBuffer = offsets.values, offsets.valuesBuffer
	return c.assemble(out, to, nil, contents), err
}

// putInline writes the view of a short text. It reads past the text where it can,
// since a copy of its length would branch on that.
func putInline(dst, src []byte) {
	length := uint(len(src))
	if cap(src) < inlineBytes {
		var padded [inlineBytes]byte
		copy(padded[:], src)
		src = padded[:]
	}
	src = src[:inlineBytes]
	head := uint64(binary.LittleEndian.Uint32(src)) & (1<<(8*length) - 1)
	binary.LittleEndian.PutUint64(dst, uint64(length)|head<<32)
	binary.LittleEndian.PutUint64(dst[8:], binary.LittleEndian.Uint64(src[4:])&(1<<(8*(max(length, 4)-4))-1))
}

// toViews points into the source's bytes. A view's offset has 32 bits, so those are
// shared as overlapping windows, each of which starts a gibibyte after the last.
func (c *call) toViews(out *output, col *column, to arrow.DataType) (arrow.ArrayData, error) {
	const stride = 1 << 30
	ch, index := &col.Chunks[0], 2
	if col.Layout == data.LayoutFixed {
		index = 1
	}
	contents := ch.Whole(index)
	var windows []*memory.Buffer
	for start := int64(0); start < int64(len(contents)); start += stride {
		windows = append(windows, c.window(ch.Data.Buffers()[index], int(start), min(len(contents)-int(start), math.MaxInt32)))
	}
	views, err := c.newOutput(col.Rows, sizeOf[textView](), false)
	if err != nil {
		return nil, err
	}
	err = c.eachTask(col.Rows, func(c *call, _, start, end int) error {
		return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
			dst := view.As[textView](views.values)[first:][:len(rows)]
			for i, src := range rows {
				if len(src) <= inlineBytes {
					putInline(view.Bytes(dst[i:i+1]), src)
					continue
				}
				at := view.Distance(contents, src)
				if len(src) > math.MaxInt32-at%stride {
					return faultAt(first+i, "a value of %d bytes is too long for %s", len(src), to)
				}
				dst[i] = textView{int32(len(src)), [4]byte(src), int32(at / stride), int32(at % stride)}
			}
			return nil
		})
	})
	out.valuesBuffer = views.valuesBuffer
	return c.assemble(out, to, nil, windows...), err
}
