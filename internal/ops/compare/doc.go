// Package compare holds the entries of the comparisons, and of is_in.
package compare
