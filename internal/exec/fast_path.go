package exec

// A FastPath stores the results of a span, from row start of dst, with vector kernels.
// If it returns false, the span must be done row by row. valid is the span's validity.
type FastPath func(c *Context, dst, valid []byte, start, end int) bool

// FastPathRows is the length of a fast path's spans, whose scratch stays in the first-level cache.
const FastPathRows = 2048

// ByFastPath does rows [start, end), at most a morsel, by a fast path if there is one, and
// what that leaves by RowsAtOnce. After a failure it rests the fast path for some spans.
func (c *Context) ByFastPath(fast FastPath, dst, valid []byte, start, end int, slow func(first, last int) error) error {
	const rest = 7
	resting := 0
	for p := c.Spans(start, end, FastPathRows, nil, nil); p.Next(); {
		if resting--; fast != nil && resting < 0 {
			if fast(c, dst, BitRange(valid, p.Start-start, p.End-start), p.Start, p.End) {
				continue
			}
			resting = rest
		}
		for first := p.Start; first < p.End; first += RowsAtOnce {
			if err := slow(first, min(first+RowsAtOnce, p.End)); err != nil {
				return err
			}
		}
	}
	return nil
}
