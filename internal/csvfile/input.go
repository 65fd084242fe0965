package csvfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

// A steadyReader repeats its first error. A [bufio.Reader] reports one once, and then reads on.
type steadyReader struct {
	r   io.Reader
	err error
}

func (s *steadyReader) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		if n, s.err = s.r.Read(p); s.err == io.ErrUnexpectedEOF { //nolint:errorlint // one that wraps it says more
			s.err = fmt.Errorf("%w: %w", scan.ErrTruncated, s.err)
		}
	}
	return n, s.err
}

// encoding returns nil for UTF-8, which is checked and not decoded.
func (o *Options) encoding() (encoding.Encoding, error) {
	if o.Encoding == "" {
		return nil, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil || named == encoding.Replacement { // which the web has for those that it will not decode
		return nil, data.Invalid("--encoding: %q is not known; names are those of the web, such as windows-1252, shift_jis or utf-16le", o.Encoding)
	}
	if named == unicode.UTF8 {
		return nil, nil
	}
	return named, nil
}

// replacement is what a decoder puts in place of bytes that mean nothing.
var replacement = []byte("\uFFFD")

// decode returns the file's text as UTF-8. A byte-order mark overrides the options.
func (f *File) decode(r io.Reader) (_ io.Reader, err error) {
	if f.encoding, err = f.options.encoding(); err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(&steadyReader{r: r})
	switch start, _ := buffered.Peek(3); { // an error will come again
	case bytes.HasPrefix(start, []byte("\uFEFF")):
		f.encoding = nil
		_, _ = buffered.Discard(len(start))
	case bytes.HasPrefix(start, []byte("\xFF\xFE")), bytes.HasPrefix(start, []byte("\xFE\xFF")):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	if f.encoding == nil {
		return buffered, nil
	}
	return transform.NewReader(buffered, f.encoding.NewDecoder()), nil
}

// checkDecoded looks for bytes that the decoder replaced. Where the encoding has the
// replacement as a character of its own, the two cannot be told apart, and that is only a notice.
func (f *File) checkDecoded(c *chunk, notice func(string)) error {
	if f.encoding == nil {
		return nil
	}
	at := bytes.Index(c.text, replacement)
	if at < 0 {
		return nil
	}
	if _, err := f.encoding.NewEncoder().Bytes(replacement); err != nil {
		return data.Invalid("line %d has bytes that are not %s; pass another --encoding", c.lineOf(at), f.options.Encoding)
	}
	notice("its text has the character U+FFFD, which stands for bytes that could not be decoded")
	return nil
}

func notUTF8(line int64) error {
	return data.Invalid("line %d is not UTF-8; name the file's encoding, as in --encoding windows-1252", line)
}
