package compile

import (
	"fmt"
	"strings"
	"testing"
)

func TestInputTooOddForAFixture(t *testing.T) {
	var chain strings.Builder
	for i := range 50_001 {
		fmt.Fprintf(&chain, "def D%d: int = D%d;\n", i, i+1)
	}
	for want, text := range map[string]string{
		"the file is UTF-16, but WW source is UTF-8":           "\xff\xfep\x00",
		"more than 100000 operators in one chain":              "package p; def X = " + strings.Repeat("1+", 102_000) + "1;",
		"more than 50000 declarations each depend on the next": "package p;" + chain.String() + "def D50001 = 0;",
	} {
		if diags := (library{}).try(t, text); len(diags) != 1 || diags[0].Message != want {
			t.Errorf("got %d diagnostics, want only %q", len(diags), want)
		}
	}
}
