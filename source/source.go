// Package source reads Arrow IPC, Parquet and CSV files as record batches.
//
//	files, err := source.Open("orders.parquet")
//	...
//	defer files.Close()
//	totals, err := pipeline.From(files).Aggregate(pipeline.Parse("sum(price)")).Collect(ctx)
//
// A pipeline reads only the columns that it needs, and skips the row groups that it can.
// Damage is an error that names the file. docs/files.md is the manual.
package source

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/pipeline"
)

// CSVOptions settle what a CSV file leaves open, such as its Delimiter and the Types of its
// columns. docs/csv.md describes each.
type CSVOptions = csvfile.Options

// A CSVTypeError is a cell that is not of its column's type. It has the Line, the Column, the Cell and the Type.
type CSVTypeError = csvfile.TypeError

// Options say how files are opened. The zero value is the default.
type Options struct {
	CSV CSVOptions
	// Progress, if set, is called with how many of the files' bytes each pass over them has
	// covered, by one goroutine of that pass. The total is zero if a pipe or a compressed file is among them.
	Progress func(done, total int64)
	// Notice, if set, is told once of each thing that is left out, such as a README in a
	// folder. It is called by one goroutine at a time.
	Notice func(message string)
	// Stdin, if set, is what the path "-" stands for.
	Stdin io.Reader
	// CopyPipes copies CSV that can be read only once to a temporary file, so that its types
	// come from all its rows. Opening then waits for the end of it.
	CopyPipes bool
	// Where is filters that every pipeline on the source will apply. Files that they rule out,
	// by folders such as year=2024, are then never opened, and add nothing to the schema.
	// Without it each scan still skips such files, but opening reads their schemas.
	Where []pipeline.Expr
}

// Open reads the schema of one or more files or folders, which are then one table. Each
// format is known by its contents. Columns are later read into ordinary memory.
//
// A CSV file is read through once, to find types that suit all its rows.
func Open(paths ...string) (*Source, error) { return Options{}.Open(context.Background(), paths...) }

// Map is [Open], except that Arrow files are mapped into memory and never copied.
//
// An array keeps its file mapped until it is released, even after Close. A slice or a
// string that is taken from it does not: using one after that crashes the program. So does
// reading a file that has shrunk, except within Volley's own calls, which return an error.
func Map(paths ...string) (*Source, error) { return Options{}.Map(context.Background(), paths...) }

// Open is [Open] with options. ctx covers only the opening.
func (o Options) Open(ctx context.Context, paths ...string) (*Source, error) {
	return o.open(ctx, paths, false)
}

// Map is [Map] with options.
func (o Options) Map(ctx context.Context, paths ...string) (*Source, error) {
	return o.open(ctx, paths, true)
}

// Read is [Open] for a stream, which can be scanned only once. name is for errors. Parquet,
// and Arrow's file format, are first copied to a temporary file. An Arrow stream is read as far as its end mark.
func (o Options) Read(ctx context.Context, name string, r io.Reader) (*Source, error) {
	s := o.newSource(false)
	s.listed = []*file{{entry: entry{name: name, mayWait: true, isShared: true}, pipe: bufio.NewReader(r)}}
	return s.open(ctx)
}

// Reopen opens the same files with other options, as another source. A pipe is read from
// the copy that [Options.CopyPipes] made.
func (s *Source) Reopen(ctx context.Context, o Options) (*Source, error) {
	if s.refs.Load() <= 0 {
		return nil, named(errClosed)
	}
	again := o.newSource(s.maps)
	for _, f := range s.listed {
		if f.pipe != nil {
			return nil, named(f.wrap(errOnlyOnce))
		}
		again.listed = append(again.listed, &file{entry: f.entry, spool: f.spool})
	}
	s.Retain()
	again.lender = s
	return again.open(ctx)
}

// A Source is files that are read as one table. Give it to pipeline.From, or call Reader.
// It is safe for concurrent use, and unless it has a pipe, can be read any number of times.
type Source struct {
	options  Options
	maps     bool
	listed   []*file
	files    []*file // those of them that make the table
	lender   *Source // of the temporary files, if it is another
	ruledOut int
	columns  []*column
	schema   *arrow.Schema

	noticing sync.Mutex
	noticed  map[string]bool

	refs    atomic.Int64
	closing sync.Once
}

var _ pipeline.Scanner = (*Source)(nil)

var errClosed = data.Invalid("the source is closed")

func (o Options) newSource(maps bool) *Source {
	s := &Source{options: o, maps: maps, noticed: map[string]bool{}}
	s.Retain()
	return s
}

func (o Options) open(ctx context.Context, paths []string, maps bool) (*Source, error) {
	s := o.newSource(maps)
	if err := s.list(ctx, paths); err != nil {
		return nil, named(err)
	}
	return s.open(ctx)
}

// open finds the schema of the listed files. Nothing can interrupt a wait for a pipe, so
// when the context ends that is left to finish by itself.
func (s *Source) open(ctx context.Context) (*Source, error) {
	var abandoned <-chan struct{}
	if slices.ContainsFunc(s.listed, func(f *file) bool { return f.mayWait }) {
		abandoned = ctx.Done()
	}
	found := make(chan error, 1)
	go func() { found <- scan.Decoding(func() error { return s.findSchema(ctx) }) }()
	select {
	case err := <-found:
		if err != nil {
			s.Release()
			return nil, named(err)
		}
		return s, nil
	case <-abandoned:
		go func() {
			<-found
			s.Release()
		}()
		return nil, named(ctx.Err())
	}
}

func (s *Source) notice(message string) {
	s.noticing.Lock()
	defer s.noticing.Unlock()
	if !s.noticed[message] && s.options.Notice != nil {
		s.noticed[message] = true
		s.options.Notice(message)
	}
}

func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("volley: %w", err)
}

// Schema returns the table's columns.
func (s *Source) Schema() *arrow.Schema { return s.schema }

// A File is one of a source's.
type File struct {
	Name   string
	Format Format
	Size   int64 // zero for a pipe
}

// Files lists the files, in the order of their rows.
func (s *Source) Files() (files []File) {
	for _, f := range s.files {
		files = append(files, File{f.name, f.format, f.size})
	}
	return files
}

// RuledOut returns how many files [Options.Where] left unopened. They are not among Files.
func (s *Source) RuledOut() int { return s.ruledOut }

// Doubt returns why a column of a CSV file, which is read as text, may have been meant as
// numbers or dates; or nil. A pipeline refuses to order such a column.
func (s *Source) Doubt(column int) error {
	if column < 0 || column >= len(s.columns) {
		return nil
	}
	return s.columns[column].doubt
}

// Retain adds a reference. A reader holds one.
func (s *Source) Retain() { s.refs.Add(1) }

// Release drops a reference. The last closes any pipe or temporary file.
func (s *Source) Release() {
	if s.refs.Add(-1) == 0 {
		for _, f := range s.listed {
			f.close()
		}
		if s.lender != nil {
			s.lender.Release()
		}
	}
}

// Close drops the reference that opening gave, once. Readers and arrays stay valid until they are released.
func (s *Source) Close() error {
	s.closing.Do(s.Release)
	return nil
}
