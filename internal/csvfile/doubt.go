package csvfile

import (
	"bytes"
	"fmt"
	"math/bits"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/volley/volley/internal/data"
)

// A suspicion is what suggests that a column of text was meant as numbers or dates.
type suspicion struct {
	values, words    int64 // the cells that are, or look like, numbers or dates; and the others
	word             string
	hasOtherWords    bool // than that one
	plainest, oddest sighting
}

// A sighting is a cell and its place.
type sighting struct {
	oddness    int // the place of its highest trait, and more for a disguise; zero if there is no cell
	cell, file string
	at         int // in its chunk
	line       int64
}

var oddnessOfText = bits.Len(uint(kindText))

const longestShown = 60

func (s *suspicion) count(r *cellReader, value []byte, k kind, at int) {
	oddness := bits.Len(uint(k))
	if k == kindText {
		oddness += r.disguiseOf(value)
	}
	value = value[:min(len(value), longestShown)]
	if oddness != oddnessOfText {
		s.values++
	} else if s.words++; s.words == 1 {
		s.word = string(value)
	} else {
		s.hasOtherWords = s.hasOtherWords || s.word != string(value)
	}
	if oddness > s.oddest.oddness {
		s.oddest = sighting{oddness: oddness, cell: string(value), at: at}
	}
	if oddness < s.plainest.oddness || s.plainest.oddness == 0 {
		s.plainest = sighting{oddness: oddness, cell: string(value), at: at}
	}
}

func (s *suspicion) add(other *suspicion) {
	if s.words == 0 {
		s.word = other.word
	}
	s.hasOtherWords = s.hasOtherWords || other.hasOtherWords || other.words > 0 && s.word != other.word
	s.values, s.words = s.values+other.values, s.words+other.words
	s.plainest.keep(other.plainest, other.plainest.oddness < s.plainest.oddness)
	s.oddest.keep(other.oddest, other.oddest.oddness > s.oddest.oddness)
}

// keep takes the other cell if it is better, or as good and earlier.
func (s *sighting) keep(other sighting, isBetter bool) {
	if other.oddness > 0 && (s.oddness == 0 || isBetter || other.oddness == s.oddness && other.file == s.file && other.line < s.line) {
		*s = other
	}
}

// disguises are the ways in which people write numbers and dates, as shapes, and what to do about each. The earlier say more.
var disguises = []struct {
	shape *regexp.Regexp
	cure  string
}{
	{regexp.MustCompile(`^[-+]?1{1,3}(\.111)+(,1+)?$`), "pass --decimal-comma --thousands ."},
	{regexp.MustCompile(`^[-+]?1{1,3}( 111)+([.,]1+)?$`), "pass --thousands ' ' (and perhaps --decimal-comma)"},
	{regexp.MustCompile(`^[-+]?1{1,3}(,111)+(\.1+)?$`), "pass --thousands , (or --decimal-comma)"},
	{regexp.MustCompile(`^[-+]?\d*,1+$`), "pass --decimal-comma"},
	{regexp.MustCompile(`^(\d{1,4}[-/. ](1{1,2}|a{3,9})[-/. ]|a{3,9} \d{1,2},? )1{1,4}\b`), "pass --date-layout with Go's layout, such as 02/01/2006 or 1/2/2006"},
	{regexp.MustCompile(`^[-+]?\d+\.1+$`), "pass --type NAME=float64"},
	{regexp.MustCompile(`^[-+]?\d+$`), "pass --type NAME=int64"},
	{regexp.MustCompile(`^[-(+$ ]*[\d\x7f][\d\x7f.,']*([)%-]| ?\$| \S{1,4})?$`), "save it as a plain number"},
}

// disguiseOf counts from the last of the disguises, and is zero for plain text. Cells
// have few shapes, so each is matched once.
func (r *cellReader) disguiseOf(value []byte) int {
	const mostShapes = 4096
	if r.room = appendShape(r.room[:0], value); len(r.room) == 0 {
		return 0
	}
	found, isKnown := r.shapes[string(r.room)]
	for i := 0; !isKnown && found == 0 && i < len(disguises); i++ {
		if disguises[i].shape.Match(r.room) {
			found = len(disguises) - i
		}
	}
	if !isKnown && len(r.shapes) < mostShapes {
		r.shapes[string(r.room)] = found
	}
	return found
}

