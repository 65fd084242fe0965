package conformance

import (
	"context"
	"math/big"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

type binaryFunc func(ctx context.Context, left, right any) (volley.Column, error)

// operands draws two sides, one of which may be a scalar, with their models.
func (s *suite) operands(leftType, rightType arrow.DataType, rows int) (left, right any, l, r model) {
	l, r = s.model(leftType, rows), s.model(rightType, rows)
	switch s.IntN(5) {
	case 0:
		row := s.model(leftType, 1).rows[0]
		return s.scalar(leftType, row), s.column(r), repeat(leftType, row, rows), r
	case 1:
		row := s.model(rightType, 1).rows[0]
		return s.column(l), s.scalar(rightType, row), l, repeat(rightType, row, rows)
	}
	return s.column(l), s.column(r), l, r
}

// checkBinary holds op to an oracle for valid rows, and checks the kind of its result.
func (s *suite) checkBinary(op binaryFunc, left, right any, l, r model, dtype arrow.DataType, oracle func(a, b []byte) ([]byte, bool)) (faults []int) {
	s.Helper()
	want := expectation{model: model{dtype: dtype}}
	for i := range l.rows {
		if l.rows[i] == nil || r.rows[i] == nil {
			want.add(nil, true)
		} else {
			want.add(oracle(l.rows[i], r.rows[i]))
		}
	}
	got, err := op(s.ctx, left, right)
	s.expect(want, arrow.ErrInvalid, got, err)
	if err == nil && rankOf(got) != max(rankOf(left), rankOf(right)) {
		s.Fatalf("%T and %T gave %T", left, right, got)
	}
	return want.faults
}

// rankOf orders the kinds of operand by which decides the kind of a result.
func rankOf(operand any) int {
	switch operand.(type) {
	case *gpu.Array:
		return 2
	case *arrow.Chunked, *arrow.Column:
		return 1
	}
	return 0
}

var comparisons = []struct {
	run                             binaryFunc
	less, equal, greater, unordered bool
}{
	{volley.Equal, false, true, false, false},
	{volley.NotEqual, true, false, true, true},
	{volley.Less, true, false, false, false},
	{volley.LessEqual, true, true, false, false},
	{volley.Greater, false, false, true, false},
	{volley.GreaterEqual, false, true, true, false},
}

func (s *suite) checkComparison(leftType, rightType arrow.DataType, rows int) {
	s.Helper()
	left, right, l, r := s.operands(leftType, rightType, rows)
	op := sample.Pick(s.Source, comparisons...)
	leftTick, rightTick := tickOf(leftType), tickOf(rightType)
	s.checkBinary(op.run, left, right, l, r, boolean, func(a, b []byte) ([]byte, bool) {
		x, y := decode(leftType, a), decode(rightType, b)
		if x == nil || y == nil {
			return boolRow(op.unordered), true
		}
		order := x.Mul(x, leftTick).Cmp(y.Mul(y, rightTick))
		return boolRow([]bool{op.less, op.equal, op.greater}[order+1]), true
	})
}

func TestCompare(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, family := range append(temporalFamilies, numberTypes, []arrow.DataType{boolean}) {
			for _, left := range family {
				s.rounds(60, func() { s.checkComparison(left, left, s.length()) })
				for _, right := range family {
					s.rounds(20, func() { s.checkComparison(left, right, s.length()) })
				}
			}
		}
	})
}

var operators = []struct {
	run   binaryFunc
	exact func(z, x, y *big.Float) *big.Float
	float func(x, y float64) float64 // float64 then float32 rounds as float32 does, for these four
}{
	{volley.Add, (*big.Float).Add, func(x, y float64) float64 { return x + y }},
	{volley.Subtract, (*big.Float).Sub, func(x, y float64) float64 { return x - y }},
	{volley.Multiply, (*big.Float).Mul, func(x, y float64) float64 { return x * y }},
	{volley.Divide, (*big.Float).Quo, func(x, y float64) float64 { return x / y }},
}

