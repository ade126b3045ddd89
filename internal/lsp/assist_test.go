package lsp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/protocol"
)

const able = `"codeAction":{"codeActionLiteralSupport":{"codeActionKind":{"valueSet":["quickfix"]}}},` +
	`"signatureHelp":{"signatureInformation":{"parameterInformation":{"labelOffsetSupport":true}}}`

// A buffer is an open file, whose editor speaks the protocol and counts positions for itself.
type buffer struct {
	*editor
	name, capabilities string
	// saved turns plain text into what this editor holds.
	saved func(string) string
}

// eachEncoding runs a test on plain text, and on text with a byte-order mark and CRLF.
func eachEncoding(t *testing.T, test func(buffer)) {
	t.Run("plain", func(t *testing.T) {
		test(buffer{newEditor(t), "main.ww", able, func(text string) string { return text }})
	})
	t.Run("marked", func(t *testing.T) {
		test(buffer{newEditor(t), "main.ww", able, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }})
	})
}

func (b buffer) write(name, text string) {
	path := filepath.Join(b.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, []byte(text), 0o666))
}

// ask opens a text and makes a request at its ‸, or about the range between two. It returns the text as it was opened.
func (b buffer) ask(method, marked string, result any) (text string) {
	var marks []protocol.Position
	for piece := range strings.SplitSeq(b.saved(marked), "‸") {
		text += piece
		line := text[strings.LastIndexByte(text, '\n')+1:]
		marks = append(marks, protocol.Position{Line: uint32(strings.Count(text, "\n")), Character: uint32(len(utf16.Encode([]rune(line))))})
	}
	document, start, end := b.document(b.name).URI, must(json.Marshal(marks[0])), must(json.Marshal(marks[len(marks)-2]))
	var in, out bytes.Buffer
	for _, message := range []string{
		initialize(b.capabilities)[0],
		fmt.Sprintf(`"method":"textDocument/didOpen","params":{"textDocument":{"uri":%q,"text":%s}}`, document, must(json.Marshal(text))),
		fmt.Sprintf(`"id":2,"method":"textDocument/%s","params":{"textDocument":{"uri":%q},"position":%s,"range":{"start":%[3]s,"end":%s}}`,
			method, document, start, end),
	} {
		message = `{"jsonrpc":"2.0",` + message + "}"
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	must(0, Serve(&in, &out, b.server.config, "1"))
	last := out.Bytes()[bytes.LastIndex(out.Bytes(), []byte("\r\n\r\n")):]
	var reply struct{ Result json.RawMessage }
	must(0, json.Unmarshal(last, &reply))
	if err := json.Unmarshal(reply.Result, result); err != nil {
		b.Fatalf("%s of %q got %s", method, marked, last)
	}
	return text
}

// applied returns a text after some edits. Those at one place keep their order.
func applied(text string, edits []protocol.TextEdit) string {
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int {
		return cmp.Compare(offsetOf(text, a.Range.Start), offsetOf(text, b.Range.Start))
	})
	out := text
	for _, e := range slices.Backward(edits) {
		out = out[:offsetOf(text, e.Range.Start)] + e.NewText + out[offsetOf(text, e.Range.End):]
	}
	return out
}

type action struct {
	Title string
	Edit  struct {
		Changes map[string][]protocol.TextEdit
	}
}

