// Package csvfile reads delimited text. A file is cut into chunks of whole records,
// which are split into cells and converted in parallel.
package csvfile

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
)

// Options settle what a CSV file leaves open. With the zero value, what is not plain
// from the file is an error. That names the flag of `volley query`, which each field's comment gives.
type Options struct {
	// Encoding (--encoding) names that of the text, as the web does: windows-1252, shift_jis and so
	// on. It is UTF-8 if this is empty. A byte-order mark overrides it.
	Encoding string
	// Delimiter (--delimiter) is found among , ; tab and | if it is zero.
	Delimiter byte
	// HeaderLine (--header-line), from 1, is the line that has the names. Those above it are skipped.
	HeaderLine int
	// NoHeader (--no-header) says that that line is data. The columns are then c1, c2 and so on.
	NoHeader bool
	// FooterLines (--footer-lines), unless it is nil, is how many lines to skip at the end.
	FooterLines *int
	// KeepEmptyRows (--keep-empty-rows) reads a row of bare delimiters as nulls, in place of skipping it.
	KeepEmptyRows bool
	// Types (--type) gives the types of columns, by name, in place of inferring them.
	Types map[string]arrow.DataType
	// Nulls (--null), unless it is nil, are the cells that are null in any column. Otherwise NA, N/A, n/a,
	// #N/A, NULL and null are, except in a column of text. An empty cell always is.
	Nulls []string
	// DecimalComma (--decimal-comma) reads 1,5 as one and a half.
	DecimalComma bool
	// Thousands (--thousands) is dropped from numbers. A space stands for every kind of space.
	Thousands string
	// DateLayout (--date-layout) is another form of dates or timestamps, as package time writes layouts.
	DateLayout string

	// InferAllRows, unless it is nil, is asked of each column whether its type must suit
	// every row, which takes a pass over the files. The others' suits the first
	// megabyte of each, and reading them fails with a [TypeError] if a later cell does not fit.
	InferAllRows func(name string) bool
}

var defaultNulls = []string{"NA", "N/A", "n/a", "#N/A", "NULL", "null"}

// MaxFooterLines is the most that FooterLines can be.
const MaxFooterLines = 100

// Check returns an error for options that no file could suit.
func (o *Options) Check() error {
	switch {
	case o.Delimiter > 127 || strings.IndexByte("\"\r\n", o.Delimiter) >= 0:
		return data.Invalid("--delimiter: %q cannot separate fields", o.Delimiter)
	case o.HeaderLine < 0:
		return data.Invalid("--header-line: lines count from 1")
	case o.FooterLines != nil && (*o.FooterLines < 0 || *o.FooterLines > MaxFooterLines):
		return data.Invalid("--footer-lines must be from 0 to %d", MaxFooterLines)
	case o.Thousands == "," && o.DecimalComma, o.Thousands == "." && !o.DecimalComma, strings.ContainsAny(o.Thousands, "0123456789+-eE"):
		return data.Invalid("--thousands: %q is a part of numbers; a point needs --decimal-comma", o.Thousands)
	}
	for name, dtype := range o.Types {
		if !volley.CanCast(arrow.BinaryTypes.String, dtype) {
			return data.Invalid("--type: the text of %q cannot be read as %v", name, dtype)
		}
	}
	_, err := o.encoding()
	return err
}
