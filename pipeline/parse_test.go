package pipeline_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/pipeline"
)

var parsed = map[string]string{
	"a+b*(c-1)":                          "a + b * (c - 1)",
	"a-(b-c) > 1 ||\n!(d && e)\n":        "a - (b - c) > 1 || !(d && e)",
	"- -a":                               "-(-a)",
	"x == 0123 || x == 089 || x == 0_10": "x == 123 || x == 89 || x == 10",
	"0x10 + x + 00 + 010.5":              "16 + x + 0 + 10.5",
	"x >= 0.06 - 0.01":                   "x >= 0.05",
	"x * (7/2) * (7/2.0) * 2.0":          "x * 3.5 * 3.5 * 2.0",
	"-9223372036854775808":               "-9223372036854775808",
	`col("my name") + col("type") + größe + col("nil")`: `col("my name") + col("type") + größe + col("nil")`,
	`d < date("2024-02-29") + duration("90m")`:          `d < date("2024-02-29") + duration("1h30m0s")`,
	`t > timestamp("2024-03-01 09:30:00+02:00")`:        `t > timestamp("2024-03-01T07:30:00Z")`,
	`in(x, decimal("1.50"), time("09:30"), -1, "a")`:    `in(x, decimal("1.50"), time("09:30"), -1, "a")`,
	`string(int8(x))`: `cast(cast(x, "int8"), "utf8")`,
	`cast(x, "decimal(12,2)", "round", "null")`: `cast(x, "decimal(12, 2)", "round", "null")`,
	"sum(x) / count() + count(isnull(x))":       "sum(x) / count() + count(isnull(x))",
}

func TestParse(t *testing.T) {
	for text, want := range parsed {
		if e := parse(text); e.Err() != nil || e.String() != want || parse(want).String() != want {
			t.Errorf("%s parses as %s (%v), want %s", text, e, e.Err(), want)
		}
	}
	if exprs := list(`a, b: a+1, "c d": 2, col("e f")`); len(exprs) != 4 || exprs[1].Name() != "b" || exprs[2].Name() != "c d" || exprs[3].Name() != "e f" {
		t.Errorf("got %v", exprs)
	}
}

var refused = map[string]string{
	"a > 1 and b < 2": "&&", "a OR b": "||", "not a": "!", "a = 1": "==", "a <> 1": "!=", "a == 'text'": "double quotes", "a == 'x'": "double quotes",
	"type == 1": `col("type")`, "sum(range)": `col("range")`, "a is null": "nil", "sum(a) as b": "name: expression", "count(*)": "count()",
	"a in (1, 2)": "in(x", "a // 2": "divide", "a & b": "&&", "a % 2": "no operator %", "a.b": "col(", "unit price > 1": "spaces", "a <-1": "space",
	"avg(x)": "mean", "SUM(x)": "did you mean sum", "sum(a, b)": "sum(x) does not take 2", "date(x)": "in quotes", `date("2023-02-29")`: "not a date",
	`cast(x, "flot64")`: "float64", `cast(x, "timestamp[s, tz=Mars]")`: "time zone", `cast(x, "decimal(99,1)")`: "precision", "in(x, y)": "literals",
	"": "incomplete", "a +": "incomplete", "(a": "incomplete", "a)": "unexpected", "a, b": "2 expressions", "a}+_{b": "braces", "a[1]": "only columns",
	"1/0": "zero", "1e999": "too large", "99999999999999999999": "64 bits", "2i": "not a number", `decimal("1e99")`: "digits", "1: a": "name",
	strings.Repeat("(", 5000) + "a" + strings.Repeat(")", 5000): "terms", strings.Repeat("a+", 5000) + "a": "terms", strings.Repeat("!", 1<<19) + "a": "terms",
	strings.Repeat(" ", pipeline.MaxText+1): "longer",
}

func TestParseErrorsSayWhatToWrite(t *testing.T) {
	for text, hint := range refused {
		err := parse(text).Err()
		if !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error()[strings.LastIndex(err.Error(), "invalid"):], hint) || len(err.Error()) > 600 {
			t.Errorf("%.40s: got %.600v, want a mention of %s", text, err, hint)
		}
	}
}

func TestSharedExpressionsCannotExplode(t *testing.T) {
	e := pipeline.Col("x")
	for range 100 {
		e = e.Add(e)
	}
	if !errors.Is(e.Err(), arrow.ErrInvalid) {
		t.Errorf("got %v", e.Err())
	}
}

// Whatever parses prints as text that parses to the same, and can be planned without a panic.
func FuzzParse(f *testing.F) {
	for _, texts := range []map[string]string{parsed, refused} {
		for text := range texts {
			f.Add(text[:min(len(text), 100)])
		}
	}
	batch := batchOf("a int8", "[1]", "b float64", "[2]", "x decimal(9,2)", `["3"]`, "d date32", `["2024-01-01"]`, "e string", `["a"]`, "t bool", "[true]")
	f.Fuzz(func(t *testing.T, text string) {
		e := parse(text)
		if e.Err() != nil {
			return
		}
		if again := parse(e.String()); again.String() != e.String() {
			t.Errorf("%q prints as %s, and that as %s (%v)", text, e, again, again.Err())
		}
		for _, p := range []*pipeline.Pipeline{pipeline.From(batch).Select(e), pipeline.From(batch).Aggregate(e)} {
			if _, err := p.Collect(t.Context()); errors.As(err, new(*pipeline.PanicError)) {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
