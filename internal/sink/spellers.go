package sink

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/volley/volley"
)

// A speller appends a row of an array as text, or appends nothing and reports that it is null.
type speller func(dst []byte, row int) (_ []byte, isNull bool, _ error)

// A spelling makes the spellers of one batch. They work a row at a time, so that
// memory follows the longest row, however often a dictionary or a run repeats a value.
type spelling struct {
	ctx context.Context
	// forPrograms gives a whole float its .0, and leaves a duration without its unit.
	forPrograms bool
	windows     []*window
}

func (s *spelling) release() {
	for _, w := range s.windows {
		w.release()
	}
}

// unlessNull returns a speller that is given only the valid rows of a.
func unlessNull(a arrow.Array, spell func(dst []byte, row int) ([]byte, error)) speller {
	return func(dst []byte, row int) (_ []byte, isNull bool, err error) {
		if isNull = a.IsNull(row); !isNull {
			dst, err = spell(dst, row)
		}
		return dst, isNull, err
	}
}

// spelledBy is unlessNull for values that always have a spelling.
func spelledBy[T any](a arrow.Array, value func(int) T, spell func([]byte, T) []byte) speller {
	return unlessNull(a, func(dst []byte, row int) ([]byte, error) { return spell(dst, value(row)), nil })
}

func (s *spelling) of(column arrow.Array) speller {
	switch a := column.(type) {
	case *array.Null:
		return func(dst []byte, _ int) ([]byte, bool, error) { return dst, true, nil }
	case array.ExtensionArray:
		return s.ofExtension(a)
	case *array.Dictionary:
		values := s.of(a.Dictionary())
		return func(dst []byte, row int) ([]byte, bool, error) {
			if a.Indices().IsNull(row) {
				return dst, true, nil
			}
			return values(dst, a.GetValueIndex(row))
		}
	case *array.RunEndEncoded:
		values := s.of(a.Values())
		return func(dst []byte, row int) ([]byte, bool, error) { return values(dst, a.GetPhysicalIndex(row)) }
	case array.ListLike:
		return s.ofList(a)
	case *array.Struct:
		return s.ofStruct(a)
	case array.Union:
		return s.ofUnion(a)
	case interface{ Value(int) string }:
		return spelledBy(column, a.Value, func(dst []byte, v string) []byte { return append(dst, v...) })
	case interface{ Value(int) []byte }:
		return spelledBy(column, a.Value, base64.StdEncoding.AppendEncode)
	case *array.MonthDayNanoInterval:
		return spelledBy(a, a.Value, appendInterval)
	case *array.MonthInterval:
		return spelledBy(a, a.Value, func(dst []byte, v arrow.MonthInterval) []byte {
			return appendInterval(dst, arrow.MonthDayNanoInterval{Months: int32(v)})
		})
	case *array.DayTimeInterval:
		return spelledBy(a, a.Value, func(dst []byte, v arrow.DayTimeInterval) []byte {
			return appendInterval(dst, arrow.MonthDayNanoInterval{Days: v.Days, Nanoseconds: int64(v.Milliseconds) * 1e6})
		})
	}
	return s.ofCast(column)
}

// appendInterval writes such as 1 month 2 days 3.5 seconds, which SQL engines read.
func appendInterval(dst []byte, v arrow.MonthDayNanoInterval) []byte {
	seconds := strconv.AppendInt(nil, v.Nanoseconds/1e9, 10)
	if fraction := v.Nanoseconds % 1e9; fraction != 0 {
		if seconds = bytes.TrimRight(fmt.Appendf(seconds, ".%09d", max(fraction, -fraction)), "0"); fraction < 0 && seconds[0] != '-' {
			seconds = slices.Insert(seconds, 0, '-')
		}
	}
	start := len(dst)
	for _, part := range [][2]string{{strconv.Itoa(int(v.Months)), "month"}, {strconv.Itoa(int(v.Days)), "day"}, {string(seconds), "second"}} {
		switch count, unit := part[0], part[1]; {
		case count == "1" || count == "-1":
			dst = fmt.Appendf(dst, "%s %s ", count, unit)
		case count != "0" || unit == "second" && len(dst) == start:
			dst = fmt.Appendf(dst, "%s %ss ", count, unit)
		}
	}
	return dst[:len(dst)-1]
}

