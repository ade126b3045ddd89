// Testing measures ww test --fuzz beside go test -fuzz on one small parser, and
// a figure from ww test --bench beside the same loop timed in a program.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

const source = "bench/testing/testdata"

func main() {
	ww := flag.String("ww", "out/bin/ww", "the compiler to measure")
	rounds := flag.Int("rounds", 100, "how many times each loop is timed")
	duration := flag.Duration("time", 10*time.Second, "how long each side fuzzes")
	flag.Parse()
	compiler, err := filepath.Abs(*ww)
	if err != nil {
		log.Fatal(err)
	}
	scratch, err := os.MkdirTemp("", "ww-bench")
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(compareFuzzers(compiler, scratch, *duration), compareLoops(compiler, scratch, *rounds))
	if err = errors.Join(err, os.RemoveAll(scratch)); err != nil {
		log.Fatal(err)
	}
}

// compareFuzzers starts both from no inputs. Left alone, Go's spends up to a minute on
// making each new input smaller, and counts none of those runs.
func compareFuzzers(compiler, scratch string, duration time.Duration) error {
	ours, ourErr := figure(`(\d+) runs`, compiler, "test", "--fuzz", "any_text", "--fuzztime", duration.String())
	theirs, theirErr := figure(`execs: (\d+)`, "go", "test", "-fuzz", "AnyText", "-fuzztime", duration.String(),
		"-fuzzminimizetime", "1x", "pairs_test.go", "-args", "-test.fuzzcachedir", scratch)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	seconds := duration.Seconds()
	fmt.Printf("Runs a second while fuzzing: WW %.0f, Go %.0f, %.2f times as many\n", ours/seconds, theirs/seconds, ours/theirs)
	return nil
}

// compareLoops takes the least of many short runs in turn, since noise only adds time.
func compareLoops(compiler, scratch string, rounds int) error {
	const perRound = `([\d.]+) ns/op`
	test, program := filepath.Join(scratch, "test"), filepath.Join(scratch, "program")
	_, testErr := run(compiler, "test", "-c", "--bench", "-o", test)
	_, programErr := run(compiler, "build", "-o", program, "pairs.ww")
	if err := errors.Join(testErr, programErr); err != nil {
		return err
	}
	inTest, inProgram := math.Inf(1), math.Inf(1)
	for range rounds {
		benchmark, testErr := figure(perRound, test, "--bench", "--benchtime", "4ms")
		loop, programErr := figure(perRound, program)
		if err := errors.Join(testErr, programErr); err != nil {
			return err
		}
		inTest, inProgram = min(inTest, benchmark), min(inProgram, loop)
	}
	fmt.Printf("Nanoseconds a round: benchmark %.1f, program %.1f, %.2f times as long\n", inTest, inProgram, inTest/inProgram)
	return nil
}

func run(args ...string) ([]byte, error) {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = source
	output, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", args, err, output)
	}
	return output, nil
}

// figure runs a command, and returns the last number that a pattern finds in its output.
func figure(pattern string, args ...string) (float64, error) {
	output, err := run(args...)
	if err != nil {
		return 0, err
	}
	found := regexp.MustCompile(pattern).FindAllSubmatch(output, -1)
	if len(found) == 0 {
		return 0, fmt.Errorf("%v printed no figure:\n%s", args, output)
	}
	return strconv.ParseFloat(string(found[len(found)-1][1]), 64)
}
