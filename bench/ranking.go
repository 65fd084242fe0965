package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// lossBelow is the speedup under which a case is listed as lost; nearer to 1 is a tie.
const lossBelow = 0.9

// As returns the report with another of its contestants as the subject. For one that
// is called from Python, the peers' overhead counts, as its own does.
func (r *Report) As(contestant string) *Report {
	other := *r
	other.Cases = nil
	for _, c := range r.Cases {
		at := slices.IndexFunc(c.Timings, func(t Timing) bool { return t.Contestant == contestant })
		if at < 0 {
			continue
		}
		c.Timings = slices.Clone(c.Timings)
		c.Timings[0], c.Timings[at] = c.Timings[at], c.Timings[0]
		if at > 0 {
			c.Target = nil // which was the subject's
		}
		if c.Timings[0].FromPython {
			c = c.withOverheads()
		}
		other.Cases = append(other.Cases, c)
	}
	return &other
}

func (c CaseResult) withOverheads() CaseResult {
	c.Timings = slices.Clone(c.Timings)
	for i := range c.Timings {
		c.Timings[i].Median, c.Timings[i].Overhead = c.Timings[i].Median+c.Timings[i].Overhead, 0
	}
	return c
}

// lengths returns the cases' numbers of rows, in order.
func (r *Report) lengths() (rows []int) {
	for _, c := range r.Cases {
		rows = append(rows, c.Rows)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// contestantLines gives each contestant but the peers its mean speedup at each length.
func (r *Report) contestantLines() [][]string {
	header := []string{"over the fastest peer (cases lost), at rows"}
	for _, rows := range r.lengths() {
		header = append(header, strconv.Itoa(rows))
	}
	lines := [][]string{header}
	for _, t := range r.Cases[0].Timings {
		if t.Peer {
			continue
		}
		cells, own := []string{t.Contestant}, r.As(t.Contestant)
		for _, rows := range r.lengths() {
			var speedups []float64
			lost := 0
			for _, c := range own.Cases {
				if speedup := c.Speedup(AnyPeer); c.Rows == rows && speedup > 0 {
					if speedups = append(speedups, speedup); speedup < lossBelow {
						lost++
					}
				}
			}
			if cells = append(cells, "-"); len(speedups) > 0 {
				cells[len(cells)-1] = fmt.Sprintf("%s (%d of %d)", times(stat.GeometricMean(speedups, nil)), lost, len(speedups))
			}
		}
		lines = append(lines, cells)
	}
	return lines
}

// lossLines lists the cases that the subject lost, the worst first.
func (r *Report) lossLines() [][]string {
	lost := slices.DeleteFunc(slices.Clone(r.Cases), func(c CaseResult) bool {
		return c.Speedup(AnyPeer) == 0 || c.Speedup(AnyPeer) >= lossBelow
	})
	slices.SortStableFunc(lost, func(a, b CaseResult) int { return cmp.Compare(a.Speedup(AnyPeer), b.Speedup(AnyPeer)) })
	lines := [][]string{{"lost", "case", "rows", "µs a call", "to", "with its overhead", "which does less"}}
	for _, c := range lost {
		peer := c.fastestPeer(AnyPeer)
		lines = append(lines, []string{
			times(c.Speedup(AnyPeer)), string(c.Op) + " " + c.Name, strconv.Itoa(c.Rows), fmt.Sprintf("%.1f", c.Timings[0].Median/1e3),
			peer.Contestant, times(c.withOverheads().Speedup(AnyPeer)), peer.LessWork,
		})
	}
	return lines
}
