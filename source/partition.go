package source

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels/text"
	"github.com/volley/volley/pipeline"
)

// A partition is the name of a folder such as year=2024, which gives every row below it that value.
type partition struct{ key, value string }

// hiveNull is the value that stands for null in any column.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

func partitionOf(folder string) (p partition, ok bool) {
	key, value, ok := strings.Cut(folder, "=")
	return partition{unescaped(key), unescaped(value)}, ok && key != "" && utf8.ValidString(folder)
}

// unescaped leaves a name such as 100% as it is.
func unescaped(name string) string {
	if plain, err := url.PathUnescape(name); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return name
}

// partitionsAbove returns those that directly hold a path, as it is written.
func partitionsAbove(path string) []partition {
	folder := filepath.Dir(filepath.Clean(path))
	if own, ok := partitionOf(filepath.Base(folder)); ok {
		return append(partitionsAbove(folder), own)
	}
	return nil
}

// A partitionColumn has one row for each listed file. Its arrays are in ordinary memory, and are never released.
type partitionColumn struct {
	name              string
	spellings, values arrow.Array
}

// partitionColumnsOf finds each column's type from the names alone, unless it is given.
func partitionColumnsOf(files []*file, given map[string]arrow.DataType) (columns []partitionColumn, err error) {
	spelled := map[string][]string{}
	for row, f := range files {
		for _, p := range f.folders {
			if spelled[p.key] == nil {
				columns, spelled[p.key] = append(columns, partitionColumn{name: p.key}), slices.Repeat([]string{hiveNull}, len(files))
			}
			if outer := spelled[p.key][row]; outer != hiveNull && outer != p.value {
				return nil, f.wrap(data.Invalid("its folders give %q two values, %q and %q", p.key, outer, p.value))
			}
			spelled[p.key][row] = p.value
		}
	}
	for i := range columns {
		c := &columns[i]
		dtype := given[c.name]
		if dtype == nil {
			dtype = partitionType(spelled[c.name])
		}
		spellings := array.NewStringBuilder(memory.DefaultAllocator)
		for _, value := range spelled[c.name] {
			if value == hiveNull || !types.IsStrings(dtype) && isNullWord(value) {
				spellings.AppendNull()
			} else {
				spellings.Append(value)
			}
		}
		c.spellings = spellings.NewArray()
		if c.values, err = cast(context.Background(), c.spellings, dtype); err != nil {
			return nil, fmt.Errorf("the folders named %s=: %w", c.name, err)
		}
	}
	return columns, nil
}

// isNullWord reports what other writers than Hive put for null, which in a column of text is text.
func isNullWord(value string) bool { return value == "" || value == "NULL" || value == "null" }

// partitionType returns the type that gives back every value, or else text.
func partitionType(values []string) arrow.DataType {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	typed := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == hiveNull || isNullWord(value) })
	all := func(suits func(string) bool) bool {
		return !slices.ContainsFunc(typed, func(value string) bool { return !suits(value) })
	}
	isInstant := func(hasOffset bool) func(string) bool {
		return func(value string) bool {
			t, ok := text.ParseTimestamp([]byte(value))
			return ok && !t.Truncated && t.Nanoseconds%1000 == 0 && t.HasOffset == hasOffset
		}
	}
	switch {
	case len(values) == 1 && values[0] == hiveNull:
		return arrow.Null
	case len(typed) == 0:
	case all(func(value string) bool {
		n, err := strconv.ParseInt(value, 10, 64)
		plain := strconv.FormatInt(n, 10)
		isCalendarField := len(value) == 2 && value[0] == '0' && !slices.Contains(typed, plain) // as in month=07
		return err == nil && (value == plain || isCalendarField)
	}):
		return arrow.PrimitiveTypes.Int64
	case all(isPrintedFloat):
		return arrow.PrimitiveTypes.Float64
	case all(func(value string) bool { return strings.EqualFold(value, "true") || strings.EqualFold(value, "false") }):
		return arrow.FixedWidthTypes.Boolean
	case all(func(value string) bool { return len(value) == len("2006-01-02") && isInstant(false)(value) }):
		return arrow.FixedWidthTypes.Date32
	case all(isInstant(false)):
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case all(isInstant(true)):
		return arrow.FixedWidthTypes.Timestamp_us
	}
	return arrow.BinaryTypes.String
}

// isPrintedFloat reports the fewest digits that give a float, as in 1.5, 2.0 and 1.0E-7, but not 1.10 or 5e3.
func isPrintedFloat(value string) bool {
	n, err := strconv.ParseFloat(value, 64)
	digits, exponent, isScientific := strings.Cut(strings.ToLower(value), "e")
	shortest, isNumber := strconv.FormatFloat(n, 'f', -1, 64), math.Abs(n) <= 1<<53
	if isScientific {
		shortest, _, _ = strings.Cut(strconv.FormatFloat(n, 'e', -1, 64), "e")
		isNumber = strings.Contains(digits, ".") || strings.ContainsAny(exponent, "+-")
	}
	return err == nil && isNumber && shortest == strings.TrimSuffix(digits, ".0")
}

// notRuledOut returns the files that pass each part of the filters that needs only their folders' names.
// A part that fails, on any of them, rules out nothing: the run will say why if it matters.
func notRuledOut(files []*file, columns []partitionColumn, filters []pipeline.Expr) []*file {
	if len(columns) == 0 {
		return slices.Clone(files)
	}
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, c := range columns {
		fields[i], arrays[i] = arrow.Field{Name: c.name, Type: c.values.DataType(), Nullable: true}, c.values
	}
	names := pipeline.From(array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(len(files))))
	kept := slices.Clone(files)
	for _, filter := range filters {
		for _, part := range filter.Conjuncts() {
			answers, err := names.Select(part).Collect(context.Background())
			if err != nil || !arrow.TypeEqual(answers.Column(0).DataType(), arrow.FixedWidthTypes.Boolean) {
				continue
			}
			rest := kept
			for _, chunk := range answers.Column(0).Data().Chunks() {
				for row := range chunk.Len() {
					if chunk.IsNull(row) || !chunk.(*array.Boolean).Value(row) {
						rest[row] = nil
					}
				}
				rest = rest[chunk.Len():]
			}
		}
	}
	return slices.DeleteFunc(kept, func(f *file) bool { return f == nil })
}

// cast fails where a value would change.
func cast(ctx context.Context, values arrow.Array, to arrow.DataType) (arrow.Array, error) {
	result, err := volley.Cast(ctx, values, to)
	if err != nil {
		return nil, err
	}
	return result.(arrow.Array), nil
}
