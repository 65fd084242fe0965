package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/example"
	"github.com/volley/volley/internal/function"
)

// everyFunction adds cases for each function of the table that has none yet: on each of the
// usual types that it accepts, or else on the first other one.
func (g *generator) everyFunction() {
	usual := []arrow.DataType{i32, f64, text}
	types := append(usual, boolean, arrow.FixedWidthTypes.Timestamp_ms, money)
	for _, f := range function.All() {
		if slices.ContainsFunc(g.cases, func(c Case) bool { return c.Op == Op(f.Name) }) {
			continue
		}
		calls, err := example.Calls(f, types)
		if err != nil {
			panic(err) // the tests run every example
		}
		before := len(g.cases)
		for i, t := range types {
			if call, found := mostlyOf(t, calls); found && (i < len(usual) || len(g.cases) == before) {
				for _, g.nulls = range []int{0, 10} {
					g.call(Op(f.Name), call)
				}
			}
		}
	}
}

// mostlyOf returns the first call with the most operands of a type, which must be over half of them
// unless the type is the first operand's.
func mostlyOf(t arrow.DataType, calls []example.Call) (best example.Call, found bool) {
	most := 0
	for _, call := range calls {
		others := slices.DeleteFunc(slices.Clone(call.Types), func(u arrow.DataType) bool { return u == t })
		if count := len(call.Types) - len(others); count > most && (count > len(others) || call.Types[0] == t) {
			best, most = call, count
		}
	}
	return best, most > 0
}

// call draws integers that are not zero, so that any of them may divide.
func (g *generator) call(op Op, call example.Call) {
	var detail strings.Builder
	for _, t := range call.Types[1:] {
		detail.WriteString(" " + nameOf(t))
	}
	for _, setting := range call.Settings {
		fmt.Fprint(&detail, " ", setting)
	}
	g.add(op, call.Types[0], detail.String(), func(d draw, in *Input) {
		for i, t := range call.Types[1:] {
			col := d.values(t)
			if arrow.IsInteger(t.ID()) {
				col = d.wholeNumbers(t, 1, 11)
			}
			if i == 0 {
				in.Other = col
			} else {
				in.Rest = append(in.Rest, col)
			}
		}
		in.Rest = append(in.Rest, call.Settings...)
	})
}
