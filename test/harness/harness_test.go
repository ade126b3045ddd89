package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The test binary stands in for the harness when a test needs a real worker.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != WorkerFlag {
		m.Run()
	} else if err := Work(os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const syntheticPrelude = `
record() { printf '{"event":"%s","nonce":"%s","id":"%s"%s}\n' "$1" "$WWTEST_NONCE" "$WWTEST_ID" "$2" >>"$WWTEST_RECORDS"; }
start() { record start; }
finish() { record finish ",\"outcome\":\"$1\"$2"; }
`

// synthetic returns a case whose worker is a shell script.
func synthetic(id, script string) Case {
	return Case{ID: id, Group: "g", Timeout: time.Minute, Worker: []string{"sh", "-c", syntheticPrelude + script}}
}

const passing = "start; finish pass"

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

// planOf returns a plan for one suite, s, with the given manifest.
func planOf(t *testing.T, manifest string, cases ...Case) *Plan {
	t.Helper()
	m, err := ReadManifest(write(t, filepath.Join(t.TempDir(), "manifest"), manifest))
	if err != nil {
		t.Fatal(err)
	}
	return &Plan{Corpora: []Corpus{{Suite: "s", Cases: cases}}, Manifest: m, Jobs: 2, Grace: 50 * time.Millisecond, Log: io.Discard}
}

func mustRun(t *testing.T, plan *Plan) *Report {
	t.Helper()
	report, err := Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	if c := report.Counts; c.Passed+c.Failed+c.Skipped+c.TimedOut+c.NotRun != c.Discovered {
		t.Errorf("the counts do not add up: %v", c)
	}
	return report
}

// expect runs a case beside one that passes, and checks its outcome and the run's colour.
func expect(t *testing.T, c Case, outcome Outcome, reason string) {
	t.Helper()
	c.Group = "g"
	report := mustRun(t, planOf(t, "count s g 2", c, synthetic("bystander", passing)))
	got := report.Results[0]
	if got.Outcome != outcome || !strings.Contains(got.Reason+"\n"+got.Output, reason) {
		t.Errorf("got %swant %s: %s", &got, outcome, reason)
	}
	if report.Red() != (outcome != Pass && !got.Declared) || report.Results[1].Outcome != Pass {
		t.Errorf("%s: red is %v\n%s", c.ID, report.Red(), report.Summary())
	}
}

func TestWorkers(t *testing.T) {
	for _, c := range []struct {
		name, script string
		outcome      Outcome
		reason       string
	}{
		{"pass", passing, Pass, ""},
		{"failure", "start; echo because; finish fail", Fail, "because"},
		{"undeclared skip", "start; finish skip", Skip, ""},
		{"worker killed", "start; kill -KILL $$", Error, "worker was lost: signal: killed"},
		{"worker lost after a pass", passing + "; exit 1", Error, "worker was lost"},
		{"worker exits like timeout(1)", "start; exit 124", Error, "worker was lost: exit status 124"},
		{"no records", "true", Error, "missing record"},
		{"no verdict", "start", Error, "missing record of the verdict"},
		{"no start", "finish pass", Error, "missing record of the start"},
		{"verdict only printed", "start; WWTEST_RECORDS=/dev/stdout finish pass", Error, "missing record"},
		{"no capture", passing + "; rm ../capture", Error, "capture is missing"},
		{"not JSON", `start; echo ok >>"$WWTEST_RECORDS"; finish pass`, Error, "malformed record"},
		{"cut short", passing + `; truncate -s -3 "$WWTEST_RECORDS"`, Error, "malformed record"},
		{"unknown outcome", "start; finish fine", Error, "malformed record"},
		{"two verdicts", "start; finish fail; finish pass", Error, "duplicate record"},
		{"two starts", "start; " + passing, Error, "duplicate record"},
		{"stale", "WWTEST_NONCE=old; " + passing, Error, "stale record"},
		{"wrong identity", "WWTEST_ID=bystander; " + passing, Error, "another case"},
		{"much output", "start; seq 100000; finish fail", Fail, "bytes dropped"},
	} {
		expect(t, synthetic(c.name, c.script), c.outcome, c.reason)
	}
}

func TestCasesThatCannotStart(t *testing.T) {
	unlaunchable, unbuilt, zero := synthetic("a", passing), synthetic("b", passing), synthetic("c", passing)
	unlaunchable.Worker[0] = filepath.Join(t.TempDir(), "absent")
	unbuilt.Build = &Build{Commands: [][]string{{"sh", "-c", "echo syntax error; exit 2"}}}
	zero.Timeout = 0
	expect(t, unlaunchable, Error, "could not be launched")
	expect(t, unbuilt, Error, "syntax error")
	expect(t, zero, Error, "timeout is not above zero")
}

func TestTimeouts(t *testing.T) {
	for _, script := range []string{"start; sleep 600", "trap '' TERM; " + passing + "; sleep 600", "trap 'finish pass; exit' TERM; start; sleep 600"} {
		c := synthetic(script, script)
		c.Timeout = 200 * time.Millisecond
		expect(t, c, Timeout, "still running after 200ms")
	}
}

func TestLeftoverChildrenAreKilled(t *testing.T) {
	// The child inherits a lock, which can be taken again only once it is dead.
	lock := filepath.Join(t.TempDir(), "lock")
	expect(t, synthetic("leaves", fmt.Sprintf("exec 9>'%s'; flock 9; sleep 600 & %s", lock, passing)), Pass, "")
	expect(t, synthetic("finds", fmt.Sprintf("flock -w 30 '%s' true && %s", lock, "start && finish pass")), Pass, "")
}

func TestEnvironment(t *testing.T) {
	t.Setenv("WWLIB", "ambient")
	t.Setenv("WWCACHE", "ambient")
	const script = `[ -z "$WWLIB" -a "$WWCACHE" != ambient -a "$TMPDIR" = "$PWD" -a -z "$(ls)" ] && touch mine && kill -0 -$$ && start && finish pass`
	if report := mustRun(t, planOf(t, "count s g 3", synthetic("a", script), synthetic("b", script), synthetic("c", script))); report.Counts.Passed != 3 {
		t.Error(report.Summary())
	}
}

func TestMissingTools(t *testing.T) {
	for _, c := range []struct {
		tool    string
		ci, red bool
	}{{"no-such-tool", false, false}, {"no-such-tool", true, true}, {"sh", false, true}} {
		plan := planOf(t, "count s g 1", synthetic("a", `start; finish skip ',"needs":"`+c.tool+`"'`))
		plan.CI = c.ci
		if report := mustRun(t, plan); report.Red() != c.red || report.Counts.Passed != 0 {
			t.Errorf("%+v: %s", c, report.Summary())
		}
	}
}

func TestCorpusAgainstManifest(t *testing.T) {
	a, b := synthetic("g/a", passing), synthetic("g/b", passing)
	for want, plan := range map[string]*Plan{
		"the corpus is empty":                     planOf(t, ""),
		"s: the corpus is empty":                  planOf(t, "exclude s part a reason"),
		"g has 1 cases, but test/manifest says 2": planOf(t, "count s g 2", a),
		"g has 2 cases, but test/manifest says 1": planOf(t, "count s g 1", a, b),
		"h has 0 cases, but test/manifest says 1": planOf(t, "count s g 1\ncount s h 1", a),
		"two cases have the ID g/a":               planOf(t, "count s g 2", a, a),
		"must not exclude it":                     planOf(t, "exclude s * a reason\ncount s g 1", a),
	} {
		if report := mustRun(t, plan); !report.Red() || !strings.Contains(report.Summary(), want) {
			t.Errorf("got %swant red, with %q", report.Summary(), want)
		}
	}
}

func TestExclusionsArePrintedAndNeverPass(t *testing.T) {
	plan := planOf(t, "exclude s g/a it is broken\nexclude t * it is not written\ncount s g 2", synthetic("g/a", passing), synthetic("g/ab", passing))
	plan.Corpora, plan.LeftOut = append(plan.Corpora, Corpus{Suite: "t"}), []string{"u", "v"}
	report := mustRun(t, plan)
	const want = `excluded: s g/a: it is broken
excluded: t: it is not written
suites left out: u, v
discovered 2, passed 1, failed 0, skipped 1, timed out 0, not run 0, errors 0
`
	if diff := cmp.Diff(want, report.Summary()); diff != "" || report.Red() {
		t.Errorf("red is %v; %s", report.Red(), diff)
	}

	path := filepath.Join(t.TempDir(), "out", "results.json")
	if err := report.Save(path); err != nil {
		t.Fatal(err)
	}
	var saved Report
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &saved) != nil || !cmp.Equal(report, &saved) {
		t.Errorf("saved %s (%v)", data, err)
	}
}

