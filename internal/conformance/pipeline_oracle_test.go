package conformance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/pipeline"
)

// An oracle works a pipeline out by the one-call operations, on whole columns.
type oracle struct {
	*suite
	plain   context.Context
	names   []string
	columns []arrow.Array
	forGPU  bool  // draw only what a GPU has
	err     error // the first; a pipeline may spare that row
}

// A term is an expression and its value: a column, or a literal.
type term struct {
	expr  pipeline.Expr
	value any
}

func (t term) column() arrow.Array { return t.value.(arrow.Array) }

var (
	wordTypes = []arrow.DataType{
		arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
		arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
		arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Float64, arrow.FixedWidthTypes.Boolean,
		arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Timestamp_ms, arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Time32s,
	}
	residentTypes = []arrow.DataType{
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String},
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: arrow.PrimitiveTypes.Int64},
		arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString,
		&arrow.Decimal128Type{Precision: 22, Scale: 2}, &arrow.Decimal256Type{Precision: 40, Scale: 0}, arrow.FixedWidthTypes.Float16,
	}
	// carriedOnly are those of residentTypes that a GPU does not compute on.
	carriedOnly = []arrow.Type{arrow.STRING, arrow.LARGE_STRING, arrow.FLOAT16}
	hostTypes   = []arrow.DataType{arrow.BinaryTypes.StringView, &arrow.Decimal64Type{Precision: 18, Scale: 1}}
)

// drawColumn gives few distinct values, or many; and now and then a type's hardest.
func (o *oracle) drawColumn(dtype arrow.DataType, rows int) arrow.Array {
	if slices.Contains(wordTypes[:12], dtype) && o.IntN(5) == 0 {
		return o.array(o.model(dtype, rows))
	}
	distinct, valid, nullable := sample.Pick(o.Source, 2, 5, 20, 100, 30000), o.Bits(rows), o.IntN(2) == 0
	stride := sample.Pick[int64](o.Source, 1, 1, 1, 1000, 1<<40+1)
	const offset = 3
	b := array.NewInt64Builder(memory.DefaultAllocator)
	for row := -offset; row < rows; row++ {
		if row >= 0 && nullable && !kernels.Bit(valid, row) {
			b.AppendNull()
		} else {
			b.Append(int64(o.IntN(distinct)) * stride)
		}
	}
	cast, err := volley.Cast(o.plain, b.NewArray(), dtype, volley.AllowRounding(), volley.NullOnError())
	o.ok(err)
	return array.NewSlice(cast.(arrow.Array), offset, int64(offset+rows))
}

func (o *oracle) rows() int { return o.columns[0].Len() }

func (o *oracle) batch() arrow.RecordBatch {
	fields := make([]arrow.Field, len(o.names))
	for i, name := range o.names {
		fields[i] = arrow.Field{Name: name, Type: o.columns[i].DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), o.columns, int64(o.rows()))
}

func (o *oracle) drawLiteral() term {
	choices := []any{0, 1, 2, 3, -1, 50, 200, 2.5, 0.1, math.NaN(), int64(1) << 62, true, arrow.Date32(4), 3 * time.Second, time.UnixMilli(2)}
	choices = append(choices, "1", "10", "1099511627777")
	value := sample.Pick(o.Source, choices...)
	return term{pipeline.Lit(value), value}
}

type binaryCall struct {
	build func(pipeline.Expr, any) pipeline.Expr
	call  func(context.Context, any, any) (volley.Column, error)
}

var (
	arithmeticCalls = []binaryCall{
		{pipeline.Expr.Add, volley.Add}, {pipeline.Expr.Subtract, volley.Subtract}, {pipeline.Expr.Multiply, volley.Multiply}, {pipeline.Expr.Divide, volley.Divide},
	}
	comparisonCalls = []binaryCall{
		{pipeline.Expr.Less, volley.Less}, {pipeline.Expr.LessEqual, volley.LessEqual}, {pipeline.Expr.Equal, volley.Equal},
		{pipeline.Expr.NotEqual, volley.NotEqual}, {pipeline.Expr.Greater, volley.Greater}, {pipeline.Expr.GreaterEqual, volley.GreaterEqual},
	}
	logicCalls = []binaryCall{{pipeline.Expr.And, volley.And}, {pipeline.Expr.Or, volley.Or}}
)

