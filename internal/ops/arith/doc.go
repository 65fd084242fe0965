// Package arith holds the entries of the arithmetic functions.
package arith
