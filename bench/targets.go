package bench

import (
	"fmt"
	"time"
)

// A Target is what the subject should reach in one case on a GPU. A field that is zero sets none.
type Target struct {
	// CopyShare is the least share of the bandwidth of a copy within the device, which counts the bytes read and those written.
	CopyShare float64 `json:"copyShare,omitempty"`
	// LiveBytes is what a query must fetch if it skips the rows that its filters have dropped. The share is then stated of those too.
	LiveBytes int64 `json:"liveBytes,omitempty"`
	// Speedup is the least speedup over the fastest peer.
	Speedup float64 `json:"speedup,omitempty"`
	// Compile is what the first call, less a later one, should stay under.
	Compile time.Duration `json:"compileNs,omitempty"`
}

// leastJudgedBytes is the smallest input that a target of speed is for. Part of a smaller one may be in the device's cache.
const leastJudgedBytes = 1e9

// uploadShare is the share of a plain pinned copy's rate that an upload should reach.
const uploadShare = 0.9

// A figure is a measurement beside its target.
type figure struct{ name, measured, target, verdict string }

func (f figure) String() string {
	return fmt.Sprintf("%s %s, target %s: %s", f.name, f.measured, f.target, f.verdict)
}

func verdictOf(isMet bool) string {
	if isMet {
		return "met"
	}
	return "MISSED"
}

// lacking stands for a figure that was not measured.
func (f figure) lacking(why string) figure {
	return figure{f.name, "-", f.target, "not judged: " + why}
}

// unjudged keeps the measurement.
func (f figure) unjudged(why string) figure {
	f.verdict = "not judged: " + why
	return f
}

// shareFigure rounds down, so that a share that misses never reads as its target.
func shareFigure(name string, rate, of, target float64) figure {
	f := figure{name: name, target: fmt.Sprintf("%.0f%%", 100*target)}
	if of == 0 {
		return f.lacking("the device's rates were not measured")
	}
	f.measured, f.verdict = fmt.Sprintf("%d%%", int(100*rate/of)), verdictOf(rate/of >= target)
	return f
}

// figures returns one for each of a case's targets.
func (r *Report) figures(c CaseResult) (all []figure) {
	if c.Target == nil || r.GPU == nil {
		return nil
	}
	target, subject := *c.Target, c.Timings[0]
	addSpeed := func(f figure) {
		if c.InputBytes < leastJudgedBytes {
			f = f.unjudged("the input is under 1 GB")
		}
		all = append(all, f)
	}
	if target.CopyShare > 0 {
		addSpeed(shareFigure("share of a copy", c.BytesPerSecond(subject), r.Bandwidth, target.CopyShare))
	}
	if target.LiveBytes > 0 {
		addSpeed(shareFigure("share of a copy, in live sectors only", float64(target.LiveBytes)/subject.Median*1e9, r.Bandwidth, target.CopyShare))
	}
	if target.Speedup > 0 {
		f := figure{name: "speedup", target: fmt.Sprintf("%gx", target.Speedup)}
		if speedup := c.Speedup(AnyPeer); speedup == 0 {
			all = append(all, f.lacking("no peer was timed"))
		} else {
			addSpeed(figure{"speedup over " + c.fastestPeer(AnyPeer).Contestant, times(speedup), f.target, verdictOf(speedup >= target.Speedup)})
		}
	}
	if target.Compile > 0 {
		extra := time.Duration(subject.First - subject.Median)
		f := figure{"first run less a later one", extra.Round(time.Millisecond).String(), "under " + target.Compile.String(), verdictOf(extra < target.Compile)}
		if !r.GPU.CacheDisabled {
			f = f.unjudged("CUDA_CACHE_DISABLE is not 1")
		}
		all = append(all, f)
	}
	for i := 0; i < len(all) && subject.Median == 0; i++ {
		all[i] = all[i].lacking("it was not timed")
	}
	return all
}

// targetLines has a header, and a line for each figure of the cases. The upload's follows if there are any.
func (r *Report) targetLines() [][]string {
	lines := [][]string{{"case", "figure", "measured", "target", "verdict"}}
	add := func(name string, f figure) {
		lines = append(lines, []string{name, f.name, f.measured, f.target, f.verdict})
	}
	for _, c := range r.Cases {
		for _, f := range r.figures(c) {
			add(string(c.Op)+" "+c.Name, f)
		}
	}
	if len(lines) > 1 {
		add("upload", shareFigure("share of a pinned copy", r.GPU.Rates.Upload, r.GPU.Rates.PinnedUpload, uploadShare))
	}
	return lines
}
