package diag

import (
	"strings"
	"testing"

	"ww/internal/source"
)

// about returns one diagnostic for the part of the text between ‹ and ›.
func about(text string) List {
	before, rest, _ := strings.Cut(text, "‹")
	marked, after, _ := strings.Cut(rest, "›")
	var l List
	l.Add(Check, Span{source.FromText("a.ww", "a.ww", before+marked+after), source.Offset(len(before)), source.Offset(len(before + marked))}, "wrong")
	return l
}

func TestExcerpts(t *testing.T) {
	long := strings.Repeat
	for text, want := range map[string]string{
		"one\n\té ‹two›\nthree": "a.ww:2:4: error: wrong\n  \té two\n  \t  ^~~\n",
		"‹one\ntwo›":            "a.ww:1:1: error: wrong\n  one\n  ^~~\n",
		"end‹›":                 "a.ww:1:4: error: wrong\n  end\n     ^\n",
		"‹›":                    "a.ww:1:1: error: wrong\n",
		"\x1b\xff‹x›\u202e":     "a.ww:1:3: error: wrong\n  \ufffd\ufffdx\ufffd\n    ^\n",
		long("a", 100) + "‹x›":  "a.ww:1:101: error: wrong\n  " + long("a", 100) + "x\n  " + long(" ", 100) + "^\n",
		long("é", 5000) + "‹x›" + long("b", 5000): "a.ww:1:5001: error: wrong\n" +
			"  ..." + long("é", 60) + "x" + long("b", 59) + "...\n  " + long(" ", 63) + "^\n",
	} {
		if got := about(text).Text(false); got != want {
			t.Errorf("%.40q gives\n%s\nwant\n%s", text, got, want)
		}
	}
}

func TestNotesAndFix(t *testing.T) {
	l := about("‹a› <b>")
	l[0].Note(Span{l[0].File, 2, 5}, "see <b>").Note(Span{}, "elsewhere").Fix = "mend it"
	const text = "a.ww:1:1: error: wrong\n  a <b>\n  ^\na.ww:1:3: note: see <b>\n  a <b>\n    ^~~\nnote: elsewhere\nfix: mend it\n"
	if got := l.Text(false); got != text {
		t.Errorf("the text is\n%s", got)
	}
	if got := l.Text(true); !strings.Contains(got, "\x1b[1;31merror:\x1b[0m") {
		t.Errorf("no colour in %q", got)
	}
	const line = `{"file":"a.ww","line":1,"column":1,"stage":"check","message":"wrong","notes":[` +
		`{"file":"a.ww","line":1,"column":3,"message":"see <b>"},{"file":"","line":0,"column":0,"message":"elsewhere"}],"fix":"mend it"}` + "\n"
	var got strings.Builder
	if err := l.WriteJSON(&got); err != nil || got.String() != line {
		t.Errorf("the JSON is %s (%v)", &got, err)
	}
}

func TestTheFirstFiftyAreShown(t *testing.T) {
	file := source.FromText("a.ww", "a.ww", strings.Repeat("x\n", 60))
	var l List
	for line := source.Offset(60); line > 0; line-- {
		l.Add(Check, Span{file, 2*line - 2, 2*line - 1}, "wrong")
	}
	got := append(l, l...).Text(false)
	if strings.Count(got, "error: wrong") != Limit || !strings.HasPrefix(got, "a.ww:1:1:") || !strings.Contains(got, "a.ww:50:1:") {
		t.Errorf("the text is\n%s", got)
	}
}
