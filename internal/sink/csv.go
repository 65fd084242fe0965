package sink

import (
	"bufio"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/csvfile"
)

// csv writes a null as nothing, and quotes any text that could be taken for one. encoding/csv cannot tell those apart.
type csv struct {
	Options
	ctx     context.Context
	out     *bufio.Writer
	manners []manner
	line    []byte
}

func newCSV(ctx context.Context, out *bufio.Writer, schema *arrow.Schema, o Options) *csv {
	c := &csv{Options: o, ctx: ctx, out: out, manners: mannersOf(schema)}
	for _, field := range schema.Fields() {
		c.appendText(field.Name, true)
		c.line = append(c.line, ',')
	}
	_ = c.endLine() // the writer keeps its error
	return c
}

// formula matches text that a spreadsheet would run, and not numbers, telephone numbers or handles.
var formula = regexp.MustCompile(`(?s)^\s*(=.|[-+@].*(\pL[\w.]*\s*\(|[|!]\S))`)

func (c *csv) appendText(text string, isUsers bool) {
	if trimmed := strings.TrimSpace(text); isUsers && c.OnFormula != nil && trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 && formula.MatchString(text) {
		text = "'" + text
		c.OnFormula()
	}
	if c.ToTerminal {
		text = Escaped(text)
	}
	if text != "" && !strings.ContainsAny(text, ",\"\r\n\t;") && text[0] != ' ' && text[len(text)-1] != ' ' && !slices.Contains(csvfile.DefaultNulls, text) {
		c.line = append(c.line, text...)
		return
	}
	c.line = append(append(append(c.line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// endLine replaces the last comma.
func (c *csv) endLine() error {
	_, err := c.out.Write(append(c.line[:max(len(c.line)-1, 0)], '\n'))
	c.line = c.line[:0]
	return err
}

func (c *csv) write(batch arrow.RecordBatch) error {
	return eachRow(c.ctx, batch, func(columns []*array.LargeString, row int) error {
		for i, col := range columns {
			switch {
			case col.IsNull(row):
			case c.manners[i] == asNumber:
				c.line = append(c.line, col.Value(row)...)
			default:
				c.appendText(col.Value(row), c.manners[i] == asString)
			}
			c.line = append(c.line, ',')
		}
		switch isAllNull := len(c.line) == len(columns); {
		case isAllNull && c.ToFile:
			c.line = slices.Insert(c.line, 0, []byte("NULL")...)
		case isAllNull && len(columns) == 1:
			c.line = append(c.line[:0], `"",`...)
		}
		return c.endLine()
	})
}

func (*csv) finish() error { return nil }
