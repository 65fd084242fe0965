package dispatch

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
)

// A rowFault is an error about one row.
type rowFault struct {
	sentinel error
	row      int
	text     string
}

func (f *rowFault) Error() string { return fmt.Sprintf("%v: row %d: %s", f.sentinel, f.row, f.text) }

func (f *rowFault) Unwrap() error { return f.sentinel }

func faultAt(row int, format string, args ...any) error {
	return &rowFault{arrow.ErrInvalid, row, fmt.Sprintf(format, args...)}
}

// moveFault renumbers the row of an error from a chunk or a child, to the caller's row.
func moveFault(err error, to func(row int) int) error {
	if fault, ok := errors.AsType[*rowFault](err); ok {
		fault.row = to(fault.row)
	}
	return err
}

// A problem is why a value does not convert. It reads between the value and the target type.
type problem string

const (
	converts   problem = ""
	outOfRange problem = "is out of range for"
	inexact    problem = "cannot be held exactly by"
	unparsable problem = "does not parse as"
)

func unsupported(dtype arrow.DataType) error {
	if infoOf(dtype).class == classOther {
		return fmt.Errorf("%w: columns of type %s", arrow.ErrNotImplemented, dtype)
	}
	return fmt.Errorf("%w: not defined for %s", arrow.ErrType, dtype)
}
