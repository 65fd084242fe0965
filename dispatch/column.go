package dispatch

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
)

// A column is a checked operand. One that the caller keeps on a GPU has no Chunks.
type column struct {
	data.Host
	typeInfo
	device  *device.Array // the caller's, or a copy uploaded for this call
	locator locator       // set by a take from several chunks
}

type chunk = data.Chunk

func (c *call) newColumn() *column {
	if c.opened == len(c.columns) {
		c.columns = append(c.columns, new(column))
	}
	c.opened++
	return c.columns[c.opened-1]
}

func (col *column) setType(dtype arrow.DataType) {
	col.SetType(dtype)
	col.typeInfo = infoOf(dtype)
}

// open checks a caller's column and describes it.
func (c *call) open(source data.Column) (*column, error) {
	col := c.newColumn()
	if resident, ok := source.(*gpu.Array); ok && resident != nil {
		return col, c.openResident(col, (*device.Array)(resident))
	}
	return col, col.openHost(source)
}

func (col *column) openHost(source data.Column) error {
	err := col.Open(source)
	if err == nil {
		col.typeInfo = infoOf(col.Type)
	}
	return err
}

func (c *call) openResident(col *column, a *device.Array) error {
	if err := a.Check(); err != nil {
		return err
	}
	if c.device != nil && c.device != a.Device() {
		return fmt.Errorf("%w: the operands are on different GPUs", arrow.ErrInvalid)
	}
	col.setType(a.DataType())
	c.device, col.device, col.Rows, col.Nullable = a.Device(), a, a.Len(), a.Nullable()
	return nil
}

func unsupported(dtype arrow.DataType) error {
	if infoOf(dtype).class == classOther {
		return fmt.Errorf("%w: columns of type %s", arrow.ErrNotImplemented, dtype)
	}
	return fmt.Errorf("%w: not defined for %s", arrow.ErrType, dtype)
}
