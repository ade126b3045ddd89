package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ww/internal/target"
	"ww/test/harness/fixture"
)

// WorkerFlag is the first argument of a process that is to call Work with the rest.
const WorkerFlag = "-worker"

// The kinds of worker, and their arguments.
const (
	fixtureWorker = "fixture" // WW TARGET PATH
	goWorker      = "go"      // BINARY DIRECTORY NAME [FLAG...]
	wwWorker      = "ww"      // DIRECTORY ID TESTS-IN-PACKAGE BINARY...
)

// Work is the whole life of a worker.
func Work(args []string) error {
	switch {
	case len(args) == 4 && args[0] == fixtureWorker:
		return recorded(func() verdict { return judgeFixture(args[1], args[2], args[3]) })
	case len(args) >= 4 && args[0] == goWorker:
		return recorded(func() verdict { return judgeGoTest(args[1], args[2], args[3], args[4:]) })
	case len(args) >= 5 && args[0] == wwWorker:
		return recorded(func() verdict { return judgeWWTest(args[1], args[2], args[3], args[4:]) })
	}
	return fmt.Errorf("no such worker: %q", args)
}

func lacking(tool string) verdict { return verdict{Skip, "needs " + tool, tool} }

// explain makes a verdict of an error's first line, and sends the rest to the capture.
func explain(outcome Outcome, err error) verdict {
	reason, details, _ := strings.Cut(err.Error(), "\n")
	fmt.Print(details)
	return verdict{Outcome: outcome, Reason: reason}
}

func judgeFixture(ww, targetName, path string) verdict {
	platform, targetErr := target.Named(targetName)
	f, err := fixture.Load(path)
	if err = errors.Join(targetErr, err); err != nil {
		return explain(Error, err)
	}
	for _, tool := range f.Tools(platform) {
		if !isInstalled(tool) {
			return lacking(tool)
		}
	}
	switch err := f.Judge(ww, platform, os.TempDir()); {
	case errors.As(err, new(fixture.Failure)):
		return explain(Fail, err)
	case err != nil:
		return explain(Error, err)
	}
	return verdict{Outcome: Pass}
}

// judgeGoTest runs one test of a Go test binary, in its package's directory.
// The name may select a subtest, as TestName/subtest.
func judgeGoTest(binary, dir, name string, flags []string) verdict {
	pattern := "-test.run=^\\Q" + strings.ReplaceAll(name, "/", "\\E$/^\\Q") + "\\E$"
	cmd := exec.Command(binary, append([]string{"-test.v=test2json", "-test.paniconexit0", pattern}, flags...)...)
	// The supervisor's capture is the output; the log is read back from it.
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stdout, os.Stdout
	cmd.Env = append(os.Environ(), "RAPID_NOFAILFILE=true")
	runErr := cmd.Run()
	if cmd.ProcessState == nil {
		return explain(Error, runErr)
	}
	log, err := readGoLog(io.NewSectionReader(os.Stdout, 0, 1<<62), name)
	if err != nil {
		return explain(Error, err)
	}
	switch {
	case log.crasher != "":
		return keepCrasher(filepath.Join(dir, log.crasher), binary)
	case runErr != nil:
		return explain(Fail, runErr)
	case len(log.skips) > 0:
		return log.skipped()
	case !log.passed:
		return explain(Error, errors.New("the test binary did not run the test"))
	}
	return verdict{Outcome: Pass}
}

// goFrame starts the lines that package testing writes itself.
const goFrame = "\x16"

// A goLog is what a Go test binary said of one test and its subtests.
type goLog struct {
	passed bool
	skips  []string // the last message of each skipped test
	// crasher is where the fuzzer saved an input that fails.
	crasher string
}

func readGoLog(r io.Reader, name string) (log goLog, err error) {
	current, lastMessage := "", map[string]string{}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		text, framed, _ := strings.Cut(lines.Text(), goFrame)
		if text = strings.TrimSpace(text); text != "" {
			lastMessage[current] = text
		}
		if path, ok := strings.CutPrefix(text, "Failing input written to "); ok {
			log.crasher = path
		}
		switch words := append(strings.Fields(framed), "", "", ""); {
		case words[0] == "===":
			current = words[2]
		case words[1] == "PASS:" && words[2] == name:
			log.passed = true
		case words[1] == "SKIP:":
			log.skips = append(log.skips, lastMessage[words[2]])
		}
	}
	return log, lines.Err()
}

// skipped returns a skip that names a tool only if every skipped test gave a missing one.
func (log goLog) skipped() (v verdict) {
	for _, message := range log.skips {
		_, tool, ok := strings.Cut(message, ": needs ")
		if !ok || strings.Contains(tool, " ") || isInstalled(tool) {
			return verdict{Outcome: Skip, Reason: message}
		}
		v = lacking(tool)
	}
	return v
}

// keepCrasher moves a fuzzer's find out of the source tree, to beside the binary.
func keepCrasher(path, binary string) verdict {
	kept := binary + "." + filepath.Base(path)
	if err := os.Rename(path, kept); err != nil {
		return explain(Error, err)
	}
	for dir := filepath.Dir(path); os.Remove(dir) == nil; dir = filepath.Dir(dir) {
	}
	return verdict{Outcome: Fail, Reason: "the input that fails is in " + kept}
}
