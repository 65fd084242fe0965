package compare

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// IsIn tests for membership in a set.
var IsIn = function.Register(function.Function{
	Name: "is_in", Kind: function.RowWise, Operands: []string{"x"}, Settings: []string{"values..."}, Nulls: function.PropagatesNulls, GPU: "is_in",
	Doc:   "returns whether each row equals any of the values, by the rules of equal.",
	Rules: "Each value is a scalar, a slice of those, or a column, which stands for all its valid rows.",
	Examples: []function.Example{
		{Operands: []string{"int64 [1, 2, 3, null]", "1", "3"}, Want: "bool [true, false, true, null]"},
	},
	Bind: func(c *exec.Context, b *function.Bound) (err error) {
		x := &b.Args[0]
		switch b.Result, b.RowBytes = arrow.FixedWidthTypes.Boolean, exec.SlowRowBytes; {
		case x.Col == nil:
			return fmt.Errorf("%w: the first operand must be a column", arrow.ErrType)
		case x.IsUntyped(): // every row is null, whatever the values
			b.Whole = func(c *exec.Context, b *function.Bound) (data.Column, error) {
				return c.ArrayOf(selection.AllNull(c, b.Result, b.Rows))
			}
			return nil
		case x.Family == types.Other:
			return types.Unsupported(x.Given)
		}
		if b.Kernel = markMembers; b.State == nil {
			set := emptySet(x.Type)
			b.State, err = set, set.add(c, b.Settings)
		}
		return err
	},
})

func markMembers(c *exec.Context, b *function.Bound, r function.Rows) error {
	return b.State.(*valueSet).mark(c, r.Values, b.Args[0].Col, r.Start, r.End)
}

// Members returns the rows that a bound call accepts, as their bytes.
func Members(b *function.Bound) iter.Seq[string] { return maps.Keys(b.State.(*valueSet).keys) }

// A valueSet holds its members as the bytes that equal rows have. One that no
// row can equal is left out.
type valueSet struct {
	of   exec.Operand // the rows' type
	keys map[string]struct{}
}

func emptySet(rows arrow.DataType) *valueSet {
	plain := types.Decoded(rows)
	return &valueSet{of: exec.Operand{Type: plain, Info: types.InfoOf(plain)}, keys: map[string]struct{}{}}
}

