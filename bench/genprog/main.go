// Genprog writes a large deterministic program for measuring compile speed.
//
//	go run ./bench/genprog -lang ww|c|go -lines 100000 -packages 20 -seed 1 -out DIR
//
// The same flags give the same program in every language, and running it
// prints the same checksum line. To make that so, each fragment is built in
// WW, C and Go at once and the language is chosen only when a file is written.
//
// Every generated function keeps an accumulator that is never overwritten,
// only mixed, and returns it; every call mixes the result into the caller's
// accumulator. Functions that no other function is certain to call are called
// by driver functions. So each function runs and reaches the checksum.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// callBudget bounds the statements one function may run through calls,
	// which keeps the running time linear in the size of the program.
	callBudget = 400
	maxNesting = 4
	fanOut     = 12 // calls per driver function
)

var (
	verbs  = strings.Fields("mix scan fold update merge probe encode reduce apply check rank split")
	nouns  = strings.Fields("block entry frame header index node packet range record state token window")
	fields = strings.Fields("id count flags weight start limit score level")
	labels = strings.Fields("IDLE OPEN READY BUSY STALE CLOSED FAILED")
)

// Randomness. No choice may depend on the output language.

var rng *rand.Rand

func between(lo, hi int) int  { return lo + rng.Intn(hi-lo+1) }
func chance(percent int) bool { return rng.Intn(100) < percent }
func pick[T any](s []T) T     { return s[rng.Intn(len(s))] }

// layOut arranges n packages in levels. Each imports one package from the
// level below it and up to three more from any lower level.
func layOut(n int) []*pkg {
	width := int(math.Sqrt(float64(n)))
	pkgs := make([]*pkg, n)
	for i := range pkgs {
		p := &pkg{name: fmt.Sprintf("p%02d", i)}
		if lower := i / width * width; lower > 0 {
			chosen := []int{lower - 1 - rng.Intn(width)}
			for range between(1, 3) {
				chosen = append(chosen, rng.Intn(lower))
			}
			slices.Sort(chosen)
			for _, j := range slices.Compact(chosen) {
				p.imports = append(p.imports, pkgs[j])
			}
		}
		pkgs[i] = p
	}
	return pkgs
}

// mainPackage threads the checksum through the entry of every package.
func mainPackage(pkgs []*pkg) *pkg {
	p := &pkg{name: "main", imports: pkgs}
	var l listing
	l.open(text{"export fn main() void = {", "int main(void) {", "func main() {"})
	l.stmt(text{"let sum = 1u64", "uint64_t sum = 1", "sum := uint64(1)"})
	for _, q := range pkgs {
		l.stmt(all("sum = sum * 31 + $1(sum)", p.funcName(q.entry)))
	}
	l.stmt(text{`fmt.println("checksum", sum)!`, `printf("checksum %llu\n", (unsigned long long)sum)`, `fmt.Println("checksum", sum)`})
	l.add(text{langC: "return 0;"})
	l.close()
	p.body.paragraph(&l)
	return p
}

// files returns the source files of p in the given language, by relative path.
func (p *pkg) files(lang string) map[string]string {
	var head listing
	path := filepath.Join(p.name, p.name)
	if p.name == "main" {
		path = p.name
		head.add(text{"import fmt;", "#include <stdio.h>", `import "fmt"`})
	}
	for _, q := range p.imports {
		head.add(each("import gen.$1;", `#include "$1.h"`, `import "gen/$1"`, q.name))
	}
	source := func(l int) string { return strings.TrimLeft(string(head.src[l])+string(p.body.src[l]), "\n") }
	switch lang {
	case "ww":
		return map[string]string{path + ".ww": "package " + p.name + ";\n\n" + source(langWW)}
	case "go":
		return map[string]string{path + ".go": "package " + p.name + "\n\n" + source(langGo)}
	}
	if p.name == "main" {
		return map[string]string{"main.c": source(langC)}
	}
	return map[string]string{
		p.name + ".c": fmt.Sprintf("#include \"%s.h\"\n%s", p.name, p.body.src[langC]),
		p.name + ".h": fmt.Sprintf("#ifndef %[1]s_H\n#define %[1]s_H\n\n#include <stddef.h>\n#include <stdint.h>\n%s%s\n#endif\n",
			strings.ToUpper(p.name), head.src[langC], p.header.src[langC]),
	}
}

func write(dir string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("genprog: ")
	lang := flag.String("lang", "ww", "output language: ww, c or go")
	lines := flag.Int("lines", 100000, "approximate number of WW lines")
	packages := flag.Int("packages", 20, "number of packages besides main")
	seed := flag.Int64("seed", 1, "random seed")
	out := flag.String("out", "", "output directory (required)")
	flag.Parse()

	moduleFiles, known := map[string]map[string]string{
		"ww": {"ww.mod": "module gen\n"},
		"go": {"go.mod": "module gen\n\ngo 1.22\n"},
		"c":  nil,
	}[*lang]
	if !known || *out == "" || *lines < 1 || *packages < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	rng = rand.New(rand.NewSource(*seed))
	pkgs := layOut(*packages)
	remaining := *lines
	for i, p := range pkgs {
		p.generate(remaining / (len(pkgs) - i))
		remaining -= p.body.lines
		write(*out, p.files(*lang))
	}
	write(*out, mainPackage(pkgs).files(*lang))
	write(*out, moduleFiles)
}
