package csvfile

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
)

const (
	chunkBytes = 1 << 20
	// tailBytes are held back from each chunk, so that the last has all of any footer.
	tailBytes = 32 << 10
	// MaxRecordBytes is the longest record, and so the most that an unclosed quote can swallow.
	MaxRecordBytes = 256 << 20
)

var chunkPool = pool.New(32 << 20)

// A chunk is whole records.
type chunk struct {
	text   []byte
	line   int64 // the number of its first, from 1
	isLast bool
	buffer *memory.Buffer
}

// lineOf returns the number of the line that holds a byte.
func (c *chunk) lineOf(at int) int64 { return c.line + countLines(c.text[:at]) }

func (c *chunk) skip(bytes int) { c.line, c.text = c.lineOf(bytes), c.text[bytes:] }

// countLines counts \n, \r\n and \r, though not the last in a text that has another.
func countLines(text []byte) int64 {
	if count := bytes.Count(text, []byte{'\n'}); count > 0 {
		return int64(count)
	}
	return int64(bytes.Count(text, []byte{'\r'}))
}

// lineEnd returns where the next line starts.
func lineEnd(text []byte) int {
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return len(text)
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return end + 2
	}
	return end + 1
}

// A chunker cuts a file into chunks.
type chunker struct {
	r         io.Reader
	delimiter byte
	rest      []byte // read, but in no chunk yet
	line      int64
	ended     bool
}

// next returns io.EOF after the last chunk. The caller releases each one's buffer.
func (c *chunker) next() (*chunk, error) {
	if c.ended {
		return nil, io.EOF
	}
	for size := chunkBytes; size <= 2*MaxRecordBytes; size *= 2 {
		buffer := pool.NewDirtyBuffer(chunkPool, max(size, len(c.rest)+tailBytes))
		text := buffer.Bytes()
		kept := copy(text, c.rest)
		read, err := io.ReadFull(c.r, text[kept:])
		if c.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !c.ended {
			buffer.Release()
			return nil, err
		}
		end := kept + read
		if !c.ended {
			end = recordsEnd(text[:end-tailBytes], c.delimiter)
		}
		if c.rest = append(c.rest[:0], text[end:kept+read]...); end > 0 || c.ended {
			next := &chunk{text[:end], c.line, c.ended, buffer}
			c.line = next.lineOf(end)
			return next, nil
		}
		buffer.Release()
	}
	return nil, data.Invalid("line %d: a record is longer than %d bytes; is a quote not closed?", c.line, MaxRecordBytes)
}

// recordsEnd returns the end of the last whole record.
func recordsEnd(text []byte, delimiter byte) int {
	text = bytes.TrimSuffix(text, []byte{'\r'}) // its \n may be next
	end := len(text)
	for end > 0 && text[end-1] != '\n' && text[end-1] != '\r' {
		end--
	}
	// recordStart is that of the record with the quote, as far as it has been looked for.
	for at, recordStart, outsideFrom := 0, 0, 0; ; {
		if at < end && text[at] != '"' {
			next := bytes.IndexByte(text[at:end], '"')
			if at += next; next < 0 {
				return end
			}
		} else if at >= end {
			return end
		}
		if !opensField(text, at, delimiter) {
			at++
			continue
		}
		for i := at; i > outsideFrom; i-- {
			if text[i-1] == '\n' || text[i-1] == '\r' {
				recordStart = i
				break
			}
		}
		closing, _ := closingQuote(text[:end], at)
		if closing < 0 {
			return recordStart
		}
		at, outsideFrom = closing+1, closing+1
	}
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
