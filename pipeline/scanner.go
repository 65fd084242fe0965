package pipeline

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/scan"
)

// A Scanner is a source that can leave out what a pipeline does not need, as those of
// package source do. It is scanned once for each run.
//
// If it also has a method Doubt(column int) error, that says why a column of text may
// have been meant as numbers or dates. Comparing such a column's order is then an error.
type Scanner interface {
	volley.Data
	Schema() *arrow.Schema
	// Scan returns batches that have exactly the requested columns. The run asks for the
	// reader's Err again when it has finished with them all.
	Scan(ctx context.Context, request Scan) (array.RecordReader, error)
}

// Scan says what a run needs: its Columns, by number, and if MayMatch is not nil, only the
// parts of the table for whose [Bounds] that returns true.
type Scan = scan.Request

// Bounds are what is known of a column in a part of a table: NoNulls, AllNull, and a Range
// of two rows, at or below and at or above every value that is not null or NaN. With
// MayBeEmpty, empty text may be outside it too.
type Bounds = scan.Bounds
