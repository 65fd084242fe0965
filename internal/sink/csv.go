package sink

import (
	"bufio"
	"bytes"
	"context"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
)

// csv writes a null as nothing, and quotes any text that could be taken for something else. encoding/csv cannot tell those apart.
type csv struct {
	Options
	ctx        context.Context
	out        *bufio.Writer
	manners    []manner
	line, text []byte
	alone      *loneColumn // if there is only one
	hasQuotes  bool
}

func newCSV(ctx context.Context, out *bufio.Writer, schema *arrow.Schema, o Options) *csv {
	c := &csv{Options: o, ctx: ctx, out: out, manners: mannersOf(schema)}
	if len(c.manners) == 1 && !o.ToTerminal {
		c.alone = &loneColumn{out: out, isText: c.manners[0] >= asString}
	}
	for _, field := range schema.Fields() {
		c.appendText([]byte(field.Name))
		c.line = append(c.line, ',')
	}
	_ = c.endLine() // the writer keeps its error
	return c
}

// formula matches text that a spreadsheet would run: = and an expression, or a sign and then a
// call, a link to a program or a cell of another sheet. Numbers, handles and prose are none of those.
var formula = regexp.MustCompile(`(?s)^\s*(=\s*[^\s=<>)*/,;:]|[-+@].*(\pL[\w.]*(\(|\s+\([^)]*["\d])|\|.*!\S|!\$?[A-Za-z]+\$?\d))`)

func isFormula(text []byte) bool {
	if len(text) == 0 || text[0] > '@' { // as a letter is
		return false
	}
	trimmed := bytes.TrimSpace(text)
	return len(trimmed) > 0 && strings.IndexByte("=+-@", trimmed[0]) >= 0 && formula.Match(text)
}

func (c *csv) appendText(text []byte) {
	if c.OnFormula != nil && isFormula(text) {
		text = append([]byte{'\''}, text...)
		c.OnFormula()
	}
	if c.ToTerminal {
		text = []byte(Escaped(string(text)))
	}
	if !csvfile.NeedsQuotes(text) {
		c.line = append(c.line, text...)
		return
	}
	c.line, c.hasQuotes = append(c.line, '"'), true
	for part := range bytes.SplitAfterSeq(text, []byte{'"'}) {
		c.line = append(append(c.line, part...), '"') // which doubles a quote, or closes the field
	}
}

// endLine drops the last comma. A row of nulls is bare commas, which is all that other readers take for one.
// It ends in \r\n, so that Volley's reader can tell it from the rows that spreadsheets add.
func (c *csv) endLine() error {
	line := c.line[:max(len(c.line)-1, 0)]
	if c.line = c.line[:0]; c.alone != nil {
		return c.alone.add(line)
	}
	if len(line) == len(c.manners)-1 && !c.ToTerminal {
		line = append(line, '\r')
	}
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *csv) write(batch arrow.RecordBatch) error {
	s := &spelling{ctx: c.ctx, forPrograms: true}
	return eachRow(s, batch, s.of, func(columns []speller, row int) error {
		for i, spell := range columns {
			line, isNull, err := spell(c.line, row)
			switch text := line[len(c.line):]; {
			case err != nil:
				return data.InColumn(batch.ColumnName(i), err)
			case c.manners[i] >= asString && !isNull:
				c.text = append(c.text[:0], text...)
				c.line = line[:len(c.line)]
				c.appendText(c.text)
			case c.manners[i] == asFloat && string(text) == "nan":
				c.line = append(c.line, "NaN"...) // the only spelling that Polars reads
			default:
				c.line = line
			}
			c.line = append(c.line, ',')
		}
		return c.endLine()
	})
}

func (c *csv) finish() error {
	if c.alone == nil {
		return nil
	}
	endsInNull := c.alone.waiting[len(c.alone.waiting)-1].blanksAfter > 0
	c.hasQuotes = c.hasQuotes || endsInNull
	return c.alone.flush(endsInNull)
}

// A loneColumn writes the lines of a file of one column, where a null is a blank line. Volley's reader
// counts those at the end only after a line in quotes, so each line waits until its successor is known.
type loneColumn struct {
	out     *bufio.Writer
	isText  bool
	waiting []heldLine // the last that is not blank; and the header, until there are two values
	values  int64
}

type heldLine struct {
	text        []byte
	blanksAfter int64
}

func (l *loneColumn) add(line []byte) (err error) {
	if len(line) == 0 {
		l.waiting[len(l.waiting)-1].blanksAfter++
		return nil
	}
	var room []byte
	if len(l.waiting) > 0 {
		if l.values++; l.values > 1 {
			room, err = l.waiting[0].text[:0], l.flush(false)
		}
	}
	l.waiting = append(l.waiting, heldLine{text: append(room, line...)})
	return err
}

func (l *loneColumn) flush(quotesLast bool) (err error) {
	for i, line := range l.waiting {
		// Quotes would make a column's only value text, were its name not in quotes too.
		if quotesLast && (i == len(l.waiting)-1 || !l.isText) && line.text[0] != '"' {
			line.text = append(append([]byte{'"'}, line.text...), '"')
		}
		_, err = l.out.Write(line.text)
		for n := int64(0); n <= line.blanksAfter && err == nil; n++ {
			err = l.out.WriteByte('\n')
		}
	}
	l.waiting = l.waiting[:0]
	return err
}
