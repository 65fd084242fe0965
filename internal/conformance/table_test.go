package conformance

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/example"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/arrowgo"
	"github.com/volley/volley/pipeline"
)

// These tests cover every entry of the table of functions, and need no edit for a new one.
// They show that all ways of calling it agree. That the answer is right is for its examples to show.

var sampleTypes = slices.Concat(booleanAndNumber, []arrow.DataType{
	arrow.FixedWidthTypes.Float16, &arrow.Decimal32Type{Precision: 7, Scale: 1}, &arrow.Decimal64Type{Precision: 18}, decimal(22, 2), decimal(50, 3),
	arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Time32ms, arrow.FixedWidthTypes.Duration_s, timestamp(arrow.Second, ""), timestamp(arrow.Microsecond, "UTC"),
	text, largeText, textView, arrow.BinaryTypes.Binary,
})

func onEachFunction(t *testing.T, test func(t *testing.T, f *function.Function)) {
	for _, f := range function.All() {
		if !f.Custom {
			t.Run(f.Name, func(t *testing.T) { test(t, f) })
		}
	}
}

// sampleCalls also tries each sample type as a setting that is named type.
func sampleCalls(t *testing.T, f *function.Function) []example.Call {
	varied := *f
	if at := slices.Index(slices.Concat(f.Operands, f.Settings), "type"); at >= 0 {
		for _, e := range f.Examples {
			for _, dtype := range sampleTypes {
				e.Operands = slices.Replace(slices.Clone(e.Operands), at, at+1, strconv.Quote(dtype.String()))
				varied.Examples = append(slices.Clip(varied.Examples), e)
			}
		}
	}
	calls, err := example.Calls(&varied, sampleTypes)
	if err != nil || len(calls) == 0 {
		t.Fatalf("no example succeeds, or no sample type is accepted: %v", err)
	}
	return calls
}

func TestEveryExample(t *testing.T) {
	onEachFunction(t, func(t *testing.T, f *function.Function) {
		onEachBackend(t, func(s *suite) {
			for _, e := range f.Examples {
				arguments, err := example.Arguments(e)
				s.ok(err)
				var want outcome
				if e.Err == "" {
					col, err := example.Parse(e.Want)
					s.ok(err)
					want.model = read(col.(arrow.Array))
				}
				check := func(way string, got outcome) {
					if s.device != nil && errors.Is(got.err, arrow.ErrNotImplemented) {
						return
					}
					if e.Err != "" && !strings.Contains(fmt.Sprint(got.err), e.Err) || e.Err == "" && got.differenceFrom(want, 0) != "" {
						s.Errorf("%s, in %s: got %v", e.Text(f.Name), way, got)
					}
				}
				check("one call", s.outcomeOf(volley.Call(s.ctx, f.Name, arguments...)))
				if f.Kind == function.RowWise && e.Err != "" && s.spared(f, arguments) != nil {
					s.Errorf("%s, even where a condition spares it", e.Text(f.Name))
				}
				if f.Kind != function.Selection {
					spelled := slices.Clone(e.Operands)
					table := s.tableOf(arguments, func(i int, name string) { spelled[i] = name })
					check("a pipeline", s.collected(withCall(pipeline.From(table), f, pipeline.Parse(f.Name+"("+strings.Join(spelled, ", ")+")"))))
				}
			}
		})
	})
}

func TestEveryWayOfCallingAgrees(t *testing.T) {
	onEachFunction(t, func(t *testing.T, f *function.Function) {
		calls := sampleCalls(t, f)
		onEachBackend(t, func(s *suite) {
			s.use(hostileAllocator{memory.DefaultAllocator})
			share, answered := 1, 0 // the default backend gets every call, and the others one in so many
			if chosen, _ := dispatch.Backend("").Resolve(); testing.Short() {
				share += len(calls) / 10
			} else if s.backend != chosen || s.device != nil {
				share += len(calls) / 50
			}
			for i := s.IntN(share); i < len(calls); i += share {
				for _, hard := range []bool{false, true} {
					if s.newTrial(f, calls[i], hard).run() {
						answered++
					}
					s.endRound()
				}
			}
			if answered == 0 {
				s.Error("every call failed, so only errors were compared")
			}
		})
	})
}

