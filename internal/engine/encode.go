package engine

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// EncodingFor returns a step to put before one that groups host data by text, or nil. It turns the text
// into dictionaries, on which the later step is then planned, if that is all that keeps it off a GPU.
func EncodingFor(s *Step) *Step {
	stage, isFused := s.Stage.(fusedStage)
	if !isFused || !slices.ContainsFunc(stage.fused().Program.Keys, func(key *program.Node) bool { return types.IsStrings(key.Type) }) {
		return nil
	}
	_, inputs := stage.fused().inspect()
	encoded := slices.Clone(s.In)
	var names []string
	for _, number := range s.Needs {
		if field := &encoded[number]; types.IsStrings(field.Type) {
			field.Type, names = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint32, ValueType: field.Type}, append(names, field.Name)
			inputs[number].Type = field.Type
		}
	}
	if len(names) == 0 || stage.fused().lacksOnGPU(s.readAndCarried(encoded)) != "" {
		for number, n := range inputs {
			n.Type = s.In[number].Type
		}
		return nil
	}
	first := &Step{Stage: encode{names: strings.Join(names, ", ")}, In: s.In, Out: encoded, Gives: s.Needs}
	first.Traits, s.In = first.Stage.Plan(first), encoded
	return first
}

// encode gives each morsel's text a dictionary of its own. The upload joins those.
type encode struct {
	names string
	step  *StepRun
}

func (e encode) Plan(s *Step) Traits {
	return Traits{Lines: []string{"encode " + e.names + " as dictionaries"}, Needs: s.Gives, Parallel: true}
}

func (encode) Start(s *StepRun) (Stage, error) { return encode{step: s}, nil }
func (encode) Close()                          {}

func (e encode) Push(m Morsel, emit Emit) error {
	b, err := program.Build(len(m.Batch.Columns), m.End-m.Start, func(place int) (data.Column, error) {
		number := e.step.Gives[place]
		rows, err := program.Slice(m.Batch.Columns[place], m.Start, m.End)
		if err != nil || e.step.Out[number].Type == e.step.In[number].Type {
			return rows, err
		}
		defer rows.Release()
		return exec.Retained(e.step.settings, func(c *exec.Context) (arrow.ArrayData, error) {
			return dictionaryOf(c, rows, e.step.Out[number].Type)
		})
	})
	return handOn(emit, b, err)
}

// dictionaryOf counts null as one of the values.
func dictionaryOf(c *exec.Context, text data.Column, dtype arrow.DataType) (arrow.ArrayData, error) {
	encoder := group.NewEncoder(dtype)
	defer encoder.Values.Free()
	col, err := c.Open(text)
	if err == nil {
		col, err = encoder.EncodeAll(c, col)
	}
	if err != nil {
		return nil, err
	}
	values, err := encoder.All(c)
	if err != nil {
		return nil, err
	}
	codes, err := c.NewOutput(col.Rows, 4, false)
	if err != nil {
		return nil, err
	}
	copy(codes.Values, col.Chunks[0].Values)
	return c.WithDictionary(&codes, dtype, values), nil
}
