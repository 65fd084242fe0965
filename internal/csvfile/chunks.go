package csvfile

import (
	"bytes"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
)

const (
	chunkBytes = 1 << 20
	// tailBytes are held back from each chunk, so that the last has all of any footer.
	tailBytes = 32 << 10
	// mostEmptyBytes of empty rows at the end are held back too.
	mostEmptyBytes = 32 << 20
	// MaxRecordBytes is the longest record, and so the most that an unclosed quote can swallow.
	MaxRecordBytes = 256 << 20
)

var chunkPool = pool.New(32 << 20)

// A chunk is whole records.
type chunk struct {
	text        []byte
	line        int64 // the number of its first, from 1
	isLast      bool
	endsInQuote bool // the file so far does, empty rows aside
	buffer      *memory.Buffer
}

// lineOf returns the number of the line that holds a byte.
func (c *chunk) lineOf(at int) int64 { return c.lineCounter()(at) }

// lineCounter returns lineOf for ascending places. It counts \n, or \r in a text that has none.
func (c *chunk) lineCounter() func(at int) int64 {
	line, counted, end := c.line, 0, []byte{'\n'}
	if !bytes.Contains(c.text, end) {
		end[0] = '\r'
	}
	return func(at int) int64 {
		line, counted = line+int64(bytes.Count(c.text[counted:at], end)), at
		return line
	}
}

func (c *chunk) skip(bytes int) { c.line, c.text = c.lineOf(bytes), c.text[bytes:] }

const blanks = " \t\r\n"

// withoutEmptyRows cuts all blanks and delimiters from the end.
func withoutEmptyRows(text []byte, delimiter byte) []byte {
	return bytes.TrimRight(text, blanks+string(delimiter))
}

// afterLineEnd steps over \n, \r\n, \r, or the \r\r\n that converting \r\n again leaves.
func afterLineEnd(text []byte, end int) int {
	switch rest := text[end:]; {
	case len(rest) > 1 && rest[0] == '\r' && rest[1] == '\n':
		return end + 2
	case len(rest) > 2 && string(rest[:3]) == "\r\r\n":
		return end + 3
	}
	return end + 1
}

// A chunker cuts a file into chunks.
type chunker struct {
	r           io.Reader
	delimiter   byte
	rest        []byte // read, but in no chunk yet
	line        int64
	ended       bool
	endsInQuote bool
}

// fill reads until the room is full or the file has ended.
func (c *chunker) fill(room []byte) (filled int, err error) {
	for filled < len(room) && err == nil {
		var read int
		read, err = c.r.Read(room[filled:])
		filled += read
	}
	if c.ended = scan.IsEnd(err); c.ended {
		err = nil
	}
	return filled, err
}

// next returns nil after the last chunk. The caller releases each one's buffer.
func (c *chunker) next() (*chunk, error) {
	if c.ended {
		return nil, nil
	}
	for size := chunkBytes; size <= 2*MaxRecordBytes; size *= 2 {
		buffer := pool.NewDirtyBuffer(chunkPool, max(size, len(c.rest)+tailBytes))
		text := buffer.Bytes()
		kept := copy(text, c.rest)
		read, err := c.fill(text[kept:])
		if err != nil {
			buffer.Release()
			return nil, err
		}
		end := kept + read
		if !c.ended {
			if size < mostEmptyBytes {
				end = len(withoutEmptyRows(text, c.delimiter))
			}
			end = recordsEnd(text[:max(end-tailBytes, 0)], c.delimiter)
		}
		if c.rest = append(c.rest[:0], text[end:kept+read]...); end > 0 || c.ended {
			if filled := withoutEmptyRows(text[:end], c.delimiter); len(filled) > 0 {
				c.endsInQuote = filled[len(filled)-1] == '"'
			}
			next := &chunk{text[:end], c.line, c.ended, c.endsInQuote, buffer}
			c.line = next.lineOf(end)
			return next, nil
		}
		buffer.Release()
	}
	return nil, data.Invalid("line %d: a record is longer than %d bytes; is a quote not closed?", c.line, MaxRecordBytes)
}

// recordsEnd returns the end of the last whole record.
func recordsEnd(text []byte, delimiter byte) int {
	for range 2 {
		text = bytes.TrimSuffix(text, []byte{'\r'}) // its \n may be next
	}
	end := len(text)
	for end > 0 && text[end-1] != '\n' && text[end-1] != '\r' {
		end--
	}
	text = text[:end]
	if eachQuoted(text, delimiter, func(int, int) {}) {
		return end
	}
	// That line end is inside quotes. The record starts after the last one that is not.
	end = 0
	eachQuoted(text, delimiter, func(from, opening int) {
		if last := max(bytes.LastIndexByte(text[from:opening], '\n'), bytes.LastIndexByte(text[from:opening], '\r')); last >= 0 {
			end = from + last + 1
		}
	})
	return end
}

// eachQuoted visits the text before each field in quotes, back to the one before, and reports whether the last is closed.
func eachQuoted(text []byte, delimiter byte, visit func(from, opening int)) bool {
	for at, from := 0, 0; at < len(text); at++ {
		if text[at] != '"' {
			next := bytes.IndexByte(text[at:], '"')
			if at += next; next < 0 {
				break
			}
		}
		if opensField(text, at, delimiter) {
			visit(from, at)
			if at, _ = closingQuote(text, at); at < 0 {
				return false
			}
			from = at + 1
		}
	}
	return true
}

// opensField reports a quote that only padding parts from the start of its field. Any other is just a character.
func opensField(text []byte, quote int, delimiter byte) bool {
	for quote > 0 && isPadding(text[quote-1], delimiter) {
		quote--
	}
	return quote == 0 || text[quote-1] == delimiter || text[quote-1] == '\n' || text[quote-1] == '\r'
}

func isPadding(b, delimiter byte) bool { return (b == ' ' || b == '\t') && b != delimiter }

// closingQuote returns the match of an opening quote, or -1; and whether there are doubled ones between.
func closingQuote(text []byte, opening int) (at int, hasDoubled bool) {
	for at = opening + 1; ; at, hasDoubled = at+2, true {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return -1, false
		}
		if at += next; at+1 == len(text) || text[at+1] != '"' {
			return at, hasDoubled
		}
	}
}
