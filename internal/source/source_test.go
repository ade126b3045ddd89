package source

import (
	"strings"
	"testing"
)

func TestPositionsIgnoreHowAFileWasSaved(t *testing.T) {
	for _, data := range []string{"a\n\té x\n", "\ufeffa\r\n\té x", "a\r\n\té x\r\n"} {
		f := NewFile("n", "p", []byte(data))
		if got := f.Position(Offset(strings.IndexByte(f.Text, 'x'))).String(); got != "p:2:4" {
			t.Errorf("%q: got %s, want p:2:4", data, got)
		}
	}
}

func TestCursorMovesBothWays(t *testing.T) {
	f := FromText("n", "p", "añb\n\nxyz")
	c := f.Cursor()
	for _, want := range []struct {
		at           Offset
		line, column int
	}{{3, 1, 3}, {1, 1, 2}, {9, 3, 4}, {5, 2, 1}, {0, 1, 1}} {
		if line, column := c.Line(want.at), c.Column(want.at); line != want.line || column != want.column {
			t.Errorf("%+v: got %d:%d", want, line, column)
		}
	}
}

func TestCursorFindsLinesAtAnyDistance(t *testing.T) {
	const lines, width = 24, 2
	f := FromText("n", "p", strings.Repeat("a\n", lines))
	for from := range Offset(lines*width + 1) {
		for to := range Offset(lines*width + 1) {
			c := f.Cursor()
			c.Line(from)
			if got, want := c.Line(to), int(to/width)+1; got != want {
				t.Fatalf("from offset %d to %d: got line %d, want %d", from, to, got, want)
			}
		}
	}
}

func TestAnchoredLinesAreTheOriginals(t *testing.T) {
	f := FromText("n", "p", "a\nb\nc\nd\n").Anchored([]Anchor{{Offset: 2, Line: 40}, {Offset: 6, Line: 7}})
	for at, want := range map[Offset]int{0: 1, 2: 40, 4: 41, 6: 7} {
		if got := f.Position(at).Line; got != want {
			t.Errorf("offset %d: got line %d, want %d", at, got, want)
		}
	}
}
