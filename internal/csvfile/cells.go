package csvfile

import (
	"bytes"
	"math/bits"
	"slices"
	"sync"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
)

// A cell is a field's place in its chunk, without its padding and quotes.
type cell struct {
	start, end           int32
	isQuoted, hasDoubled bool
}

// A splitter finds the cells of a chunk.
type splitter struct {
	*chunk
	delimiter byte
	at        int
	stops     []uint64 // a bit for each delimiter and line end, and one after the text
	more      []uint64

	columns [][]cell
	room    []byte // for a cell that is not as it is in the text
	joined  []byte // the text of a column
}

var splitters = sync.Pool{New: func() any { return new(splitter) }}

func newSplitter(c *chunk, delimiter byte) (*splitter, error) {
	s, words := splitters.Get().(*splitter), len(c.text)/64+1
	s.chunk, s.delimiter, s.at = c, delimiter, 0
	s.stops, s.more = slices.Grow(s.stops[:0], words)[:words], slices.Grow(s.more[:0], words)[:words]
	stops, more := view.Bytes(s.stops), view.Bytes(s.more)
	clear(stops)
	for _, stop := range []byte{delimiter, '\n', '\r'} {
		s.more[words-1] = 0
		if err := dispatch.CompareScalar(dispatch.Config{}, more, dispatch.Equal, c.text, stop); err != nil {
			return nil, err
		}
		for i, word := range s.more {
			s.stops[i] |= word
		}
	}
	s.stops[words-1] |= 1 << (len(c.text) % 64)
	return s, nil
}

func (s *splitter) release() {
	s.chunk = nil
	splitters.Put(s)
}

// stop returns the first from a place on.
func (s *splitter) stop(from int) int {
	if word := s.stops[from>>6] >> (from & 63); word != 0 {
		return from + bits.TrailingZeros64(word)
	}
	i := from>>6 + 1
	for s.stops[i] == 0 {
		i++
	}
	return i<<6 + bits.TrailingZeros64(s.stops[i])
}

// field takes the next field, and reports whether its record has another.
func (s *splitter) field() (c cell, more bool, err error) {
	text, start := s.text, s.at
	for start < len(text) && isPadding(text[start], s.delimiter) {
		start++
	}
	after := start
	if start < len(text) && text[start] == '"' {
		if after, c.hasDoubled = closingQuote(text, start); after < 0 {
			return c, false, data.Invalid("line %d: a quote is never closed", s.lineOf(start))
		}
		c.start, c.end, c.isQuoted, after = int32(start+1), int32(after), true, after+1
	}
	stop := s.stop(after)
	end := stop
	for end > after && isPadding(text[end-1], s.delimiter) {
		end--
	}
	if !c.isQuoted {
		c.start, c.end = int32(start), int32(end)
	} else if end > after {
		return c, false, data.Invalid(`line %d: text follows a closing quote; a quote inside quotes is written ""`, s.lineOf(after))
	}
	s.at = stop + 1
	return c, stop < len(text) && text[stop] == s.delimiter, nil
}

// record appends the cells of the next record that has any text, or none at the end.
func (s *splitter) record(cells []cell) ([]cell, error) {
	for s.at < len(s.text) {
		isBlank := true
		for more := true; more; {
			c, again, err := s.field()
			if err != nil {
				return nil, err
			}
			cells, more, isBlank = append(cells, c), again, isBlank && c.start == c.end
		}
		if !isBlank || len(cells) == 1 && cells[0].isQuoted { // which is how one empty field is written
			return cells, nil
		}
		cells = cells[:0]
	}
	return nil, nil
}

// plainRecord is record for one that has exactly these cells, with no quotes or padding,
// and is not blank. It reports whether it was so.
func (s *splitter) plainRecord(cells []cell) bool {
	text, start := s.text, s.at
	index, word := start>>6, s.stops[start>>6]>>(start&63)<<(start&63)
	for i := range cells {
		for word == 0 {
			index++
			word = s.stops[index]
		}
		end := index<<6 + bits.TrailingZeros64(word)
		if end == len(text) || (text[end] == s.delimiter) == (i == len(cells)-1) || end > start && (text[start] <= '"' || text[end-1] <= ' ') {
			return false
		}
		cells[i], start, word = cell{start: int32(start), end: int32(end)}, end+1, word&(word-1)
	}
	if start-s.at == len(cells) {
		return false
	}
	if s.at = start; start < len(text) && text[start] == '\n' {
		s.at++
	}
	return true
}

// split returns the cells of some columns, and the number of records. Each record has
// count fields, and perhaps empty ones after those.
func (s *splitter) split(count int, wanted []int) (columns [][]cell, rows int, err error) {
	for len(s.columns) < len(wanted) {
		s.columns = append(s.columns, nil)
	}
	columns = s.columns[:len(wanted)]
	for i := range columns {
		columns[i] = columns[i][:0]
	}
	for cells := make([]cell, count); s.at < len(s.text); rows++ {
		if !s.plainRecord(cells[:count]) {
			if cells, err = s.record(cells[:0]); cells == nil {
				return columns, rows, err
			}
			if len(cells) < count || slices.ContainsFunc(cells[count:], func(c cell) bool { return c.start < c.end }) {
				return nil, 0, data.Invalid("line %d has %d fields, but the header has %d; text that holds %q needs quotes, and --footer-lines skips notes at the end",
					s.lineOf(int(cells[0].start)), len(cells), count, s.delimiter)
			}
		}
		for i, column := range wanted {
			columns[i] = append(columns[i], cells[:count][column])
		}
	}
	return columns, rows, nil
}

// bytes returns a cell's text, which lasts until the next call.
func (s *splitter) bytes(c cell) []byte {
	if c.hasDoubled {
		return s.undoubled(c)
	}
	return s.text[c.start:c.end]
}

func (s *splitter) undoubled(c cell) []byte {
	s.room = s.room[:0]
	for part := range bytes.SplitAfterSeq(s.text[c.start:c.end], []byte(`""`)) {
		s.room = append(s.room, bytes.TrimSuffix(part, []byte{'"'})...)
	}
	return s.room
}
