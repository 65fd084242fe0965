// Package isa holds a slot for each inner loop, with a version for each instruction set.
// The slots start with the portable loops; package dispatch enters the assembly.
package isa