// appendShape appends the start of a cell with a for each letter, $ for each currency, a plain space for
// each space, and 1 for each digit but a leading zero. It appends nothing for what is plainly a word or a code.
func appendShape(shape, value []byte) []byte {
	const longestShape, mostLetters = 40, 10
	if first, _ := utf8.DecodeRune(value); unicode.IsLetter(first) { // which only the name of a month may be
		start := value[:min(len(value), 3*mostLetters)]
		if space := bytes.IndexByte(start, ' ') + 1; space == 0 || space == len(start) || start[space]-'0' > 9 {
			return shape
		}
	}
	last, letters, hasDigit := rune(0), 0, false
	for len(value) > 0 && len(shape) < longestShape && letters < mostLetters {
		c, size := rune(value[0]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(value)
			c = asciiFor(c)
		}
		switch {
		case c >= '0' && c <= '9':
			if hasDigit || c != '0' {
				c = '1'
			}
			hasDigit = true
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			if last == '0' || last == '1' {
				return shape[:0]
			}
			c, letters = 'a', letters+1
		}
		shape, value, last = append(shape, byte(c)), value[size:], c
	}
	return shape
}

// asciiFor returns an ASCII character of the same sort.
func asciiFor(c rune) rune {
	switch {
	case unicode.IsLetter(c):
		return 'a'
	case unicode.IsDigit(c):
		return '\x7f' // since no flag reads such a digit
	case unicode.Is(unicode.Sc, c):
		return '$'
	case unicode.Is(unicode.Z, c):
		return ' '
	case c == '−':
		return '(' // nor such a sign
	case c == '．' || c == '，':
		return '.'
	case c == '’':
		return '\''
	}
	return '?'
}

// Doubt says why a column that is read as text may have been meant as something else, or is nil. That is
// so if a fifth of its cells look like numbers or dates, or if any does and the others are all one word.
func (e *Evidence) Doubt(name string) error {
	found, odd := e.verdict().form, e.oddest
	if found < formText || e.values == 0 || e.hasOtherWords && 4*e.values < e.words {
		return nil
	}
	seen, cure := fmt.Sprintf("line %d has %q", odd.line, odd.cell), fmt.Sprintf("pass --null %q if that means no value", odd.cell)
	switch k := e.kinds & valueKinds; {
	case odd.oddness > oddnessOfText:
		cure = disguises[len(disguises)-(odd.oddness-oddnessOfText)].cure
	case odd.oddness == oddnessOfText:
	case found == formQuoted:
		seen, cure = seen+" in quotes, as each value is", "pass --type NAME=TYPE with its type"
	case found == formDoubtful:
		seen, cure = seen+", whose point may part thousands", "pass --decimal-comma --thousands . if it does, and --type NAME=float64 if not"
	case found == formPlus:
		seen, cure = seen+", which as a number would lose its +", "pass --type NAME=int64"
	case k.within(numberKinds):
		seen, cure = seen+", and neither a float nor a decimal holds all its numbers", "pass --type NAME=float64 to round them"
	case k&numberKinds == 0 && k&kindNanoseconds != 0 && k&kindDistant != 0:
		seen, cure = seen+", and no unit of time holds all its values", "save them with six digits after the point"
	case e.plainest.file == odd.file:
		seen += fmt.Sprintf(" but line %d has %q", e.plainest.line, e.plainest.cell)
	default:
		seen += fmt.Sprintf(" but %s has %q", e.plainest.file, e.plainest.cell)
	}
	return data.Invalid("%s: column %q is text, since %s; %s, or pass --type %s=string if it is meant as text",
		odd.file, name, seen, strings.Replace(cure, "--type NAME", "--type "+name, 1), name)
}
