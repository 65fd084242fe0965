package pipeline

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/device"
)

// place says where each step runs, and adds the transfers. Host data goes up before
// the first step that computes, if useGPU. At the first step that a GPU lacks it comes
// down for good.
func (p *plan) place(resident, useGPU, endOnGPU bool) {
	placed := p.steps[:1:1]
	onGPU, isOneBatch := resident, resident
	placed[0].onGPU, useGPU = resident, useGPU && !resident
	move := func(toGPU bool, note string) {
		last, verb, apply := placed[len(placed)-1], "download ", download
		if toGPU {
			verb, apply = "upload ", upload
		}
		onGPU, isOneBatch = toGPU, false
		placed = append(placed, &step{
			kind: transferStep, stages: []string{verb + columnList(last)}, note: note, onGPU: true,
			in: last.out, out: last.out, needs: last.gives, gives: last.gives, apply: apply,
		})
	}
	for _, s := range p.steps[1:] {
		if onGPU || useGPU && s.computes() {
			switch lacks := s.lacksOnGPU(isOneBatch); {
			case lacks != "" && onGPU:
				move(false, "a GPU lacks "+lacks)
			case lacks != "":
				s.note = "a GPU lacks " + lacks
			case !onGPU:
				move(true, "")
			}
			useGPU = false
		}
		s.onGPU, placed = onGPU, append(placed, s)
		if s.program != nil && s.program.Aggregates {
			isOneBatch = true
		}
	}
	if onGPU != endOnGPU {
		move(endOnGPU, "")
	}
	p.steps = placed
}

// lacksOnGPU returns what keeps the step off a GPU, or nothing.
func (s *step) lacksOnGPU(isOneBatch bool) string {
	switch s.kind {
	case mapStep:
		return "Go functions"
	case takeStep:
		if !isOneBatch {
			return "a take from several batches"
		}
	case fusedStep:
		var column string
		fields := slices.Concat(picked(s.in, s.needs), s.carried())
		if i := slices.IndexFunc(fields, func(f arrow.Field) bool { return device.CheckType(f.Type) != nil }); i >= 0 {
			column = "columns of " + fields[i].Type.String()
		}
		return cmp.Or(column, dispatch.LacksOnGPU(s.program))
	}
	return ""
}