// apply returns false if the operation is not defined for the operands' types.
func (o *oracle) apply(expr pipeline.Expr, call func(operands ...any) (volley.Column, error), operands ...any) (term, bool) {
	empty := slices.Clone(operands)
	for i, operand := range empty {
		if col, ok := operand.(arrow.Array); ok {
			empty[i] = array.NewSlice(col, 0, 0)
		}
	}
	typed, err := call(empty...)
	if err != nil {
		return term{}, false
	}
	result, err := call(operands...)
	if err != nil {
		o.err, result = err, array.MakeArrayOfNull(memory.DefaultAllocator, typed.DataType(), o.rows())
	}
	return term{expr, result}, true
}

func (o *oracle) binary(calls []binaryCall, left, right term) (term, bool) {
	c := sample.Pick(o.Source, calls...)
	if o.IntN(3) == 0 {
		right = o.drawLiteral()
	}
	if o.IntN(4) == 0 {
		left, right = right, left
	}
	return o.apply(c.build(left.expr, right.expr), func(v ...any) (volley.Column, error) { return c.call(o.plain, v[0], v[1]) }, left.value, right.value)
}

func (o *oracle) unary(expr pipeline.Expr, arg term, call func(context.Context, volley.Column) (volley.Column, error)) (term, bool) {
	return o.apply(expr, func(v ...any) (volley.Column, error) { return call(o.plain, v[0].(volley.Column)) }, arg.value)
}

// retry draws until the types fit. A fault in what it discards does not count.
func (o *oracle) retry(draw func() (term, bool)) term {
	for before := o.err; ; o.err = before {
		if t, ok := draw(); ok {
			return t
		}
	}
}

func (o *oracle) drawValue(depth int) term {
	return o.retry(func() (term, bool) {
		switch choice := o.IntN(8); {
		case depth <= 0 || choice < 3:
			i := o.IntN(len(o.names))
			return term{pipeline.Col(o.names[i]), o.columns[i]}, !o.forGPU || o.IntN(10) == 0 || !slices.Contains(carriedOnly, o.columns[i].DataType().ID())
		case choice == 3:
			return o.drawTruth(depth - 1), true
		case choice < 7:
			return o.binary(arithmeticCalls, o.drawValue(depth-1), o.drawValue(depth-1))
		}
		arg, to := o.drawValue(depth-1), sample.Pick(o.Source, wordTypes...)
		if other := sample.Pick(o.Source, residentTypes...); (!o.forGPU || arrow.IsDecimal(other.ID())) && o.IntN(3) == 0 {
			to = other
		}
		options := sample.Pick(o.Source, nil, []volley.CastOption{volley.AllowRounding()}, []volley.CastOption{volley.NullOnError()})
		return o.unary(arg.expr.Cast(to, options...), arg, func(ctx context.Context, col volley.Column) (volley.Column, error) {
			return volley.Cast(ctx, col, to, options...)
		})
	})
}

func (o *oracle) drawTruth(depth int) term {
	return o.retry(func() (term, bool) {
		switch choice := o.IntN(12); {
		case choice < 3 && depth > 0:
			return o.binary(logicCalls, o.drawTruth(depth-1), o.drawTruth(depth-1))
		case choice == 3 && depth > 0:
			arg := o.drawTruth(depth - 1)
			return o.unary(arg.expr.Not(), arg, volley.Not)
		case choice == 4:
			arg := o.drawValue(depth - 1)
			return o.unary(arg.expr.IsNull(), arg, volley.IsNull)
		case choice == 5:
			arg, members := o.drawValue(depth-1), []any{o.drawLiteral().value, o.drawLiteral().value}
			return o.unary(arg.expr.In(members...), arg, func(ctx context.Context, col volley.Column) (volley.Column, error) {
				return volley.IsIn(ctx, col, members...)
			})
		}
		return o.binary(comparisonCalls, o.drawValue(depth-1), o.drawValue(depth-1))
	})
}