// promoted asks arrow-go for the type of a sum.
func (s *suite) promoted(left, right arrow.DataType) arrow.DataType {
	sum, err := compute.Add(s.Context(), compute.ArithmeticOptions{},
		compute.NewDatumWithoutOwning(s.json(left, "[1]")), compute.NewDatumWithoutOwning(s.json(right, "[1]")))
	s.ok(err)
	defer sum.Release()
	return sum.(*compute.ArrayDatum).Type()
}

func (s *suite) checkArithmetic(leftType, rightType arrow.DataType, rows int) {
	s.Helper()
	which := s.IntN(len(operators))
	op, dtype := operators[which], s.promoted(leftType, rightType)
	oracle := func(a, b []byte) ([]byte, bool) {
		a, aFits := castRow(leftType, dtype, a, false)
		b, bFits := castRow(rightType, dtype, b, false)
		switch {
		case !aFits || !bFits:
			return nil, false
		case isFloat(dtype):
			return floatRow(dtype, op.float(floatOf(a), floatOf(b))), true
		case which == 3 && decode(dtype, b).Sign() == 0:
			return nil, false
		}
		result, _ := encode(dtype, op.exact(exact(), decode(dtype, a), decode(dtype, b)))
		return result, result != nil
	}

	left, right, l, r := s.operands(leftType, rightType, rows+1)
	for operand, m := range map[*any]model{&left: l, &right: r} {
		if _, isColumn := (*operand).(volley.Column); !isColumn && m.rows[0] != nil {
			if _, fits := castRow(m.dtype, dtype, m.rows[0], false); !fits {
				s.fails(errorOf(op.run(s.ctx, left, right)), arrow.ErrInvalid, "scalar")
				return
			}
		}
	}
	faults := s.checkBinary(op.run, left, right, l, r, dtype, oracle)

	// With the faulty rows null on one side, the rest is computed.
	operand, m := &left, l
	if _, isColumn := left.(volley.Column); !isColumn {
		operand, m = &right, r
	}
	for _, row := range faults {
		m.rows[row] = nil
	}
	*operand = s.column(m)
	s.checkBinary(op.run, left, right, l, r, dtype, oracle)
}

func TestArithmetic(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, left := range numberTypes {
			s.rounds(60, func() { s.checkArithmetic(left, left, s.length()) })
			for _, right := range numberTypes {
				s.rounds(6, func() { s.checkArithmetic(left, right, s.length()) })
			}
		}
	})
}

func (s *suite) checkLogic(rows int) {
	s.Helper()
	left, right, l, r := s.operands(boolean, boolean, rows)
	for decisive, op := range []binaryFunc{volley.And, volley.Or} {
		want := expectation{model: repeat(boolean, boolRow(decisive == 0), rows)}
		for i := range rows {
			if a, b, wins := l.rows[i], r.rows[i], boolRow(decisive == 1); sameRow(boolean, a, wins) || sameRow(boolean, b, wins) {
				want.rows[i] = wins
			} else if a == nil || b == nil {
				want.rows[i] = nil
			}
		}
		got, err := op(s.ctx, left, right)
		s.expect(want, nil, got, err)
	}

	negated, nulls := expectation{model: repeat(boolean, nil, rows)}, expectation{model: model{dtype: boolean}}
	other := s.model(sample.Pick(s.Source, fixedWidthTypes...), rows)
	for i, row := range l.rows {
		if row != nil {
			negated.rows[i] = boolRow(row[0] == 0)
		}
		nulls.add(boolRow(other.rows[i] == nil), true)
	}
	got, err := volley.Not(s.ctx, s.column(l))
	s.expect(negated, nil, got, err)
	got, err = volley.IsNull(s.ctx, s.column(other))
	s.expect(nulls, nil, got, err)
}

func TestLogic(t *testing.T) {
	onEachBackend(t, func(s *suite) { s.rounds(400, func() { s.checkLogic(s.length()) }) })
}
