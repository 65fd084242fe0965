package sink

import (
	"bufio"
	"context"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/text/width"
)

// table aligns its columns a page at a time, so that it can stream. They never narrow.
type table struct {
	ctx     context.Context
	out     *bufio.Writer
	manners []manner
	widths  []int
	page    [][]string
}

const pageRows, nullText = 1000, "null"

func newTable(ctx context.Context, out *bufio.Writer, schema *arrow.Schema) *table {
	names := make([]string, schema.NumFields())
	for i := range names {
		names[i] = Printable(schema.Field(i).Name)
	}
	return &table{ctx, out, mannersOf(schema), make([]int, len(names)), [][]string{names}}
}

func (t *table) write(batch arrow.RecordBatch) error {
	return eachRow(t.ctx, batch, func(columns []*array.LargeString, row int) error {
		cells := make([]string, len(columns))
		for i, col := range columns {
			switch text := col.Value(row); {
			case col.IsNull(row):
				cells[i] = nullText
			case text == nullText || text == "":
				cells[i] = strconv.Quote(text)
			default:
				cells[i] = strings.Clone(Printable(text))
			}
		}
		if t.page = append(t.page, cells); len(t.page) < pageRows {
			return nil
		}
		return t.finish()
	})
}

func (t *table) finish() error {
	const widestPadded = 200 // one long text does not pad every other row
	for _, cells := range t.page {
		for i, cell := range cells {
			t.widths[i] = max(t.widths[i], min(widthOf(cell), widestPadded))
		}
	}
	for _, cells := range t.page {
		for i, cell := range cells {
			if padding := strings.Repeat(" ", max(t.widths[i]-widthOf(cell), 0)); t.manners[i] == asNumber {
				cells[i] = padding + cell
			} else if i < len(cells)-1 {
				cells[i] = cell + padding
			}
		}
		if _, err := t.out.WriteString(strings.Join(cells, "  ") + "\n"); err != nil {
			return err
		}
	}
	t.page = t.page[:0]
	return nil
}

// widthOf returns the columns of a terminal that text takes.
func widthOf(text string) (columns int) {
	for _, c := range text {
		switch kind := width.LookupRune(c).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		case c < unicode.MaxASCII || !unicode.In(c, unicode.Mn, unicode.Me):
			columns++
		}
	}
	return columns
}
