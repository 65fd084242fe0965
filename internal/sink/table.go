package sink

import (
	"bufio"
	"context"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/width"

	"github.com/volley/volley/internal/data"
)

// table aligns its columns a page at a time, so that it can stream. They never narrow.
type table struct {
	ctx     context.Context
	out     *bufio.Writer
	manners []manner
	widths  []int
	page    [][]string
	bytes   int // of the page
	text    []byte
}

const pageRows, pageBytes, nullText = 1000, 16 << 20, "null"

func newTable(ctx context.Context, out *bufio.Writer, schema *arrow.Schema) *table {
	names := make([]string, schema.NumFields())
	for i := range names {
		names[i] = Printable(schema.Field(i).Name)
	}
	return &table{ctx: ctx, out: out, manners: mannersOf(schema), widths: make([]int, len(names)), page: [][]string{names}}
}

func (t *table) write(batch arrow.RecordBatch) error {
	const stringHeader = 16
	s := &spelling{ctx: t.ctx}
	return eachRow(s, batch, s.of, func(columns []speller, row int) error {
		cells := make([]string, len(columns))
		for i, spell := range columns {
			text, isNull, err := spell(t.text[:0], row)
			switch t.text = text; {
			case err != nil:
				return data.InColumn(batch.ColumnName(i), err)
			case isNull:
				cells[i] = nullText
			case string(text) == nullText || len(text) == 0:
				cells[i] = strconv.Quote(string(text))
			default:
				cells[i] = Printable(string(text))
			}
			t.bytes += stringHeader + len(cells[i])
		}
		if t.page = append(t.page, cells); len(t.page) < pageRows && t.bytes < pageBytes {
			return nil
		}
		return t.finish()
	})
}

func (t *table) finish() error {
	for _, cells := range t.page {
		for i, cell := range cells {
			t.widths[i] = max(t.widths[i], widthOf(cell))
		}
	}
	for _, cells := range t.page {
		for i, cell := range cells {
			if padding := strings.Repeat(" ", max(t.widths[i]-widthOf(cell), 0)); t.manners[i] <= asFloat {
				cells[i] = padding + cell
			} else if i < len(cells)-1 {
				cells[i] = cell + padding
			}
		}
		if _, err := t.out.WriteString(strings.Join(cells, "  ") + "\n"); err != nil {
			return err
		}
	}
	clear(t.page)
	t.page, t.bytes = t.page[:0], 0
	return nil
}

// widthOf returns the columns of a terminal that text takes, up to a limit: one long text does not pad every other row.
func widthOf(text string) (columns int) {
	const widestPadded = 200
	for _, c := range text {
		if columns >= widestPadded {
			return widestPadded
		}
		if c < unicode.MaxASCII {
			columns++
		} else if kind := width.LookupRune(c).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.In(c, unicode.Mn, unicode.Me) {
			columns++
		}
	}
	return columns
}
