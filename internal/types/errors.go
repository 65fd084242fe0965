package types

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
)

// A RowError is an error about one row.
type RowError struct {
	Sentinel error
	Row      int
	Text     string
}

func (f *RowError) Error() string { return fmt.Sprintf("%v: row %d: %s", f.Sentinel, f.Row, f.Text) }

func (f *RowError) Unwrap() error { return f.Sentinel }

func ErrorAt(row int, format string, args ...any) error {
	return &RowError{arrow.ErrInvalid, row, fmt.Sprintf(format, args...)}
}

// MoveError renumbers the row of an error from a chunk or a child, to the caller's row.
func MoveError(err error, to func(row int) int) error {
	if fault, ok := errors.AsType[*RowError](err); ok {
		fault.Row = to(fault.Row)
	}
	return err
}

func Unsupported(dtype arrow.DataType) error {
	if InfoOf(dtype).Family == Other {
		return fmt.Errorf("%w: columns of type %s", arrow.ErrNotImplemented, dtype)
	}
	return fmt.Errorf("%w: not defined for %s", arrow.ErrType, dtype)
}

// A Problem is why a value does not convert. It reads between the value and the target type.
type Problem string

// The problems.
const (
	Converts   Problem = ""
	OutOfRange Problem = "is out of range for"
	Inexact    Problem = "cannot be held exactly by"
	Unparsable Problem = "does not parse as"
)
