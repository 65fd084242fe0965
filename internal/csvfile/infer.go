package csvfile

import (
	"cmp"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/types"
)

// traits are all that a column's type depends on. Merging them is commutative, so the order of rows cannot matter.
type traits struct {
	kinds kind
	width
}

func (t traits) merge(other traits) traits {
	return traits{t.kinds | other.kinds, t.width.merge(other.width)}
}

// A verdict is what a column's traits make it.
type verdict struct {
	form  form
	scale int // of a decimal
}

type form uint8

const (
	formNull form = iota
	formInt
	formDecimal
	formFloat
	formBool
	formDate
	formMicroseconds
	formNanoseconds
	formZonedMicroseconds
	formZonedNanoseconds
	formTime
	formText // whatever rows are added

	// These are text too, but another row could make them something else.
	formQuoted   // each value is in quotes that say so
	formDoubtful // 1.234 could be 1234
	formPlus     // nothing shows that the + is a sign
)

func (t traits) verdict() verdict {
	v := t.verdictOnValues()
	if v.form != formText && t.kinds&(kindQuoted|kindBare) == kindQuoted {
		return verdict{form: formQuoted}
	}
	return v
}

func (t traits) verdictOnValues() verdict {
	k := t.kinds & valueKinds
	if k != 0 && k.within(numberKinds) {
		return t.verdictOnNumbers()
	}
	found, inNanoseconds := formText, k&kindNanoseconds != 0
	switch unitless := k &^ (kindNanoseconds | kindDistant); {
	case k == 0:
		found = formNull
	case k == kindBool:
		found = formBool
	case k == kindTime:
		found = formTime
	case inNanoseconds && k&kindDistant != 0:
	case unitless == kindDate:
		found = formDate
	case unitless == kindZoned && inNanoseconds:
		found = formZonedNanoseconds
	case unitless == kindZoned:
		found = formZonedMicroseconds
	case unitless.within(kindDate|kindTimestamp) && inNanoseconds:
		found = formNanoseconds
	case unitless.within(kindDate | kindTimestamp):
		found = formMicroseconds
	}
	return verdict{form: found}
}

func (t traits) verdictOnNumbers() verdict {
	has := func(some kind) bool { return t.kinds&some != 0 }
	switch {
	case has(kindInexact) && !t.fitsDecimal():
		return verdict{form: formText}
	case has(kindDoubtful) && !has(kindPoint):
		return verdict{form: formDoubtful}
	case has(kindPlus) && !has(kindNegative|kindFloat):
		return verdict{form: formPlus}
	case !has(kindLongInt | kindFloat):
		return verdict{form: formInt}
	case has(kindPrecise|kindInexact) && t.fitsDecimal():
		return verdict{formDecimal, t.places}
	}
	return verdict{form: formFloat}
}

var typesOfForms = [formText]arrow.DataType{
	formNull: arrow.Null, formInt: arrow.PrimitiveTypes.Int64, formFloat: arrow.PrimitiveTypes.Float64, formBool: arrow.FixedWidthTypes.Boolean,
	formDate: arrow.FixedWidthTypes.Date32, formTime: arrow.FixedWidthTypes.Time64ns,
	formMicroseconds: &arrow.TimestampType{Unit: arrow.Microsecond}, formZonedMicroseconds: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	formNanoseconds: &arrow.TimestampType{Unit: arrow.Nanosecond}, formZonedNanoseconds: &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"},
}

func (v verdict) dataType() arrow.DataType {
	switch {
	case v.form >= formText:
		return arrow.BinaryTypes.String
	case v.form == formDecimal:
		return types.DecimalType(maxDecimalDigits, v.scale)
	}
	return typesOfForms[v.form]
}

// traitsOf classifies a row's cell. It may leave out what adds nothing to the known kinds.
func (r *cellReader) traitsOf(s *splitter, row int, c cell, known kind) (t traits) {
	value := s.bytes(c)
	if !r.isNull(value) {
		t.kinds, t.width = kindOf(r.respelled(value, true, true), known)
	}
	if t.kinds&kindGrouped != 0 && known&kindPoint == 0 {
		t.kinds |= r.kindOfGrouped(s, row)
	}
	switch {
	case c.isQuoted && known&kindBare == 0 && t.kinds != kindText && !r.respells && !r.file.quotesFreely && !s.quotesFreely(s.recordAt(row)):
		t.kinds |= kindQuoted
	case t.kinds != 0:
		t.kinds |= kindBare
	}
	return t
}