// In a case, «old→new» is what the fix changes.
func TestQuickFixes(t *testing.T) {
	const body = ` => abort("unhandled");`
	const uses = "fn f() size = len(\"é😀\") + ‸strings.count(\"\") + strings.count(\"\");"
	cases := [][2]string{
		{"Add 'import strings;'", "package main;«→\n\nimport strings;»\n\n" + uses},
		{"Add 'import strings;'", "package main; // é😀«→\n\nimport strings;»\n" + uses},
		{"Add 'import strings;'", "package main;\nimport _s = app.shapes; // why«→\nimport strings;»\nimport _t = time;\n" + uses},
		{"Add 'import app.shapes;'", "package main;\n«→import app.shapes;\n»import _t = time;\nfn f(s: ‸shapes.cube) void = void;"},
		{"Add 'import u = encoding.utf8;'", "package main;«→\n\nimport u = encoding.utf8;»\nfn f(e: ‸u.invalid) void = void;"},
		{"Change 'strigns' to 'strings'", "package main;\nimport ‸«strigns→strings»;\nfn f() size = strings.count(\"\");"},
		{"Change 'cuont' to 'count'", "package main; fn f(count: size) size = len(\"é😀\") + ‸«cuont→count»;"},
		{"Change 'sied' to 'side'", "package main;\nimport app.shapes;\n‸fn f(s: shapes.cube) int = s.«sied→side»;"},
		{"Change '@symbl' to '@symbol'", "package main;\n‸«@symbl→@symbol»(\"g\") fn f() void;"},
		{"Change 'outr' to 'outer'", "package main;\n‸fn f() void = for :outer (true) break :«outr→outer»;"},
		{"Change 'n' to '_'", "package main;\nfn f() void = { assert(true, \"é😀\"); let ‸«n→_» = 1; };"},
		{"Change 'n' to '_n'", "package main;\nfn f() void = {\n\tlet ‸«n→_n» = 1;\n\t«n→_n» = 2;\n};"},
		{"Remove 'import strings;'", "package main;\n‸«import strings;\n→»fn f() void = void;"},
		{"Add 'case .B" + body + "' and 1 more", "package main;\ntype e = enum { A, B, C };\nfn f(x: e) int = {\n\treturn ‸switch (x) {\n" +
			"\tcase .A => yield 1; // é😀\n«→\tcase .B" + body + "\n\tcase .C" + body + "\n»\t};\n};"},
		{"Add 'case" + body + "'", "package main;\nfn f(x: int) int = ‸switch (x) { case 1 => yield 1;«→ case" + body + "» };"},
		{"Add 'case *s.cube" + body + "'", "package main;\nimport s = app.shapes;\nfn f(x: *(int | s.cube)) void = ‸match (x) {\n" +
			"case *int => void;\n«→case *s.cube" + body + "\n»};"},
		{"Add 'case shapes.cube" + body + "' and 1 more", "package main;«→\n\nimport app.shapes;\nimport encoding.utf8;»\n" +
			"fn f() void = ‸match (g()) {\ncase int => void;\n«→case shapes.cube" + body + "\ncase utf8.invalid" + body + "\n»};"},
	}
	eachEncoding(t, func(b buffer) {
		b.write("other.ww", "package main;\nimport app.shapes;\nimport u = encoding.utf8;\n"+
			"fn g() (int | shapes.cube | u.invalid) = 1;\nexport fn main() void = void;")
		for _, c := range cases {
			before, after := versions(c[1])
			var actions []action
			text := b.ask("codeAction", before, &actions)
			if len(actions) != 1 {
				b.Errorf("%q has the fixes %v", before, actions)
				continue
			}
			fixed := applied(text, actions[0].Edit.Changes[string(b.document(b.name).URI)])
			b.expect([]string{actions[0].Title, fixed}, c[0], b.saved(after))
			b.open(b.name, fixed)
			b.expect(b.shown[b.name])
		}
	})
}

// versions returns a text before each «old→new», and after them without the cursor.
func versions(text string) (before, after string) {
	for piece := range strings.SplitSeq(text, "»") {
		same, change, _ := strings.Cut(piece, "«")
		from, to, _ := strings.Cut(change, "→")
		before += same + from
		after += same + to
	}
	return before, strings.ReplaceAll(after, "‸", "")
}