func (s *valueSet) add(c *exec.Context, value any) error {
	// Beside anything but text, a []byte is a list of small numbers.
	if list := reflect.ValueOf(value); types.IsList(list) || list.Kind() == reflect.Slice && s.of.Family != types.String {
		for i := range list.Len() {
			err := s.add(c, list.Index(i).Interface())
			if err == nil && i%exec.RowsAtOnce == 0 {
				err = c.Ctx.Err()
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	member := new(exec.Operand)
	if err := c.OpenOperand(member, value); err != nil || member.IsUntyped() {
		return err
	}
	member.SetType(types.Decoded(member.Type))
	switch err := exec.CheckComparable(&s.of, member); {
	case err != nil || member.Null:
		return err
	case member.Col == nil:
		s.addScalar(member)
		return nil
	case member.Col.Device != nil:
		return fmt.Errorf("the set: %w", device.Unsupported(member.Given))
	}
	if err := cast.Operand(c, member); err != nil {
		return err
	}
	col, dtype := member.Col, member.Type
	return c.EachRows(col, 0, col.Rows, func(_ int, rows [][]byte) error {
		for _, row := range rows {
			if member.SetRow(dtype, row); row != nil {
				s.addScalar(member)
			}
		}
		return c.Ctx.Err()
	})
}

func (s *valueSet) addScalar(original *exec.Operand) {
	member := *original
	switch s.of.Family {
	case types.String:
		s.keys[string(member.Bytes)] = struct{}{}
	case types.Boolean:
		s.keys[string(exec.BoolRows[types.BitOf(member.Value != types.Number{})])] = struct{}{}
	case types.Decimal:
		member.SpellLiteral()
		if value := TrueValue(&member); value != nil && value.Mul(value, types.RatOf(big.NewInt(1), -types.ScaleOf(s.of.Type))).IsInt() {
			_, width := data.LayoutOf(s.of.Type)
			digits, fits := kernels.Int256FromBig(value.Num())
			key := make([]byte, width)
			if digits.Store(key); fits && kernels.LoadInt256(key) == digits {
				s.keys[string(key)] = struct{}{}
			}
		}
	default:
		if member.Family == types.Decimal && !becomeNumber(&member) {
			return
		}
		if fitScalar(types.Equal, &s.of, &member) == types.Equal {
			cells := []types.ScalarBits{member.Bits}
			if s.of.IsFloat() && member.Value.Float64() == 0 {
				cells = []types.ScalarBits{0, types.Nearest(s.of.Kind, types.FloatNumber(math.Copysign(0, -1)))}
			}
			for i := range cells {
				s.keys[string(view.Bytes(cells[i:])[:s.of.Kind.Size()])] = struct{}{}
			}
		}
	}
}

// TrueValue returns a numeric scalar's value, or nil if it is not finite.
func TrueValue(o *exec.Operand) *big.Rat {
	switch {
	case o.Family == types.Decimal:
		return types.RatOf(kernels.LoadInt256(o.Bytes).Big(), types.ScaleOf(o.Type))
	case o.Value.IsFloat:
		return new(big.Rat).SetFloat64(o.Value.Float)
	}
	return new(big.Rat).SetInt(o.Value.Integer.Big())
}

// becomeNumber restates a decimal scalar as an integer or a float, if one equals it.
func becomeNumber(o *exec.Operand) bool {
	value := TrueValue(o)
	if float, exact := value.Float64(); exact {
		o.Value = types.FloatNumber(float)
		return true
	}
	digits, fits := kernels.Int256FromBig(value.Num())
	whole, isNarrow := digits.Int128()
	o.Value = types.Number{Integer: whole}
	return value.IsInt() && fits && isNarrow
}

// mark stores whether each of rows [start, end), at most a morsel, is in the set.
func (s *valueSet) mark(c *exec.Context, bitmap []byte, col *exec.Column, start, end int) error {
	var fast exec.FastPath
	if len(s.keys) <= fewKeys && (col.HasKind() || col.Family == types.String) {
		blocks := s.appendBlocks(make([][]byte, 0, fewKeys), c, col)
		fast = func(c *exec.Context, bitmap, _ []byte, start, end int) bool {
			return s.compareEach(c, exec.BitRange(bitmap, start, end), blocks, col, start, end)
		}
	}
	return c.ByFastPath(fast, bitmap, nil, start, end, func(first, last int) error {
		rows, err := c.RowBytes(0, col, first, last)
		exec.PackRows(bitmap, first, len(rows), func(i int) bool { return s.has(rows[i]) })
		return err
	})
}

func (s *valueSet) has(row []byte) bool {
	_, found := s.keys[string(row)]
	return found
}

// fewKeys is the number up to which a vector comparison with each beats hashing.
const fewKeys = 32

// comparedAs returns the kind of what compareEach compares: numbers themselves, or the keys of strings.
func comparedAs(col *exec.Column) (kernels.Kind, kernels.Keying) {
	if col.Family == types.String {
		return kernels.Uint64, kernels.EqualityKeying(exec.PrefixOf(col.Type))
	}
	return col.Kind, kernels.Keying{}
}

// appendBlocks appends each member as kernels take a scalar.
func (s *valueSet) appendBlocks(blocks [][]byte, c *exec.Context, col *exec.Column) [][]byte {
	kind, k := comparedAs(col)
	for key := range s.keys {
		var value types.ScalarBits
		if copy(value.Bytes(), key); col.Family == types.String {
			value = types.ScalarBits(k.KeyOf([]byte(key)))
		}
		blocks = append(blocks, c.Repeated(value, kind.Size()))
	}
	return blocks
}

func (s *valueSet) compareEach(c *exec.Context, dst []byte, blocks [][]byte, col *exec.Column, start, end int) bool {
	kind, k := comparedAs(col)
	var values []byte
	if col.Family != types.String {
		values = c.Values(col, start, end)
	} else if values = view.Bytes(c.StringKeys(col, start, end, k)); len(values) == 0 {
		return false
	}
	equal := c.Scratch(len(dst))
	clear(dst)
	for _, block := range blocks {
		c.CompareValues(equal, types.Equal, kind, values, block, end-start)
		isa.Bitmaps.Or.For(c.ISA)(dst, dst, equal)
	}
	if col.Family != types.String {
		return true
	}
	for selected := range slices.Chunk(c.TiedRows(c.Both(dst, c.Validity(col, start, end)), view.As[uint64](values), k), exec.RowsAtOnce) {
		for i, text := range c.SelectedStrings(0, col, start, selected) {
			exec.PutBit(dst, selected[i], s.has(text))
		}
	}
	return true
}
