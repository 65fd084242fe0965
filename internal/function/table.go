package function

import (
	"go/token"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/types"
)

var table = struct {
	sync.RWMutex
	byName map[string]*Function
}{byName: map[string]*Function{}}

// Register adds a built-in entry to the table. It panics where Add fails.
func Register(f Function) *Function {
	if err := Add(&f); err != nil {
		panic(err)
	}
	return &f
}

// Add enters a function, unless it lacks a part or its name is taken or reserved.
func Add(f *Function) error {
	if err := f.Check(); err != nil {
		return err
	}
	if token.IsKeyword(f.Name) || types.ByName[f.Name] != nil || slices.Contains(reserved, f.Name) {
		return data.Invalid("the name %s is reserved", f.Name)
	}
	f.least, f.most = 0, 0
	for _, name := range slices.Concat(f.Operands, f.Settings) {
		if f.most++; strings.HasSuffix(name, "...") {
			f.most = math.MaxInt
		} else if name[0] != '[' {
			f.least++
		}
	}
	table.Lock()
	defer table.Unlock()
	if table.byName[f.Name] != nil {
		return data.Invalid("there is already a function %s", f.Name)
	}
	table.byName[f.Name] = f
	return nil
}

// reserved are the names, besides keywords and types, to which expressions or the C interface give a meaning of their own.
var reserved = strings.Fields("col lit date time timestamp decimal duration in isnull true false nil to_gpu to_host")

var nameForm = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Check names a part that the entry lacks.
func (f *Function) Check() error {
	for _, part := range []struct {
		has  bool
		name string
	}{
		{nameForm.MatchString(f.Name), "a name of lower-case letters, digits and underscores"},
		{f.Kind >= RowWise && f.Kind <= Selection, "a kind"},
		{len(f.Operands) > 0, "operands"},
		{f.Doc != "", "a line of documentation"},
		{len(f.Examples) > 0 || f.Custom, "examples"},
		{f.Nulls != 0 && (f.Nulls == SkipsNulls) == (f.Kind == Aggregate), "a null rule that suits its kind"},
		{f.Bind != nil, "a type rule"},
		{f.GPU != "", "a GPU operator, or CPUOnly"},
		{(f.Partial == nil) == (f.BindMerge == nil) && (f.Partial != nil) == (len(f.Roles) > 0 && f.Roles[0] == f.Name), "all of Partial, Roles and BindMerge, or none"},
	} {
		if !part.has {
			return data.Invalid("the function %q needs %s", f.Name, part.name)
		}
	}
	return nil
}

// All returns the entries, in order of their names.
func All() []*Function {
	table.RLock()
	defer table.RUnlock()
	return slices.SortedFunc(maps.Values(table.byName), func(a, b *Function) int { return strings.Compare(a.Name, b.Name) })
}

// otherNames are what other libraries call some functions.
var otherNames = map[string]string{"avg": "mean", "average": "mean", "var": "variance", "where": "if_else", "iif": "if_else"}

// Lookup returns the entry of a name. Its error suggests the nearest that there is, or else of those given.
func Lookup(name string, others ...string) (*Function, error) {
	table.RLock()
	defer table.RUnlock()
	if f := table.byName[name]; f != nil {
		return f, nil
	}
	instead := otherNames[strings.ToLower(name)]
	if table.byName[instead] == nil {
		instead = data.Nearest(name, append(slices.Sorted(maps.Keys(table.byName)), others...))
	}
	return nil, data.Invalid("there is no function %.100q; did you mean %s?", name, instead)
}

// Named is Lookup for a built-in name. It panics if there is none.
func Named(name string) *Function {
	f, err := Lookup(name)
	if err != nil {
		panic(err)
	}
	return f
}

// Signature returns the name with what it takes, such as cast(x, type, options...).
func (f *Function) Signature() string {
	return f.Name + "(" + strings.Join(slices.Concat(f.Operands, f.Settings), ", ") + ")"
}

// Split returns how many of a call's arguments are operands. The rest are settings.
func (f *Function) Split(arguments int) (operands int, err error) {
	switch {
	case arguments < f.least || arguments > f.most:
		return 0, data.Invalid("%s does not take %d operands", f.Signature(), arguments)
	case len(f.Settings) > 0 && strings.HasSuffix(f.Operands[len(f.Operands)-1], "..."):
		return arguments - len(f.Settings), nil
	case len(f.Settings) > 0:
		return len(f.Operands), nil
	}
	return arguments, nil
}
