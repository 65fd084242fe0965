package csvfile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/kernels/text"
)

// A kind is what a cell looks like. A set of them is their union.
type kind uint16

const (
	kindInt     kind = 1 << iota
	kindLongInt      // up to 38 digits
	kindFloat
	kindBool
	kindDate
	kindTimestamp
	kindZoned
	kindNanoseconds // with one of those two
	kindTime
	kindText
)

// hasLeadingZero reports a code such as 007, which as a number would lose its zeros.
func hasLeadingZero(value []byte) bool { return len(value) > 1 && value[0] == '0' && value[1]-'0' < 10 }

func isBool(value []byte) bool {
	_, ok := text.ParseBool(value)
	return ok && len(value) > 1
}

func kindOf(value []byte) kind {
	if !hasLeadingZero(value) {
		if _, ok := text.ParseInt[int64](value); ok {
			return kindInt
		}
		if _, ok := text.ParseFloat[float64](value); ok {
			switch digits := bytes.TrimLeft(value, "+-"); {
			case len(digits) < 19 || len(bytes.Trim(digits, "0123456789")) > 0:
				return kindFloat
			case len(digits) <= 38:
				return kindLongInt
			}
			return kindText
		}
	}
	if isBool(value) {
		return kindBool
	}
	if t, ok := text.ParseTimestamp(value); ok && !t.Truncated {
		k := kindTimestamp
		if t.HasOffset {
			k = kindZoned
		} else if len(value) == len(time.DateOnly) {
			k = kindDate
		}
		if t.Nanoseconds%1000 != 0 {
			k |= kindNanoseconds
		}
		return k
	}
	if t, ok := text.ParseClock(value); ok && !t.Truncated {
		return kindTime
	}
	return kindText
}

// Evidence is what has been seen of a column. The zero value is nothing.
type Evidence struct {
	kinds        kind
	typed, texts int      // cells, counted until it is plain that the column is text
	notCodes     bool     // some cell is not two capitals
	first, odd   sighting // the first cell; and the first that is text, or of another kind than those before it
}

// A sighting is a cell and its place.
type sighting struct {
	cell, file string
	line       int64
}

// Add joins the evidence of later rows.
func (e *Evidence) Add(later Evidence) {
	if e.first = cmp.Or(e.first, later.first); typeOf(e.kinds|later.kinds).ID() == arrow.STRING {
		e.odd = cmp.Or(e.odd, later.odd, later.first)
	}
	e.kinds, e.typed, e.texts, e.notCodes = e.kinds|later.kinds, e.typed+later.typed, e.texts+later.texts, e.notCodes || later.notCodes
}

func typeOf(kinds kind) arrow.DataType {
	unit := arrow.Microsecond
	if kinds&kindNanoseconds != 0 {
		unit = arrow.Nanosecond
	}
	switch is := func(some kind) bool { return kinds&^some == 0 }; {
	case kinds == 0:
		return arrow.Null
	case is(kindInt):
		return arrow.PrimitiveTypes.Int64
	case is(kindInt | kindLongInt):
		return &arrow.Decimal128Type{Precision: 38}
	case is(kindInt | kindLongInt | kindFloat):
		return arrow.PrimitiveTypes.Float64
	case is(kindBool):
		return arrow.FixedWidthTypes.Boolean
	case is(kindDate):
		return arrow.FixedWidthTypes.Date32
	case is(kindDate | kindTimestamp | kindNanoseconds):
		return &arrow.TimestampType{Unit: unit}
	case is(kindZoned | kindNanoseconds):
		return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
	case is(kindTime):
		return arrow.FixedWidthTypes.Time64ns
	}
	return arrow.BinaryTypes.String
}

// Column returns how to read a column with this evidence.
func (e *Evidence) Column() Column {
	dtype := typeOf(e.kinds)
	return Column{Type: dtype, IsInferred: true, hasCodes: dtype.ID() == arrow.STRING && !e.notCodes}
}

