package conformance

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

var update = flag.Bool("update", false, "rewrite the cast table in the docs")

// families are the rows and columns of the docs' cast table.
var families = []struct {
	name  string
	types []arrow.DataType
}{
	{"boolean", []arrow.DataType{boolean}},
	{"integer", numberTypes[:8]},
	{"float", []arrow.DataType{arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, float64Type}},
	{"decimal", []arrow.DataType{&arrow.Decimal32Type{Precision: 9, Scale: 2}, &arrow.Decimal64Type{Precision: 18}, decimal(20, -2), decimal(76, 40)}},
	{"date", []arrow.DataType{arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64}},
	{"time", []arrow.DataType{arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time64ns}},
	{"timestamp", []arrow.DataType{timestamp(arrow.Second, ""), timestamp(arrow.Nanosecond, "+05:30")}},
	{"duration", []arrow.DataType{arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ns}},
	{"string", []arrow.DataType{text, largeText, textView}},
	{"binary", []arrow.DataType{arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView, &arrow.FixedSizeBinaryType{ByteWidth: 3}}},
	{"list", []arrow.DataType{arrow.ListOf(text), arrow.LargeListOf(int32Type), arrow.ListViewOf(text), arrow.FixedSizeListOf(4, int64Type)}},
}

func TestTheDocsCastTableIsCurrent(t *testing.T) {
	const corner = "| From \\ to |"
	path := sample.ProjectFile(t, "docs/casts.md")
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	header, body := corner, ""
	for _, from := range families {
		header, body = header+" "+from.name+" |", body+"\n| "+from.name+" |"
		for _, to := range families {
			allowed := 0
			for _, source := range from.types {
				for _, target := range to.types {
					if volley.CanCast(source, target) {
						allowed++
					}
				}
			}
			switch allowed {
			case 0:
				body += " |"
			case len(from.types) * len(to.types):
				body += " yes |"
			default:
				t.Errorf("only %d casts from %s to %s are allowed", allowed, from.name, to.name)
			}
		}
	}
	before, rest, _ := strings.Cut(string(contents), corner)
	_, after, _ := strings.Cut(rest, "\n\n")
	if fresh := before + header + "\n|" + strings.Repeat("---|", len(families)+1) + body + "\n\n" + after; *update {
		if err := os.WriteFile(path, []byte(fresh), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if fresh != string(contents) {
		t.Errorf("%s is stale: run this test with -update", path)
	}
}

func TestCanCastAnswersForCast(t *testing.T) {
	paths := sample.PublicFiles(t, "arrow/*.arrow")
	var columns []*arrow.Chunked
	targets := []arrow.DataType{dictionaryOf(text), dictionaryOf(float64Type)}
	for _, family := range families {
		targets = append(targets, family.types...)
	}
	for _, path := range paths {
		for _, col := range columnsOf(t, path) {
			columns = append(columns, col)
			if !slices.ContainsFunc(targets, func(known arrow.DataType) bool { return arrow.TypeEqual(known, col.DataType()) }) {
				targets = append(targets, col.DataType())
			}
		}
	}
	s := &suite{T: t}
	s.use(memory.DefaultAllocator)
	for _, col := range columns {
		for _, to := range targets {
			got, err := volley.Cast(s.ctx, col, to, volley.NullOnError())
			switch {
			case !volley.CanCast(col.DataType(), to):
				s.fails(err, arrow.ErrType)
			case errors.Is(err, arrow.ErrInvalid) && (arrow.IsNested(to.ID()) || to.ID() == arrow.DICTIONARY):
				// A null in a field that allows none, or too many values for the indices.
			case err != nil || hold(s, got).Len() != col.Len() || !arrow.TypeEqual(got.DataType(), to):
				t.Fatalf("%s to %s gave %v and error %v", col.DataType(), to, got, err)
			case !arrow.TypeEqual(col.DataType(), to): // else it is the input, as the reader made it
				for _, chunk := range chunksOf(got) {
					if err := array.ValidateFull(chunk); err != nil {
						t.Fatalf("%s to %s: %v", col.DataType(), to, err)
					}
				}
			}
		}
		s.endRound()
	}
}
