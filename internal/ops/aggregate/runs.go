package aggregate

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Aggregates read a run-end encoded column as one value for each run, and never expand it.

// openRuns returns the value of each run of a run-end encoded column, and their lengths. It returns any other as it is.
func openRuns(c *exec.Context, col *exec.Column) (values *exec.Column, lengths []int64, err error) {
	if col.Type.ID() != arrow.RUN_END_ENCODED {
		return col, nil, nil
	}
	f, err := selection.NewRunFinder(c, col, col.Type.(*arrow.RunEndEncodedType))
	if err != nil {
		return nil, nil, err
	}
	indices, lengths := make([]int64, 0, f.Values.Rows), make([]int64, 0, f.Values.Rows)
	for row := 0; row < col.Rows; {
		index, _, end, err := f.Find(c, row)
		if err != nil {
			return nil, nil, err
		}
		indices, lengths, row = append(indices, int64(index)), append(lengths, int64(end-row)), end
	}
	if values = f.Values; len(indices) < values.Rows {
		values, err = c.Reopen(selection.TakeRows(c, values, c.Int64Column(indices)))
	}
	return values, lengths, err
}

// eachValidRun returns the rows of the runs that it visits.
func eachValidRun(values *exec.Column, lengths []int64, visit func(ch *exec.Chunk, row int, length int64)) (rows int) {
	for i := range values.Chunks {
		ch := &values.Chunks[i]
		for row, length := range lengths[ch.Start:ch.End()] {
			if ch.Valid.IsValid(row) {
				visit(ch, row, length)
				rows += int(length)
			}
		}
	}
	return rows
}

// runs is the Reducer of the values of runs.
type runs struct {
	CPU
	lengths []int64
}

func (r runs) CountValid(_ *exec.Context, values *exec.Column) (int, error) {
	return eachValidRun(values, r.lengths, func(*exec.Chunk, int, int64) {}), nil
}

func (r runs) Sum(c *exec.Context, values *exec.Column) (total types.Number, err error) {
	if values.Family == types.Numeric && values.Kind.IsFloat() {
		sum, err := sumFloatRuns(c, values, r.lengths)
		return types.FloatNumber(sum), err
	}
	eachValidRun(values, r.lengths, func(ch *exec.Chunk, row int, length int64) {
		var value types.Number
		if values.Family == types.Boolean {
			value = types.BoolNumber(ch.Bits.IsValid(row))
		} else {
			value = types.LoadNumber(values.Kind, ch.Values, row)
		}
		total.Integer = total.Integer.Add(value.Times(length).Integer)
	})
	return total, nil
}

func sumDecimalRuns(x *exec.Operand, lengths []int64) *sums {
	a, values := newSums(x), x.Col
	a.Grow(1)
	a.all[0].Count = int64(eachValidRun(values, lengths, func(ch *exec.Chunk, row int, length int64) {
		var doubled kernels.DecimalSum
		for doubled.Add(ch.Values[row*values.Width:][:values.Width], nil, values.Width); length > 0; length >>= 1 {
			if length&1 != 0 {
				a.decimals[0].Join(doubled)
			}
			doubled.Join(doubled)
		}
	}))
	return a
}

// sumFloatRuns expands one morsel at a time, so that the bits are those of the plain column's sum.
func sumFloatRuns(c *exec.Context, values *exec.Column, lengths []int64) (float64, error) {
	rows := 0
	for _, length := range lengths {
		rows += int(length)
	}
	most := min(rows, exec.MorselRows)
	runs, expanded := view.As[int64](c.Temporary(8*most)), c.TemporaryOutput(most, most*values.Width, values.Nullable)
	var indices, morsel exec.Column
	indices.SetType(arrow.PrimitiveTypes.Int64)
	morsel.SetType(values.Type)
	partials := partialsFor(c, rows)
	run, used := 0, int64(0) // the rows of it that earlier morsels had
	for i := range partials {
		start, end := exec.MorselRange(i, rows)
		if used >= exec.MorselRows && lengths[run]-used >= exec.MorselRows { // this morsel is the same as the last
			partials[i], used = partials[i-1], used+exec.MorselRows
			continue
		}
		for row := range end - start {
			if used == lengths[run] {
				run, used = run+1, 0
			}
			runs[row], used = int64(run), used+1
		}
		out := exec.Output{Rows: end - start, Values: expanded.Values[:(end-start)*values.Width], Valid: exec.BitRange(expanded.Valid, 0, end-start)}
		indices.Set(out.Rows, view.Bytes(runs[:out.Rows]), nil)
		if err := selection.RunTake(c, []*exec.Column{values}, []exec.Output{out}, values.Rows, &indices); err != nil {
			return 0, err
		}
		morsel.Set(out.Rows, out.Values, out.Valid)
		mark := c.Used
		partials[i].Number = sumOf(c, &morsel, 0, out.Rows, out.Valid)
		if c.Used = mark; c.Ctx.Err() != nil {
			return 0, c.Ctx.Err()
		}
	}
	return sumPairwise(partials), nil
}
