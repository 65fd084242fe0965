// Package chart draws a race's results. It is apart from package bench so that
// programs which import that one need no fonts.
package chart

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/volley/volley/bench"
	"github.com/volley/volley/internal/sink"
)

// Blue and orange differ for every kind of colour blindness.
var (
	won  = color.NRGBA{0x1f, 0x6f, 0xb4, 0xa0}
	lost = color.NRGBA{0xe0, 0x6c, 0x00, 0xd0}
)

// A row is one operation's speedups, or one query's.
type row struct {
	name     string
	speedups []float64
}

func rowsOf(report *bench.Report) (rows []row) {
	inOrder := func(a, b bench.CaseResult) int { return slices.Index(bench.Ops, a.Op) - slices.Index(bench.Ops, b.Op) }
	for _, c := range slices.SortedStableFunc(slices.Values(report.Cases), inOrder) {
		name, speedup := string(c.Op), c.Speedup(bench.AnyPeer)
		if c.Op == bench.Pipeline {
			name = c.Name
		}
		if speedup == 0 {
			continue
		}
		at := slices.IndexFunc(rows, func(r row) bool { return r.name == name })
		if at < 0 {
			at, rows = len(rows), append(rows, row{name: name})
		}
		rows[at].speedups = append(rows[at].speedups, speedup)
	}
	return rows
}

// WriteSVG draws a dot for each case, at the subject's speedup over the fastest peer.
func WriteSVG(report *bench.Report, w io.Writer) error {
	rows := rowsOf(report)
	if len(rows) == 0 {
		return errors.New("no case was timed against a peer, so there is nothing to draw")
	}
	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s over the fastest peer, case by case\n%s", sink.Printable(report.Cases[0].Timings[0].Contestant), sink.Printable(report.Setting()))
	p.Title.Padding = 8
	p.X.Label.Text = "times as fast; a black bar is a geometric mean, and orange dots are losses"

	var wins, losses, means plotter.XYs
	var names plot.ConstantTicks
	for i, r := range rows {
		y, mean, lostCases := float64(-i), stat.GeometricMean(r.speedups, nil), 0
		for j, speedup := range r.speedups {
			_, scatter := math.Modf(float64(j)*math.Phi + 0.5)
			if dot := (plotter.XY{X: math.Log2(speedup), Y: y + 0.5*(scatter-0.5)}); speedup < 1 {
				losses, lostCases = append(losses, dot), lostCases+1
			} else {
				wins = append(wins, dot)
			}
		}
		means = append(means, plotter.XY{X: math.Log2(mean), Y: y})
		names = append(names, plot.Tick{Value: y, Label: fmt.Sprintf("%s: %.2fx, wins %d of %d", sink.Printable(r.name), mean, len(r.speedups)-lostCases, len(r.speedups))})
	}
	bottom, top := 0.5-float64(len(rows)), 0.5
	p.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: color.Gray{0xe0}, Width: 0.5}})
	p.Add(upright(0, bottom, top, draw.LineStyle{Color: color.Gray{0x60}, Width: 1}))
	p.Add(dots(wins, won), dots(losses, lost))
	for _, mean := range means {
		p.Add(upright(mean.X, mean.Y-0.38, mean.Y+0.38, draw.LineStyle{Color: color.Black, Width: 2}))
	}
	p.X.Min, p.X.Max = math.Floor(p.X.Min-0.05), math.Ceil(p.X.Max+0.05)
	p.X.Tick.Marker, p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width = plot.TickerFunc(doublings), names, 0, 0
	for _, style := range []*font.Font{&p.Title.TextStyle.Font, &p.X.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font} {
		style.Variant = "Sans"
	}
	const margin = 12
	svg := vgsvg.New(660, vg.Length(120+22*len(rows)))
	page := draw.New(svg)
	page.SetColor(color.White)
	page.Fill(page.Path())
	p.Draw(draw.Crop(page, margin, -margin, margin, -margin))
	_, err := svg.WriteTo(w)
	return err
}

func upright(x, bottom, top float64, style draw.LineStyle) plot.Plotter {
	return &plotter.Line{XYs: plotter.XYs{{X: x, Y: bottom}, {X: x, Y: top}}, LineStyle: style}
}

func dots(at plotter.XYs, shade color.Color) plot.Plotter {
	return &plotter.Scatter{XYs: at, GlyphStyle: draw.GlyphStyle{Color: shade, Radius: 2, Shape: draw.CircleGlyph{}}}
}

// doublings labels an axis of base-2 logarithms.
func doublings(least, most float64) (ticks []plot.Tick) {
	for power := math.Ceil(least); power <= most; power++ {
		label := fmt.Sprintf("%.0fx", math.Exp2(power))
		if power < 0 {
			label = fmt.Sprintf("1/%.0f", math.Exp2(-power))
		}
		ticks = append(ticks, plot.Tick{Value: power, Label: label})
	}
	return ticks
}
