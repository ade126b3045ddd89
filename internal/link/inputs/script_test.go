package inputs

import (
	"slices"
	"strings"
	"testing"
)

const libc = "/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( /lib/libc.so.6 -lgcc  AS_NEEDED ( ld.so ) last.a )\n"

func TestListsOfFiles(t *testing.T) {
	for text, want := range map[string][]scriptEntry{
		libc: {{"/lib/libc.so.6", false}, {"-lgcc", false}, {"ld.so", true}, {"last.a", false}},
		"\ufeffINPUT(\"my (own) lib.a\",b.a)\r\nINPUT(c.a);": {{"my (own) lib.a", false}, {"b.a", false}, {"c.a", false}},
	} {
		if got, err := parseScript(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestFaultyScripts(t *testing.T) {
	for text, want := range map[string]string{
		"":               "not an object",
		"INPUT(a) /* b":  "not an object",
		`INPUT("a)`:      "not an object",
		"INPUT(a":        "lacks a ')'",
		"INPUT(a))":      `unexpected ")"`,
		"INPUT(f(a))":    `unexpected "("`,
		"SEARCH_DIR(/x)": `unexpected "SEARCH_DIR"`,
	} {
		if _, err := parseScript(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add(libc)
	f.Add(`INPUT("a b",c)`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := parseScript(text)
		for _, e := range entries {
			if !strings.Contains(text, e.name) {
				t.Errorf("%q is not in the script", e.name)
			}
		}
	})
}