// A trial is one call's operands, and what the portable backend makes of them.
type trial struct {
	*suite
	f        *function.Function
	operands []model
	settings []any
	hard     bool
	want     outcome
}

func (s *suite) newTrial(f *function.Function, call example.Call, hard bool) *trial {
	t, rows := &trial{suite: s, f: f, settings: call.Settings, hard: hard}, 12+s.Rows(130)
	if hard {
		rows = sample.Pick(s.Source, 0, 1, 2, 5, rows, rows)
	}
	for _, dtype := range call.Types {
		t.operands = append(t.operands, s.drawn(dtype, rows, hard))
	}
	return t
}

// drawn returns rows that are small enough for nearly any call to succeed, or else hard ones.
func (s *suite) drawn(dtype arrow.DataType, rows int, hard bool) model {
	_, isFixed := dtype.(arrow.FixedWidthDataType)
	if dtype == boolean || hard && isFixed && !arrow.IsDecimal(dtype.ID()) && dtype.ID() != arrow.TIME32 {
		return s.model(dtype, rows)
	}
	m := s.model(boolean, rows) // for its nulls
	for i, row := range m.rows {
		value := 1 + s.Int64N(11)
		if digits, isDecimal := dtype.(arrow.DecimalType); isDecimal && hard {
			value = sample.Pick[int64](s.Source, 1, -1) * s.Int64N(int64(math.Pow10(s.IntN(1+min(18, int(digits.GetPrecision()))))))
		}
		switch {
		case row == nil:
		case !isFixed && hard:
			m.rows[i] = []byte(sample.Pick(s.Source, "", "a", "ab", "Ünï", "-1.5", "longer than a view holds", "longer than a view holds, too"))
		case !isFixed:
			m.rows[i] = fmt.Append(nil, value)
		case kindOf(dtype).IsFloat():
			m.rows[i] = floatRow(dtype, float64(value))
		default:
			m.rows[i] = append(binary.LittleEndian.AppendUint64(nil, uint64(value)), slices.Repeat([]byte{byte(value >> 63)}, 24)...)[:widthOf(dtype)]
		}
	}
	return model{dtype, m.rows}
}

// run reports whether the call has an answer.
func (t *trial) run() (answered bool) {
	t.expect()
	answered = t.want.err == nil
	t.agrees("slices and chunks", t.call(t.laidOut(t.column)))
	if t.device == nil {
		t.agreesEncoded("dictionaries", t.dictionary)
		t.agreesEncoded("runs", t.runs)
	}
	if t.f.Kind != function.Selection {
		t.agrees("a pipeline", t.collected(t.pipelineOf(t.laidOut(t.hostColumn))))
	}
	if t.f.Kind == function.RowWise && !answered && faultyRow.MatchString(t.want.err.Error()) {
		t.succeedsWhereSpared()
	}
	if t.f.Partial != nil {
		t.agrees("merged partial aggregates", t.merged())
	}
	if rows := len(t.operands[0].rows); t.f.Kind == function.RowWise && len(t.operands) > 1 && rows > 0 {
		i := t.IntN(len(t.operands))
		constant := t.operands[i]
		t.operands[i] = repeat(constant.dtype, constant.rows[0], rows)
		t.expect()
		arguments := t.laidOut(t.hostColumn)
		arguments[i] = t.scalar(constant.dtype, constant.rows[0])
		got := t.call(arguments)
		if t.hard && errors.Is(got.err, arrow.ErrInvalid) && !faultyRow.MatchString(got.err.Error()) {
			t.want = got // a scalar that cannot be converted is refused, even if no row needs it
		}
		t.agrees(fmt.Sprint("a scalar as operand ", i), got)
		t.agrees(fmt.Sprint("a pipeline with a scalar as operand ", i), t.collected(t.pipelineOf(arguments)))
	}
	return answered
}

func (t *trial) expect() {
	arguments := t.laidOut(func(m model) volley.Column { return t.array(m) })
	t.want = t.outcomeOf(volley.Call(volley.WithBackend(t.ctx, dispatch.Go), t.f.Name, arguments...))
	for i, m := range t.operands {
		arguments[i] = m.dtype
	}
	if promised, err := t.f.ResultType(arguments...); t.want.err == nil && (err != nil || !arrow.TypeEqual(promised, t.want.dtype)) {
		t.Errorf("%s: the result is %s, but ResultType says %v (%v)", t, t.want.dtype, promised, err)
	}
}

