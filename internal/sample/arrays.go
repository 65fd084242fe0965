package sample

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Must returns the result of a step that a test relies on, and panics if that failed.
func Must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// ErrorOf drops the result of a step that should fail.
func ErrorOf(_ any, err error) error { return err }

// FromJSON returns an array in collected memory, which needs no release.
func FromJSON(dtype arrow.DataType, rows string) arrow.Array {
	result, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(rows))
	return Must(result, err)
}