// kindOfGrouped asks the rest of its row whether 1.234 has a fraction, or could be 1234.
// Semicolons are the delimiter of those who write decimal commas.
func (r *cellReader) kindOfGrouped(s *splitter, row int) (k kind) {
	if r.DecimalComma || r.Thousands != "" {
		return kindPoint
	}
	if s.delimiter == ';' {
		k = kindDoubtful
	} else if !s.hasCommasInCells() {
		return 0
	}
	for _, c := range s.recordAt(row) {
		value := s.text[c.start:c.end]
		if hasDecimalComma(value) {
			return kindDoubtful
		}
		if n := new(numeral); n.read(value) && n.kind(kindInexact)&kindPoint != 0 && k == kindDoubtful {
			k = kindPoint
		}
	}
	return k
}

// hasDecimalComma reports a number such as 1,5 or 1.234,5.
func hasDecimalComma(value []byte) bool {
	digits, rest := cutDigits(unsigned(value))
	for len(digits) > 0 && len(rest) > 0 && rest[0] == '.' {
		digits, rest = cutDigits(rest[1:])
	}
	if len(digits) == 0 || len(rest) == 0 || rest[0] != ',' {
		return false
	}
	digits, rest = cutDigits(rest[1:])
	return len(digits) > 0 && len(rest) == 0
}

// Evidence is what has been seen of a column. The zero value is nothing.
type Evidence struct {
	traits
	suspicion
}

// Add merges the evidence of other rows. The order decides only which cells a message shows.
func (e *Evidence) Add(other Evidence) {
	e.traits = e.merge(other.traits)
	e.add(&other.suspicion)
}

// Column returns how to read a column with this evidence.
func (e *Evidence) Column() Column {
	return Column{Type: e.verdict().dataType(), isInferred: true, traits: e.traits}
}

// Decimal returns the narrowest that holds the digits of a column of numbers, or nil if they are too many.
func (e *Evidence) Decimal() arrow.DataType {
	if e.whole+e.places == 0 || !e.fitsDecimal() {
		return nil
	}
	return types.DecimalType(e.whole+e.places, e.places)
}

// examine adds the evidence of some cells. New sightings have the place of their cell in the chunk, and no line yet.
func (e *Evidence) examine(s *splitter, r *cellReader, cells []cell) {
	for row, c := range cells {
		known := e.kinds
		if known&kindText != 0 { // then only the counts can change
			known = ^kind(0)
		}
		t := r.traitsOf(s, row, c, known)
		if e.traits = e.merge(t); t.kinds&valueKinds != 0 {
			e.count(r, s.bytes(c), t.kinds&valueKinds, int(c.start))
		}
	}
}

// examineChunk returns the evidence of some columns.
func (f *File) examineChunk(c *chunk, name string, columns []int) ([]Evidence, error) {
	evidence, reader := make([]Evidence, len(columns)), newCellReader(f)
	err := f.withCells(c, columns, func(string) {}, func(s *splitter, cells [][]cell, _ int) error {
		for i := range columns {
			evidence[i].examine(s, reader, cells[i])
		}
		return nil
	})
	sightings := make([]*sighting, 0, 2*len(evidence))
	for i := range evidence {
		sightings = append(sightings, &evidence[i].plainest, &evidence[i].oddest)
	}
	slices.SortFunc(sightings, func(a, b *sighting) int { return cmp.Compare(a.at, b.at) })
	lines := c.lineCounter()
	for _, seen := range sightings {
		seen.file, seen.line = name, lines(seen.at)
	}
	return evidence, err
}

// Sample returns the evidence of every column in the first chunk, which can still be
// read afterwards; and whether that is the whole file.
func (f *File) Sample(name string) (evidence []Evidence, isAll bool, err error) {
	evidence, err = f.examineChunk(f.first, name, data.Sequence(0, len(f.Names)))
	return evidence, f.first.isLast, err
}

// Examine reads the wanted columns to the end, and emits no rows. Once the scan is
// over, what it returns holds their evidence.
func (f *File) Examine(s *scan.Scan, name string) ([]Evidence, error) {
	all := make([]Evidence, len(s.Columns))
	var adding sync.Mutex
	return all, f.eachChunk(s, func(c *chunk, _ func([]arrow.Array, int) error) error {
		evidence, err := f.examineChunk(c, name, s.Columns)
		adding.Lock()
		defer adding.Unlock()
		for i := range evidence {
			all[i].Add(evidence[i])
		}
		return err
	})
}
