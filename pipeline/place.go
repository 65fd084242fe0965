package pipeline

import "github.com/volley/volley/internal/engine"

// placed says where each step runs, and adds the transfers. Host data goes up before the first
// step that is worth it, if useGPU. At the first step that a GPU lacks it comes down for good.
func placed(steps []*engine.Step, residentBatches int, useGPU, endOnGPU bool) []*engine.Step {
	all := append(make([]*engine.Step, 0, len(steps)), steps[0])
	onGPU, isOneBatch := residentBatches > 0, residentBatches == 1
	all[0].OnGPU, useGPU = onGPU, useGPU && !onGPU
	move := func(toGPU bool, note string) {
		last := all[len(all)-1]
		s := &engine.Step{Stage: engine.Download{Columns: columnList(last)}, In: last.Out, Out: last.Out, Gives: last.Gives, OnGPU: true, Note: note}
		if toGPU {
			s.Stage = &engine.Upload{Columns: columnList(last)}
		}
		s.Traits, all, onGPU, isOneBatch = s.Stage.Plan(s), append(all, s), toGPU, false
	}
	for _, s := range steps[1:] {
		if onGPU || useGPU && s.WorthUpload {
			if !onGPU {
				if encoding := engine.EncodingFor(s); encoding != nil {
					all = append(all, encoding)
				}
			}
			lacks, head := s.Lines[0], (*engine.Step)(nil)
			if stage, ok := s.Stage.(engine.GPUStage); ok {
				lacks, head = stage.FitToGPU(s, isOneBatch)
			}
			if !onGPU && (lacks == "" || head != nil) {
				move(true, "")
			}
			if head != nil {
				head.OnGPU, all = true, append(all, head)
			}
			if useGPU = false; lacks != "" && onGPU {
				move(false, "a GPU lacks "+lacks)
			} else if lacks != "" {
				s.Note = "a GPU lacks " + lacks
			}
		}
		_, blocks := s.Stage.(engine.Blocking)
		s.OnGPU, all, isOneBatch = onGPU, append(all, s), isOneBatch || blocks
	}
	if onGPU != endOnGPU {
		move(endOnGPU, "")
	}
	return all
}
