// Package aggregate holds the entries of the aggregates, and their accumulators.
package aggregate