func (s *spelling) ofExtension(a array.ExtensionArray) speller {
	switch a := a.(type) {
	case *extensions.UUIDArray:
		return spelledBy(a, a.ValueStr, func(dst []byte, v string) []byte { return append(dst, v...) })
	case *extensions.Bool8Array:
		return spelledBy(a, a.Value, strconv.AppendBool)
	case *extensions.VariantArray:
		return unlessNull(a, func(dst []byte, row int) ([]byte, error) {
			value, err := a.Value(row)
			if err != nil {
				return dst, err
			}
			encoded, err := json.Marshal(value)
			return append(dst, encoded...), err
		})
	}
	return s.of(a.Storage())
}

// ofCast writes a value as Cast does.
func (s *spelling) ofCast(a arrow.Array) speller {
	w, unit := &window{spelling: s, values: a}, ""
	s.windows = append(s.windows, w)
	if duration, ok := a.DataType().(*arrow.DurationType); ok && !s.forPrograms {
		unit = duration.Unit.String()
	}
	marksFloats := s.forPrograms && mannerOf(a.DataType()) == asFloat
	hasNulls := a.NullN() != 0
	return func(dst []byte, row int) ([]byte, bool, error) {
		if hasNulls && a.IsNull(row) {
			return dst, true, nil
		}
		if row < w.start || row >= w.end {
			if err := w.moveTo(row); err != nil {
				return dst, false, err
			}
		}
		spelled := w.bytes[w.offsets[row-w.start]:w.offsets[row-w.start+1]]
		switch dst = append(dst, spelled...); {
		case len(spelled) == 0:
			return dst, false, fmt.Errorf("%w: a value is outside the range of %s that text can show; cast the column to int64 to see it", arrow.ErrInvalid, a.DataType())
		case marksFloats && isWhole(spelled):
			dst = append(dst, ".0"...)
		case unit != "":
			dst = append(dst, unit...)
		}
		return dst, false, nil
	}
}

func isWhole(float []byte) bool {
	for i := len(float) - 1; i > 0; i-- {
		if float[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// A window holds some neighbouring rows of an array of fixed width, cast to text.
type window struct {
	*spelling
	values     arrow.Array
	spelled    *array.LargeString
	offsets    []int64
	bytes      []byte
	start, end int
	jumps      int
}

func (w *window) release() {
	if w.spelled != nil {
		w.spelled.Release()
	}
}

// moveTo takes many rows while they are read in order, and few if not. Once such jumps have cost as much, it takes all.
func (w *window) moveTo(row int) error {
	const fewestRows, mostRows, mostInAll = 16, 1 << 14, 1 << 20
	size := min(max(mostInAll/len(w.windows), fewestRows), mostRows)
	if last := w.end - w.start; last > 0 && (row < w.end || row > w.end+last) {
		size, w.jumps = fewestRows, w.jumps+1
	} else if last > 0 {
		size = min(size, 2*last)
	}
	if w.values.Len() <= max(size, w.jumps*fewestRows) {
		row, size = 0, w.values.Len()
	}
	end := min(row+size, w.values.Len())
	slice := array.NewSlice(w.values, int64(row), int64(end))
	defer slice.Release()
	// Rows that are never asked for, as under a null list, may hold anything. One that fails has no text.
	cast, err := volley.Cast(w.ctx, slice, arrow.BinaryTypes.LargeString, volley.NullOnError())
	if err != nil {
		return err
	}
	w.release()
	w.spelled, w.start, w.end = cast.(*array.LargeString), row, end
	w.offsets, w.bytes = w.spelled.ValueOffsets(), w.spelled.ValueBytes()
	return nil
}
