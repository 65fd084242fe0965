package csvfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

// A File is a CSV file whose header has been read. Its rows can be read once.
type File struct {
	Names []string

	options   *Options
	encoding  encoding.Encoding // nil for UTF-8
	chunks    chunker
	first     *chunk // the rest of the one that has the header; nil once it is taken
	firstLine int64  // of that
	notices   []string

	// How the header is written.
	headerFields                int
	quotesFreely, endsLinesInLF bool
}

var delimiterLine = regexp.MustCompile(`^"?sep=([^"\r\n])"?[\r\n]`)

// Open finds the delimiter and reads the header. It keeps at least so many of the header's columns;
// see [File.UsedColumns]. The caller closes the file.
func Open(r *bufio.Reader, options *Options, leastColumns int) (*File, error) {
	f := &File{options: options, chunks: chunker{line: 1, delimiter: options.Delimiter}}
	decoded, err := f.decode(r)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(decoded, 64<<10)
	start, err := f.skipToHeader(buffered)
	if err == nil {
		err = f.findDelimiter(start)
	}
	if f.chunks.r = buffered; err == nil {
		f.first, err = f.chunks.next()
	}
	if err == nil {
		err = f.readHeader(leastColumns)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	f.firstLine = f.first.line
	return f, nil
}

// skipToHeader returns the text that starts there, and leaves it to be read.
func (f *File) skipToHeader(r *bufio.Reader) ([]byte, error) {
	for {
		start, err := r.Peek(r.Size())
		if err != nil && !scan.IsEnd(err) {
			return nil, err
		}
		if hint := delimiterLine.FindSubmatch(start); hint != nil && f.chunks.line == 1 {
			f.chunks.delimiter = cmp.Or(f.chunks.delimiter, hint[1][0])
		} else if f.chunks.line >= int64(f.options.HeaderLine) || len(start) == 0 {
			return start, nil
		}
		skipped := min(len(start), r.Size()-len("\r\n")) // so that a line's end is seen whole
		if end := bytes.IndexAny(start[:skipped], "\r\n"); end >= 0 {
			skipped, f.chunks.line = afterLineEnd(start, end), f.chunks.line+1
		}
		_, _ = r.Discard(skipped) // which is buffered
	}
}

// Close releases what has been read ahead.
func (f *File) Close() {
	if f.first != nil {
		f.first.buffer.Release()
		f.first = nil
	}
}

// nextChunk returns nil at the end. The caller releases its buffer.
func (f *File) nextChunk() (c *chunk, err error) {
	if c, f.first = f.first, nil; c == nil {
		c, err = f.chunks.next()
	}
	return c, err
}

// nextFilled is record for the next one that has any text, or nil at the end.
func (s *splitter) nextFilled(cells []cell) (_ []cell, err error) {
	for s.at < len(s.text) {
		if cells, err = s.record(cells[:0]); err != nil {
			break
		}
		if slices.ContainsFunc(cells, cell.hasText) || len(cells) == 1 && cells[0].isQuoted {
			return cells, nil
		}
	}
	return nil, err
}

// A tally counts records by their number of fields.
type tally map[int]int

// usual returns the commonest number, and how many records have it.
func (t tally) usual() (fields, agreeing int) {
	for some, count := range t {
		if count > agreeing || count == agreeing && some > fields {
			fields, agreeing = some, count
		}
	}
	return fields, agreeing
}

// tallyFields stops at a record that is malformed, as a wrong delimiter can make one.
func tallyFields(text []byte, delimiter byte) (tally, error) {
	s, err := newSplitter(&chunk{text: text}, delimiter)
	if err != nil {
		return nil, err
	}
	defer s.release()
	counts := tally{}
	for cells, _ := s.nextFilled(nil); cells != nil; cells, _ = s.nextFilled(cells) {
		counts[len(cells)]++
	}
	return counts, nil
}

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

// findDelimiter takes the one that cuts the most records into the same number of fields.
func (f *File) findDelimiter(start []byte) error {
	if first := bytes.IndexAny(start, "\x00\r\n"); first >= 0 && start[first] == 0 || jsonStart.Match(start) {
		return data.Invalid("it is not Arrow, Parquet or CSV; a spreadsheet, an archive or JSON must be converted first, and UTF-16 with no byte-order mark needs --encoding")
	}
	if f.chunks.delimiter != 0 {
		return nil
	}
	candidates := slices.DeleteFunc([]byte(",;\t|"), func(delimiter byte) bool { return bytes.IndexByte(start, delimiter) < 0 })
	best, rival, most := byte(','), byte(0), 0
	if len(candidates) == 1 && candidates[0] == best {
		candidates = nil
	}
	for _, delimiter := range candidates {
		counts, err := tallyFields(start, delimiter)
		switch fields, agreeing := counts.usual(); {
		case err != nil:
			return err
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

func (f *File) readHeader(leastColumns int) error {
	s, err := newSplitter(f.first, f.chunks.delimiter)
	if err != nil {
		return err
	}
	defer s.release()
	header, err := s.nextFilled(nil)
	if header == nil {
		return cmp.Or(err, data.Invalid("it is empty"))
	}
	end := min(s.at, len(s.text))
	f.quotesFreely = s.quotesFreely(header)
	f.endsLinesInLF = s.text[end-1] == '\n' && !bytes.HasSuffix(s.text[:end], []byte("\r\n"))
	if f.options.NoHeader {
		f.name(make([]string, len(header)))
		return nil
	}
	if err := f.checkDecoded(&chunk{text: s.text[:end], line: s.line}, f.keepNotice); err != nil {
		return err
	}
	if f.options.HeaderLine == 0 {
		if err := s.checkHeader(header); err != nil {
			return err
		}
	}
	names := make([]string, len(header))
	for i, c := range header {
		if names[i] = string(s.bytes(c)); !utf8.ValidString(names[i]) {
			return notUTF8(s.lineOf(int(c.start)))
		}
		if !c.isQuoted || f.quotesFreely {
			names[i] = strings.TrimSpace(names[i])
		}
	}
	s.at, f.headerFields = end, len(header)
	used := min(max(f.namedColumns(header), leastColumns), len(header))
	f.name(names[:s.filledColumns(used, len(header))])
	f.first.skip(end)
	return nil
}

func (f *File) keepNotice(message string) { f.notices = append(f.notices, message) }

// namedColumns leaves out those at the end that have no name, as a delimiter at the end of each line makes.
func (f *File) namedColumns(header []cell) int {
	used := 1
	for i, c := range header {
		if c.hasText() || c.isQuoted && !f.quotesFreely || f.options.Types[madeUpName(i)] != nil {
			used = i + 1
		}
	}
	return used
}

// filledColumns adds to those used the ones that have a value in the rest of the chunk.
func (s *splitter) filledColumns(used, most int) int {
	var cells []cell
	for used < most {
		if cells, _ = s.nextFilled(cells); cells == nil { // a scan will report what is malformed
			break
		}
		for i := used; i < min(len(cells), most); i++ {
			if cells[i].hasText() {
				used = i + 1
			}
		}
	}
	return used
}

// UsedColumns returns how many columns have a name, or a value in any row. Names knows only
// the first chunk, so if that left some out, this reads the rest, and the file cannot be scanned.
func (f *File) UsedColumns(ctx context.Context) (int, error) {
	used := len(f.Names)
	for used < f.headerFields && ctx.Err() == nil {
		c, err := f.nextChunk()
		if c == nil {
			return used, err
		}
		s, err := newSplitter(c, f.chunks.delimiter)
		if err == nil {
			used = s.filledColumns(used, f.headerFields)
			s.release()
		}
		if c.buffer.Release(); err != nil {
			return 0, err
		}
	}
	return used, ctx.Err()
}

func madeUpName(column int) string { return "c" + strconv.Itoa(column+1) }

// name gives each column a name of its own. Those that the header has once are kept.
func (f *File) name(names []string) {
	const mostShown = 3
	owners := map[string]int{}
	for i, name := range slices.Backward(names) {
		owners[name] = i
	}
	var renamed []string
	copies := map[string]int{}
	for i, name := range names {
		if name != "" && owners[name] == i {
			continue
		}
		stem := cmp.Or(name, madeUpName(i))
		for names[i] = stem; ; names[i] = stem + "_" + strconv.Itoa(copies[stem]+1) {
			if _, isTaken := owners[names[i]]; !isTaken {
				break
			}
			copies[stem]++
		}
		if owners[names[i]] = i; name != "" {
			renamed = append(renamed, strconv.Quote(names[i]))
		}
	}
	if f.Names = names; len(renamed) > mostShown {
		renamed = append(renamed[:mostShown], "and so on")
	}
	if len(renamed) > 0 {
		f.keepNotice(fmt.Sprintf("names that the header repeats are numbered: %s", strings.Join(renamed, ", ")))
	}
}
