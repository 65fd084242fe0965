// Package example turns the examples in the table of functions into calls, for the tests and
// benchmarks that cover every function.
package example

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/pipeline"
)

var columnText = regexp.MustCompile(`^([a-z][^"]*?) (\[.*\])$`)

// Parse reads an example's operand or result: a column as an arrow.Array, a number, bool or
// string as a Go value, and any other literal as a scalar. None needs releasing.
func Parse(text string) (any, error) {
	if parts := columnText.FindStringSubmatch(text); parts != nil {
		dtype, err := pipeline.ParseType(parts[1])
		if err != nil {
			return nil, err
		}
		col, _, err := array.FromJSON(memory.NewGoAllocator(), dtype, strings.NewReader(parts[2]))
		return col, err
	}
	if v, err := strconv.ParseInt(text, 10, 64); err == nil {
		return v, nil
	} else if v, err := strconv.ParseFloat(text, 64); err == nil {
		return v, nil
	} else if v, err := strconv.Unquote(text); err == nil {
		return v, nil
	} else if text == "true" || text == "false" {
		return text == "true", nil
	} else if text == "nil" {
		return scalar.ScalarNull, nil
	}
	oneRow := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.Null}}, nil), []arrow.Array{array.NewNull(1)}, 1)
	computed, err := pipeline.From(oneRow).Select(pipeline.Parse(text)).Collect(context.Background())
	if err != nil {
		return nil, err
	}
	return scalar.GetScalar(computed.Column(0).Data().Chunk(0), 0)
}

// Arguments returns an example's operands and settings.
func Arguments(e function.Example) (arguments []any, err error) {
	arguments = make([]any, len(e.Operands))
	for i, text := range e.Operands {
		if arguments[i], err = Parse(text); err != nil {
			return nil, fmt.Errorf("the operand %s: %w", text, err)
		}
	}
	return arguments, nil
}

// A Call is the types of columns that a function accepts, and settings to follow them.
type Call struct {
	Types    []arrow.DataType
	Settings []any
}

// Calls returns every combination of types that a function accepts, with the settings and the
// number of operands of each example that succeeds. Operands after the third repeat earlier types.
func Calls(f *function.Function, types []arrow.DataType) (calls []Call, err error) {
	seen := map[string]bool{}
	for _, e := range f.Examples {
		operands, err := f.Split(len(e.Operands))
		if err != nil || e.Err != "" || operands == 0 {
			continue
		}
		if shape := fmt.Sprint(operands, e.Operands[operands:]); !seen[shape] {
			seen[shape] = true
			arguments, err := Arguments(e)
			if err != nil {
				return nil, err
			}
			calls = appendAccepted(calls, f, Call{Settings: arguments[operands:]}, operands, types)
		}
	}
	return calls, nil
}

func appendAccepted(calls []Call, f *function.Function, start Call, operands int, types []arrow.DataType) []Call {
	if len(start.Types) == operands {
		var arguments []any
		for _, t := range start.Types {
			arguments = append(arguments, t)
		}
		if _, err := f.ResultType(append(arguments, start.Settings...)...); err != nil {
			return calls
		}
		return append(calls, start)
	}
	for _, t := range types {
		if len(start.Types) < 3 || slices.Contains(start.Types, t) {
			calls = appendAccepted(calls, f, Call{append(slices.Clip(start.Types), t), start.Settings}, operands, types)
		}
	}
	return calls
}
