package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A loop is the instructions of one pass, on the path that ordinary data takes.
type loop struct {
	kernel, label string
	body          []string
	cycles        float64
	bound         float64 // the cycles of its loads and stores alone
	busiest       float64 // the cycles that its busiest execution unit needs
}

type instruction struct {
	address, target uint64 // target is zero unless it is a branch
	text            string
}

func (in instruction) always() bool {
	return strings.HasPrefix(in.text, "jmp") || strings.HasPrefix(in.text, "b ")
}

var (
	symbolLine      = regexp.MustCompile(`^[0-9a-f]+ <.*/kernels/a\w+64\.(\w+)\.abi0>:`)
	instructionLine = regexp.MustCompile(`^\s*([0-9a-f]+):\s+(\S.*)`)
	branchTarget    = regexp.MustCompile(`^(?:j\w+|b|b\.\w+|cbn?z|tbn?z) .*0x([0-9a-f]+) <`)
	comment         = regexp.MustCompile(`\s+(# |// |<).*`)
)

// loopsOf builds the command for a model's architecture and disassembles its kernels.
func loopsOf(m model) (loops []*loop, err error) {
	folder, err := os.MkdirTemp("", "mca")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary := filepath.Join(folder, "volley")
	build := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/volley")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH="+m.arch, "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building for %s: %w", m.arch, err)
	}
	listing, err := exec.Command("llvm-objdump-19", "--disassemble", "--no-show-raw-insn", "--x86-asm-syntax=intel", binary).Output()
	if err != nil {
		return nil, fmt.Errorf("llvm-objdump-19: %w", err)
	}
	for function := range strings.SplitSeq(string(listing), "\n\n") {
		if name := symbolLine.FindStringSubmatch(function); name != nil && m.kernels.MatchString(name[1]) {
			loops = append(loops, mainLoops(name[1], parse(function))...)
		}
	}
	return loops, nil
}

func parse(function string) (code []instruction) {
	for line := range strings.SplitSeq(function, "\n") {
		if match := instructionLine.FindStringSubmatch(line); match != nil {
			text := strings.Join(strings.Fields(match[2]), " ")
			in := instruction{text: comment.ReplaceAllString(text, "")}
			in.address, _ = strconv.ParseUint(match[1], 16, 64)
			if target := branchTarget.FindStringSubmatch(text); target != nil {
				in.target, _ = strconv.ParseUint(target[1], 16, 64)
			}
			code = append(code, in)
		}
	}
	return code
}

// mainLoops returns a reduction's two loops, or else the kernel's first loop that
// does not run a row at a time.
func mainLoops(kernel string, code []instruction) (loops []*loop) {
	indexOf := func(address uint64) int {
		return slices.IndexFunc(code, func(in instruction) bool { return in.address == address })
	}
	for end, last := range code {
		if last.target == 0 || last.target > last.address || last.always() {
			continue
		}
		var path []instruction
		for i := indexOf(last.target); i <= end; i++ {
			switch in := code[i]; {
			case in.always() && in.target > in.address:
				// What ends in a jump is a side path, which an earlier branch skips.
				if skip := slices.IndexFunc(path, func(b instruction) bool { return b.target == code[i+1].address }); skip >= 0 {
					path = path[:skip+1]
				}
			case !strings.HasPrefix(in.text, "nop"):
				path = append(path, in)
			}
		}
		l := &loop{kernel: kernel}
		for _, in := range path {
			l.body = append(l.body, in.text)
		}
		walks := slices.ContainsFunc(l.body, func(text string) bool { return strings.HasPrefix(text, "tzcnt") || strings.HasPrefix(text, "rbit") })
		if touchesMemory := strings.Contains(strings.Join(l.body, ""), "["); touchesMemory && !walks {
			loops = append(loops, l)
		}
	}
	if isReduction := regexp.MustCompile(`^(Sum|Min|Max)`).MatchString(kernel); isReduction && len(loops) == 2 {
		loops[1].label = "nulls"
		return loops
	}
	return loops[:min(len(loops), 1)]
}
