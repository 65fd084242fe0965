// Package selection gathers rows of every layout on the CPU, for filter, take and concatenation.
// It also encodes and orders dictionaries, which gathering across chunks needs.
package selection
