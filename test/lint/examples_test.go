package lint

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ww/internal/target"
	"ww/test/harness/fixture"
)

// Every ww block in the manual builds. One without a package clause is a
// library's declarations, and one with a directive is held to it as a fixture.
// Those of a page that open with a file's name, in a comment, make one package.
func TestExamplesInTheDocsCompile(t *testing.T) {
	ww, examples := compiler(t), 0
	block := regexp.MustCompile("(?ms)^ *```ww\n(.*?)^ *```")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(root, "README.md"))
	for _, page := range append(pages, readme...) {
		if filepath.Base(page) == "tour.md" {
			continue // test/integration/sdk follows it step by step
		}
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		shared := t.TempDir()
		for _, at := range block.FindAllSubmatchIndex(text, -1) {
			examples++
			if err := buildExample(ww, t.TempDir(), shared, string(text[at[2]:at[3]])); err != nil {
				t.Errorf("%s:%d: %v", page, 1+strings.Count(string(text[:at[0]]), "\n"), err)
			}
		}
	}
	if examples == 0 {
		t.Error("found no examples")
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no README or no pages: ", err)
	}
	for _, page := range pages {
		if name := filepath.Base(page); !strings.Contains(string(readme), "](docs/"+name+") |") {
			t.Errorf("the README's table lacks docs/%s", name)
		}
	}
}

func buildExample(ww, dir, shared, text string) error {
	file := "example.ww"
	commands := [][]string{{"build", "--verify", file}, {"check", "--strict", file}}
	if named := regexp.MustCompile(`^// (\w+\.ww)\n`).FindStringSubmatch(text); named != nil {
		dir, file, commands = shared, named[1], [][]string{{"check", "--strict"}}
	}
	if !regexp.MustCompile(`(?m)^package \w+;`).MatchString(text) {
		name := "example"
		if strings.Contains(text, "fn main(") {
			name = "main"
		}
		text = "package " + name + "; " + text
	}
	path := filepath.Join(dir, file)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return err
	}
	if strings.HasPrefix(text, "//ww:") {
		f, err := fixture.Load(path)
		if err != nil {
			return err
		}
		return f.Judge(ww, target.Default(), dir)
	}
	for _, command := range commands {
		cmd := exec.Command(ww, command...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
	}
	return nil
}
