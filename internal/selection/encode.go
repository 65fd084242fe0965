package selection

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/view"
)

// distinct returns each different value once, in order of first appearance, and each
// row's index among them. Values differ if their bytes do, and null is one value.
func distinct(c *exec.Context, d arrow.ArrayData) (values arrow.ArrayData, codes []int64, err error) {
	col, err := c.Reopen(d, nil)
	if err != nil {
		return nil, nil, err
	}
	return NumberValues(c, col, true)
}

// NumberValues is distinct; without withNull, null rows get index 0 and no value.
func NumberValues(c *exec.Context, col *exec.Column, withNull bool) (values arrow.ArrayData, codes []int64, err error) {
	codes = view.As[int64](c.Temporary(8 * col.Rows))
	seen, nullCode := map[string]int64{}, int64(-1)
	var firsts []int64
	for morsel := range exec.MorselCount(col.Rows) {
		start, end := exec.MorselRange(morsel, col.Rows)
		mark := c.Used
		err := c.EachRows(col, start, end, func(first int, rows [][]byte) error {
			for i, value := range rows {
				code, known := seen[string(value)]
				if value == nil {
					code, known = max(nullCode, 0), nullCode >= 0 || !withNull
				}
				if !known {
					if code, firsts = int64(len(firsts)), append(firsts, int64(first+i)); value == nil {
						nullCode = code
					} else {
						seen[string(value)] = code
					}
				}
				codes[first+i] = code
			}
			return c.Ctx.Err()
		})
		if c.Used = mark; err != nil {
			return nil, nil, err
		}
	}
	values, err = TakeRows(c, col, c.Int64Column(firsts))
	return values, codes, err
}

// Encoded returns a dictionary array from an output of int64 indices.
func Encoded(c *exec.Context, indices *exec.Output, dtype arrow.DataType, dictionary arrow.ArrayData) (arrow.ArrayData, error) {
	indexType := data.StorageOf(dtype).(*arrow.DictionaryType).IndexType
	out, err := c.Narrowed(indices, indexType)
	if err != nil && c.Ctx.Err() == nil {
		err = fmt.Errorf("%w: a dictionary of %d values overflows its %s indices", arrow.ErrInvalid, dictionary.Len(), indexType)
	}
	if err != nil {
		return nil, err
	}
	return c.WithDictionary(out, dtype, dictionary), nil
}
