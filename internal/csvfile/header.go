package csvfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/volley/volley/internal/data"
)

// A File is a CSV file whose header has been read. Its rows can be read once.
type File struct {
	Names []string

	options   *Options
	chunks    chunker
	first     *chunk // the rest of the one that has the header; nil once it is taken
	firstLine int64  // of that
}

var delimiterLine = regexp.MustCompile(`^"?sep=([^"\r\n])"?[\r\n]`)

// Open finds the delimiter and reads the header. The caller closes the file.
func Open(r *bufio.Reader, options *Options) (_ *File, err error) {
	f := &File{options: options, chunks: chunker{r: r, line: 1, delimiter: options.Delimiter}}
	if start, _ := r.Peek(1); len(start) == 1 && start[0] >= 0xEF { // others need not be copied through the decoder
		f.chunks.r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	}
	buffered := bufio.NewReaderSize(f.chunks.r, 64<<10)
	for f.chunks.r = buffered; ; f.chunks.line++ {
		start, err := buffered.Peek(buffered.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		hint := delimiterLine.FindSubmatch(start)
		if hint != nil && f.chunks.line == 1 {
			f.chunks.delimiter = cmp.Or(f.chunks.delimiter, hint[1][0])
		} else if f.chunks.line >= int64(options.HeaderLine) || len(start) == 0 {
			if err := f.findDelimiter(start); err != nil {
				return nil, err
			}
			break
		}
		_, _ = buffered.Discard(lineEnd(start)) // which is buffered
	}
	if f.first, err = f.chunks.next(); err != nil {
		return nil, err
	}
	if err := f.readHeader(); err != nil {
		f.Close()
		return nil, err
	}
	f.firstLine = f.first.line
	return f, nil
}

// Close releases what has been read ahead.
func (f *File) Close() {
	if f.first != nil {
		f.first.buffer.Release()
		f.first = nil
	}
}

// A record is one of the first few, from which the file's shape is judged.
type record struct {
	fields []string
	line   int64
	end    int
}

func (r record) filled() (count int) {
	for _, field := range r.fields {
		count += min(len(field), 1)
	}
	return count
}

// firstRecords stops at one that is malformed, and then also returns why.
func firstRecords(c *chunk, delimiter byte) (records []record, _ error) {
	const most = 50
	s, err := newSplitter(c, delimiter)
	if err != nil {
		return nil, err
	}
	defer s.release()
	for len(records) < most {
		var r record
		cells, err := s.record(nil)
		if cells == nil {
			return records, err
		}
		r.line, r.end = c.lineOf(int(cells[0].start)), min(s.at, len(c.text))
		if bytes.HasPrefix(c.text[max(r.end-1, 0):], []byte("\r\n")) {
			r.end++
		}
		for _, cell := range cells {
			r.fields = append(r.fields, strings.TrimSpace(string(s.bytes(cell))))
		}
		records = append(records, r)
	}
	return records, nil
}

// usualFields returns the commonest number of fields, and how many records have it.
func usualFields(records []record) (fields, agreeing int) {
	counts := map[int]int{}
	for _, r := range records {
		if counts[len(r.fields)]++; counts[len(r.fields)] > agreeing || counts[len(r.fields)] == agreeing && len(r.fields) > fields {
			fields, agreeing = len(r.fields), counts[len(r.fields)]
		}
	}
	return fields, agreeing
}

// findDelimiter takes the one that cuts the most records into the same number of fields.
func (f *File) findDelimiter(start []byte) error {
	if trimmed := bytes.TrimLeft(start, " \t\r\n"); bytes.IndexByte(start[:lineEnd(start)], 0) >= 0 || jsonStart.Match(trimmed) {
		return data.Invalid("it is not Arrow, Parquet or CSV; a compressed file, a spreadsheet or JSON must be converted first")
	}
	if f.chunks.delimiter != 0 {
		return nil
	}
	best, rival, most := byte(','), byte(0), 0
	for _, delimiter := range []byte(",;\t|") {
		records, _ := firstRecords(&chunk{text: start}, delimiter) // a wrong one can make quotes malformed
		switch fields, agreeing := usualFields(records); {
		case fields > 1 && agreeing > most:
			best, rival, most = delimiter, 0, agreeing
		case fields > 1 && agreeing == most:
			rival = delimiter
		}
	}
	if f.chunks.delimiter = best; rival != 0 {
		return data.Invalid("both %q and %q could separate its fields; say which with --delimiter", best, rival)
	}
	return nil
}

var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*"`)

func (f *File) readHeader() error {
	records, err := firstRecords(f.first, f.chunks.delimiter)
	if len(records) == 0 {
		return cmp.Or(err, data.Invalid("it is empty"))
	}
	header := records[0]
	if f.options.NoHeader {
		for i := range header.fields {
			f.Names = append(f.Names, "c"+strconv.Itoa(i+1))
		}
		return nil
	}
	if f.options.HeaderLine == 0 {
		if err := f.checkHeader(records); err != nil {
			return err
		}
	}
	count := len(header.fields)
	for count > 1 && !slices.ContainsFunc(records, func(r record) bool { return len(r.fields) >= count && r.fields[count-1] != "" }) {
		count-- // a delimiter at the end of each line
	}
	for i, name := range header.fields[:count] {
		if !utf8.ValidString(name) {
			return notUTF8(header.line)
		}
		f.Names = append(f.Names, cmp.Or(name, "c"+strconv.Itoa(i+1)))
	}
	f.first.skip(header.end)
	return nil
}

func notUTF8(line int64) error {
	return data.Invalid("line %d is not UTF-8; save the file as UTF-8", line)
}

// checkHeader refuses a first record that looks more like a title, or like data.
func (f *File) checkHeader(records []record) error {
	header, numbers, fractions := records[0], 0, 0
	fields, _ := usualFields(records)
	for _, name := range header.fields {
		kind := kindOf([]byte(name))
		if kind != kindText && name != "" {
			numbers++
		}
		if kind == kindFloat {
			fractions++
		}
	}
	if numbers == header.filled() || fractions > 0 {
		return data.Invalid("line %d looks like data, not names; pass --no-header, or --header-line %d if it is the header", header.line, header.line)
	}
	// A first column without a name is how pandas and R write their row numbers.
	if unnamed := fields - header.filled(); unnamed <= 0 || unnamed == 1 && header.fields[0] == "" {
		return nil
	}
	fullest := slices.MaxFunc(records, func(a, b record) int { return min(a.filled(), fields) - min(b.filled(), fields) })
	if fullest.filled() <= header.filled() {
		return nil
	}
	return data.Invalid("line %d has %d name(s), but line %d has %d fields separated by %q; if a title is above the header, pass --header-line %d, and otherwise --header-line %d or --delimiter",
		header.line, header.filled(), fullest.line, fullest.filled(), f.chunks.delimiter, fullest.line, header.line)
}

// nextChunk returns io.EOF at the end. The caller releases its buffer.
func (f *File) nextChunk() (c *chunk, err error) {
	if c, f.first = f.first, nil; c == nil {
		c, err = f.chunks.next()
	}
	return c, err
}

var totalLabel = regexp.MustCompile(`(?i)^[\s",;|]*((grand |sub)?totals?|sum):?\s*"?\s*[,;\t|]`)

// withoutFooter cuts the footer from the last chunk. If none was named, a last line of totals is an error.
func (f *File) withoutFooter(c chunk) (*chunk, error) {
	if !c.isLast {
		return &c, nil
	}
	lastLine := func() int {
		return bytes.LastIndexAny(bytes.TrimRight(c.text, " \t\r\n"+string(f.chunks.delimiter)), "\r\n") + 1
	}
	if f.options.FooterLines == nil {
		if at := lastLine(); totalLabel.Match(c.text[at:]) && !totalLabel.Match(bytes.TrimLeft(c.text[:at], "\r\n")) {
			return nil, data.Invalid("line %d looks like a row of totals; pass --footer-lines 1 to skip it, or --footer-lines 0 to keep it", c.lineOf(at))
		}
		return &c, nil
	}
	for range *f.options.FooterLines {
		if len(c.text) == 0 && c.line > f.firstLine {
			return nil, data.Invalid("--footer-lines: the footer is longer than %d bytes", tailBytes)
		}
		c.text = c.text[:lastLine()]
	}
	return &c, nil
}