func (o *oracle) become(batch arrow.RecordBatch, err error) {
	o.ok(err)
	o.columns = batch.Columns()
}

func (o *oracle) indices(rows []int64, valid []bool) arrow.Array {
	b := array.NewInt64Builder(memory.DefaultAllocator)
	b.AppendValues(rows, valid)
	return b.NewArray()
}

// drawStage adds the same stage to the oracle and to a pipeline.
func (o *oracle) drawStage(p *pipeline.Pipeline) *pipeline.Pipeline {
	switch choice := o.IntN(12); {
	case choice < 5:
		predicate := o.drawTruth(2)
		o.become(volley.Filter(o.plain, o.batch(), predicate.column()))
		return p.Filter(predicate.expr)
	case choice < 9:
		computed, name := o.drawValue(3), fmt.Sprint("c", len(o.names))
		o.names, o.columns = append(o.names, name), append(slices.Clip(o.columns), computed.column())
		return p.With(computed.expr.As(name))
	case choice == 9:
		limit := o.IntN(o.rows() + 2)
		o.become(o.batch().NewSlice(0, int64(min(limit, o.rows()))), nil)
		return p.Limit(int64(limit))
	case choice == 10 && o.err == nil:
		rows, valid := make([]int64, o.IntN(o.rows()+2)), []bool(nil)
		for i := range rows {
			rows[i], valid = int64(o.IntN(max(o.rows(), 1))), append(valid, o.rows() > 0 && o.IntN(9) > 0)
		}
		o.become(volley.Take(o.plain, o.batch(), o.indices(rows, valid)))
		return p.Take(o.indices(rows, valid))
	case o.forGPU:
		return p
	}
	return p.Map(nil, func(_ context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) { return batch, nil })
}

// A cell is an expected value as text. A float may be off by its tolerance.
type cell struct {
	text      string
	tolerance float64
}

// textsOf writes each row so that equal values read the same.
func (o *oracle) textsOf(col volley.Column) (texts []string) {
	for _, chunk := range chunksOf(col) {
		if encoded, ok := chunk.DataType().(*arrow.DictionaryType); ok {
			plain, err := volley.Cast(o.plain, chunk, encoded.ValueType)
			o.ok(err)
			defer plain.Release()
			chunk = plain.(arrow.Array)
		}
		if _, ok := chunk.DataType().(arrow.TemporalWithUnit); ok || chunk.DataType().ID() == arrow.DATE32 {
			ticks, err := volley.Cast(o.plain, chunk, arrow.PrimitiveTypes.Int64)
			o.ok(err)
			defer ticks.Release()
			chunk = ticks.(arrow.Array)
		}
		for row := range chunk.Len() {
			text := chunk.ValueStr(row)
			if half, ok := chunk.(*array.Float16); ok && chunk.IsValid(row) {
				text = strconv.FormatFloat(float64(half.Value(row).Float32()), 'g', -1, 32)
			}
			if text == "-0" {
				text = "0"
			}
			texts = append(texts, text)
		}
	}
	return texts
}

func (o *oracle) cells() (columns [][]cell) {
	for _, col := range o.columns {
		var cells []cell
		for _, text := range o.textsOf(col) {
			cells = append(cells, cell{text: text})
		}
		columns = append(columns, cells)
	}
	return columns
}

var aggregateCalls = []struct {
	build func(pipeline.Expr) pipeline.Expr
	call  func(context.Context, volley.Column) (scalar.Scalar, error)
}{{pipeline.Sum, volley.Sum}, {pipeline.Mean, volley.Mean}, {pipeline.Min, volley.Min}, {pipeline.Max, volley.Max}, {pipeline.Count, volley.Count}}

