package opt

import (
	"fmt"
	"strings"
	"testing"

	"ww/internal/ir"
	"ww/internal/opt/edit"
	"ww/internal/target"
)

const countdown = `
func @f(n i64) {
	jump loop(n)
loop(i i64):
	next = sub i, 1
	again = cmp ne next, 0
	branch again, loop(next), done
done:
	return
}`

// runSteps returns what the steps panic with, or "".
func runSteps(t *testing.T, steps ...step) (cause string) {
	m, funcs := parse(t, countdown)
	var d driver
	d.beginModule(m, target.Default(), Options{Verify: true}, &pipeline{})
	defer func() {
		if err := recover(); err != nil {
			cause = fmt.Sprint(err)
		}
	}()
	d.begin(funcs[0])
	d.runPass(newPass("test", always, steps...))
	return ""
}

func openLoop(changes edit.Changes) func(*edit.Editor) edit.Changes {
	return func(e *edit.Editor) edit.Changes {
		b := e.F.Block(e.Loops.Header(1))
		b.JumpTo(b.Succs[1])
		return changes
	}
}

func TestAStaleAnalysisIsBlamedOnItsStep(t *testing.T) {
	for _, s := range []step{
		{"silent", openLoop(0), loops, nothing},
		{"boastful", openLoop(edit.DeadCode), loops, graph},
	} {
		if cause := runSteps(t, s); !strings.Contains(cause, s.name) || !strings.Contains(cause, "stale") {
			t.Errorf("%s: got %q", s.name, cause)
		}
	}
}

func TestAStepIsLentOnlyFreshAnalysesThatItNeeds(t *testing.T) {
	var seen []string
	look := func(e *edit.Editor) edit.Changes {
		seen = append(seen, fmt.Sprint(e.CFG != nil, e.Loops != nil, e.Loops != nil && e.Loops.Any()))
		return 0
	}
	cause := runSteps(t,
		step{"look", look, loops, loops},
		step{"look", look, graph, loops},
		step{"look", look, nothing, loops},
		step{"open", openLoop(edit.DeadCode), loops, nothing},
		step{"look", look, loops, loops},
	)
	want := "true true true; true false false; false false false; true true false"
	if got := strings.Join(seen, "; "); cause != "" || got != want {
		t.Errorf("saw %q, and %q", got, cause)
	}
}

// An operation that no pass names is safe because of its traits. VaStart is the one that is there to try.
func TestAnUnnamedWriterIsABarrier(t *testing.T) {
	_, funcs := mustOptimize(t, `
func @f(p i64, list i64, ...) i64 {
	store p, 1
	vastart list
	store p, 2
	vastart list
	x = load i64 p
	return x
}`, Options{})
	text := funcs[0].String()
	if strings.Count(text, "store") != 2 || strings.Count(text, "vastart") != 2 || find(funcs[0], ir.Load) == ir.None {
		t.Errorf("got\n%s", text)
	}
}
