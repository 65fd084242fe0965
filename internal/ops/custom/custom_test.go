package custom_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/example"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

func must[T any](v T, err error) T { return sample.Must(v, err) }

var registered atomic.Int64

// register returns a new name each time, since a function stays for the life of the process.
func register(t *testing.T, f any) string {
	name := fmt.Sprint("own", registered.Add(1))
	if err := volley.Register(name, "is a test's.", f); err != nil {
		t.Fatal(err)
	}
	return name
}

func column(text string) arrow.Array { return must(example.Parse(text)).(arrow.Array) }

// from names its columns c0, c1 and so on.
func from(columns ...arrow.Array) *pipeline.Pipeline {
	var fields []arrow.Field
	for i, col := range columns {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: col.DataType(), Nullable: true})
	}
	return pipeline.From(array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, -1))
}

func first(table arrow.Table, err error) (volley.Column, error) {
	if err != nil {
		return nil, err
	}
	return table.Column(0).Data(), nil
}

// gives returns a check that a result is a column, or that its error has a text.
func gives(t *testing.T, want any) func(volley.Column, error) {
	return func(got volley.Column, err error) {
		t.Helper()
		if chunked, ok := got.(*arrow.Chunked); ok {
			got = must(array.Concatenate(chunked.Chunks(), memory.DefaultAllocator))
		}
		if text, fails := want.(string); fails && !strings.Contains(fmt.Sprint(err), text) || !fails && (err != nil || !array.Equal(got.(arrow.Array), want.(arrow.Array))) {
			t.Errorf("got %.300s and error %v, want %.300s", fmt.Sprint(got), err, fmt.Sprint(want))
		}
	}
}

type celsius float32

func TestEachGoTypeInEachWayOfCalling(t *testing.T) {
	add := func(dst, x []celsius, y []int8) {
		for i := range dst {
			dst[i] += x[i] + celsius(y[i])
		}
	}
	cut := func(dst, s []string, length []uint16, upper []bool) {
		for i := range dst {
			if dst[i] = s[i][:length[i]]; upper[i] {
				dst[i] = strings.ToUpper(dst[i])
			}
		}
	}
	later := func(dst, at []time.Time, by []time.Duration) {
		for i := range dst {
			dst[i] = at[i].AddDate(400, 0, 0).Add(by[i])
		}
	}
	isEmpty := func(dst []bool, b [][]byte) {
		for i := range dst {
			dst[i] = len(b[i]) == 0
		}
	}
	for _, c := range []struct {
		f        any
		operands []string
		want     any
	}{
		{add, []string{"float64 [0.5, null, 2]", "int64 [1, 1000, null]"}, column("float32 [1.5, null, null]")},
		{add, []string{"2", `decimal(3, 1) ["1", "-2"]`}, column("float32 [3, 0]")},
		{add, []string{"uint8 [1]", "nil"}, column("float32 [null]")},
		{add, []string{"float32 [1, 1]", "int64 [1, 1000]"}, "row 1: value 1000 is out of range for int8"},
		{add, []string{"float32 [1]", "0.5"}, "operand 2: invalid: value 0.5 cannot be held exactly"},
		{cut, []string{`string_view ["abc", null, "longer than a view holds"]`, "2", "bool [true, true, false]"}, column(`utf8 ["AB", null, "lo"]`)},
		{cut, []string{`"é"`, "int8 [2, 1]", "false"}, "row 1: the result \"\\xc3\" is not UTF-8"},
		{cut, []string{`utf8 ["abc", null, "a"]`, "2", "true"}, "row 2: the function panicked: runtime error: slice bounds"},
		{later, []string{`date32 ["1500-01-01", null]`, "duration[ms] [1, 2]"}, column(`timestamp[ns, tz=UTC] ["1900-01-01T00:00:00.001Z", null]`)},
		{later, []string{"timestamp[s] [0]", `duration("1s")`}, "row 0: the result 2370-01-01 00:00:01 +0000 UTC is out of range"},
		{isEmpty, []string{`large_utf8 ["", "a", null]`}, column("bool [true, false, null]")},
	} {
		name := register(t, c.f)
		var operands []any
		var columns []arrow.Array
		for i, text := range c.operands {
			operands = append(operands, must(example.Parse(text)))
			if col, ok := operands[i].(arrow.Array); ok {
				c.operands[i], columns = fmt.Sprint("c", len(columns)), append(columns, col)
			}
		}
		gives(t, c.want)(volley.Call(t.Context(), name, operands...))
		gives(t, c.want)(first(from(columns...).Select(pipeline.Parse(name + "(" + strings.Join(c.operands, ", ") + ")")).Collect(t.Context())))
	}
	gives(t, column(`timestamp[ns, tz=UTC] ["1970-01-01T00:00:01.5Z"]`))(
		volley.Call(t.Context(), register(t, later), time.Date(1569, 12, 31, 23, 59, 59, 5e8, time.UTC), column("duration[s] [2]")))
}

