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
	sameLayout := !isFixed && isView(from) == isView(to) && data.OffsetWidth(from) == data.OffsetWidth(to)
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
			out.valuesBuffer = c.window(ch.Data.Buffers()[1], ch.Offset*viewBytes, ch.Rows*viewBytes)
			return c.assemble(&out, to, nil, ch.Data.Buffers()[2:]...), nil
		case !isFixed && !isView(from) && !nullified && c.convertOffsets(&out, col, data.OffsetWidth(to)):
			return c.assemble(&out, to, nil, col.Chunks[0].Data.Buffers()[2]), nil
		case data.OffsetWidth(to) == 4:
			return toOffsets[int32](c, &out, col, to)
		}
		return toOffsets[int64](c, &out, col, to)
	}}
}

// convertOffsets gives out a column's offsets in another width, if they fit it.
func (c *call) convertOffsets(out *output, col *column, width int) bool {
	from := signedKind(data.OffsetWidth(col.Type))
	offsets, ok := c.orderedOffsets(&col.Chunks[0], from)
	if !ok || width == 4 && loadNumber(from, offsets, col.Rows).integer.Lo > math.MaxInt32 {
		return false
	}
	converted, err := c.newOffsets(col.Rows, width)
	if err == nil {
		source := c.asColumn(&output{rows: col.Rows + 1, values: offsets}, kindTypes[from])
		err = c.runCast(converted.values, nil, source, conversionTo(source.typeInfo, kindTypes[signedKind(width)], CastOptions{}))
	}
	out.valuesBuffer = converted.valuesBuffer
	return err == nil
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

func toOffsets[O kernels.Offset](c *call, out *output, col *column, to arrow.DataType) (arrow.ArrayData, error) {
	if out.valid != nil && len(col.Chunks) == 1 { // which has the rows that were made null
		ch := &col.Chunks[0]
		defer func(valid Bitmap) { ch.Valid = valid }(ch.Valid)
		ch.Valid = Bitmap{Bytes: out.valid}
	}
	sizes := make([]float64, taskCount(col.Rows))
	if err := c.eachTask(col.Rows, func(c *call, task, start, end int) error {
		return c.eachRows(col, start, end, func(_ int, rows [][]byte) error {
			var size int64
			for _, src := range rows {
				size += int64(len(src))
			}
			sizes[task] += float64(size)
			return nil
		})
	}); err != nil {
		return nil, err
	}
	bases, err := placeTasks(to, sizes)
	if err != nil {
		return nil, err
	}
	offsets, err := c.newOffsets(col.Rows, sizeOf[O]())
	if err != nil {
		return nil, err
	}
	contents, ends := c.allocate(bases[len(sizes)]), view.As[O](offsets.values)[1:]
	err = c.eachTask(col.Rows, func(c *call, task, start, end int) error {
		dst, at := contents.Bytes()[:bases[task+1]], bases[task]
		return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
			at = kernels.JoinTexts(dst, at, ends[first:], rows)
			return nil
		})
	})
	out.values, out.valuesBuffer = offsets.values, offsets.valuesBuffer
	return c.assemble(out, to, nil, contents), err
}

// viewOf returns the view of a text that, if it is long, is at a place in the data buffers.
// It reads past a short text where it can, so as not to branch on its length.
func viewOf(src []byte, place uint64) (low, high uint64) {
	length := uint64(len(src))
	if cap(src) < kernels.InlineBytes {
		var padded [kernels.InlineBytes]byte
		copy(padded[:], src)
		src = padded[:]
	}
	src = src[:kernels.InlineBytes]
	head := uint64(binary.LittleEndian.Uint32(src)) & (1<<(8*min(length, 4)&63) - 1)
	if tail := binary.LittleEndian.Uint64(src[4:]) & (1<<(8*(max(length, 4)-4)) - 1); length <= kernels.InlineBytes {
		place = tail
	}
	return length | head<<32, place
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
	views, err := c.newOutput(col.Rows, viewBytes, false)
	if err != nil {
		return nil, err
	}
	err = c.eachTask(col.Rows, func(c *call, _, start, end int) error {
		return c.eachRows(col, start, end, func(first int, rows [][]byte) error {
			dst := view.As[[2]uint64](views.values)[first:][:len(rows)]
			for i, src := range rows {
				at := uint64(view.Distance(contents, src))
				if uint64(len(src)) > math.MaxInt32-at%stride {
					return faultAt(first+i, "a value of %d bytes is too long for %s", len(src), to)
				}
				dst[i][0], dst[i][1] = viewOf(src, at/stride|at%stride<<32)
			}
			return nil
		})
	})
	out.valuesBuffer = views.valuesBuffer
	return c.assemble(out, to, nil, windows...), err
}