func TestFilters(t *testing.T) {
	plan := planOf(t, "", synthetic("g/a", passing), synthetic("g/b", "false"))
	plan.Only = []string{"/a"}
	if got, want := mustRun(t, plan).Counts, (Counts{Discovered: 2, Passed: 1, NotRun: 1}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	plan.Only = []string{"c"}
	if !mustRun(t, plan).Red() {
		t.Error("a filter that matches nothing is green")
	}
}

func TestInterruptedRunIsRed(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	report, err := Run(ctx, planOf(t, "count s g 1", synthetic("a", "trap '' TERM; sleep 600")))
	if want := (Counts{Discovered: 1, NotRun: 1, Errors: 1}); err != nil || report.Counts != want {
		t.Errorf("got %+v, %v; want %v", report, err, want)
	}
}

func TestManifestFile(t *testing.T) {
	plan := planOf(t, "# note\nexclude s x why not\n\ncount s old 9\n", synthetic("a", ""), synthetic("b", ""))
	if got, want := string(plan.Manifest.Rewrite(plan.Corpora)), "# note\nexclude s x why not\n\ncount s g 2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, text := range []string{"exclude s x", "count s g", "count s g 0", "count s g 1\ncount s g 1", "<<<<<<< HEAD"} {
		if _, err := ReadManifest(write(t, filepath.Join(t.TempDir(), "manifest"), text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestOutputIsShownAsText(t *testing.T) {
	r := Result{ID: "a", Outcome: Fail, Reason: "why", Output: "\x1b[2J\x00\xff\né"}
	if got, want := r.String(), "FAIL    a (0.00s): why\n        \ufffd[2J\ufffd\ufffd\n        é\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
