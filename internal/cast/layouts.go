package cast

import (
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// planLayouts casts between the layouts of strings and binary values. Contents are
// shared where the target can point into them.
func planLayouts(from, to arrow.DataType) Plan {
	if fixed, ok := to.(*arrow.FixedSizeBinaryType); ok {
		return ByRows(to, to, func(dst, src []byte, _ bool) types.Problem {
			if copy(dst, src); len(src) != fixed.ByteWidth {
				return "does not have the length of"
			}
			return types.Converts
		})
	}
	isFixed := from.ID() == arrow.FIXED_SIZE_BINARY
	sameLayout := !isFixed && types.IsView(from) == types.IsView(to) && data.OffsetWidth(from) == data.OffsetWidth(to)
	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (_ arrow.ArrayData, err error) {
		out, nullified := exec.Output{Rows: col.Rows}, false
		if types.IsUTF8(to) && !types.IsUTF8(from) {
			if nullified, err = checkUTF8(c, &out, col, to, options); err != nil {
				return nil, err
			}
		}
		if sameLayout && !nullified {
			return relabel(to).run(c, col, options)
		}
		if out.ValidBuffer == nil {
			c.RowValidity(&out, col, exec.CastOptions{})
		}
		switch {
		case types.IsView(to) && !types.IsView(from):
			return c.ToViews(&out, col, to)
		case types.IsView(to):
			ch := &col.Chunks[0]
			out.ValuesBuffer = c.Window(ch.Data.Buffers()[1], ch.Offset*exec.ViewBytes, ch.Rows*exec.ViewBytes)
			return c.Assemble(&out, to, nil, ch.Data.Buffers()[2:]...), nil
		case !isFixed && !types.IsView(from) && !nullified && convertOffsets(c, &out, col, data.OffsetWidth(to)):
			return c.Assemble(&out, to, nil, col.Chunks[0].Data.Buffers()[2]), nil
		case data.OffsetWidth(to) == 4:
			return toOffsets[int32](c, &out, col, to)
		}
		return toOffsets[int64](c, &out, col, to)
	}}
}

// convertOffsets gives out a column's offsets in another width, if they fit it.
func convertOffsets(c *exec.Context, out *exec.Output, col *exec.Column, width int) bool {
	from := types.SignedKind(data.OffsetWidth(col.Type))
	offsets, ok := c.OrderedOffsets(&col.Chunks[0], from)
	if !ok || width == 4 && types.LoadNumber(from, offsets, col.Rows).Integer.Lo > math.MaxInt32 {
		return false
	}
	converted, err := c.NewOffsets(col.Rows, width)
	if err == nil {
		source := c.AsColumn(&exec.Output{Rows: col.Rows + 1, Values: offsets}, types.OfKind[from])
		err = c.RunCast(converted.Values, nil, source, exec.ConversionTo(source.Info, types.OfKind[types.SignedKind(width)], exec.CastOptions{}))
	}
	out.ValuesBuffer = converted.ValuesBuffer
	return err == nil
}

// checkUTF8 prepares out's validity, and reports whether it made any row null.
func checkUTF8(c *exec.Context, out *exec.Output, col *exec.Column, to arrow.DataType, options exec.CastOptions) (nullified bool, err error) {
	c.RowValidity(out, col, options)
	err = c.EachMorsel(col.Rows, func(c *exec.Context, _, start, end int) error {
		return c.EachRows(col, start, end, func(first int, rows [][]byte) error {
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
	return options.NullOnError && c.CountBits(exec.Bitmap{Bytes: out.Valid}, col.Rows) < c.CountValid(col), err
}

func toOffsets[O kernels.Offset](c *exec.Context, out *exec.Output, col *exec.Column, to arrow.DataType) (arrow.ArrayData, error) {
	if out.Valid != nil && len(col.Chunks) == 1 { // which has the rows that were made null
		ch := &col.Chunks[0]
		defer func(valid exec.Bitmap) { ch.Valid = valid }(ch.Valid)
		ch.Valid = exec.Bitmap{Bytes: out.Valid}
	}
	sizes := make([]float64, exec.MorselCount(col.Rows))
	if err := c.EachMorsel(col.Rows, func(c *exec.Context, morsel, start, end int) error {
		return c.EachRows(col, start, end, func(_ int, rows [][]byte) error {
			var size int64
			for _, src := range rows {
				size += int64(len(src))
			}
			sizes[morsel] += float64(size)
			return nil
		})
	}); err != nil {
		return nil, err
	}
	bases, err := exec.PlaceMorsels(to, sizes)
	if err != nil {
		return nil, err
	}
	offsets, err := c.NewOffsets(col.Rows, types.SizeOf[O]())
	if err != nil {
		return nil, err
	}
	contents, ends := c.Allocate(bases[len(sizes)]), view.As[O](offsets.Values)[1:]
	err = c.EachMorsel(col.Rows, func(c *exec.Context, morsel, start, end int) error {
		dst, at := contents.Bytes()[:bases[morsel+1]], bases[morsel]
		return c.EachRows(col, start, end, func(first int, rows [][]byte) error {
			at = kernels.JoinTexts(dst, at, ends[first:], rows)
			return nil
		})
	})
	out.Values, out.ValuesBuffer = offsets.Values, offsets.ValuesBuffer
	return c.Assemble(out, to, nil, contents), err
}
