package csvfile_test

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/scan"
)

// kin are cells that are alike, so that a draw from one or two groups often has a type.
var kin = [][]string{
	{"1", "0", "-3", "+5", "-0", "007", "20240101", "+15550100", "9007199254740993", "9007199254740994"},
	{"1", "0.5", "1.234", "12.500", "1.50", "+1.5", "1e3", "nan", "-inf", "0.30000000000000004", "1e400", "1e-400", "1e300", "5.", "00.5"},
	{"1", "0.25", "12345678901234567890", "100000000000000000000", "1234567890123456.78", "1234567890123456.75", "1.000", "1e-30", "+7", "-7"},
	{"1.234", "12.500", "999", "-1", "+2", "1.5"},
	{"true", "FALSE", "1", "0"},
	{"2024-01-01", "9999-12-31", "+10000-01-01", "+999999-01-01", "2024-01-01T00:00", "2024-01-01 10:00:00.123456789", "1500-01-01 10:00"},
	{"2024-01-01T10:00Z", "2024-01-01T10:00:00.123456789+01:00", "9999-01-01T10:00Z", "2024-01-01T10:00:00.1234567891Z"},
	{"10:00", "23:59:59.5"},
	{`"1"`, `"-3"`, `"+5"`, "+5", `""`, `"NA"`, `"2024-01-01"`, `"1.234"`, `"x"`, "2"},
	{"", "NA", "NULL", `""`, "US", "other", "-", "31/01/2024", `"1,5"`},
}

// A table reads the first column of any rows under one header.
type table struct {
	*testing.T
	options csvfile.Options
}

func (t table) open(rows []string) *csvfile.File {
	text := "x" + string(t.options.Delimiter) + "y\n" + strings.Join(rows, "")
	return sample.Must(csvfile.Open(bufio.NewReader(strings.NewReader(text)), &t.options, 0))
}

func (t table) evidence(rows []string) csvfile.Evidence {
	f := t.open(rows)
	defer f.Close()
	evidence, _, err := f.Sample("file")
	if err != nil {
		t.Fatal(err)
	}
	return evidence[0]
}

// read returns the type, and the values in sorted order.
func (t table) read(rows []string, evidence csvfile.Evidence) (string, error) {
	var values []string
	s := &scan.Scan{Request: scan.Request{Columns: []int{0}}, Ctx: t.Context(), Mem: memory.DefaultAllocator, Notice: func(string) {}}
	s.Start = func(_ int64, job scan.Job) error {
		return job(func(columns []arrow.Array, rows int) error {
			for row := range rows {
				values = append(values, columns[0].ValueStr(row))
			}
			return nil
		})
	}
	err := t.open(rows).Scan(s, []csvfile.Column{evidence.Column()})
	slices.Sort(values)
	return fmt.Sprintf("%s %q", evidence.Column().Type, values), err
}

// All the rows give one answer, in any order and any parts. The first rows give that answer too, or else an error.
func TestTypesDependOnNeitherOrderNorSample(test *testing.T) {
	s, agreed, refused := sample.New(test), 0, 0
	for range sample.Rounds(2500) {
		t := table{T: test}
		if s.IntN(3) == 0 {
			t.options = sample.Pick(s, csvfile.Options{DateLayout: "20060102"}, csvfile.Options{DecimalComma: true, Thousands: "."}, csvfile.Options{Nulls: []string{"-", "NA"}})
		}
		t.options.Delimiter, t.options.HeaderLine = sample.Pick[byte](s, ',', ';', '\t'), 1
		usual, rows := sample.Pick(s, kin...), make([]string, 2+s.IntN(4))
		for i := range rows {
			cell := sample.Pick(s, sample.Pick(s, usual, usual, usual, usual, usual, sample.Pick(s, kin...))...)
			rows[i] = cell + string(t.options.Delimiter) + sample.Pick(s, "y", "y", "y", `"y"`, `"1,5"`, "0.5") + "\n"
		}
		whole := t.evidence(rows)
		want, err := t.read(rows, whole)
		if err != nil {
			t.Fatalf("%q with %+v: %v", rows, t.options, err)
		}

		s.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		cut := s.IntN(len(rows))
		first, merged := t.evidence(rows[:cut]), t.evidence(rows[cut:])
		merged.Add(first)
		if got, err := t.read(rows, merged); got != want || err != nil || (merged.Doubt("x") == nil) != (whole.Doubt("x") == nil) {
			t.Fatalf("%q with %+v gives %s and %v; but cut at %d, %s, %v and %v", rows, t.options, want, whole.Doubt("x"), cut, got, err, merged.Doubt("x"))
		}
		switch got, err := t.read(rows, first); {
		case errors.As(err, new(*csvfile.TypeError)) && strings.Contains(err.Error(), "--type x="):
			refused++
		case got != want || err != nil:
			t.Fatalf("%q with %+v gives %s; but the types of the first %d give %s and %v", rows, t.options, want, cut, got, err)
		default:
			agreed++
		}
	}
	if min(agreed, refused) < sample.Rounds(500) {
		test.Errorf("%d samples agreed, and %d were refused", agreed, refused)
	}
}
