// Package logic holds the entries of the functions that make or follow truth values.
package logic
