package lsp

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/source"
	"ww/internal/syntax"
)

// Each request reads every package that its file imports. So only a long run makes
// requests about names in each file, and searches the module from each.
const filesPerNames, filesPerSearch = 12, 96

// The handlers are called directly, so a panic fails the test.
func TestEveryFileOfOurOwn(t *testing.T) {
	root := must(filepath.EvalSymlinks(must(filepath.Abs("../.."))))
	library := filepath.Join(root, "lib")
	isLong := os.Getenv("WWTEST_LONG") != ""
	for _, tree := range []string{"selfhost", "examples", "lib"} {
		t.Run(tree, func(t *testing.T) {
			t.Parallel()
			e := &editor{TB: t, dir: root, shown: map[string][]string{}}
			e.server = newServer(load.Config{Dir: root, Library: os.DirFS(library), LibraryDir: library}, e)
			snapshot := e.server.snapshot()
			tried, renamed := 0, 0
			for i, name := range sourcesIn(root, tree) {
				for _, d := range snapshot.mistakes(filepath.Join(root, name)) {
					t.Errorf("%s: %s", name, d.Message)
				}
				symbols := e.tryWholeFile(name)
				if len(symbols) > 0 && (isLong || i%filesPerNames == 0) {
					tried++
					renamed += e.tryNames(name, symbols[0].Name, isLong || i%filesPerSearch == 0)
				}
			}
			if renamed == 0 || renamed < tried/3 {
				t.Errorf("renamed in %d of %d files", renamed, tried)
			}
		})
	}
}

func sourcesIn(root, tree string) (names []string) {
	must(0, fs.WalkDir(os.DirFS(root), tree, func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".ww" && !strings.Contains(name, "/testdata/") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// tryWholeFile formats a file, and returns its outline.
func (e *editor) tryWholeFile(name string) protocol.SymbolInformationSlice {
	ctx, document := e.Context(), e.document(name)
	if edits := must(e.server.Formatting(ctx, &protocol.DocumentFormattingParams{TextDocument: document})); len(edits) > 0 {
		e.Errorf("%s: formatting would change it", name)
	}
	return must(e.server.DocumentSymbol(ctx, &protocol.DocumentSymbolParams{TextDocument: document})).(protocol.SymbolInformationSlice)
}

// tryNames opens a file and makes each kind of request about a name. It returns how many renames were granted.
func (e *editor) tryNames(name, symbol string, searchesModule bool) (renamed int) {
	ctx, document, text := e.Context(), e.document(name), e.saved(name)
	e.open(name, text)
	e.expect(e.shown[name])
	defer func() { must(0, e.server.DidClose(ctx, &protocol.DidCloseTextDocumentParams{TextDocument: document})) }()
	tree := syntax.Parse(source.FromText("", "", text), new(diag.List))
	// A search of the module costs twenty times what one of a function does.
	if searchesModule {
		found := must(e.server.Symbols(ctx, &protocol.WorkspaceSymbolParams{Query: symbol}))
		if len(found.(protocol.SymbolInformationSlice)) == 0 {
			e.Errorf("%s: the workspace has no %s", name, symbol)
		}
		renamed += e.tryName(name, tree, middleName(tree, syntax.FuncDecl))
	}
	return renamed + e.tryName(name, tree, middleName(tree, syntax.Param))
}

// middleName returns the name of the middle node of a kind, or None.
func middleName(f *syntax.File, kind syntax.Kind) syntax.Node {
	var names []syntax.Node
	for n := range syntax.Node(f.NumNodes()) {
		if f.Kind(n) == kind && f.Kind(f.Operand(n)) == syntax.Name {
			names = append(names, f.Operand(n))
		}
	}
	if len(names) == 0 {
		return syntax.None
	}
	return names[len(names)/2]
}

func (e *editor) tryName(name string, f *syntax.File, n syntax.Node) (renamed int) {
	ctx, at, spelling := e.Context(), e.atOffset(name, f.Src.Text, int(f.Start(n))), f.Text(n)
	must(e.server.Completion(ctx, &protocol.CompletionParams{TextDocumentPositionParams: at}))
	hover := must(e.server.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: at}))
	if hover == nil {
		return 0 // as for the parameter of a function type
	}
	definitions := must(e.server.Definition(ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at}))
	places := must(e.server.References(ctx, &protocol.ReferenceParams{
		TextDocumentPositionParams: at,
		Context:                    protocol.ReferenceContext{IncludeDeclaration: true},
	}))
	isHere := func(l protocol.Location) bool { return l.URI == at.TextDocument.URI && l.Range.Start == at.Position }
	if len(definitions.(protocol.LocationSlice)) != 1 || !slices.ContainsFunc(places, isHere) {
		e.Errorf("%s: %s is defined at %v, and used at %v", name, spelling, definitions, places)
	}
	edited, err := e.rename(at, "a_fresh_name")
	if err != nil {
		e.Logf("%s: %v", name, err)
		return 0
	}
	if n := len(strings.Fields(edited)); n != len(places) {
		e.Errorf("%s: %s has %d uses, and %d edits", name, spelling, len(places), n)
	}
	return 1
}
