package ptx

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/volley/volley/gpu/cuda"
)

// A template is PTX with gaps for registers: an operator's body, or one instruction.
type template struct {
	name      string
	pieces    []string // around the gaps
	gaps      []gap
	ins, outs []class
	cost      int // instructions
}

type gap struct {
	isOut bool
	index int
}

var (
	gapPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(in|out)_([prd])(\d+)`) })
	templates  sync.Map // by name

	bodies = sync.OnceValue(func() map[string]string {
		all := map[string]string{}
		for _, entry := range strings.Split(cuda.Operators, ".visible .entry ")[1:] {
			name, rest, _ := strings.Cut(entry, "(")
			all[name] = rest[strings.Index(rest, "{")+1 : strings.LastIndex(rest, "}")]
		}
		return all
	})
)

// templateOf takes an operator's name, or else an instruction, which ends in a semicolon.
func templateOf(name string) *template {
	if known, ok := templates.Load(name); ok {
		return known.(*template)
	}
	text := name + "\n"
	if !strings.HasSuffix(name, ";") {
		if bodies()[name] == "" {
			panic("there is no GPU operator " + name)
		}
		// It is pasted, since ptxas leaves a call as a call. The braces keep its registers and labels to itself.
		text = "{ // " + name + strings.ReplaceAll(bodies()[name], "\tret;", "\tbra $end;") + "$end:\n}\n"
	}
	t, from := &template{name: name, cost: strings.Count(text, ";") - strings.Count(text, ".reg ")}, 0
	for _, at := range gapPattern().FindAllStringSubmatchIndex(text, -1) {
		index, _ := strconv.Atoi(text[at[6]:at[7]]) // the pattern has only digits
		g, classes := gap{text[at[2]] == 'o', index}, &t.ins
		if g.isOut {
			classes = &t.outs
		}
		*classes = append(*classes, make([]class, max(index+1-len(*classes), 0))...)
		(*classes)[index] = class(text[at[4]])
		t.pieces, t.gaps, from = append(t.pieces, text[from:at[0]]), append(t.gaps, g), at[1]
	}
	t.pieces = append(t.pieces, text[from:])
	templates.Store(name, t)
	return t
}

// check panics unless the registers are what the template takes, which is a fault of the caller's code.
func (t *template) check(ins []Reg) {
	fits := len(ins) == len(t.ins)
	for i := 0; i < len(ins) && fits; i++ {
		fits = ins[i].class == t.ins[i]
	}
	if !fits {
		panic(fmt.Sprintf("%s takes %c, not %v", t.name, t.ins, ins))
	}
}

// paste writes the template with these names in its gaps.
func (t *template) paste(out *strings.Builder, ins, outs []string) {
	for i, g := range t.gaps {
		if out.WriteString(t.pieces[i]); g.isOut {
			out.WriteString(outs[g.index])
		} else {
			out.WriteString(ins[g.index])
		}
	}
	out.WriteString(t.pieces[len(t.gaps)])
}
