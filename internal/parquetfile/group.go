package parquetfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

const (
	batchRows = 1 << 16
	// mostPageBytes is what a job may hold of pages. Past that its leaves take turns: each reads its
	// page again, decodes turnBatches of batches ahead, and lets the page go.
	mostPageBytes = 192 << 20
	turnBatches   = 8
)

// A rowGroup is the work of one job.
type rowGroup struct {
	file   *File
	number int
	ctx    context.Context
	mem    memory.Allocator
	notice func(message string)

	chunks  [][]*chunkReader // of each wanted column
	chunkOf map[*node]*chunkReader

	headers    *bufio.Reader
	compressed scratch
	shared     pageMemory
	booleans   queue[byte]
}

func (f *File) groupJob(s *scan.Scan, number int, columns []*node, place *ticket) scan.Job {
	return func(emit func([]arrow.Array, int) error) error {
		defer place.leave()
		g := &rowGroup{file: f, number: number, ctx: s.Ctx, mem: s.Mem, notice: s.Notice}
		defer g.release()
		return g.read(columns, place, emit)
	}
}

func (g *rowGroup) release() {
	for _, c := range g.chunkOf {
		c.release()
	}
	g.compressed.release()
	g.shared.release()
	g.booleans.release()
}

// rows returns the group's count, which its chunks must bear out. The footer's total is not
// heeded: some writers leave it at 0.
func (g *rowGroup) rows() (int64, error) {
	group := g.file.metadata.RowGroups[g.number]
	if len(group.Columns) != g.file.metadata.Schema.NumColumns() {
		return 0, data.Invalid("a row group has %d of its %d columns", len(group.Columns), g.file.metadata.Schema.NumColumns())
	}
	isValid := group.NumRows >= 0 && group.NumRows <= scan.MaxRows
	if len(group.Columns) > 0 && group.Columns[0].MetaData != nil {
		levels := group.Columns[0].MetaData.NumValues
		isValid = isValid && (levels == group.NumRows || levels > group.NumRows && g.file.metadata.Schema.Column(0).MaxRepetitionLevel() > 0)
	}
	if !isValid {
		return 0, data.Invalid("a row group claims %d rows, which its columns do not have", group.NumRows)
	}
	return group.NumRows, nil
}

func (g *rowGroup) openChunk(n *node) (*chunkReader, error) {
	rows, err := g.rows()
	if err != nil {
		return nil, err
	}
	pages, err := g.listPages(g.number, n.leaf)
	if err != nil {
		return nil, err
	}
	c := newChunkReader(g, n, pages)
	if g.chunkOf == nil {
		g.chunkOf = map[*node]*chunkReader{}
	}
	g.chunkOf[n] = c
	// A null takes no room in the file, so only this stands between a damaged width and the allocator.
	const leastBound, mostExpansion = 64 << 20, 1 << 15
	if size := c.levelBytes + c.paddingBytes; size > max(leastBound, mostExpansion*g.file.contents.Size()) {
		return nil, fmt.Errorf("its type claims %d bytes for each value, which is too many for a file of its size", size)
	}
	c.rowBytes = c.guessRowBytes(max(rows, 1))
	return c, nil
}

// eachChunk names the column in any error, or panic, of the work on its leaves.
func (g *rowGroup) eachChunk(columns []*node, work func(*chunkReader) error) error {
	for i, chunks := range g.chunks {
		for _, c := range chunks {
			if err := scan.Decoding(func() error { return work(c) }); err != nil {
				return columns[i].wrap(err)
			}
		}
	}
	return nil
}

func (g *rowGroup) read(columns []*node, place *ticket, emit func([]arrow.Array, int) error) error {
	rows, err := g.rows()
	if err != nil {
		return err
	}
	g.chunks = make([][]*chunkReader, len(columns))
	for i, column := range columns {
		for _, n := range column.leaves() {
			c, err := g.openChunk(n)
			if err != nil {
				return column.wrap(err)
			}
			g.chunks[i] = append(g.chunks[i], c)
		}
	}
	if err := place.enter(g.ctx, g.planMemory(rows)); err != nil {
		return err
	}
	for rows > 0 {
		count, err := g.nextRows(columns, rows)
		if err == nil {
			err = g.emitBatch(columns, count, emit)
		}
		if err != nil {
			return err
		}
		if rows -= int64(count); len(g.chunkOf) >= scan.ManyColumns {
			scan.LimitGarbage()
		}
	}
	return g.eachChunk(columns, func(c *chunkReader) error {
		if !c.isDone() {
			return errors.New("it has more rows than its row group")
		}
		return nil
	})
}

// planMemory decides which leaves take turns, and returns about the most memory that the job will work in.
func (g *rowGroup) planMemory(rows int64) int64 {
	var total, largest, compressed, rowBytes int64
	for _, c := range g.chunkOf {
		size := c.pageBytes()
		total, largest, compressed, rowBytes = total+size, max(largest, size), max(compressed, c.compressedBytes()), rowBytes+c.rowBytes
	}
	if total-largest <= mostPageBytes {
		// The largest counts twice: when it is replaced, the old one waits for the collector.
		return total + largest + compressed + min(min(rowBytes, scan.BatchBytes)*min(rows, batchRows), scan.BatchBytes)
	}
	for _, c := range g.chunkOf {
		c.takesTurns = c.pageBytes() > mostPageBytes/4/int64(len(g.chunkOf))
	}
	return gateBytes
}

// nextRows returns how many rows the next batch can have. Most of a batch's bytes are shared
// among the leaves as their last rows suggest, and the rest evenly, in case those mislead.
func (g *rowGroup) nextRows(columns []*node, left int64) (int, error) {
	if len(columns) == 0 {
		return int(min(left, 1<<30)), g.ctx.Err()
	}
	const even = scan.BatchBytes / 8
	var rowBytes float64
	for _, c := range g.chunkOf {
		rowBytes += float64(c.rowBytes)
	}
	expected := (scan.BatchBytes - even) / rowBytes
	wanted := int(min(max(expected, 1), batchRows, float64(left)))
	rows := wanted
	err := g.eachChunk(columns, func(c *chunkReader) (err error) {
		if c.leaf.dictionary != nil && c.encoder == nil {
			if c.encoder, err = newDictionaryEncoder(c); err != nil {
				return err
			}
		}
		offered, err := c.offer(wanted, int64(expected*float64(c.rowBytes))+even/int64(len(g.chunkOf)))
		rows = min(rows, offered)
		return err
	})
	return rows, err
}

func (g *rowGroup) emitBatch(columns []*node, rows int, emit func([]arrow.Array, int) error) error {
	arrays := make([]arrow.Array, 0, len(columns))
	defer data.ReleaseAll(&arrays)
	for _, column := range columns {
		made, _, err := g.assemble(column, rows)
		if err != nil {
			return column.wrap(err)
		}
		arrays = append(arrays, array.MakeFromData(made))
		if made.Release(); arrays[len(arrays)-1].Len() != rows {
			return column.wrap(errDamagedLevels)
		}
	}
	return emit(arrays, rows)
}
