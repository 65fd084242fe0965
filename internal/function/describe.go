package function

import "strings"

// What the docs, the command line and volley.Functions say about an entry.

func (r NullRule) String() string {
	return [...]string{"", "a null operand gives null", "nulls are skipped", "nulls are as described"}[r]
}

// Text returns an example of the named function as a call and its outcome.
func (e Example) Text(name string) string {
	call := name + "(" + strings.Join(e.Operands, ", ") + ")"
	if e.Err != "" {
		return call + " fails: " + e.Err
	}
	return call + " = " + e.Want
}