// disguises are the ways in which people write numbers and dates, and what to do about each.
var disguises = []struct {
	pattern *regexp.Regexp
	cure    string
}{
	{regexp.MustCompile(`^0\d+$`), "pass --type NAME=int64"},
	{regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`), "pass --thousands , (or --decimal-comma)"},
	{regexp.MustCompile(`^[-+]?\d*,\d+$`), "pass --decimal-comma"},
	{regexp.MustCompile(`^[-+]?\d{1,3}(\.\d{3})+(,\d+)?$`), "pass --decimal-comma --thousands ."},
	{regexp.MustCompile(`^[-+]?\d{1,3}(\pZ\d{3})+([.,]\d+)?$`), "pass --thousands ' ' (and perhaps --decimal-comma)"},
	{regexp.MustCompile(`^(\d{1,4}[-/. ](\d{1,2}|\pL{3,9})[-/. ]|\pL{3,9} \d{1,2},? )\d{1,4}\b`), "pass --date-layout with Go's layout, such as 02/01/2006 or 1/2/2006"},
	{regexp.MustCompile(`^[-−(+\p{Sc}\pZ]*\p{Nd}[\p{Nd}.,']*([)%-]|\pZ?\p{Sc}|\pZ\S{1,4})?$`), "save it as a plain number"},
}

// Doubt says why a column that is read as text may have been meant as something else, or is nil.
func (e *Evidence) Doubt(name string) error {
	if typeOf(e.kinds).ID() != arrow.STRING {
		return nil
	}
	isDoubtful, cure := 4*e.typed >= e.texts, ""
	for _, disguise := range slices.Backward(disguises) {
		if disguise.pattern.MatchString(e.odd.cell) {
			isDoubtful, cure = true, disguise.cure
		}
	}
	if !isDoubtful {
		return nil
	}
	cure = cmp.Or(strings.ReplaceAll(cure, "NAME", name), "pass --null "+strconv.Quote(e.odd.cell)+" if that means no value")
	return data.Invalid("%s: column %q is text, since line %d has %q; %s, or pass --type %s=string if it is meant as text",
		e.odd.file, name, e.odd.line, e.odd.cell, cure, name)
}

// examine adds the evidence of some cells.
func (e *Evidence) examine(s *splitter, r *cellReader, cells []cell, file string) {
	const enoughText, longestShown = 500, 60
	for _, c := range cells {
		raw := s.bytes(c)
		if r.isNull(raw) {
			continue
		}
		k := kindOf(r.respelled(raw, true, true))
		if e.kinds|k != e.kinds {
			seen := sighting{string(raw[:min(len(raw), longestShown)]), file, s.lineOf(int(c.start))}
			e.Add(Evidence{kinds: k, first: seen})
		}
		e.notCodes = e.notCodes || len(raw) != 2 || raw[0]-'A' >= 26 || raw[1]-'A' >= 26
		if k != kindText {
			e.typed++
		} else if e.texts++; e.texts >= enoughText && e.notCodes {
			return
		}
	}
}

// examineChunk returns the evidence of some columns.
func (f *File) examineChunk(c *chunk, name string, columns []int) ([]Evidence, error) {
	evidence, reader := make([]Evidence, len(columns)), newCellReader(f.options)
	return evidence, f.withCells(c, columns, func(s *splitter, cells [][]cell, _ int) error {
		for i := range columns {
			evidence[i].examine(s, reader, cells[i], name)
		}
		return nil
	})
}

// Sample returns the evidence of every column in the first chunk, which can still be
// read afterwards; and whether that is the whole file.
func (f *File) Sample(name string) (evidence []Evidence, isAll bool, err error) {
	columns := make([]int, len(f.Names))
	for i := range columns {
		columns[i] = i
	}
	evidence, err = f.examineChunk(f.first, name, columns)
	return evidence, f.first.isLast, err
}

// Examine reads the wanted columns to the end, and emits no rows. Once the scan is
// over, what it returns holds their evidence, chunk by chunk.
func (f *File) Examine(s *scan.Scan, name string) (found []*[]Evidence, err error) {
	err = f.eachChunk(s, func(c *chunk) scan.Job {
		evidence := new([]Evidence)
		found = append(found, evidence)
		return func(func([]arrow.Array, int) error) (err error) {
			*evidence, err = f.examineChunk(c, name, s.Columns)
			return err
		}
	})
	return found, err
}
