// Package types holds what every operation knows of Arrow's types: their families, how
// they promote, Go's literals, the true values of numbers, and errors that name a row.
package types