func (t *trial) String() string {
	var arguments []string
	for _, m := range t.operands {
		arguments = append(arguments, m.dtype.String())
	}
	return fmt.Sprint(arguments, t.settings)
}

// laidOut returns the operands as columns, and then the settings.
func (t *trial) laidOut(layout func(model) volley.Column) (arguments []any) {
	for _, m := range t.operands {
		arguments = append(arguments, layout(m))
	}
	return append(arguments, t.settings...)
}

func (t *trial) call(arguments []any) outcome {
	return t.outcomeOf(volley.Call(t.ctx, t.f.Name, arguments...))
}

func (t *trial) agrees(way string, got outcome) {
	t.Helper()
	if t.device != nil && errors.Is(got.err, arrow.ErrNotImplemented) && !t.suitsAGPU() {
		return
	}
	if difference := got.differenceFrom(t.want, t.tolerance()); difference != "" {
		t.Errorf("%s with %s: %s", t, way, difference)
	}
}

// suitsAGPU reports a call that a GPU must not refuse.
func (t *trial) suitsAGPU() bool {
	return t.f.GPU != function.CPUOnly && len(t.settings) == 0 && !slices.ContainsFunc(t.operands, func(m model) bool {
		return !slices.Contains(booleanAndNumber, m.dtype)
	})
}

// tolerance allows for the order in which an aggregate adds floats.
func (t *trial) tolerance() (total float64) {
	for _, m := range t.operands {
		for _, row := range m.rows {
			if t.f.Kind == function.Aggregate && row != nil && slices.Contains(numberTypes, m.dtype) {
				if value := decode(m.dtype, row); value != nil && !value.IsInf() {
					magnitude, _ := value.Float64()
					total += 1e-12 * math.Abs(magnitude)
				}
			}
		}
	}
	if t.f.Kind == function.Aggregate {
		return max(total, math.SmallestNonzeroFloat64)
	}
	return 0
}

// agreesEncoded encodes one operand, and perhaps others. A selection's mask or indices stay plain.
func (t *trial) agreesEncoded(way string, encoded func(model) arrow.Array) {
	arguments, certain := t.laidOut(t.hostColumn), t.IntN(len(t.operands))
	for i, m := range t.operands {
		if t.f.Kind == function.Selection && i == 0 || t.f.Kind != function.Selection && (i == certain || t.IntN(2) == 0) {
			arguments[i] = hold(t.suite, encoded(m))
		}
	}
	t.agrees(way, t.call(arguments))
	if t.f.Kind != function.Selection {
		t.agrees(way+" in a pipeline", t.collected(t.pipelineOf(arguments)))
	}
}

// dictionary encodes a model beside values that no row uses. Nulls are in the values or the indices.
func (s *suite) dictionary(m model) arrow.Array {
	values, indices, hasNullValue := s.drawn(m.dtype, 3, true), repeat(int32Type, nil, len(m.rows)), s.IntN(2) == 0
	for i, row := range m.rows {
		at := slices.IndexFunc(values.rows, func(value []byte) bool { return sameRow(m.dtype, value, row) })
		if at < 0 {
			at, values.rows = len(values.rows), append(values.rows, row)
		}
		if row != nil || hasNullValue {
			indices.rows[i] = binary.LittleEndian.AppendUint32(nil, uint32(at))
		}
	}
	return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: int32Type, ValueType: m.dtype}, s.array(indices), s.array(values))
}

// runs encodes a model after rows that a slice leaves out.
func (s *suite) runs(m model) arrow.Array {
	rows, values, ends := append(s.drawn(m.dtype, s.IntN(3), true).rows, m.rows...), model{dtype: m.dtype}, []int32{}
	for i, row := range rows {
		if i+1 == len(rows) || !sameRow(m.dtype, row, rows[i+1]) {
			values.rows, ends = append(values.rows, row), append(ends, int32(i+1))
		}
	}
	return array.NewRunEndEncodedArray(s.json(int32Type, strings.ReplaceAll(fmt.Sprint(ends), " ", ",")), s.array(values), len(m.rows), len(rows)-len(m.rows))
}

