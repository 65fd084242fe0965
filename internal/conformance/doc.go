// Package conformance tests Volley's public operations, on every backend that the
// machine has, against answers worked out apart from the kernels: row by row in
// math/big, by arrow-go, and by hand for faults that other libraries shipped.
package conformance