func TestLongChunkedColumnsWithJunkUnderNulls(t *testing.T) {
	const rows = 140000
	s, mem := sample.New(t), memory.DefaultAllocator
	numbers, words, want := array.NewInt32Builder(mem), array.NewStringBuilder(mem), array.NewStringBuilder(mem)
	for range rows {
		n, word, hasNumber, hasWord := s.Int32N(4), fmt.Sprint(s.IntN(100)), s.IntN(5) > 0, s.IntN(9) > 0
		if want.AppendValues([]string{strings.Repeat(word, int(n))}, []bool{hasNumber && hasWord}); !hasNumber || !hasWord {
			n = -1
		}
		numbers.AppendValues([]int32{n}, []bool{hasNumber})
		words.AppendValues([]string{word}, []bool{hasWord})
	}
	counts, texts, wanted := numbers.NewArray(), words.NewArray(), want.NewArray()
	var chunks []arrow.Array
	for start := int64(0); start < rows; {
		end := min(start+s.Int64N(5000), rows)
		chunks, start = append(chunks, array.NewSlice(counts, start, end)), end
	}
	name := register(t, func(dst, word []string, count []int) {
		for i := range dst {
			dst[i] = strings.Repeat(word[i], count[i]) // which panics on the junk
		}
	})
	gives(t, wanted)(volley.Call(t.Context(), name, texts, arrow.NewChunked(counts.DataType(), chunks)))
	gives(t, wanted)(first(from(texts, counts).Select(pipeline.Call(name, pipeline.Col("c0"), pipeline.Parse("c1 * 1"))).Collect(t.Context())))
}

func TestAFunctionSeesOnlyTheRowsThatAreNeeded(t *testing.T) {
	var seen atomic.Int64
	errNegative := errors.New("it is negative")
	name := register(t, func(dst, x []float64) error {
		seen.Add(int64(len(x)))
		for i := range dst {
			if dst[i] = math.Sqrt(x[i]); x[i] < 0 {
				return errNegative
			}
		}
		return nil
	})
	parse := func(text string) pipeline.Expr { return pipeline.Parse(strings.ReplaceAll(text, "root", name)) }
	x := column("int64 [" + strings.Repeat("4, -1, null, ", 99) + "4, -1, null]")
	for _, p := range []*pipeline.Pipeline{
		from(x).Filter(parse("c0 > 0")).Aggregate(parse("count(root(c0))")),
		from(x).Filter(parse("c0 > 0")).Select(parse("root(c0)").As("y")).Limit(1000).Aggregate(parse("count(y)")),
		from(x).Filter(parse("c0 > 0 && root(c0) == 2")).Aggregate(pipeline.CountRows()),
		from(x).Aggregate(parse("int64(sum(!(c0 < 0 || root(c0) > 5)))")),
	} {
		seen.Store(0)
		if gives(t, column("int64 [100]"))(first(p.Collect(t.Context()))); seen.Load() != 100 {
			t.Errorf("it saw %d rows", seen.Load())
		}
	}

	encoded := must(volley.Cast(t.Context(), x, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: x.DataType()})).(arrow.Array)
	gives(t, column("float64 [2]"))(volley.Call(t.Context(), name, array.NewSlice(encoded, 0, 1)))
	gives(t, column("float64 [200]"))(first(from(encoded).Filter(parse("c0 > 0")).Aggregate(parse("sum(root(c0))")).Collect(t.Context())))
	seen.Store(0)
	gives(t, column("float64 [500]"))(first(from(encoded).Aggregate(parse("sum(root(c0 * c0))")).Collect(t.Context())))
	if seen.Load() != 2 {
		t.Errorf("it saw %d rows of a dictionary of 2", seen.Load())
	}

	_, once := volley.Call(t.Context(), name, x)
	_, fused := from(x).Filter(parse("c0 != 4")).Select(parse("root(c0)")).Collect(t.Context())
	for _, err := range []error{once, fused} {
		if !errors.Is(err, errNegative) || !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), "row 1: it is negative") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := from(column(`utf8 ["1"]`)).Select(parse("root(c0)")).Schema(); !errors.Is(err, arrow.ErrType) {
		t.Errorf("planning on text gives %v", err)
	}
}

func TestRegisterRefuses(t *testing.T) {
	valid := func(_, _ []int) {}
	taken := register(t, valid)
	for _, name := range append(strings.Fields("add col lit date time timestamp decimal duration in isnull nil int32 string utf8 func if to_gpu to_host Up 1x a-b"), "", taken) {
		if err := volley.Register(name, "is.", valid); !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("the name %q: got %v", name, err)
		}
	}
	for _, f := range []any{
		nil, 1, (func(_, _ []int))(nil), func([]int) {}, func([]int, ...int) {}, func([]int, int) {}, func([]int, []any) {},
		func([]complex64, []int) {}, func([]int, []arrow.Date32) {}, func(_, _ []int) bool { return true },
	} {
		if err := volley.Register("refused", "is.", f); !errors.Is(err, arrow.ErrType) {
			t.Errorf("%T: got %v", f, err)
		}
	}
	var listed []string
	for _, f := range volley.Functions() {
		if f.Name == taken || f.Name == "refused" {
			listed = append(listed, f.Name+" "+f.Doc)
		}
	}
	if fmt.Sprint(listed) != "["+taken+" is a test's.]" {
		t.Errorf("Functions lists %q", listed)
	}
}

func TestNothingIsAllocatedForARow(t *testing.T) {
	const rows = 20000
	name := register(t, func(dst, s []string, _ []int64) { copy(dst, s) })
	words, numbers := column("utf8 ["+strings.Repeat(`"ab", `, rows)+"null]"), column("int8 ["+strings.Repeat("1, ", rows)+"1]")
	if count := sample.Allocations(3, func() { must(volley.Call(t.Context(), name, words, numbers)).Release() }); count > rows/100 {
		t.Errorf("%v allocations for %d rows", count, rows)
	}
}
