// Package scan is what the readers of each file format share with package source,
// with the writers, and with the pipeline that says what it needs of them.
package scan

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/pool"
)

// MaxRows is the most rows in a batch or a row group. Some layouts have no buffer to bound theirs.
const MaxRows = min(1<<40, math.MaxInt)

// BatchBytes is about the most memory that a reader puts in one batch, unless a single row takes more.
const BatchBytes = 16 << 20

// A Request says what is needed of a table.
type Request struct {
	// Columns are the numbers of those to read, in ascending order. There may be none.
	Columns []int
	// MayMatch, unless it is nil, reports whether any row of a part of the table could
	// be needed, given the bounds of each of its columns. Reading the others is harmless.
	MayMatch func(bounds func(column int) Bounds) bool
}

// Bounds are what is known of a column in a part of a table. The zero value is nothing.
type Bounds struct {
	// Range, unless it is nil, has two rows: one at or below every value that is not
	// null or NaN, and one at or above.
	Range            arrow.Array
	NoNulls, AllNull bool
	// MayBeEmpty says that text may also be empty, though its Range starts later.
	MayBeEmpty bool
}

// A Scan is one pass over one file.
type Scan struct {
	Request // its Columns are the file's, in any order
	Ctx     context.Context
	Mem     memory.Allocator
	// Start queues a job that accounts for so many of the file's bytes. Jobs run at the
	// same time, but what they emit is delivered in order. It waits if enough are queued.
	// Whatever it returns, the job is run once, and should stop early if Ctx has ended.
	Start func(bytes int64, job Job) error
	// Notice tells the user of something in the file that is left out. It may be called from any
	// job. The file's name is added, and a message is given once however often it is repeated.
	Notice func(message string)
}

// A Job decodes a part of a file. emit retains the columns if it keeps them.
type Job func(emit func(columns []arrow.Array, rows int) error) error

// ErrTruncated is the error of a file that ends too soon.
var ErrTruncated = data.Invalid("it is cut short")

// IsEnd reports io.EOF itself. An error that wraps it is a failure, such as a lost connection.
func IsEnd(err error) bool { return err == io.EOF } //nolint:errorlint // as io.Reader says

// Decoding runs work on a file's bytes. Libraries panic on some damage, which becomes an error.
func Decoding(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = data.Invalid("it is damaged: %v", cause)
		}
	}()
	return mapping.Guard(work)
}

// ReadAll reads exactly size bytes. Past the first trusted ones it takes memory only
// as they arrive, so that a false size costs nothing.
func ReadAll(r io.Reader, size, trusted int64, mem memory.Allocator) (_ *memory.Buffer, err error) {
	if size != int64(int(size)) {
		return nil, data.Invalid("%d bytes are too many for this system", size)
	}
	buffer := memory.NewBufferBytes(nil)
	defer func() { buffer.Release() }() // also if r faults
	for done := 0; done < int(size); done = buffer.Len() {
		const growth = 16
		next := size // counting down from which leaves the least behind
		for next > max(trusted, growth*int64(done), growth) {
			next = (next-1)/growth + 1
		}
		larger := pool.NewPaddedBuffer(mem, int(next))
		copy(larger.Bytes(), buffer.Bytes())
		buffer.Release()
		buffer = larger
		if _, err := io.ReadFull(r, buffer.Bytes()[done:]); err != nil {
			if IsEnd(err) || errors.Is(err, io.ErrUnexpectedEOF) {
				err = ErrTruncated
			}
			return nil, err
		}
	}
	buffer.Retain()
	return buffer, nil
}
