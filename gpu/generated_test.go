package gpu_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

// named returns a batch of columns called a, b, c and so on.
func named(columns ...arrow.Array) arrow.RecordBatch {
	fields := make([]arrow.Field, len(columns))
	for i, col := range columns {
		fields[i] = arrow.Field{Name: string(rune('a' + i)), Type: col.DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

// filled returns a column in which a negative number stands for null.
func filled(dtype arrow.DataType, rows int, value func(row int) int64) arrow.Array {
	b := array.NewInt64Builder(memory.DefaultAllocator)
	for row := range rows {
		if v := value(row); v < 0 {
			b.AppendNull()
		} else {
			b.Append(v)
		}
	}
	return must(volley.Cast(background, b.NewArray(), dtype)).(arrow.Array)
}

// A query is a filter, keys, and a list that is aggregated or else selected. The first two may be empty.
type query struct {
	filter, keys, list string
	aggregates         bool
}

func (q query) on(source volley.Data) *pipeline.Pipeline {
	p := pipeline.From(source)
	if q.filter != "" {
		p = p.Filter(pipeline.Parse(q.filter))
	}
	switch {
	case q.keys != "":
		return p.GroupBy(pipeline.ParseList(q.keys)...).Aggregate(pipeline.ParseList(q.list)...)
	case q.aggregates:
		return p.Aggregate(pipeline.ParseList(q.list)...)
	}
	return p.Select(pipeline.ParseList(q.list)...)
}

// agrees holds a query on the device to the portable backend's rows or error, which it returns. The CPU may only encode text.
func (f fixture) agrees(q query, host, source volley.Data) error {
	f.Helper()
	want, wantErr := q.on(host).Collect(volley.WithThreads(volley.WithBackend(background, dispatch.Go), 1))
	ctx, p := volley.WithBackend(f.ctx, dispatch.CUDA), q.on(source)
	got, err := p.Collect(ctx)
	if err == nil {
		defer got.Release()
	}
	if explained := must(p.Explain(ctx)); slices.ContainsFunc(explained.Steps[1:], func(s pipeline.Step) bool {
		return s.Backend != dispatch.CUDA && !strings.HasPrefix(s.Stages[0], "encode")
	}) {
		f.Fatalf("%+v leaves the GPU:\n%s", q, explained)
	}
	if fmt.Sprint(err) != fmt.Sprint(wantErr) {
		f.Fatalf("%+v: got error %v, want %v", q, err, wantErr)
	}
	for i := 0; err == nil && i < int(want.NumCols()); i++ {
		x, y := got.Column(i).Data(), want.Column(i).Data()
		if !array.ChunkedApproxEqual(x, y, array.WithAbsTolerance(0), array.WithNaNsEqual(true)) {
			f.Fatalf("%+v: %s is %s %.600s, want %s %.600s", q, got.Column(i).Name(), x.DataType(), fmt.Sprint(x.Chunks()), y.DataType(), fmt.Sprint(y.Chunks()))
		}
	}
	return err
}

func (f fixture) resident(batch arrow.RecordBatch) *gpu.Batch {
	return keep(f, must(gpu.UploadBatch(f.ctx, batch)))
}

func (f fixture) mustAgree(host, source volley.Data, queries ...query) {
	f.Helper()
	for _, q := range queries {
		if err := f.agrees(q, host, source); err != nil {
			f.Fatalf("%.300s: %v", fmt.Sprint(q), err)
		}
	}
}

func TestOtherLiteralsAndLengthsNeedNoOtherKernel(t *testing.T) {
	f, price := newFixture(t), &arrow.Decimal128Type{Precision: 15, Scale: 2}
	run := func(rows int, literals ...any) int64 {
		host := named(filled(int32Type, rows, func(row int) int64 { return int64(row % 50) }), filled(price, rows, func(row int) int64 { return int64(row % 9) }))
		q := query{fmt.Sprintf("a > %d && b < %v && in(a, %d, 40, 41)", literals...), "", fmt.Sprintf("sum(b * %[2]v), max(a + %[1]d)", literals...), true}
		return f.during(func() { f.mustAgree(host, f.resident(host), q) }).Compilations
	}
	if first, later := run(5000, 7, 5.5, 11), run(123, 19, 6.5, 33); first > 2 || later != 0 {
		t.Errorf("the first run compiled %d kernels, and the next %d", first, later)
	}
	ctx, host := volley.WithBackend(f.ctx, dispatch.CUDA), counting(3000, 0)
	keep(f, must(volley.Multiply(ctx, host, 3)))
	if c := f.during(func() { keep(f, must(volley.Multiply(ctx, host, 4))) }); c.Compilations != 0 {
		t.Errorf("another factor compiled %d kernels", c.Compilations)
	}
}

// The emulator fails if a kernel is unloaded while a launch of it is queued, and it runs launches as late as it can.
func TestTheCacheDropsTheKernelsLongestUnused(t *testing.T) {
	f := newFixture(t)
	source := f.resident(named(filled(arrow.PrimitiveTypes.Float32, 10, func(row int) int64 { return int64(row) })))
	compiles := func(ctx context.Context, shape int) int64 {
		text := "a"
		for bit := range 9 {
			text = "(" + text + []string{" + a)", " * a)"}[shape>>bit&1]
		}
		return f.during(func() { keep(f, must(query{list: text}.on(source).CollectOnGPU(ctx))[0]) }).Compilations
	}
	stream := must(f.device.NewStream())
	for shape := range device.MostGenerated + 10 {
		if compiles(gpu.WithStream(f.ctx, stream), shape); compiles(f.ctx, 0) != 0 {
			t.Fatalf("a kernel in constant use was dropped after %d others", shape)
		}
	}
	if err := stream.Close(); err != nil || compiles(f.ctx, 1) != 1 || compiles(f.ctx, device.MostGenerated) != 0 {
		t.Errorf("the oldest kernel was kept, or a recent one dropped (error: %v)", err)
	}
}

func TestGoroutinesShareOneCompilation(t *testing.T) {
	f := newFixture(t)
	source := f.resident(named(filled(arrow.PrimitiveTypes.Uint16, 100, func(row int) int64 { return int64(row) })))
	c := f.during(func() {
		var running sync.WaitGroup
		for range 8 {
			running.Go(func() { must(query{list: "a*a - a*a + a"}.on(source).Collect(f.ctx)).Release() })
		}
		running.Wait()
	})
	if c.Compilations > 1 {
		t.Errorf("%d kernels were compiled", c.Compilations)
	}
}

func TestMoreArgumentsThanALaunchHolds(t *testing.T) {
	f, host := newFixture(t), named(counting(700, 5))
	var list []string
	for i := range 300 {
		list = append(list, fmt.Sprint("a + ", i))
	}
	f.mustAgree(host, f.resident(host), query{list: strings.Join(list, ", ")})
	for i := range 900 {
		list = append(list, fmt.Sprint("a * ", 1000+i))
	}
	if explained := must(query{list: strings.Join(list, ", ")}.on(f.resident(host)).Explain(f.ctx)).String(); !strings.Contains(explained, "more than 2,000 operations") {
		t.Errorf("a huge program is placed as %.300s", explained)
	}
}

// The columns of a slice are aligned for their packs from some row on, or, sliced apart, never.
func TestSlicesAtEveryAlignment(t *testing.T) {
	const rows = 2*4096 + 77
	f, s := newFixture(t), sample.New(t)
	sample.LimitBlocks(t, f.device, 2)
	dtypes := []arrow.DataType{arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Float32, int64Type, &arrow.Decimal128Type{Precision: 9}, boolType}
	var whole []arrow.Array
	for _, dtype := range dtypes {
		whole = append(whole, filled(dtype, rows+40, func(int) int64 { return s.Int64N(9) - 1 }))
	}
	resident := f.resident(named(whole...))
	for _, start := range []int{1, 2, 3, 4, 9, 15, 16, 33, -1, -1} {
		hosts, slices := make([]arrow.Array, len(whole)), make([]*gpu.Array, len(whole))
		for i := range whole {
			own := max(start, s.IntN(40)*-start)
			hosts[i], slices[i] = array.NewSlice(whole[i], int64(own), int64(own+rows)), keep(f, must(resident.Column(i).Slice(own, own+rows)))
		}
		f.mustAgree(named(hosts...), keep(f, must(gpu.NewBatch(resident.Schema(), slices, rows))),
			query{"", "", "sum(a), count(a)", true}, query{"a > 1 && f", "", "sum(b), sum(c), max(d), sum(e)", true}, query{"c < 6", "a, f", "sum(d), min(e)", true},
			query{list: "a + a, a < 3"}, query{list: "b * b, f || b > 2"}, query{filter: "d != 4", list: "c - a, e + d"})
	}
}

func TestExpressionsOfADictionaryRunOnItsValues(t *testing.T) {
	f, s := newFixture(t), sample.New(t)
	encoded := func(values arrow.Array, nullable bool) arrow.Array {
		indices := filled(arrow.PrimitiveTypes.Int8, 3000, func(int) int64 {
			if nullable && s.IntN(5) == 0 {
				return -1
			}
			return s.Int64N(int64(values.Len() - 1)) // never the last, on which a division would fail
		})
		return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: indices.DataType(), ValueType: values.DataType()}, indices, values)
	}
	var batches []arrow.RecordBatch
	var resident gpu.Batches
	for i, modes := range []string{`["MAIL", "AIR", "SHIP", "x"]`, `["SHIP", null, "RAIL", "MAIL", "SHIP", "x"]`, `["AIR", "MAIL", "x"]`} {
		batches = append(batches, named(encoded(sample.FromJSON(arrow.BinaryTypes.String, modes), i > 0), encoded(sample.FromJSON(int64Type, "[4, null, -7, 0]"), i == 1), counting(3000, 3)))
		resident = append(resident, f.resident(batches[i]))
	}
	host := array.NewTableFromRecords(batches[0].Schema(), batches)
	for _, source := range []volley.Data{resident, host} {
		f.mustAgree(host, source,
			query{`in(a, "MAIL", "SHIP")`, "a", "count(), sum(c), count(a), count(b), min(b), mean(b)", true},
			query{`a != "AIR" || c < 100`, "b, a == nil", "count()", true}, query{"", `if_else(a < "N", "early", "late")`, "max(c)", true},
			query{list: `a == nil, a >= "RAIL", divide(c, b), b + c, in(b, 4)`})
	}
}

func TestInWithFewMembersAndWithMany(t *testing.T) {
	f, s := newFixture(t), sample.New(t)
	for _, dtype := range []arrow.DataType{
		arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint16, int32Type, int64Type, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
		&arrow.Decimal32Type{Precision: 7, Scale: 1}, &arrow.Decimal128Type{Precision: 30, Scale: 20}, &arrow.Decimal256Type{Precision: 70, Scale: 60},
	} {
		values := must(volley.Subtract(background, filled(int64Type, 2500, func(int) int64 { return s.Int64N(202) - 2 }), 100))
		host := named(must(volley.Cast(background, values, dtype, volley.NullOnError())).(arrow.Array))
		for _, count := range []int{1, 2, 3, 8, 9, 10, 33, 150} {
			members := make([]string, count)
			for i, member := range s.Perm(240)[:count] {
				members[i] = fmt.Sprint(member - 120)
			}
			f.mustAgree(host, f.resident(host), query{list: "in(a, " + strings.Join(members, ", ") + "), in(a, 0.25)"})
		}
	}
}

func TestAnAggregateWaitsForNoCheckBeforeItsEnd(t *testing.T) {
	f := newFixture(t)
	var resident gpu.Batches
	var batches []arrow.RecordBatch
	for i := range 10 {
		batches = append(batches, named(filled(int64Type, 1000, func(row int) int64 { return int64(1000*i + row) })))
		resident = append(resident, f.resident(batches[i]))
	}
	host := array.NewTableFromRecords(batches[0].Schema(), batches)
	if c := f.during(func() { f.mustAgree(host, resident, query{"", "", "sum(a * a), max(a + 1)", true}) }); c.Waits != 2 || c.Launches != 11 {
		t.Errorf("%+v; want one wait for the checks, and one for the result", c)
	}
	if err := f.agrees(query{"", "", "sum(divide(a, (a - 4321) * (a - 7000)))", true}, host, resident); err == nil || !strings.Contains(err.Error(), "row 4321") {
		t.Errorf("got %v", err)
	}
}

func TestATakeNeedsNoRowPastItsLast(t *testing.T) {
	f := newFixture(t)
	one := f.resident(named(sample.FromJSON(int64Type, "[1, 2, 0]")))
	quotients := func(source volley.Data, indices string) (string, error) {
		table, err := query{list: "divide(100, a)"}.on(source).Take(sample.FromJSON(int32Type, indices)).Collect(f.ctx)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(keep(f, table).Column(0).Data().Chunks()), nil
	}
	for _, source := range []volley.Data{one, gpu.Batches{one, one}} {
		for indices, want := range map[string]string{"[1, 0]": "[[50 100]]", "[null]": "[[(null)]]", "[0, 2]": "divides by zero", "[-1]": "index -1"} {
			if got, err := quotients(source, indices); !strings.Contains(fmt.Sprint(got, err), want) {
				t.Errorf("%T at %s: got %s and %v, want %s", source, indices, got, err, want)
			}
		}
	}
	two := gpu.Batches{one, one}
	if got := keep(f, must(pipeline.From(two).Take(sample.FromJSON(int32Type, "[4, 0]")).Collect(f.ctx))); fmt.Sprint(got.Column(0).Data().Chunks()) != "[[2 1]]" {
		t.Errorf("a take from two batches gives %v", got)
	}
}
