package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A listing is one kernel's machine code.
type listing struct {
	name               string
	registers, spilled int // the latter in bytes, with any stack
	code               []string
	labels             map[string]int // to the instruction that follows
}

// An assembler builds PTX for one architecture, and reads the result.
type assembler struct{ ptxas, nvdisasm, arch string }

var (
	usage       = regexp.MustCompile(`(?s)Compiling entry function '(\w+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers`)
	instruction = regexp.MustCompile(`^\s+/\*[0-9a-f]{4,}\*/\s+(?:@!?U?P\w+\s+)?(.*?)\s*;`)
	jump        = regexp.MustCompile(`^(BRA|CALL).*\(\.L_x_`)
	target      = regexp.MustCompile("`\\((.*?)\\)")
)

// assemble also returns how long ptxas worked.
func (a assembler) assemble(ctx context.Context, module string) (all []listing, took time.Duration, err error) {
	folder, err := os.MkdirTemp("", "budgets")
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	cubin := filepath.Join(folder, "cubin")
	build := exec.CommandContext(ctx, a.ptxas, "-v", "-arch", a.arch, "-o", cubin, module)
	log, err := build.CombinedOutput()
	if err != nil {
		return nil, 0, fmt.Errorf("ptxas: %w: %s", err, log)
	}
	text, err := exec.CommandContext(ctx, a.nvdisasm, "-c", cubin).Output()
	if err != nil {
		return nil, 0, fmt.Errorf("nvdisasm: %w", err)
	}
	all, err = parse(string(log), string(text))
	return all, build.ProcessState.UserTime() + build.ProcessState.SystemTime(), err
}

func parse(log, text string) (all []listing, err error) {
	number := func(digits string) int { n, _ := strconv.Atoi(digits); return n } // the patterns have only digits
	for _, found := range usage.FindAllStringSubmatch(log, -1) {
		l := listing{name: found[1], registers: number(found[4]), spilled: number(found[2]) + number(found[3]), labels: map[string]int{}}
		_, own, _ := strings.Cut(text, "\n.text."+l.name+":")
		own, _, _ = strings.Cut(own, "\n.text.")
		for line := range strings.Lines(own) {
			if label, isLabel := strings.CutSuffix(strings.TrimSpace(line), ":"); isLabel {
				l.labels[label] = len(l.code)
			} else if parts := instruction.FindStringSubmatch(line); parts != nil {
				l.code = append(l.code, parts[1])
			}
		}
		if len(l.code) == 0 {
			return nil, fmt.Errorf("the disassembly has no %s", l.name)
		}
		all = append(all, l)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("ptxas named no kernel: %s", log)
	}
	return all, nil
}

// ptxas also writes some long jumps as calls of a local label.
var allowedCall = regexp.MustCompile(`^\.L_x_|\$__cuda_sm\d+x?_(div|rem)_`)

// faults returns what no kernel may have.
func (l listing) faults() (faults []string) {
	if l.spilled > 0 {
		faults = append(faults, fmt.Sprint(l.spilled, " bytes of spills or stack"))
	}
	for _, in := range l.code {
		switch operation, _, _ := strings.Cut(in, "."); {
		case operation == "ATOM":
			faults = append(faults, "a generic atomic: "+in)
		case operation == "CALL" && (!target.MatchString(in) || !allowedCall.MatchString(target.FindStringSubmatch(in)[1])):
			faults = append(faults, "a call: "+in)
		}
	}
	return faults
}

func isWideLoad(in string) bool { return strings.HasPrefix(in, "LDG.") && strings.Contains(in, ".128") }

// A span is the instructions of a loop.
type span struct{ start, end int }

func (s span) length() int         { return s.end - s.start }
func (s span) has(other span) bool { return s.start <= other.start && other.end <= s.end }

// loops returns them from the shortest.
func (l listing) loops() (loops []span) {
	for i, in := range l.code {
		if found := target.FindStringSubmatch(in); jump.MatchString(in) && l.labels[found[1]] < i {
			loops = append(loops, span{l.labels[found[1]], i + 1})
		}
	}
	slices.SortFunc(loops, func(a, b span) int { return a.length() - b.length() })
	return loops
}

// cost measures the shortest loop around the first 128-bit load, in which a thread takes some rows. It counts
// both sides of every branch. If the loop isRolled, its longest part that repeats does so for each row.
func (l listing) cost(rows int, isRolled bool) (perRow float64, wideLoads int) {
	first, loops := slices.IndexFunc(l.code, isWideLoad), l.loops()
	load := span{first, first + 1}
	turn := slices.IndexFunc(loops, func(s span) bool { return s.has(load) })
	if first < 0 || turn < 0 {
		return 0, 0
	}
	inner := 0
	for _, s := range loops[:turn] {
		if isRolled && loops[turn].has(s) {
			inner = s.length()
		}
	}
	for _, in := range l.code[loops[turn].start:loops[turn].end] {
		if isWideLoad(in) {
			wideLoads++
		}
	}
	return float64(inner) + float64(loops[turn].length()-inner)/float64(rows), wideLoads
}