func (t *trial) pipelineOf(arguments []any) *pipeline.Pipeline {
	operands := slices.Clone(arguments)
	table := t.tableOf(arguments[:len(t.operands)], func(i int, name string) { operands[i] = pipeline.Col(name) })
	return withCall(pipeline.From(table), t.f, pipeline.Call(t.f.Name, operands...))
}

// succeedsWhereSpared catches a type rule that does not set CanFail.
func (t *trial) succeedsWhereSpared() {
	if err := t.spared(t.f, t.laidOut(t.hostColumn)); err != nil {
		t.Errorf("%s fails in a row that a condition spares: %v", t, err)
	}
}

// spared returns the error of a call whose rows are not needed.
func (s *suite) spared(f *function.Function, arguments []any) error {
	var never pipeline.Expr
	operands := slices.Clone(arguments)
	table := s.tableOf(arguments, func(i int, name string) {
		operands[i], never = pipeline.Col(name), pipeline.Col(name).IsNull().And(pipeline.Col(name).IsNull().Not())
	})
	return s.collected(pipeline.From(table).Select(never.And(pipeline.Call(f.Name, operands...).IsNull()))).err
}

// merged aggregates the rows in two parts, whose states it merges in the other order.
func (t *trial) merged() outcome {
	cut := t.IntN(len(t.operands[0].rows) + 1)
	var states []arrow.RecordBatch
	for _, part := range [][2]int{{cut, len(t.operands[0].rows)}, {0, cut}} {
		arguments := t.laidOut(func(m model) volley.Column { return t.hostColumn(model{m.dtype, m.rows[part[0]:part[1]]}) })
		state, err := t.pipelineOf(arguments).Partial().Collect(t.ctx)
		if err != nil {
			return outcome{err: err}
		}
		batches := hold(t.suite, array.NewTableReader(hold(t.suite, state), 0))
		batches.Next()
		states = append(states, batches.RecordBatch())
	}
	return t.collected(pipeline.From(hold(t.suite, array.NewTableFromRecords(states[0].Schema(), states))).Merge())
}

func withCall(p *pipeline.Pipeline, f *function.Function, call pipeline.Expr) *pipeline.Pipeline {
	if f.Kind == function.Aggregate {
		return p.Aggregate(call.As("result"))
	}
	return p.Select(call.As("result"))
}

// tableOf returns the columns among some arguments, and tells the name of each.
func (s *suite) tableOf(arguments []any, named func(argument int, name string)) arrow.Table {
	var fields []arrow.Field
	var columns [][]arrow.Array
	for i, argument := range arguments {
		if col, ok := argument.(volley.Column); ok {
			fields, columns = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: col.DataType(), Nullable: true}), append(columns, chunksOf(col))
			named(i, fields[len(fields)-1].Name)
		}
	}
	return hold(s, array.NewTableFromSlice(arrow.NewSchema(fields, nil), columns))
}

// An outcome is a call's result, decoded, or its error.
type outcome struct {
	model
	err error
}

func (s *suite) collected(p *pipeline.Pipeline) outcome {
	table, err := p.Collect(s.ctx)
	if err != nil {
		return outcome{err: err}
	}
	col := hold(s, table).Column(0)
	col.Retain()
	return s.outcomeOf(col, nil)
}

func (s *suite) outcomeOf(col volley.Column, err error) outcome {
	if err != nil {
		return outcome{err: err}
	}
	switch encoded := hold(s, col).DataType().(type) {
	case *arrow.DictionaryType:
		return s.outcomeOf(volley.Cast(s.ctx, col, encoded.ValueType))
	case *arrow.RunEndEncodedType:
		return s.outcomeOf(volley.Cast(s.ctx, col, encoded.Encoded()))
	}
	m := read(col)
	s.equal(col, m) // for its null count
	return outcome{model: m}
}

func (o outcome) String() string { return fmt.Sprintf("%v %x, error %v", o.dtype, o.rows, o.err) }

var faultyRow = regexp.MustCompile(`row \d+`)

