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

// checkOffsets refuses a result whose offsets, of the given width, cannot count its contents.
func checkOffsets(dtype arrow.DataType, total float64, width int) error {
	const wordBits = 32 << (^uint(0) >> 63)
	if total < float64(uint64(1)<<min(8*width-1, wordBits-1, 47)) {
		return nil
	}
	advice := map[arrow.Type]string{
		arrow.STRING: "; use large_utf8", arrow.BINARY: "; use large_binary", arrow.LIST: "; use large_list", arrow.LIST_VIEW: "; use large_list_view",
	}[dtype.ID()]
	return fmt.Errorf("%w: the result needs an offset of %.0f, which overflows %s%s", arrow.ErrInvalid, total, dtype, advice)
}
