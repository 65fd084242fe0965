// Package exec is one goroutine's means of computing: checked columns and scalars, cut into
// morsels and spans; scratch memory; outputs; and the loop that shares morsels among the cores.
package exec
