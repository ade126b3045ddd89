package sdk

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"ww/test/harness/script"
)

// The tour's ww blocks are saved in the files that their first lines name, and
// the commands of its console blocks must print just what the page shows.
func TestTheTour(t *testing.T) {
	p := script.NewProject(t, nil)
	page, err := os.ReadFile(root + "/docs/tour.md")
	p.Must(err)
	commands := 0
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		switch language, text := block[1], block[2]; language {
		case "ww":
			save(p, text)
		case "console":
			for _, step := range strings.Split("\n"+strings.TrimSpace(text), "\n$ ")[1:] {
				command, want, _ := strings.Cut(step, "\n")
				got, err := p.Command("sh", "-c", command).CombinedOutput()
				if script.Untimed(strings.TrimSpace(string(got))) != script.Untimed(want) || err != nil && want == "" {
					t.Fatalf("$ %s\ngot %v\n%s\nwant\n%s", command, err, got, want)
				}
				commands++
			}
		default:
			t.Errorf("nothing runs this block:\n%s", text)
		}
	}
	if commands == 0 {
		t.Error("found no commands")
	}
}

// save writes a listing to its file. One without a package clause replaces a function there.
func save(p *script.Project, listing string) {
	heading, text, _ := strings.Cut(listing, "\n")
	name := strings.TrimPrefix(heading, "// ")
	if !strings.HasPrefix(text, "package ") {
		signature, _, _ := strings.Cut(text, "\n")
		before, rest, _ := strings.Cut(p.Read(name), signature)
		_, after, _ := strings.Cut(rest, "\n};\n")
		listing = before + text + after
	}
	p.Write(name, listing)
}