// drawAggregate ends a pipeline, and returns the columns that it should give.
func (o *oracle) drawAggregate(p *pipeline.Pipeline) (_ *pipeline.Pipeline, want [][]cell) {
	var keys, aggregates []pipeline.Expr
	var keyTexts [][]string
	for i := range sample.Pick(o.Source, 0, 0, 1, 1, 1, 2, 3) {
		key := o.drawValue(o.IntN(2))
		if o.IntN(3) == 0 {
			key = term{pipeline.Col(o.names[0]), o.columns[0]}
		}
		keys, keyTexts = append(keys, key.expr.As(fmt.Sprint("key", i))), append(keyTexts, o.textsOf(key.column()))
	}
	want = make([][]cell, len(keys)+1)
	groups, numbers := [][]int64{}, map[string]int{}
	if len(keys) == 0 {
		groups, numbers[""] = append(groups, nil), 0
	}
	for row := range o.rows() {
		var texts []string
		for _, key := range keyTexts {
			texts = append(texts, key[row])
		}
		joined := strings.Join(texts, "|")
		if _, known := numbers[joined]; !known {
			numbers[joined], groups = len(groups), append(groups, nil)
			for i, text := range texts {
				want[i] = append(want[i], cell{text: text})
			}
		}
		groups[numbers[joined]] = append(groups[numbers[joined]], int64(row))
	}
	for _, rows := range groups {
		want[len(keys)] = append(want[len(keys)], cell{text: strconv.Itoa(len(rows))})
	}
	aggregates = append(aggregates, pipeline.CountRows())
	for len(aggregates) < 4 {
		before := o.err
		arg, function := o.drawValue(o.IntN(3)), o.IntN(len(aggregateCalls))
		if _, err := aggregateCalls[function].call(o.plain, array.NewSlice(arg.column(), 0, 0)); err != nil {
			o.err = before
			continue
		}
		aggregates = append(aggregates, aggregateCalls[function].build(arg.expr).As(fmt.Sprint("a", len(aggregates))))
		want = append(want, o.aggregateEach(arg.column(), function, groups))
	}
	return p.GroupBy(keys...).Aggregate(aggregates...), want
}

// aggregateEach leaves all but some groups of a long result unchecked, as empty cells.
func (o *oracle) aggregateEach(col arrow.Array, function int, groups [][]int64) []cell {
	cells := make([]cell, len(groups))
	for i, rows := range groups {
		if function > 0 && o.IntN(len(groups)) > 100 {
			continue
		}
		values, err := volley.Take(o.plain, col, o.indices(rows, nil))
		o.ok(err)
		result, err := aggregateCalls[function].call(o.plain, values)
		if err != nil {
			o.err = err
			break
		}
		if cells[i].text = array.NullValueStr; result.IsValid() {
			cells[i].text = o.textOfScalar(result)
		}
		if function < 2 && arrow.IsFloating(col.DataType().ID()) {
			for _, text := range o.textsOf(values) {
				v, _ := strconv.ParseFloat(text, 64)
				cells[i].tolerance += 1e-12 * math.Abs(v)
			}
		}
	}
	return cells
}

func (o *oracle) textOfScalar(s scalar.Scalar) string {
	row, err := program.OneRow(s)
	o.ok(err)
	return o.textsOf(row)[0]
}

func (o *oracle) check(got arrow.Table, want [][]cell) error {
	if int(got.NumCols()) != len(want) || int(got.NumRows()) != len(want[0]) {
		return fmt.Errorf("got %d columns of %d rows, want %d of %d", got.NumCols(), got.NumRows(), len(want), len(want[0]))
	}
	for i, cells := range want {
		for row, text := range o.textsOf(got.Column(i)) {
			a, aErr := strconv.ParseFloat(text, 64)
			b, bErr := strconv.ParseFloat(cells[row].text, 64)
			// Near the largest float, the order of a sum decides whether it overflows.
			isClose := cells[row].tolerance > 0 && cmp.Or(aErr, bErr) == nil && (math.Abs(a-b) <= cells[row].tolerance || cells[row].tolerance > 1e295 && !math.IsInf(cells[row].tolerance, 0))
			if text != cells[row].text && cells[row].text != "" && !isClose {
				return fmt.Errorf("row %d of %s is %s, want %s", row, got.Column(i).Name(), text, cells[row].text)
			}
		}
	}
	return nil
}
