package selection

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// encoding returns the stored values of one dictionary or run-end encoded chunk,
// and each row's index among them.
func encoding(c *exec.Context, col *exec.Column) (values, indices *exec.Column, err error) {
	if t, ok := col.Type.(*arrow.DictionaryType); ok {
		if col.Dictionary == nil {
			return nil, nil, data.Malformed(t, "it has no dictionary")
		}
		indices = c.NewColumnOf(t.IndexType)
		indices.Rows, indices.Nullable, indices.Chunks = col.Rows, col.Nullable, append(indices.Chunks, col.Chunks...)
		values, err = c.Reopen(col.Dictionary, nil)
		return values, indices, err
	}
	f, err := NewRunFinder(c, col, col.Type.(*arrow.RunEndEncodedType))
	if err != nil {
		return nil, nil, err
	}
	size, err := data.BytesFor(col.Rows, 8)
	if err != nil {
		return nil, nil, err
	}
	out := c.TemporaryOutput(col.Rows, size, false)
	for row, all := 0, view.As[int64](out.Values); row < col.Rows; {
		index, _, end, err := f.Find(c, row)
		if err != nil {
			return nil, nil, err
		}
		for ; row < end; row++ {
			all[row] = int64(index)
		}
	}
	return f.Values, c.AsColumn(&out, arrow.PrimitiveTypes.Int64), nil
}

// CheckedEncoding is encoding, with indices that are known to be in range.
func CheckedEncoding(c *exec.Context, col *exec.Column) (values, indices *exec.Column, err error) {
	if values, indices, err = encoding(c, col); err == nil {
		err = checkIndices(c, col, indices, values.Rows)
	}
	return values, indices, err
}

// UsedEncoding is CheckedEncoding for work on each value. Of a dictionary that is much
// longer than the chunk, as that of a slice may be, it returns only the values in use.
func UsedEncoding(c *exec.Context, col *exec.Column) (values, indices *exec.Column, err error) {
	const fewValues, valuesPerRow = 1024, 16
	if values, indices, err = CheckedEncoding(c, col); err != nil || values.Rows <= fewValues || values.Rows/valuesPerRow <= col.Rows {
		return values, indices, err
	}
	numbers, out, err := RowNumbers(c, Selector{Rows: col.Rows, Indices: indices})
	if err != nil {
		return nil, nil, err
	}
	used := slices.Compact(slices.Sorted(slices.Values(numbers)))
	for row, number := range numbers {
		place, _ := slices.BinarySearch(used, number)
		numbers[row] = int64(place)
	}
	values, err = c.Reopen(TakeRows(c, values, c.Int64Column(used)))
	return values, c.AsColumn(&out, arrow.PrimitiveTypes.Int64), err
}

// checkIndices checks the indices of an encoded column against the number of its values.
func checkIndices(c *exec.Context, encoded, indices *exec.Column, values int) error {
	err := RunTake(c, nil, nil, values, indices)
	if fault, ok := errors.AsType[*types.RowError](err); ok {
		return data.Malformed(encoded.Type, "%s", fault.Text)
	}
	return err
}
