package source_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/encoding/unicode"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

const clean = "name,day,price,n\nZoë,2024-03-01,1234.5,3\nBob,2024-12-25,,12000\n,2023-01-02,-7.5,4\n"

// typed uses each column as only its right type allows.
func typed(p *pipeline.Pipeline) *pipeline.Pipeline {
	return p.Filter(pipeline.Parse(`day > date("2000-01-01")`)).With(pipeline.ParseList("price: price*1, n: divide(n, 1)")...)
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	ctx, with := checked(t), func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean": clean, "semicolons": with(",", ";"), "tabs": with(",", "\t"), "bars": with(",", "|"), "CRLF": with("\n", "\r\n"), "CR": with("\n", "\r"),
		"a mark": "\ufeff" + clean, "UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))),
		"no last line end": strings.TrimSpace(clean), "NA": with(",,", ",NA,"), "blank rows": "\n" + with("\n", "\n\n  \n,,,\n"),
		"padding": with(",", " , "), "quotes": with("Zoë", `"Zoë"`, "1234.5", ` "1234.5" `, ",,", `,"",`, "name", `"name"`),
		"a last delimiter": with("\n", ",\n"), "Excel's hint": "sep=;\r\n" + with(",", ";"), "exponents": with("1234.5", "1.2345E3"),
	} {
		for how, open := range openers {
			t.Run(name+"/"+how, func(t *testing.T) { gives(t, clean)(ask(ctx, typed)(open(ctx, source.Options{}, fileOf(t, text)))) })
		}
	}
	one := 1
	for _, c := range []struct {
		text, message string
		settles       source.CSVOptions
	}{
		{"Sales, 2024\n\n" + clean, "--header-line 3", source.CSVOptions{HeaderLine: 3}},
		{"Sales,,,\r\n" + clean, "--header-line 2", source.CSVOptions{HeaderLine: 2}},
		{clean + "Total,,1227,12007\n,,,\n", "--footer-lines 1", source.CSVOptions{FooterLines: &one}},
		{clean + "Source: us\n", "line 5 has 1 fields", source.CSVOptions{FooterLines: &one}},
		{with(",", ";", ".", ","), "--decimal-comma", source.CSVOptions{DecimalComma: true}},
		{with("1234.5", `"1,234.5"`, "12000", `"12,000"`), "--thousands ,", source.CSVOptions{Thousands: ","}},
		{with(",", ";", "1234.5", "1.234,5", "7.5", "7,5", "12000", "12.000"), "--decimal-comma --thousands .", source.CSVOptions{DecimalComma: true, Thousands: "."}},
		{with("1234.5", "1\u00a0234.5"), "--thousands ' '", source.CSVOptions{Thousands: " "}},
		{with("2024-03-01", "01/03/2024", "2024-12-25", "25/12/2024"), "--date-layout", source.CSVOptions{DateLayout: "02/01/2006"}},
		{with(",,", ",-,"), `line 3 has "-"; pass --null "-"`, source.CSVOptions{Nulls: []string{"-"}}},
		{with(",3\n", ",003\n"), "--type n=int64", source.CSVOptions{Types: map[string]arrow.DataType{"n": arrow.PrimitiveTypes.Int64}}},
	} {
		path := fileOf(t, c.text)
		fails(t, path, c.message)(ask(ctx, typed)(source.Open(path)))
		gives(t, clean)(ask(ctx, typed)(source.Options{CSV: c.settles}.Open(ctx, path)))
	}
	for text, message := range map[string]string{
		"": "empty", "1,2\n3,4\n": "--no-header", "a,b;c\n1,2;3\n": "--delimiter", "a,b\n1,2\n3,4\n5,6,7\n": "line 4 has 3 fields", "a,b\n1,\"x\n2,y\n": "line 2: a quote",
		"a,b\n1,\"x\"y\n": "line 2: text follows", "a,b\n1,2\n3,Zo\xeb\n": "line 3 is not UTF-8", "PK\x03\x04\x14\x00": "spreadsheet", `[{"a": 1, "b": 2}]`: "JSON",
		"FEA1\x00\x00\x00\x00": "Feather v1",
	} {
		path := fileOf(t, text)
		fails(t, path, message)(ask(ctx, all)(source.Open(path)))
	}
}

