package engine

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
)

// This file has what the choice between the CPU and a GPU needs to know of a plan that has not been placed.

// InputBytes estimates the size of the columns that a run reads, if its source is a table or a batch on the host.
func (p *Plan) InputBytes(source *Source) (bytes int64, isKnown bool) {
	table, ok := source.Data.(interface{ NumRows() int64 })
	if !ok || source.streams {
		return 0, false
	}
	read, perRow := p.Steps[0], 0.0
	for _, number := range read.Gives {
		perRow += uploadedBytes(read.Out[number].Type)
	}
	return int64(perRow * float64(table.NumRows())), true
}

// uploadedBytes goes by the type alone, since the arrays have not been checked. A dictionary counts as its indices.
func uploadedBytes(dtype arrow.DataType) float64 {
	bytes := max(float64(device.ValueWidth(dtype)), 0.125)
	switch t := data.StorageOf(dtype).(type) {
	case arrow.BinaryDataType:
		bytes += selection.ShortStringBytes
	case arrow.NestedType:
		for _, child := range t.Fields() {
			bytes += float64(device.ChildRows(t)) * uploadedBytes(child.Type)
		}
	}
	return bytes
}

// WhyNotMovable returns why runs must not go to a GPU unasked, or nothing. A plan that may go gives the same rows
// in both places, and calls none of the user's code, so a run that fails there can be repeated on the CPU.
func (p *Plan) WhyNotMovable() string {
	hasBlocked := false
	for _, s := range p.Steps[1:] {
		if _, isBounded := s.Stage.(Bounded); isBounded && !hasBlocked {
			return "a limit or a take may end the run early, so it has no rate"
		}
		lacks := s.Lines[0]
		switch stage := s.Stage.(type) {
		case fusedStage: // whose FitToGPU may change it
			if stage.fused().sumsFloats() {
				return "the last bits of a sum of floats would depend on the place"
			}
			lacks = stage.fused().lacksOnGPU(s.readAndCarried(s.In))
		case GPUStage:
			lacks, _ = stage.FitToGPU(s, hasBlocked)
		}
		if lacks != "" {
			return "a GPU lacks " + lacks
		}
		_, blocks := s.Stage.(Blocking)
		hasBlocked = hasBlocked || blocks
	}
	if !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.WorthUpload }) {
		return "it computes nothing"
	}
	return ""
}

type fusedStage interface{ fused() *Fused }

func (f *Fused) fused() *Fused { return f }

// sumsFloats goes by the results, since a count of floats has a sum's accumulator too.
func (f *Fused) sumsFloats() bool {
	c := exec.New(exec.Planning)
	defer c.End()
	return slices.ContainsFunc(f.Program.Results, func(r program.Result) bool {
		var b function.Bound
		return arrow.IsFloating(r.Type.ID()) && (f.Program.Accumulators[r.Accumulator].Bind(c, &b, nil) != nil || cuda.ChangesBits(&b))
	})
}

// A Fingerprint is equal for plans that do the same operations on the same types, whatever their names and literals.
type Fingerprint uint64

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint is good for the life of the process.
func (p *Plan) Fingerprint() Fingerprint {
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	add := func(parts ...any) { _, _ = fmt.Fprintln(&hash, parts...) } // a Hash takes every write
	add(p.MemoryLimit)
	for _, s := range p.Steps[1:] {
		add(fmt.Sprintf("%T", s.Stage))
		stage, ok := s.Stage.(fusedStage)
		if !ok {
			continue
		}
		work, numbers := stage.fused().Program, map[*program.Node]int{}
		refer := func(nodes []*program.Node) {
			for _, n := range nodes {
				add(numbers[n])
			}
			add()
		}
		work.Walk(func(n *program.Node) {
			numbers[n] = len(numbers)
			if add(n.Op, n.Type); n.Function != nil {
				add(n.Function.Name)
			}
			refer(n.Args)
		})
		for _, nodes := range [][]*program.Node{work.Filters, work.Columns, work.Keys, work.Accumulators} {
			refer(nodes)
		}
	}
	return Fingerprint(hash.Sum64())
}
