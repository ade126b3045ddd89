package testrun

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// encode turns "a b; c" into two records.
func encode(records string) string {
	var b strings.Builder
	for record := range strings.SplitSeq(records, ";") {
		for field := range strings.FieldsSeq(record) {
			fmt.Fprintf(&b, "%d:%s", len(field), field)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// follow gives the results and the problem that come of records about the tests a and b.
func follow(input string, exit error) (results string, problem error) {
	suite := &Suite{Tests: []Test{{ID: "a"}, {ID: "filtered"}, {ID: "b"}}, Selected: []int{0, 2}}
	l := newLedger(suite, 1, func(r Result) { results += r.ID + "=" + string(r.Outcome) + " " })
	l.read(strings.NewReader(input))
	problem = l.close(exit, false)
	return strings.TrimSpace(results), problem
}

const (
	greeting  = "hello 1 3; start 0 a;"
	aPasses   = "result 0 a pass 5 - -;"
	bPasses   = "start 1 b; result 1 b pass 5 - -;"
	wholeRun  = greeting + bPasses + aPasses + "end complete"
	bothPass  = "a=pass b=pass"
	malformed = "malformed record"
)

func TestRecordsAreHeldToThePlan(t *testing.T) {
	failed := errors.New("exit status 1")
	for _, c := range []struct {
		records          string
		exit             error
		results, problem string
	}{
		{wholeRun, nil, bothPass, ""},
		{greeting + "result 0 a fail 5 - -; end stopped", failed, "a=fail", ""},
		{wholeRun, failed, bothPass, "failed after its last test"},
		{wholeRun + "; end complete", nil, bothPass, malformed},
		{greeting + aPasses + "end complete", nil, "a=pass", "left out tests"},
		{greeting + aPasses + "end stopped", nil, "a=pass", "stopped by a signal"},
		{greeting + bPasses + "end complete", nil, "a=error b=pass", "left out tests"},
		{greeting + aPasses + aPasses, nil, "a=pass", "was not running"},
		{greeting + "result 0 b pass 5 - -", nil, "a=error", "was not running"},
		{greeting + "result 0 a fine 5 - -", nil, "a=error", malformed},
		{greeting + "start 1 filtered", nil, "a=error", "not next in the plan"},
		{"hello 2 3", nil, "", "version 2"},
		{"hello 1 2", nil, "", "holds 2 tests"},
		{"start 0 a", nil, "", malformed},
	} {
		results, problem := follow(encode(c.records), c.exit)
		if results != c.results || (problem == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(problem), c.problem) {
			t.Errorf("%s: got %q and %v, want %q and %q", c.records, results, problem, c.results, c.problem)
		}
	}
}

func TestNoPrefixOfARunIsASuccess(t *testing.T) {
	whole := encode(wholeRun)
	for n := range whole {
		if _, problem := follow(whole[:n], nil); problem == nil {
			t.Errorf("no problem with %q", whole[:n])
		}
	}
}
