package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

const iterations = 100

var branch = regexp.MustCompile(`^(j\w+|b|b\.\w+|cbn?z|tbn?z) `)

// estimate fills in each loop's cycles for one pass, and its bound.
func estimate(m model, loops []*loop) error {
	var source strings.Builder
	triple, accessesOf := "aarch64", armAccesses
	if m.arch == "amd64" {
		triple, accessesOf = "x86_64", x86Accesses
		source.WriteString(".intel_syntax noprefix\n")
	}
	source.WriteString("there:\n")
	region := func(lines []string) {
		source.WriteString("# LLVM-MCA-BEGIN\n")
		for _, text := range lines {
			if branch.MatchString(text) {
				text = text[:strings.LastIndex(text, " ")] + " there"
			}
			source.WriteString(text + "\n")
		}
		source.WriteString("# LLVM-MCA-END\n")
	}
	for _, l := range loops {
		region(l.body)
		region(accessesOf(l.body))
	}

	mca := exec.Command("llvm-mca-19", "-mtriple="+triple, "-mcpu="+m.cpu, fmt.Sprint("-iterations=", iterations), "-all-views=false", "-summary-view")
	mca.Stdin, mca.Stderr = strings.NewReader(source.String()), os.Stderr
	report, err := mca.Output()
	if err != nil {
		return fmt.Errorf("llvm-mca-19 for %s: %w", m.cpu, err)
	}
	totals := regexp.MustCompile(`(?s)Total Cycles:\s+(\d+).*?Block RThroughput:\s+([\d.]+)`).FindAllSubmatch(report, -1)
	if len(totals) != 2*len(loops) {
		return fmt.Errorf("llvm-mca-19 gave %d results for %d loops", len(totals), len(loops))
	}
	for i, l := range loops {
		cycles, _ := strconv.Atoi(string(totals[2*i][1]))
		bound, _ := strconv.Atoi(string(totals[2*i+1][1]))
		l.busiest, _ = strconv.ParseFloat(string(totals[2*i][2]), 64)
		l.cycles, l.bound = float64(cycles)/iterations, float64(bound)/iterations
	}
	return nil
}

var (
	armAccess  = regexp.MustCompile(`^(ld|st)(\w*) (.*), \[`)
	x86Operand = regexp.MustCompile(`(\w+) ptr \[[^\]]*\]`)
)

// armAccesses keeps a loop's loads and stores, each made independent of the others.
func armAccesses(body []string) (accesses []string) {
	for _, text := range body {
		if match := armAccess.FindStringSubmatch(text); match != nil {
			registers := match[3]
			if match[1] == "st" { // store registers that nothing loads
				registers = regexp.MustCompile(`\d+`).ReplaceAllString(registers, "27")
			}
			accesses = append(accesses, fmt.Sprintf("%s%s %s, [x28]", match[1], strings.Replace(match[2], "ur", "r", 1), registers))
		}
	}
	return accesses
}

// x86Accesses turns each instruction that touches memory into a plain move of that size.
func x86Accesses(body []string) (accesses []string) {
	moves := map[string][2]string{
		"byte": {"movzx eax, %s", "mov %s, dl"}, "word": {"movzx eax, %s", "mov %s, dx"}, "dword": {"mov eax, %s", "mov %s, edx"},
		"qword": {"mov rax, %s", "mov %s, rdx"}, "xmmword": {"vmovdqu xmm0, %s", "vmovdqu %s, xmm1"},
		"ymmword": {"vmovdqu ymm0, %s", "vmovdqu %s, ymm1"}, "zmmword": {"vmovdqu64 zmm0, %s", "vmovdqu64 %s, zmm1"},
	}
	for _, text := range body {
		if at := x86Operand.FindStringSubmatchIndex(text); at != nil {
			size, direction := text[at[2]:at[3]], 0
			if at[0] == strings.Index(text, " ")+1 && !strings.HasPrefix(text, "cmp") {
				direction = 1
			}
			accesses = append(accesses, fmt.Sprintf(moves[size][direction], size+" ptr [rsi]"))
		}
	}
	return accesses
}