func TestNoFixWhereNoneIsRight(t *testing.T) {
	b := buffer{newEditor(t), "main.ww", able, strings.Clone}
	b.write("other.ww", "package main;\nfn g[T](x: T) int = x.sied;\nexport fn main() void = void;")
	b.write("dep/dep.ww", "package dep;\ntype hidden = u8;\nexport fn get() (int | []hidden) = 1;")
	expectNone := func(text string) {
		var actions []action
		b.ask("codeAction", "package main;\n"+text, &actions)
		if len(actions) > 0 {
			t.Errorf("%q has the fixes %v", text, actions)
		}
	}
	expectNone("‸\nfn f(count: int) int = cuont;")
	expectNone("fn f(s: struct { lens: int }) int = s.‸len;")
	expectNone("import s = strings;\nfn f() size = ‸strings.count(\"\");")
	expectNone("fn f(s: struct { side: int }) int = ‸g(s);")
	expectNone("fn h[T](x: (T | void)) void = ‸match (x) { case void => void; };\nfn f() void = h[int](1);")
	expectNone("import app.dep;\nfn f() void = ‸match (dep.get()) { case int => void; };")
	b.capabilities = ""
	expectNone("fn f(count: int) int = ‸cuont;")
}

func TestCompletionAddsAnImport(t *testing.T) {
	const head, start = "package shapes;", "\nfn f(n: int, time: int) void = { assert(true, \"é😀\"); "
	eachEncoding(t, func(b buffer) {
		b.name = "shapes/more.ww"
		b.write("tool/main.ww", "package main;")
		b.write("user/user.ww", "package user;\nimport app.shapes;")
		b.write("own/utf8/utf8.ww", "package utf8;\nexport type invalid = !void;")
		for _, c := range []struct {
			typed, label string
			imports      []string
		}{
			{"str‸", "strings", []string{"strings"}},
			{"let x: ‸", "utf8", []string{"app.own.utf8", "encoding.utf8"}},
			{"strings.co‸", "count", []string{"strings"}},
			{"f(strings.‸)", "count", []string{"strings"}},
			{"let e: utf8.‸", "invalid", []string{"app.own.utf8", "encoding.utf8"}},
			{"ti‸", "time", nil},
			{"time.‸", "now", nil},
			{"n.‸", "strings", nil},
			{"to‸", "tool", nil},
			{"us‸", "user", nil},
		} {
			var items []struct {
				Label               string
				AdditionalTextEdits []protocol.TextEdit
			}
			text := b.ask("completion", head+start+c.typed, &items)
			var got, want []string
			for _, item := range items {
				if item.Label == c.label && item.AdditionalTextEdits != nil {
					got = append(got, applied(text, item.AdditionalTextEdits))
				}
			}
			for _, path := range c.imports {
				want = append(want, b.saved(head+"\n\nimport "+path+";"+start+strings.Replace(c.typed, "‸", "", 1)))
			}
			slices.Sort(got)
			b.expect(got, want...)
		}
	})
}

func TestSignatureHelp(t *testing.T) {
	const start = "package main;\nimport app.shapes;\nfn pad(\n\twith: str = \"é😀\", // why\n\tto: int = 1,\n) int = to;\n" +
		"fn all[T](first: T, rest: T...) T = first;\nfn f(ops: []*fn(a: int, b: int) void) void = {\n\t"
	eachEncoding(t, func(b buffer) {
		for typed, want := range map[string]string{
			"shapes.area(‸":                     "fn area(«s: *square») int: area is <side> * side.",
			"pad(\"😀, (\", ‸\n\tlet n = 1;\n};": `fn pad(with: str = "é😀", «to: int = 1») int`,
			"pad(‸\"\", 2);\n};":                `fn pad(«with: str = "é😀"», to: int = 1) int`,
			"ops[0](pad(\"\", 1), ‸);\n};":      "fn(int, «int») void",
			"ops[0](all(‸));\n};":               "fn all[T](«first: T», rest: T...) T",
			"all[int](1, 2, 3‸":                 "fn all[T](first: T, «rest: T...») T",
			"all([1, 2], [(3, ‸":                "fn all[T](first: T, «rest: T...») T",
			"pad()‸;\n};":                       "",
			"pad(;\n\tif (‸":                    "",
			"void; };\nfn g(‸":                  "",
		} {
			var help struct {
				ActiveParameter int
				Signatures      []struct {
					Label, Documentation string
					Parameters           []struct{ Label [2]int }
				}
			}
			b.ask("signatureHelp", start+typed, &help)
			got := ""
			for _, s := range help.Signatures {
				units, at := utf16.Encode([]rune(s.Label)), s.Parameters[help.ActiveParameter].Label
				units = slices.Insert(slices.Insert(units, at[1], '»'), at[0], '«')
				got += strings.TrimSuffix(string(utf16.Decode(units))+": "+strings.TrimSpace(s.Documentation), ": ")
			}
			b.expect([]string{typed, got}, typed, want)
		}
	})
	must(converse(t,
		initialize(""),
		[2]string{opening("FILE", "package shapes;\nfn f(n: int) int = f("), ""},
		[2]string{`"id":1,"method":"textDocument/signatureHelp","params":{DOC,"position":{"line":1,"character":21}}`, `[{"label":"n: int"}]`},
	))
}