func TestCSVTypes(t *testing.T) {
	ctx := checked(t)
	for cells, want := range map[string]string{
		"1 -2 NA": "int64", "1 2.5 nan": "float64", "1 12345678901234567890": "decimal(38, 0)", "true FALSE": "bool", "007 12": "utf8", "NA NA": "null",
		"2024-01-01 2024-01-01T10:00": "timestamp[us]", "2024-01-01T10:00:00.123456789Z": "timestamp[ns, tz=UTC]", "2024-01-01T10:00 2024-01-01T10:00Z": "utf8",
		"10:00 23:59:59": "time64[ns]", "1 true": "utf8", `5'10" 6'`: "utf8",
	} {
		files := must(source.Open(fileOf(t, "x\n"+strings.ReplaceAll(cells, " ", "\n"))))
		if got := files.Schema().Field(0).Type.String(); got != want {
			t.Errorf("%s is %s, want %s", cells, got, want)
		}
		gives(t, fmt.Sprintf("n\n%d\n", len(strings.Fields(cells))-strings.Count(cells, "NA")))(ask(ctx, aggregate("n: count(x)"))(files, nil))
	}
	gives(t, "a,b\n3,3\n")(ask(ctx, aggregate("a: count(country), b: count(note)"))(source.Open(fileOf(t, "country,note\nDE,NA\nNA,\"NA\"\nUS,x\n"))))
	gives(t, "s,m,n\n,,0\n")(ask(ctx, aggregate(`s: sum(a+1), m: max(b), n: count(b == "x" || a)`))(source.Open(fileOf(t, "a,b\n"))))
	gives(t, "c1,c2\n1,2\n")(ask(ctx, all)(source.Options{CSV: source.CSVOptions{NoHeader: true}}.Open(ctx, fileOf(t, "1,2"))))
	fails(t, `line 3 has "n/a?"`)(ask(ctx, aggregate("max(x)"))(source.Open(fileOf(t, "x\n9\nn/a?\n10\n"))))
}

func TestAFractionThatComesLate(t *testing.T) {
	ctx, sampled := checked(t), source.Options{CSV: source.CSVOptions{InferAllRows: func(string) bool { return false }}}
	path := fileOf(t, "x,code,empty\r\n"+strings.Repeat("1,7,\r\n", 400_000)+"0.5,007,2\r\n")
	gives(t, "x,code,empty\n400000.5,400001,2\n")(ask(ctx, aggregate(`x: sum(x), code: sum(code != ""), empty: sum(empty)`))(source.Open(path)))
	for column, flag := range map[string]string{"x": "--type x=float64", "code": "--type code=utf8", "empty": "--type empty=int64"} {
		got, err := ask(ctx, aggregate("count("+column+")"))(sampled.Open(ctx, path))
		if fails(t, path, "line 400002", flag)(got, err); !errors.As(err, new(*source.CSVTypeError)) {
			t.Errorf("%v is not a CSVTypeError", err)
		}
	}
	fails(t, "--type x=float64")(ask(ctx, aggregate("sum(x)"))(openers["pipe"](ctx, source.Options{}, path)))
}

// The strings are drawn from what makes a record's end hard to find, and fill several chunks.
func TestAnyTextSurvivesCSV(t *testing.T) {
	ctx, s := checked(t), sample.New(t)
	var rows strings.Builder
	for row := range 60_000 {
		cells := [2]any{}
		for i := range cells {
			text := ""
			for range s.IntN(12) {
				text += sample.Pick(s, `"`, `""`, ",", "\n", "\r\n", "\r", " ", "\t", "é", "NA", "plain words")
			}
			if row == 30_000 {
				text = strings.Repeat("a long,\n\"cell\" ", 100_000)
			}
			cells[i] = sample.Pick(s, fmt.Sprintf("%q", text), fmt.Sprintf("%q", text), "null")
		}
		fmt.Fprintf(&rows, `,{"a": %s, "n": %d, "b": %s}`, cells[0], row, cells[1])
	}
	batch := batchOf("["+rows.String()[1:]+"]", field("a", arrow.BinaryTypes.String), field("n", arrow.PrimitiveTypes.Int64), field("b", arrow.BinaryTypes.String))
	text := string(encoded(readerOf(batch), sink.Options{Format: sink.CSV}))
	gives(t, text)(ask(ctx, all)(source.Open(fileOf(t, text))))
}
