package kernels_test

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

//go:embed */*.s */*.h
var assembly embed.FS

// maxDepth lets a function call a macro, and that macro call others, which call none.
const maxDepth = 2

func TestMacrosNestAtMostTwice(t *testing.T) {
	files, _ := fs.Glob(assembly, "*/*.s")
	for _, file := range files {
		if chain := tooDeep(t, assembly, file); chain != "" {
			t.Errorf("%s: macros nest more than %d deep: %s", file, maxDepth, chain)
		}
	}
}

func TestDeepMacrosAreFound(t *testing.T) {
	const header = `
#define SIZE 8 // not ADD(x)
#define ADD(r) ADDQ $SIZE, r;
#define TWICE(DO, r) \
	DO(r) DO(r)
#define BOTH ADD(AX) ADD(BX)
#define LOOP(BODY) loop: BODY JMP loop
`
	for body, want := range map[string]string{
		"TWICE(ADD, (AX)(BX*SIZE)) BOTH": "",
		"LOOP(ADD(AX)) // LOOP(BOTH)":    "",
		"#undef TWICE":                   "",
		"LOOP(BOTH)":                     "LOOP > BOTH > ADD",
		"LOOP(TWICE(ADD, AX))":           "LOOP > TWICE > ADD",
	} {
		files := fstest.MapFS{"a/f.s": {Data: []byte("#include \"f.h\"\n" + body)}, "a/f.h": {Data: []byte(header)}}
		if got := tooDeep(t, files, "a/f.s"); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

var (
	comment = regexp.MustCompile(`//.*`)
	include = regexp.MustCompile(`^#include "(.*)"`)
	define  = regexp.MustCompile(`^#define (\w+)(?:\((.*?)\))?(.*)`)
	token   = regexp.MustCompile(`\w+|\S`)
)

type macro struct{ params, body []string }

// tooDeep returns the first chain of more than maxDepth macros in a file, if there is one.
// Every macro counts, the NEON instructions too, except another name for one word or number.
func tooDeep(t *testing.T, files fs.FS, file string) string {
	macros := map[string]macro{}
	for _, line := range linesOf(t, files, file) {
		if d := define.FindStringSubmatch(line); d != nil {
			m := macro{strings.Fields(strings.ReplaceAll(d[2], ",", " ")), token.FindAllString(d[3], -1)}
			if len(m.params) > 0 || len(m.body) != 1 || macros[m.body[0]].body != nil {
				macros[d[1]] = m
			}
		} else if strings.HasPrefix(line, "#") { // such as #undef, which names a macro without calling it
			continue
		} else if chain := expand(macros, token.FindAllString(line, -1), nil); chain != nil {
			return strings.Join(chain, " > ")
		}
	}
	return ""
}

// linesOf returns a file's lines without comments, with continued lines joined and headers included.
func linesOf(t *testing.T, files fs.FS, file string) (lines []string) {
	if name := path.Base(file); name == "textflag.h" || name == "go_asm.h" { // Go's own constants
		return nil
	}
	source, err := fs.ReadFile(files, file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(comment.ReplaceAllString(string(source), ""))) {
		if header := include.FindStringSubmatch(line); header != nil {
			lines = append(lines, linesOf(t, files, path.Join(path.Dir(file), header[1]))...)
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// expand follows the calls in tokens until a chain is too long. As in the assembler, arguments
// are put in unexpanded, so a macro that is passed as one counts where it is called.
func expand(macros map[string]macro, tokens, callers []string) []string {
	for len(tokens) > 0 {
		name := tokens[0]
		tokens = tokens[1:]
		m, isMacro := macros[name]
		if !isMacro {
			continue
		}
		chain := append(slices.Clip(callers), name)
		if len(chain) > maxDepth {
			return chain
		}
		var args [][]string
		if len(m.params) > 0 {
			args, tokens = arguments(tokens)
		}
		var body []string
		for _, word := range m.body {
			if i := slices.Index(m.params, word); i >= 0 {
				body = append(body, args[i]...)
			} else {
				body = append(body, word)
			}
		}
		if chain := expand(macros, body, chain); chain != nil {
			return chain
		}
	}
	return nil
}

// arguments splits the list in parentheses that tokens begins with.
func arguments(tokens []string) (args [][]string, rest []string) {
	start := 1
	for i, depth := 1, 0; ; i++ {
		switch word := tokens[i]; {
		case depth == 0 && word == ")":
			return append(args, tokens[start:i]), tokens[i+1:]
		case depth == 0 && word == ",":
			args, start = append(args, tokens[start:i]), i+1
		case word == "(":
			depth++
		case word == ")":
			depth--
		}
	}
}
