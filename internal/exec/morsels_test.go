package exec

import (
	"runtime"
	"testing"
)

func TestAHelpersPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		if got := recover(); got != 0 {
			t.Errorf("recovered %v, want the first task's", got)
		}
	}()
	_ = runParallel(&Context{Settings: Settings{Ctx: t.Context()}}, FuncJob(func(task int) error { panic(task) }), 64, 4)
}
