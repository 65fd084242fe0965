package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

// A conformer gives the batches of one file the wanted columns of the table, in the table's types.
type conformer struct {
	ctx    context.Context
	schema *arrow.Schema
	// constants has one row for each column that the file lacks, and nil for the others, which it reads in order.
	constants []arrow.Array
}

// conformedRows is the most in a batch that had to be changed.
const conformedRows = 1 << 16

// emit passes on a file's columns as they are if it can. Otherwise it cuts them, since what it adds takes memory.
func (c *conformer) emit(read []arrow.Array, rows int, emit func(arrow.RecordBatch) error) error {
	columns, rowBytes := slices.Clone(c.constants), 0
	for i := range columns {
		if columns[i] == nil {
			columns[i], read = read[0], read[1:]
		}
		if to := c.schema.Field(i).Type; c.constants[i] != nil || !arrow.TypeEqual(columns[i].DataType(), to) {
			rowBytes += bytesAdded(columns[i], to, c.constants[i] != nil)
		}
	}
	if rowBytes == 0 {
		return emit(array.NewRecordBatch(c.schema, columns, int64(rows)))
	}
	step := min(rows, conformedRows, max(1, scan.BatchBytes/rowBytes))
	var repeats []arrow.Array
	defer data.ReleaseAll(&repeats)
	for i, constant := range c.constants {
		if constant != nil {
			var err error
			if columns[i], err = repeated(c.ctx, constant, step); err != nil {
				return err
			}
			repeats = append(repeats, columns[i])
		}
	}
	for start := 0; start < rows; start += step {
		batch, err := c.slice(columns, int64(start), int64(min(step, rows-start)))
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conformer) slice(columns []arrow.Array, start, rows int64) (arrow.RecordBatch, error) {
	var conformed []arrow.Array
	defer data.ReleaseAll(&conformed)
	for i, column := range columns {
		from, field := start, c.schema.Field(i)
		if c.constants[i] != nil {
			from = 0
		}
		part := array.NewSlice(column, from, from+rows)
		widePart, err := widened(c.ctx, part, field.Type)
		if part.Release(); err != nil {
			return nil, fmt.Errorf("column %q is %s, and does not fit %s, which it needs for the other files: %w", field.Name, column.DataType(), field.Type, err)
		}
		conformed = append(conformed, widePart)
	}
	return array.NewRecordBatch(c.schema, conformed, rows), nil
}

// bytesAdded estimates the memory that a row takes when it is repeated or cast.
func bytesAdded(column arrow.Array, to arrow.DataType, isRepeated bool) int {
	bytes := 8
	if fixed, ok := data.StorageOf(to).(*arrow.FixedSizeListType); ok {
		bytes *= max(1, int(fixed.Len()))
	}
	switch encoded := column.(type) {
	case *array.Dictionary:
		column, isRepeated = encoded.Dictionary(), to.ID() != arrow.DICTIONARY
	case *array.RunEndEncoded:
		column, isRepeated = encoded.Values(), true
	}
	longest := 0
	if values, ok := column.(interface{ ValueLen(int) int }); ok && isRepeated {
		for row := range column.Len() {
			longest = max(longest, values.ValueLen(row))
		}
	}
	return bytes + longest
}

// repeated returns an array's first row, many times.
func repeated(ctx context.Context, value arrow.Array, rows int) (arrow.Array, error) {
	return volley.Take(ctx, value, data.ArrayOver(arrow.PrimitiveTypes.Uint8, make([]uint8, rows)))
}

// widened is a cast in which a struct may gain fields, which are null.
func widened(ctx context.Context, column arrow.Array, to arrow.DataType) (arrow.Array, error) {
	if arrow.TypeEqual(column.DataType(), to) {
		column.Retain()
		return column, nil
	}
	filled := withFieldsOf(to, column.Data())
	defer filled.Release()
	column = array.MakeFromData(filled)
	defer column.Release()
	return cast(ctx, column, to)
}

// withFieldsOf adds to each struct in d, as columns of type null, the fields that it has only in another type.
func withFieldsOf(to arrow.DataType, d arrow.ArrayData) arrow.ArrayData {
	from, target, ok := both[arrow.NestedType](d.DataType(), to)
	if _, isList := from.(arrow.ListLikeType); !ok || !isList && from.ID() != arrow.STRUCT {
		d.Retain()
		return d
	}
	fields, wanted := from.Fields(), target.Fields()
	var children []arrow.ArrayData
	defer data.ReleaseAll(&children)
	named, isStruct := from.(*arrow.StructType)
	if from.ID() == arrow.MAP { // whose entries match by place
		entries := fields[0].Type.(*arrow.StructType)
		key, item := entries.Field(0), entries.Field(1)
		key.Type, item.Type = target.(*arrow.MapType).KeyType(), target.(*arrow.MapType).ItemType()
		wanted[0].Type = arrow.StructOf(key, item)
	}
	for i, child := range d.Children() {
		place := 0
		if isStruct {
			place, _ = target.(*arrow.StructType).FieldIdx(fields[i].Name)
		}
		children = append(children, withFieldsOf(wanted[place].Type, child))
		fields[i].Type = children[i].DataType()
	}
	for _, field := range wanted {
		if isStruct && named.FieldIndices(field.Name) == nil {
			fields = append(fields, arrow.Field{Name: field.Name, Type: arrow.Null, Nullable: true})
			children = append(children, array.NewNull(d.Offset()+d.Len()).Data())
		}
	}
	return array.NewData(data.WithChildren(from, fields), d.Len(), d.Buffers(), children, d.NullN(), d.Offset())
}
