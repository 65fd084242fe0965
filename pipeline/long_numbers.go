package pipeline

import (
	"go/constant"
	"math/big"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// A longNumber is a parsed number with more digits than a float64 gives back. It keeps them
// beside decimals and integers, and is the nearest float elsewhere.
type longNumber struct {
	nearest float64
	decimal spelled
}

// floatOrLongNumber returns a literal for a number. One that no decimal holds, such as 1/3, is a float.
func floatOrLongNumber(number constant.Value, nearest float64) any {
	exact, ok := constant.Val(number).(*big.Rat)
	shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(nearest, 'g', -1, 64))
	if !ok || shortest.Cmp(exact) == 0 {
		return nearest
	}
	scale, ends := exact.FloatPrec()
	decimal := Decimal(exact.FloatString(max(scale, 1)))
	if !ends || decimal.err != nil {
		return nearest
	}
	return longNumber{nearest, decimal.value.(spelled)}
}

// restoreDigits replaces the floats that stand for long numbers in a call, where its types can use more.
func restoreDigits(n *program.Node, e Expr) {
	_, isExact := compare.Of(n.Function)
	isExact = isExact || n.Function == compare.IsIn || n.Function == convert.Cast
	usesDigits := func(dtype arrow.DataType) bool {
		return dtype != nil && (arrow.IsDecimal(types.Decoded(dtype).ID()) || isExact && arrow.IsInteger(types.Decoded(dtype).ID()))
	}
	isWanted := func(beside int) bool {
		if n.Function == convert.Cast {
			to, _, _ := convert.ReadSettings(n.Settings) // Bind reports any error
			return usesDigits(to)
		}
		for i, other := range n.Args {
			if typed, err := repeated(other); i != beside && err == nil && usesDigits(typed.Type) {
				return true
			}
		}
		return false
	}
	for i, setting := range e.settings {
		if long, ok := setting.(longNumber); ok && isWanted(-1) {
			n.Settings[i] = long.decimal.value
		}
	}
	for i, arg := range e.args {
		if long, ok := arg.value.(longNumber); ok && isWanted(i) {
			n.Args[i] = &program.Node{Op: program.Literal, Detail: long.decimal.value, Text: n.Args[i].Text}
		}
	}
}
