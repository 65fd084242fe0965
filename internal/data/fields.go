package data

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
)

// FieldsOf describes a record batch or a table.
func FieldsOf(source Data) (schema *arrow.Schema, rows int, columnAt func(int) Column, err error) {
	var count int
	if IsNil(source) {
		return nil, 0, nil, fmt.Errorf("%w: the data is nil", arrow.ErrType)
	}
	switch source := source.(type) {
	case arrow.RecordBatch:
		schema, rows, count = source.Schema(), int(source.NumRows()), int(source.NumCols())
		columnAt = func(i int) Column { return source.Column(i) }
	case arrow.Table:
		schema, rows, count = source.Schema(), int(source.NumRows()), int(source.NumCols())
		columnAt = func(i int) Column { return source.Column(i) }
	default:
		return nil, 0, nil, fmt.Errorf("%w: %T is not a record batch or a table", arrow.ErrType, source)
	}
	if count != schema.NumFields() {
		return nil, 0, nil, fmt.Errorf("%w: there are %d columns for %d fields", arrow.ErrInvalid, count, schema.NumFields())
	}
	return schema, rows, columnAt, nil
}

// EachField visits the columns of a record batch or a table, and names the column in any error.
func EachField(source Data, visit func(col Column, rows int) error) (schema *arrow.Schema, rows int, err error) {
	schema, rows, columnAt, err := FieldsOf(source)
	if err != nil {
		return nil, 0, err
	}
	for i := range schema.NumFields() {
		if err := visit(columnAt(i), rows); err != nil {
			return nil, 0, InColumn(schema.Field(i).Name, err)
		}
	}
	return schema, rows, nil
}

// InColumn wraps an error with the name of the column that it is about.
func InColumn(name string, err error) error { return fmt.Errorf("column %q: %w", name, err) }
