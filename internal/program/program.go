// Package program describes fused pipeline stages, with their types resolved. Package
// pipeline builds a Program, which never changes; packages fused and cuda run it.
package program

import (
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/function"
)

// A Program keeps the rows that pass each filter in turn. Then it computes Columns,
// or else groups the rows and aggregates them.
type Program struct {
	// Inputs maps the number of an Input to its place in a Batch.
	Inputs  map[int]int
	Filters []*Node
	Columns []*Node

	Aggregates   bool
	Keys         []*Node
	Accumulators []*Node  // Calls of aggregates, of which no two can share an accumulator
	Results      []Result // they follow the keys
}

// A Result is a column that one of the Accumulators gives.
type Result struct {
	function.Output
	Accumulator int
	Name        string // for errors
}

// MaxGroups is the most groups that an aggregate can have.
const MaxGroups = 1 << 30

// ErrTooManyGroups is the error past MaxGroups.
var ErrTooManyGroups = data.Invalid("there are more than %d groups", MaxGroups)

// Walk visits each node that the program needs, once, after those that it needs itself.
func (p *Program) Walk(visit func(*Node)) {
	seen := map[*Node]bool{nil: true}
	var walk func(nodes ...*Node)
	walk = func(nodes ...*Node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				walk(n.Guard)
				walk(n.Args...)
				visit(n)
			}
		}
	}
	walk(p.Filters...)
	walk(p.Columns...)
	walk(p.Keys...)
	walk(p.Accumulators...)
}
