package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/volley/volley/internal/sink"
)

// WriteJSON writes the whole report.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}

// WriteBenchstat writes each sample as a line of Go's benchmark format.
// `benchstat -col /impl` sets the contestants side by side.
func (r *Report) WriteBenchstat(w io.Writer) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "cpu: %s\nthreads: %d\npool: %t\n", sink.Printable(r.CPU), r.Threads, r.Pool)
	word := func(text string) string {
		return strings.Map(func(c rune) rune {
			if c == '/' || unicode.IsSpace(c) || !unicode.IsPrint(c) {
				return '_'
			}
			return c
		}, text)
	}
	for _, c := range r.Cases {
		for _, t := range c.Timings {
			for _, sample := range t.Samples {
				fmt.Fprintf(&out, "BenchmarkVolley/op=%s/case=%s/rows=%d/impl=%s %d %.1f ns/op %.1f MB/s\n",
					word(string(c.Op)), word(c.Name), c.Rows, word(t.Contestant), t.Calls, sample, float64(c.Bytes)/sample*1e3)
			}
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// WriteTable writes a line for each case, then the cases lost, a summary and any targets.
func (r *Report) WriteTable(w io.Writer) error {
	var out bytes.Buffer
	out.WriteString(sink.Printable(r.Setting()) + "\n")
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(r.Versions)) {
		versions = append(versions, name+" "+r.Versions[name])
	}
	fmt.Fprintf(&out, "%s\n\n", sink.Printable(strings.Join(versions, ", ")))
	if len(r.Cases) > 0 {
		writeColumns(&out, r.caseLines())
		out.WriteString("\nTimes are median ns per row, ± half the interquartile range. * marks a peer that does less work.\n" +
			"GB/s counts the inputs and the result; data in cache can beat memory's rate.\n")
		r.writeNotes(&out)
		for _, lines := range [][][]string{r.lossLines(), r.contestantLines(), r.summaryLines()} {
			if len(lines) > 1 && r.isTimed() {
				out.WriteString("\n")
				writeColumns(&out, lines)
			}
		}
		if lines := r.targetLines(); len(lines) > 1 {
			out.WriteString("\n")
			writeColumns(&out, lines)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// Setting describes the machine and the race's limits, in one line.
func (r *Report) Setting() string {
	switch g := r.GPU; {
	case !r.isTimed():
		return "Answers were compared, and nothing was timed."
	case g != nil && g.Failed != "":
		return fmt.Sprintf("%s, whose rates could not be measured: %s", g.Name, g.Failed)
	case g != nil:
		return fmt.Sprintf("%s, memory copied at %.0f GB/s read plus written; upload at %.1f GB/s, %.0f%% of a plain pinned copy; download at %.1f GB/s",
			g.Name, g.Rates.Copy/1e9, g.Rates.Upload/1e9, 100*g.Rates.Upload/g.Rates.PinnedUpload, g.Rates.Download/1e9)
	}
	allocator := "default allocator"
	if r.Pool {
		allocator = "pool"
	}
	return fmt.Sprintf("%s, %d thread(s), %s, memory read at %.1f GB/s", r.CPU, r.Threads, allocator, r.Bandwidth/1e9)
}

func writeColumns(out *bytes.Buffer, lines [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		for i := range cells {
			cells[i] = sink.Printable(cells[i])
		}
		_, _ = io.WriteString(table, strings.Join(cells, "\t")+"\n") // a Buffer takes every write
	}
	_ = table.Flush()
}

func (r *Report) caseLines() [][]string {
	header := []string{"op", "case", "rows"}
	for _, t := range r.Cases[0].Timings {
		header = append(header, t.Contestant)
	}
	lines := [][]string{append(header, "speedup", "GB/s", "of memory", "backend")}
	for _, c := range r.Cases {
		cells := []string{string(c.Op), c.Name, strconv.Itoa(c.Rows)}
		for _, t := range c.Timings {
			cells = append(cells, c.cell(t))
		}
		if subject := c.Timings[0]; subject.Median > 0 {
			rate := c.BytesPerSecond(subject)
			cells = append(cells, times(c.Speedup(AnyPeer)), fmt.Sprintf("%.1f", rate/1e9), r.shareOfMemory(rate), backendsOf(subject.Kernels))
		}
		lines = append(lines, cells)
	}
	return lines
}

func (r *Report) shareOfMemory(rate float64) string {
	if r.Bandwidth == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", 100*rate/r.Bandwidth)
}

// Line describes one case in a line that stands on its own.
func (r *Report) Line(c CaseResult) string {
	var parts []string
	for _, t := range c.Timings {
		switch {
		case t.Failed != "":
			parts = append(parts, fmt.Sprintf("%s failed (%s)", t.Contestant, t.Failed))
		case t.Median > 0:
			parts = append(parts, fmt.Sprintf("%s %s ns/row", t.Contestant, c.cell(t)))
		default:
			parts = append(parts, t.Contestant+" "+c.cell(t))
		}
	}
	if subject := c.Timings[0]; subject.Median > 0 {
		rate := c.BytesPerSecond(subject)
		parts = append(parts, fmt.Sprintf("speedup %s, %.1f GB/s, %s of memory", times(c.Speedup(AnyPeer)), rate/1e9, r.shareOfMemory(rate)))
	}
	for _, f := range r.figures(c) {
		parts = append(parts, f.String())
	}
	return sink.Printable(fmt.Sprintf("%s %s, %d rows: %s", c.Op, c.Name, c.Rows, strings.Join(parts, "; ")))
}

func (c CaseResult) cell(t Timing) string {
	switch {
	case t.Median > 0 && SameWork(t):
		return fmt.Sprintf("%.3g ±%.0f%%", c.NsPerRow(t), 50*t.Spread)
	case t.Median > 0:
		return fmt.Sprintf("%.3g* ±%.0f%%", c.NsPerRow(t), 50*t.Spread)
	case t.Failed != "":
		return "failed"
	case t.Disagrees != "":
		return "differs"
	case t.Checked:
		return "agrees"
	}
	return "-"
}

// writeNotes says why the subject sat cases out, how peers do less work, and what failed.
func (r *Report) writeNotes(out *bytes.Buffer) {
	notes := map[string]bool{}
	for _, c := range r.Cases {
		if reason := c.Timings[0].Skipped; reason != "" {
			notes[fmt.Sprintf("Not raced: %s %s: %s", c.Op, c.Name, reason)] = true
		}
		for _, t := range c.Timings {
			if !SameWork(t) {
				notes[fmt.Sprintf("* %s %s: %s", t.Contestant, c.Op, t.LessWork)] = true
			}
		}
	}
	for _, note := range append(slices.Sorted(maps.Keys(notes)), r.failures()...) {
		fmt.Fprintln(out, sink.Printable(note))
	}
}

func (r *Report) summaryLines() [][]string {
	header, filters := []string{"geomean speedup over", "fastest peer"}, []func(Timing) bool{AnyPeer}
	for _, peer := range r.Cases[0].Timings {
		if peer.Peer {
			header = append(header, peer.Contestant)
			filters = append(filters, func(t Timing) bool { return t.Contestant == peer.Contestant })
		}
	}
	lines := [][]string{append(header, "worst case, against the same work")}
	add := func(name string, ops ...Op) {
		if r.Geomean(AnyPeer, ops...) == 0 {
			return
		}
		cells := []string{name}
		for _, counts := range filters {
			cells = append(cells, times(r.Geomean(counts, ops...)))
		}
		if worst := r.Worst(ops...); worst != nil {
			cells = append(cells, fmt.Sprintf("%s %s %s, %d rows", times(worst.Speedup(SameWork)), worst.Op, worst.Name, worst.Rows))
		}
		lines = append(lines, cells)
	}
	for _, op := range Ops {
		add(string(op), op)
	}
	add("sum, filter, take, cast", Ops[:headlineOps]...)
	return lines
}

func times(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", ratio)
}

// backendsOf returns the backends in kernel names such as "sum/int8@avx2".
func backendsOf(kernels []string) string {
	backends := map[string]bool{}
	for _, kernel := range kernels {
		backends[kernel[strings.LastIndex(kernel, "@")+1:]] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(backends)), "+")
}
