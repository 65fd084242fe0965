package parquetfile

import (
	"bytes"
	"errors"
	"math"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// A span counts rows, their levels, and those of the levels that have a value.
type span struct{ rows, levels, values int }

// A chunkReader decodes one leaf of a row group a little ahead of the batches, and so knows
// what each row will take before any memory is given to it.
type chunkReader struct {
	*node
	group *rowGroup
	chunkPages
	maxDef, maxRep int16
	levelBytes     int64 // what each level takes, besides its value's length
	paddingBytes   int64 // and what more one may take that has no place in the leaf's array
	rowBytes       int64 // a guess at the coming rows

	// What has been decoded and not yet dropped. The values of a column that is read as a
	// dictionary are first any codes, and then any that the writer stored plainly.
	buffered span
	isWhole  bool // its last row
	def, rep queue[int16]
	codes    valueQueue
	plain    valueQueue
	encoder  *dictionaryEncoder

	position int64 // of the next level to decode
	cursor
	own        pageMemory
	takesTurns bool // with the group's memory for pages, since there is not enough for each leaf to keep its own
}

func newChunkReader(g *rowGroup, n *node, pages chunkPages) *chunkReader {
	column := n.leaf.column
	c := &chunkReader{node: n, group: g, chunkPages: pages, maxDef: column.MaxDefinitionLevel(), maxRep: column.MaxRepetitionLevel()}
	c.codes.width, c.plain.width = 4, widthOf(column)
	width := c.plain.width
	if n.leaf.dictionary != nil {
		width = max(width, c.codes.width)
	}
	for _, dtype := range append([]arrow.DataType{n.built}, n.conversions...) {
		_, fixed := data.LayoutOf(dtype)
		if width = max(width, fixed); types.IsView(dtype) {
			width = max(width, arrow.ViewHeaderSizeBytes)
		} else if arrow.IsBaseBinary(dtype.ID()) {
			width = max(width, data.OffsetWidth(dtype))
		}
	}
	const levelWidth, listWidth = 2, 6
	c.levelBytes = int64(width) + levelWidth*int64(min(c.maxDef, 1)) + listWidth*int64(c.maxRep)
	c.paddingBytes = int64(min(float64(width)*(n.leaf.nullItems-1), 1<<50))
	return c
}

func (c *chunkReader) release() {
	c.def.release()
	c.rep.release()
	c.codes.release()
	c.plain.release()
	c.encoder.release()
	c.own.release()
}

func (c *chunkReader) size() int64 { return int64(c.buffered.levels)*c.levelBytes + c.plain.varying }

func (c *chunkReader) wholeRows() int {
	if c.isWhole {
		return c.buffered.rows
	}
	return max(c.buffered.rows-1, 0)
}

func (c *chunkReader) isDone() bool { return c.position == c.total && c.buffered.rows == 0 }

func (c *chunkReader) lacks(rows int, bytes int64) bool {
	return c.position < c.total && (c.wholeRows() == 0 || c.wholeRows() < rows && c.size() < bytes)
}

// offer returns how many of the next rows fit in so many bytes. That is at least one, and at most rows.
func (c *chunkReader) offer(rows int, bytes int64) (int, error) {
	if c.takesTurns && c.lacks(rows, bytes) {
		if err := c.fill(math.MaxInt, turnBatches*bytes); err != nil {
			return 0, err
		}
		c.endTurn(c.spanOf(c.rowsWithin(math.MaxInt, turnBatches*bytes, math.MaxInt, math.MaxInt)))
		scan.LimitGarbage()
	} else if err := c.fill(rows, bytes); err != nil {
		return 0, err
	}
	if c.wholeRows() == 0 {
		return 0, errors.New("it has fewer rows than its row group")
	}
	c.rowBytes = (c.size()-1)/int64(c.buffered.rows) + 1
	return c.rowsWithin(rows, bytes, c.leaf.mostLevels, c.encoder.mostValues(c)), nil
}

// fill decodes until there are so many whole rows, or so many bytes and one whole row.
func (c *chunkReader) fill(rows int, bytes int64) error {
	for c.lacks(rows, bytes) {
		step := int(min((bytes-c.size())/c.levelBytes+1, batchRows))
		if c.maxRep == 0 {
			step = min(step, rows-c.buffered.rows)
		} else if step = min(max(step, 16), 8192); c.wholeRows() == 0 {
			step = max(step, c.buffered.levels)
		}
		if err := c.decode(max(step, 1), bytes); err != nil {
			return err
		}
	}
	return nil
}

// decode adds at least one level, and at most count. About so many bytes may be taken for their values.
func (c *chunkReader) decode(count int, bytes int64) error {
	if c.page == nil || c.position == c.page.first+int64(c.page.count) {
		if err := c.turnPage(bytes); err != nil {
			return err
		}
	}
	if err := c.group.ctx.Err(); err != nil {
		return err
	}
	count = int(min(int64(min(count, c.decoder.step())), c.page.first+int64(c.page.count)-c.position, bytes/(c.prefix+1)+1))
	var def, rep []int16
	if c.maxDef > 0 {
		def = c.def.extend(count)
	}
	if c.maxRep > 0 {
		rep = c.rep.extend(count)
	}
	into := &c.plain
	if c.givesCodes {
		into = &c.codes
	}
	levels, values, err := c.decoder.read(count, def, rep, into)
	if err != nil {
		return err
	}
	rows, isValid := c.countRows(rep, count)
	if !isValid || levels != int64(count) || values != count && values != c.countValues(def) {
		return errors.New("a page is damaged: its levels and values do not agree")
	}
	c.position += int64(count)
	c.buffered = span{c.buffered.rows + rows, c.buffered.levels + count, c.buffered.values + values}
	c.isWhole = c.maxRep == 0 || c.position == c.total
	return nil
}

// turnPage opens the page that has the next level, and steps over those that an earlier turn decoded.
func (c *chunkReader) turnPage(bytes int64) error {
	c.plain.own(c.plain.count)
	resume, before := c.position, c.buffered
	number := sort.Search(len(c.pages), func(i int) bool { return c.pages[i].first > resume }) - 1
	if err := c.openPage(number); err != nil {
		return err
	}
	for c.position = c.page.first; c.position < resume; c.keep(before) {
		if err := c.decode(int(min(resume-c.position, max(bytes/c.levelBytes, 1024))), bytes); err != nil {
			return err
		}
	}
	return nil
}

// endTurn keeps only some whole rows, and nothing that refers to a page.
func (c *chunkReader) endTurn(kept span) {
	c.position -= int64(c.buffered.levels - kept.levels)
	c.keep(kept)
	c.isWhole, c.cursor = true, cursor{}
}

func (c *chunkReader) countRows(rep []int16, levels int) (rows int, isValid bool) {
	if rep == nil {
		return levels, true
	}
	isValid = c.position > 0 || rep[0] == 0
	for _, level := range rep {
		if level == 0 {
			rows++
		} else if level > c.maxRep {
			isValid = false
		}
	}
	return rows, isValid
}

// countValues relies on each level's fitting in one byte.
func (c *chunkReader) countValues(def []int16) int {
	return bytes.Count(view.Bytes(def), []byte{byte(c.maxDef)})
}

// rowsWithin returns the most whole rows, but at least one, that are within every limit.
func (c *chunkReader) rowsWithin(rows int, bytes int64, mostLevels, mostValues int) int {
	rows = min(rows, c.wholeRows())
	switch isSimple := c.paddingBytes == 0 && c.buffered.levels <= mostLevels && c.buffered.values <= mostValues; {
	case isSimple && c.size() <= bytes:
		return rows
	case isSimple && c.maxRep == 0 && c.plain.varying == 0:
		return int(max(min(int64(rows), bytes/c.levelBytes), 1))
	}
	def, rep, lengths := c.def.items(), c.rep.items(), c.plain.lengths.items()
	row, values := -1, 0
	for level := range c.buffered.levels {
		if c.maxRep == 0 || rep[level] == 0 {
			if row++; row == rows {
				break
			}
		}
		if bytes -= c.levelBytes; c.maxDef == 0 || def[level] == c.maxDef {
			if at := values - c.codes.count; at >= 0 && c.plain.width == 0 {
				bytes -= int64(lengths[at])
			}
			values++
		} else if def[level] < c.levels.RepeatedAncestorDefLevel {
			bytes -= c.paddingBytes
		}
		if bytes < 0 || level >= mostLevels || values > mostValues {
			return max(row, 1)
		}
	}
	return rows
}

// spanOf measures the first rows, which are whole.
func (c *chunkReader) spanOf(rows int) span {
	if rows == c.buffered.rows {
		return c.buffered
	}
	s := span{rows, rows, rows}
	if c.maxRep > 0 {
		for level, repeats := range c.rep.items() {
			if repeats == 0 {
				if rows--; rows < 0 {
					s.levels, s.values = level, level
					break
				}
			}
		}
	}
	if c.buffered.values < c.buffered.levels {
		s.values = c.countValues(c.def.items()[:s.levels])
	}
	return s
}

// split says how many of the first values are codes, and how many plain.
func (c *chunkReader) split(values int) (codes, plain int) {
	return min(values, c.codes.count), max(values-c.codes.count, 0)
}

func (c *chunkReader) keep(s span) {
	codes, plain := c.split(s.values)
	c.def.keep(min(s.levels, c.def.len()))
	c.rep.keep(min(s.levels, c.rep.len()))
	c.codes.keep(codes)
	c.plain.keep(plain)
	c.buffered = s
}

func (c *chunkReader) drop(s span) {
	codes, plain := c.split(s.values)
	c.def.drop(min(s.levels, c.def.len()))
	c.rep.drop(min(s.levels, c.rep.len()))
	c.codes.drop(codes)
	c.plain.drop(plain)
	c.buffered = span{c.buffered.rows - s.rows, c.buffered.levels - s.levels, c.buffered.values - s.values}
}