func TestInlayHints(t *testing.T) {
	before, after := versions(`package main; ‸import app.shapes; let top«→: f64» = 1.5;
def LOOSE = 1, FIXED«→: u8» = 1u8;
type e = enum { A = 1 };
fn same[T](x: T) T = { let copy = x; return copy; };
fn f(squares: []shapes.square, maybe: (int | void)) void = {
	let text«→: str» = "é😀", n«→: size» = same(len(text)), written: int = 1, _ = 2;
	const (a«→: int», b«→: bool») = (1, true);
	for (let i«→: size», s«→: *shapes.square» &.. squares) void;
	for (let x«→: u8» .. []: []u8) void;
	let plain = shapes.cube { ... }, cast = n: u8, wrong = nope;
	static for (let _, part &.. struct { a: int = 1, b: str = "" }) { let each = *part; };
‸	let outside = 1;
};`)
	eachEncoding(t, func(b buffer) {
		var hints []struct {
			Position protocol.Position
			Label    string
		}
		text := b.ask("inlayHint", before, &hints)
		var edits []protocol.TextEdit
		for _, h := range hints {
			edits = append(edits, protocol.TextEdit{Range: protocol.Range{Start: h.Position, End: h.Position}, NewText: h.Label})
		}
		b.expect([]string{applied(text, edits)}, b.saved(after))
	})
}

// A use that is read becomes R, and one that is written W.
func TestHighlights(t *testing.T) {
	eachEncoding(t, func(b buffer) {
		for _, c := range []string{
			"package main; fn f(‸«n→W»: size) size = {\n\t«n→W» += len(\"é😀\") + «n→R»;\n\t{ let n = 1; n = 2; };\n\treturn «n→R»;\n};",
			"package main;\nimport app.shapes;\nfn f(c: shapes.cube) int = shapes.square { «side→W» = c.side, ... }.‸«side→R»;",
			"package main;\nimport «app.shapes→R»;\nfn f(c: «shapes→R».cube) ‸«shapes→R».cube = c;",
			"package main;\nfn g[T](«x→W»: T) T = ‸«x→R»;\nfn f() int = g(1) + g(2u8): int;",
			"package main;\nfn f() int = 1; // ‸f",
		} {
			before, after := versions(c)
			var highlights []protocol.DocumentHighlight
			text := b.ask("documentHighlight", before, &highlights)
			var edits []protocol.TextEdit
			for _, h := range highlights {
				edits = append(edits, protocol.TextEdit{Range: h.Range, NewText: []string{2: "R", 3: "W"}[h.Kind]})
			}
			b.expect([]string{applied(text, edits)}, b.saved(after))
		}
	})
}

func TestFormattingCountsAByteOrderMark(t *testing.T) {
	eachEncoding(t, func(b buffer) {
		var edits []protocol.TextEdit
		text := b.ask("formatting", "‸package  main;", &edits)
		b.expect([]string{applied(text, edits)}, "package main;\n")
	})
}
