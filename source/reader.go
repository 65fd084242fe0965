package source

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/scan"
)

// A reader is one pass over the files. One goroutine walks them and starts a job for
// each part; Next takes each part's batches in turn.
type reader struct {
	source *Source
	schema *arrow.Schema
	files  []*file
	ctx    context.Context
	cancel context.CancelFunc
	refs   atomic.Int64

	parts   chan *part
	backlog *backlog
	part    *part
	last    *file // that of the latest part
	current arrow.RecordBatch
	err     error

	mapped      map[*file]fs.FileInfo
	done, total int64 // bytes
}

// A part is the work of one job. The last of each file has no job, and closes the file.
type part struct {
	file    *file
	opened  *openFile
	batches chan queued
	bytes   int64
	isLast  bool
	err     error // set before batches is closed
}

// A starter is [scan.Scan.Start] for a job that makes the table's batches. emit takes over each.
type starter func(bytes int64, job func(emit func(arrow.RecordBatch) error) error) error

// A scanFunc completes a scan, which has no columns and no Start yet, and runs it.
type scanFunc func(*file, *openFile, *scan.Scan, starter) error

func (s *Source) newReader(ctx context.Context, schema *arrow.Schema, files []*file, read scanFunc) *reader {
	threads := runtime.GOMAXPROCS(0)
	if limit := dispatch.ConfigOf(ctx).Threads; limit > 0 {
		threads = min(threads, limit)
	}
	r := &reader{source: s, schema: schema, files: files, parts: make(chan *part, threads), mapped: map[*file]fs.FileInfo{}}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.backlog = newBacklog(r.ctx)
	for _, f := range files {
		r.total += f.size
	}
	if slices.ContainsFunc(files, func(f *file) bool { return f.pipe != nil || f.isCompressed }) {
		r.total = 0
	}
	r.Retain()
	s.Retain()
	go r.walk(read)
	return r
}

func (r *reader) walk(read scanFunc) {
	defer close(r.parts)
	for _, f := range r.files {
		last := &part{file: f, isLast: true, batches: make(chan queued)}
		close(last.batches)
		if last.opened, last.err = f.open(r.ctx, r.source); last.err == nil {
			last.err = scan.Decoding(func() error { return r.walkFile(f, last.opened, read) })
		}
		failed := last.err != nil
		if r.parts <- last; failed || r.ctx.Err() != nil {
			return
		}
	}
}

func (r *reader) walkFile(f *file, opened *openFile, read scanFunc) error {
	if opened.format != f.format || !opened.schema.Equal(f.schema) {
		return data.Invalid("its columns have changed since it was opened")
	}
	one := &scan.Scan{Ctx: r.ctx, Mem: exec.GetAllocator(r.ctx)}
	one.Notice = func(message string) { r.source.notice(f.name + ": " + message) }
	return read(f, opened, one, func(bytes int64, job func(func(arrow.RecordBatch) error) error) error {
		p := &part{file: f, opened: opened, bytes: bytes, batches: make(chan queued, partBatches)}
		r.parts <- p
		go func() {
			defer close(p.batches)
			p.err = scan.Decoding(func() error {
				return job(func(batch arrow.RecordBatch) error { return r.backlog.push(r.ctx, p, batch) })
			})
		}()
		return r.ctx.Err()
	})
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Retain()                        { r.refs.Add(1) }

func (r *reader) Next() bool {
	r.dropBatch()
	for r.err == nil && r.current == nil {
		if r.part == nil {
			select {
			case r.part = <-r.parts:
			case <-r.ctx.Done():
			}
			if r.err = r.ctx.Err(); r.part == nil || r.err != nil {
				break
			}
			if r.last = r.part.file; r.part.opened.mapped != nil {
				r.mapped[r.last] = r.part.opened.mapped
			}
		}
		if r.current = r.backlog.pop(r.part); r.current == nil {
			if r.err, r.done = cmp.Or(r.ctx.Err(), r.part.file.wrap(r.part.err)), r.done+r.part.bytes; r.source.options.Progress != nil {
				r.source.options.Progress(r.done, r.total)
			}
			if r.err == nil && r.part.isLast && r.part.opened.afterJobs != nil {
				r.part.opened.afterJobs()
			}
			r.dropPart()
		}
	}
	return r.current != nil
}

func (r *reader) dropBatch() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

// dropPart waits for the part's job.
func (r *reader) dropPart() {
	for q := range r.part.batches {
		q.batch.Release()
	}
	if r.part.isLast {
		r.part.opened.close()
	}
	r.part = nil
}

// Err also checks that no mapped file has shrunk, which within its last page gives
// zeros in place of a fault. So ask again after working on the last batch.
func (r *reader) Err() error {
	for f, then := range r.mapped {
		if now, err := os.Stat(f.name); err == nil && os.SameFile(now, then) && now.Size() < then.Size() {
			return named(mapping.Shrank(f.name))
		}
	}
	return named(r.err)
}

func (r *reader) Release() {
	if r.refs.Add(-1) != 0 {
		return
	}
	r.cancel()
	r.dropBatch()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer r.source.Release()
		if r.part != nil {
			r.dropPart()
		}
		for r.part = range r.parts {
			r.dropPart()
		}
	}()
	var patience <-chan time.Time
	if slices.ContainsFunc(r.files, func(f *file) bool { return f.pipe != nil }) { // nothing can interrupt a read from one, which may never return
		patience = time.After(50 * time.Millisecond)
	}
	select {
	case <-drained:
	case <-patience:
	}
}
