package engine

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A run bounds its morsels, and how many it holds, by estimates of their bytes. The arrays
// are not checked yet, so an estimate may be wild, but it never reads outside a buffer.

// bytesOfType returns the width of a type, or a guess if it has none.
func bytesOfType(dtype arrow.DataType, guess int) int {
	if layout, width := data.LayoutOf(dtype); layout != data.LayoutOther {
		return width
	}
	return guess
}

func bytesPerRow(b program.Batch) (bytes float64) {
	for _, col := range b.Columns {
		bytes += bytesPerValue(col.(arrow.Array).Data())
	}
	return bytes
}

// bytesPerValue counts an encoded value as if it were decoded, since work on it may do that.
func bytesPerValue(d arrow.ArrayData) float64 {
	const longestEncoded = 32 << 10 // or one long value, which no row need have, would make morsels tiny
	if data.IsNil(d) || d.Len() <= 0 {
		return 0
	}
	if layout, width := data.LayoutOf(d.DataType()); layout != data.LayoutOther {
		return float64(width)
	}
	children := 0.0
	for _, child := range d.Children() {
		children += bytesPerValue(child)
	}
	switch t := data.StorageOf(d.DataType()).(type) {
	case *arrow.DictionaryType:
		return min(bytesPerValue(d.Dictionary()), longestEncoded)
	case *arrow.RunEndEncodedType:
		return min(children, longestEncoded)
	case *arrow.FixedSizeListType:
		return float64(t.Len()) * children
	case arrow.BinaryViewDataType:
		return bytesPerView(d)
	case arrow.BinaryDataType:
		return 4 + meanLength(d)
	case arrow.ListLikeType:
		return 4 + meanLength(d)*children
	}
	return children
}

// bufferOf returns one of an array's buffers from its first row on, or nil if it lacks so many values.
func bufferOf[T any](d arrow.ArrayData, index, count int) []T {
	if index >= len(d.Buffers()) || d.Buffers()[index] == nil {
		return nil
	}
	values := view.As[T](d.Buffers()[index].Bytes())
	if d.Offset() < 0 || d.Offset() > len(values)-count {
		return nil
	}
	return values[d.Offset():][:count]
}

// meanLength is that of texts or lists.
func meanLength(d arrow.ArrayData) float64 {
	if data.OffsetWidth(data.StorageOf(d.DataType())) == 4 {
		return meanLengthIn[int32](d)
	}
	return meanLengthIn[int64](d)
}

func meanLengthIn[O kernels.Offset](d arrow.ArrayData) float64 {
	if id := data.StorageOf(d.DataType()).ID(); id == arrow.LIST_VIEW || id == arrow.LARGE_LIST_VIEW {
		return sampledMean(d, bufferOf[O](d, 2, d.Len()), func(size O) float64 { return max(float64(size), 0) })
	}
	offsets := bufferOf[O](d, 1, d.Len()+1)
	if offsets == nil {
		return 0
	}
	return max(float64(offsets[d.Len()])-float64(offsets[0]), 0) / float64(d.Len())
}

func bytesPerView(d arrow.ArrayData) float64 {
	return 16 + sampledMean(d, bufferOf[kernels.View](d, 1, d.Len()), func(v kernels.View) float64 { return float64(v.Length) })
}

// sampledMean returns the mean size of some of the valid rows.
func sampledMean[T any](d arrow.ArrayData, rows []T, size func(T) float64) float64 {
	const samples = 64
	var valid data.Bitmap
	if len(rows) > 0 && d.Buffers()[0] != nil {
		valid = data.Bitmap{Bytes: d.Buffers()[0].Bytes(), Offset: d.Offset()}
	}
	total, count := 0.0, 0
	for row := 0; row < len(rows) && (valid.Absent() || valid.Covers(len(rows))); row += len(rows)/samples + 1 {
		if count++; valid.IsValid(row) {
			total += size(rows[row])
		}
	}
	return total / float64(max(count, 1))
}