// differenceFrom is empty for the same rows, or errors of one kind that name no different rows.
// With a tolerance, floats may differ by that, or in their last digits.
func (o outcome) differenceFrom(want outcome, tolerance float64) string {
	if o.err != nil && want.err != nil && spell(nil, o.err) == spell(nil, want.err) {
		if a, b := faultyRow.FindString(o.err.Error()), faultyRow.FindString(want.err.Error()); a == b || a == "" || b == "" {
			return ""
		}
	}
	if o.err != nil || want.err != nil || !arrow.TypeEqual(o.dtype, want.dtype) || len(o.rows) != len(want.rows) {
		return fmt.Sprintf("got %d rows of %v and error %v, want %d of %v and %v", len(o.rows), o.dtype, o.err, len(want.rows), want.dtype, want.err)
	}
	for i, row := range o.rows {
		if !sameRow(o.dtype, row, want.rows[i]) && !(tolerance > 0 && isNear(o.dtype, row, want.rows[i], tolerance)) {
			return fmt.Sprintf("%s row %d of %d is %s, want %s", o.dtype, i, len(o.rows), show(row), show(want.rows[i]))
		}
	}
	return ""
}

func isNear(dtype arrow.DataType, a, b []byte, tolerance float64) bool {
	if a == nil || b == nil || !slices.Contains(numberTypes[8:], dtype) {
		return false
	}
	x, y := floatOf(a), floatOf(b)
	if isFinite := func(v float64) bool { return v-v == 0 }; !isFinite(x) || !isFinite(y) {
		return !isFinite(x) && !isFinite(y) && tolerance > 1e130 // the operands are so large that a square overflows
	}
	return math.Abs(x-y) <= tolerance+1e-9*math.Abs(y)
}

// TestEveryFunctionAgreesWithArrowGo compares an entry with each function that it names, where
// both have an answer, and sees that the drop-in serves it. The drop-in's own tests cover options.
func TestEveryFunctionAgreesWithArrowGo(t *testing.T) {
	onEachFunction(t, func(t *testing.T, f *function.Function) {
		if f.Kind == function.Selection || len(f.Settings) > 0 {
			return
		}
		s, calls := &suite{T: t, Source: sample.New(t)}, sampleCalls(t, f)
		s.use(memory.DefaultAllocator)
		dropIn := arrowgo.WithVolley(t.Context())
		for _, name := range f.ArrowGo {
			_, isStock := compute.GetFunctionRegistry().GetFunction(name)
			compared := 0
			for _, call := range calls {
				if slices.ContainsFunc(call.Types, func(u arrow.DataType) bool { return u != text && !slices.Contains(booleanAndNumber, u) }) {
					continue // arrow-go has rules of its own for the others, or panics
				}
				trial := s.newTrial(f, call, false)
				trial.expect()
				arguments := trial.laidOut(s.plain)
				if theirs := s.inArrowGo(t.Context(), name, arguments); theirs.err == nil && trial.want.err == nil {
					trial.agrees("arrow-go's "+name, theirs)
					compared++
				}
				if served := s.inArrowGo(dropIn, name, arguments); served.err == nil && trial.want.err == nil {
					trial.agrees("the drop-in's "+name, served)
				}
				s.endRound()
			}
			if count := arrowgo.Counts(dropIn)[name]; isStock && compared == 0 || count.Served == 0 {
				t.Errorf("%s: %d answers were compared, and the drop-in's count is %+v", name, compared, count)
			}
		}
	})
}

// plain rebuilds a model in ordinary padded memory, which arrow-go's kernels need.
func (s *suite) plain(m model) volley.Column {
	result, err := array.Concatenate([]arrow.Array{s.array(m), s.json(m.dtype, "[]")}, memory.DefaultAllocator)
	s.ok(err)
	return hold(s, result)
}

func (s *suite) inArrowGo(ctx context.Context, name string, arguments []any) outcome {
	var datums []compute.Datum
	for _, argument := range arguments {
		datums = append(datums, compute.NewDatumWithoutOwning(argument))
	}
	switch result, err := compute.CallFunction(ctx, name, nil, datums...); result := result.(type) {
	case *compute.ArrayDatum:
		return s.outcomeOf(result.MakeArray(), err)
	case *compute.ScalarDatum:
		return s.outcomeOf(data.OneRow(result.Value, memory.DefaultAllocator))
	default:
		return outcome{err: err}
	}
}
