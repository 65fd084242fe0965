// Package fused runs a program on the CPU. A Worker takes a span of rows at a time through all
// its filters and expressions, in scratch memory, and then selects or aggregates the survivors.
package fused
