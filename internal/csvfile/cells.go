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

	hasSkipped bool // a row of bare delimiters
	commas     struct{ isKnown, inCells bool }

	columns      [][]cell
	starts       []int32 // of each row
	row          []cell
	room         []byte // for a cell that is not as it is in the text
	concatenated []byte // the text of a column
}

var splitters = sync.Pool{New: func() any { return new(splitter) }}

func newSplitter(c *chunk, delimiter byte) (*splitter, error) {
	s, words := splitters.Get().(*splitter), len(c.text)/64+1
	s.chunk, s.delimiter, s.at, s.commas.isKnown, s.hasSkipped = c, delimiter, 0, false, false
	s.stops, s.more = slices.Grow(s.stops[:0], words)[:words], slices.Grow(s.more[:0], words)[:words]
	stops, more := view.Bytes(s.stops), view.Bytes(s.more)
	clear(stops)
	for _, stop := range []byte{delimiter, '\n', '\r'} {
		if stop == '\r' && bytes.IndexByte(c.text, stop) < 0 {
			continue
		}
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
	if s.at, more = stop+1, stop < len(text) && text[stop] == s.delimiter; !more {
		s.at = afterLineEnd(text, stop)
	}
	return c, more, nil
}

// record appends the cells of the next record.
func (s *splitter) record(cells []cell) (_ []cell, err error) {
	for more := true; more && err == nil; {
		var c cell
		c, more, err = s.field()
		cells = append(cells, c)
	}
	return cells, err
}

func (c cell) hasText() bool { return c.start < c.end }

// isEmpty reports a blank line, or one of bare delimiters.
func isEmpty(record []cell) bool {
	return !slices.ContainsFunc(record, func(c cell) bool { return c.hasText() || c.isQuoted })
}

// recordAt returns all the cells of a row that split has found, until the next call.
func (s *splitter) recordAt(row int) []cell {
	next := s.at
	s.at = int(s.starts[row])
	s.row, _ = s.record(s.row[:0]) // it has been read before
	s.at = next
	return s.row
}

// hasCommasInCells is false only if no cell of the chunk has one.
func (s *splitter) hasCommasInCells() bool {
	if !s.commas.isKnown {
		sign := byte(',')
		if s.delimiter == ',' {
			sign = '"'
		}
		s.commas.isKnown, s.commas.inCells = true, bytes.IndexByte(s.text, sign) >= 0
	}
	return s.commas.inCells
}

// plainRecord is record for one that has exactly these cells, with no quotes or padding, and
// cannot be a row of nulls. It reports whether it was so.
func (s *splitter) plainRecord(cells []cell) bool {
	text, start := s.text, s.at
	index, word := start>>6, s.stops[start>>6]>>(start&63)<<(start&63)
	for i := range cells {
		for word == 0 {
			index++
			word = s.stops[index]
		}
		end := index<<6 + bits.TrailingZeros64(word)
		if uint(end) >= uint(len(text)) || (text[end] == s.delimiter) == (i == len(cells)-1) || end > start && (text[start] <= '"' || text[end-1] <= ' ') {
			return false
		}
		cells[i], start, word = cell{start: int32(start), end: int32(end)}, end+1, word&(word-1)
	}
	if filled := start - s.at - len(cells); filled == 0 || filled == len(nullRow) && text[s.at] == nullRow[0] {
		return false
	}
	if s.at = start; text[start-1] == '\r' {
		s.at = afterLineEnd(text, start-1)
	}
	return true
}

// nullRow, and then bare delimiters, is how earlier releases wrote a row of nulls.
const nullRow = "NULL"

// split returns the cells of some columns, and the number of rows. It stops early only
// in a chunk that has grown, where empty rows could make the cells too many.
func (s *splitter) split(f *File, wanted []int) (columns [][]cell, rows int, err error) {
	for len(s.columns) < len(wanted) {
		s.columns = append(s.columns, nil)
	}
	columns = s.columns[:len(wanted)]
	for i := range columns {
		columns[i] = columns[i][:0]
	}
	cells, most := make([]cell, len(f.Names)), max(chunkBytes/len(f.Names), 1)
	for s.starts = s.starts[:0]; s.at < len(s.text) && rows < most; {
		start := s.at
		if !s.plainRecord(cells) {
			if isRow, err := s.anyRecord(f, cells); err != nil {
				return nil, 0, err
			} else if !isRow {
				continue
			}
		}
		if rows++; len(wanted) > 0 {
			s.starts = append(s.starts, int32(start))
			for i, column := range wanted {
				columns[i] = append(columns[i], cells[column])
			}
		}
	}
	return columns, rows, nil
}

// anyRecord takes the next record, which may have empty fields after these cells, and reports whether it is a row.
func (s *splitter) anyRecord(f *File, cells []cell) (isRow bool, err error) {
	start, count := s.at, len(cells)
	if s.row, err = s.record(s.row[:0]); err != nil {
		return false, err
	}
	switch record := s.row; {
	case isEmpty(record):
		clear(cells)
		isRow = f.keepsEmpty(len(record), s.text[start:min(s.at, len(s.text))])
		s.hasSkipped = s.hasSkipped || !isRow && len(record) > 1
		return isRow, nil
	case len(record) < count || slices.ContainsFunc(record[count:], cell.hasText):
		return false, f.wrongFieldCount(s.lineOf(start), record)
	case count > 1 && string(s.bytes(record[0])) == nullRow && !record[0].isQuoted && isEmpty(record[1:]):
		clear(cells)
	default:
		copy(cells, record)
	}
	return true, nil
}

// keepsEmpty reports whether a record of so many empty fields is a row of nulls. A writer marks one
// by ending it in \r\n where other lines end in \n, since quotes or a word would be text to other readers.
func (f *File) keepsEmpty(fields int, line []byte) bool {
	if fields == 1 {
		return len(f.Names) == 1
	}
	return f.options.KeepEmptyRows || f.endsLinesInLF && fields == len(f.Names) && bytes.HasSuffix(line, []byte("\r\n"))
}

func (f *File) wrongFieldCount(line int64, record []cell) error {
	count := len(f.Names)
	if len(record) > count && len(record) <= f.headerFields {
		column := count + slices.IndexFunc(record[count:], cell.hasText)
		return data.Invalid("line %d has a value in column %d, which has no name and is empty in the first rows; pass --type %s=string to read it", line, column+1, madeUpName(column))
	}
	return data.Invalid("line %d has %d fields, but the header has %d; text that holds %q needs quotes, and --footer-lines skips notes at the end",
		line, len(record), count, f.chunks.delimiter)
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
