package harness

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// wholeSuite, as what an exclusion leaves out, declares that the suite has no cases.
const wholeSuite = "*"

// An Exclusion is a part of a suite that is knowingly not run.
type Exclusion struct {
	Suite string `json:"suite"`
	// What is a case, a directory of cases, a name for tests that do not exist, or *.
	What   string `json:"what"`
	Reason string `json:"reason"`
}

// A Manifest pins the size of each corpus, and declares the exclusions.
type Manifest struct {
	counts     map[string]map[string]int // by suite, then group
	exclusions []Exclusion
	// preamble is every line but the counts, which Rewrite keeps.
	preamble string
}

// ReadManifest reads a file of these lines, blank ones and # comments:
//
//	exclude SUITE WHAT REASON...
//	count SUITE GROUP N
func ReadManifest(path string) (*Manifest, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m := &Manifest{counts: map[string]map[string]int{}}
	for i, line := range strings.Split(string(data), "\n") {
		switch words := strings.Fields(line); {
		case len(words) == 4 && words[0] == "count" && m.addCount(words[1], words[2], words[3]):
			continue
		case len(words) >= 4 && words[0] == "exclude":
			m.exclusions = append(m.exclusions, Exclusion{words[1], words[2], strings.Join(words[3:], " ")})
		case len(words) > 0 && !strings.HasPrefix(words[0], "#"):
			return nil, fmt.Errorf("%s:%d: want 'exclude SUITE WHAT REASON', or one 'count SUITE GROUP N' for a group", path, i+1)
		}
		m.preamble += line + "\n"
	}
	return m, nil
}

func (m *Manifest) addCount(suite, group, number string) bool {
	n, err := strconv.Atoi(number)
	if err != nil || n <= 0 || m.counts[suite][group] != 0 {
		return false
	}
	if m.counts[suite] == nil {
		m.counts[suite] = map[string]int{}
	}
	m.counts[suite][group] = n
	return true
}

// Rewrite returns the manifest's text with the counts of these corpora.
func (m *Manifest) Rewrite(corpora []Corpus) []byte {
	text := []byte(strings.TrimSpace(m.preamble) + "\n")
	for _, c := range corpora {
		counts := c.counts()
		if len(counts) > 0 {
			text = append(text, '\n')
		}
		for _, group := range slices.Sorted(maps.Keys(counts)) {
			text = fmt.Appendf(text, "count %s %s %d\n", c.Suite, group, counts[group])
		}
	}
	return text
}

func (c Corpus) counts() map[string]int {
	counts := map[string]int{}
	if c.Repeats {
		return counts
	}
	for _, one := range c.Cases {
		counts[one.Group]++
	}
	return counts
}

// Differences returns the ways in which a corpus is not what the manifest says.
func (m *Manifest) Differences(c Corpus) (problems []string) {
	switch absent := slices.ContainsFunc(m.exclusionsOf(c.Suite), func(e Exclusion) bool { return e.What == wholeSuite }); {
	case absent && len(c.Cases) > 0:
		problems = append(problems, c.Suite+": the suite has cases, so test/manifest must not exclude it")
	case !absent && len(c.Cases) == 0:
		problems = append(problems, c.Suite+": the corpus is empty")
	}
	found, pinned := c.counts(), m.counts[c.Suite]
	groups := slices.AppendSeq(slices.Collect(maps.Keys(found)), maps.Keys(pinned))
	slices.Sort(groups)
	for _, group := range slices.Compact(groups) {
		if found[group] != pinned[group] {
			problems = append(problems, fmt.Sprintf("%s: %s has %d cases, but test/manifest says %d (if that is meant, run 'make manifest')",
				c.Suite, group, found[group], pinned[group]))
		}
	}
	return problems
}

func (m *Manifest) exclusionsOf(suite string) []Exclusion {
	return slices.DeleteFunc(slices.Clone(m.exclusions), func(e Exclusion) bool { return e.Suite != suite })
}

func (m *Manifest) excludes(suite, id string) (reason string, ok bool) {
	for _, e := range m.exclusions {
		if e.Suite == suite && within(id, e.What) {
			return e.Reason, true
		}
	}
	return "", false
}

// within reports whether a slash-separated path is dir or lies under it.
func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
