package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"ww/internal/check"
	"ww/internal/diag"
	"ww/internal/doc"
	"ww/internal/load"
	"ww/internal/source"
	"ww/internal/syntax"
)

// A subject is the name under the cursor.
type subject struct {
	*snapshot
	view
	check.Reference
}

func (s *snapshot) subjectAt(path string, p protocol.Position) (found subject, ok bool) {
	v, ok := s.view(path)
	if !ok {
		return subject{}, false
	}
	found = subject{snapshot: s, view: v}
	at := offsetOf(v.tree.Src.Text, p)
	isUnder := func(span diag.Span) bool { return span.File == v.tree.Src && span.Start <= at && at <= span.End }
	for _, imp := range v.tree.Imports {
		if dep := v.unit.Imports[imp.Path]; isUnder(imp.Span) && dep != nil && len(dep.Files) > 0 {
			found.At, found.Entity = imp.Span, check.Entity{Kind: check.Import, Name: imp.Name, Declared: s.parse(dep.Files[0]).tree.PackageSpan}
		}
	}
	var index check.Index
	s.check(v.unit, v.tree, &index)
	for _, r := range index.References {
		if isUnder(r.At) && (found.At.File == nil || found.Type() == nil && r.Type() != nil) {
			found.Reference = r
		}
	}
	return found, found.At.File != nil && found.Declared.File != nil
}

func (s *server) subject(params protocol.TextDocumentPositionParams) (subject, bool) {
	return s.snapshot().subjectAt(pathOf(params.TextDocument.URI), params.Position)
}

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	if found, ok := s.subject(params.TextDocumentPositionParams); ok {
		return protocol.LocationSlice{s.location(found.Declared)}, nil
	}
	return protocol.LocationSlice{}, nil
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	found, ok := s.subject(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	declaration, text := found.describe(found.Entity, found.unit)
	contents := fenced("ww", declaration)
	for _, block := range doc.Blocks(text) {
		if block.Verbatim {
			contents += "\n" + fenced("", block.Text)
		} else {
			contents += "\n" + escaped(block.Text) + "\n"
		}
	}
	at := rangeOf(found.At)
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: contents}, Range: &at}, nil
}

func fenced(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + language + "\n" + code + "\n" + fence + "\n"
}

// escaped keeps a paragraph from being read as Markdown.
func escaped(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\n", " ") {
		if strings.ContainsRune("\\`*_[]<>#|~&", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// describe returns an entity's declaration, as a package would write it, and its documentation.
func (s *snapshot) describe(e check.Entity, reader *load.Package) (declaration, text string) {
	if e.Kind == check.Import {
		for p, made := range s.packages {
			if len(made.Files) > 0 && made.Files[0].Src == e.Declared.File {
				return "import " + p.ImportPath, doc.New(p.ImportPath, made.Files).Text
			}
		}
		return "import " + e.Name, ""
	}
	tree := s.parsed[s.absolute(e.Declared.File)].tree
	i, _ := slices.BinarySearchFunc(tree.Decls, e.Declared.Start, func(decl syntax.Node, at source.Offset) int { return cmp.Compare(tree.End(decl), at) })
	for _, n := range tree.Declared(tree.Decls[i]) {
		if name, _ := tree.DeclaredName(n); tree.Span(name) == e.Declared {
			item := doc.ItemOf(tree, tree.Decls[i], n)
			return item.Declaration, item.Text
		}
	}
	if declaration = e.Name; e.Type() != nil {
		declaration += ": " + e.Type().Within(reader.Path)
	}
	if line, start := tree.Src.LineAt(e.Declared.Start); e.Kind >= check.Field && strings.TrimSpace(line[:e.Declared.Start-start]) == "" {
		text = doc.Above(tree, e.Declared.Start)
	}
	return declaration, text
}

// uses returns every mention of the subject in its module, in order.
func (found subject) uses() (spans []diag.Span) {
	for _, unit := range found.audience() {
		var index check.Index
		found.check(unit, nil, &index)
		for _, r := range index.References {
			if r.Declared == found.Declared {
				spans = append(spans, r.At)
			}
		}
	}
	slices.SortFunc(spans, func(a, b diag.Span) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start))
	})
	return slices.Compact(spans)
}

func (s *server) References(_ context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	locations := []protocol.Location{}
	if found, ok := s.subject(params.TextDocumentPositionParams); ok {
		for _, at := range found.uses() {
			if at != found.Declared || params.Context.IncludeDeclaration {
				locations = append(locations, s.location(at))
			}
		}
	}
	return locations, nil
}

func (s *server) Rename(_ context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	found, ok := s.subject(params.TextDocumentPositionParams)
	switch {
	case !ok:
		return nil, errors.New("there is no name here to rename")
	case found.Kind == check.Import:
		return nil, errors.New("a package is renamed by moving its directory")
	case !load.IsName(params.NewName):
		return nil, fmt.Errorf("%q is not a name", params.NewName)
	}
	declaredIn := found.unitOf(s.absolute(found.Declared.File))
	if declaredIn == nil || declaredIn.ModuleRoot() != found.unit.ModuleRoot() || declaredIn.IsInLibrary() && s.config.LibraryIsEmbedded {
		return nil, fmt.Errorf("'%s' is declared outside this module", found.Name)
	}
	spans := found.uses()
	if !found.survives(spans, params.NewName) {
		return nil, fmt.Errorf("renaming '%s' to '%s' would change what some name means, or break the build", found.Name, params.NewName)
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, at := range spans {
		place := s.location(at)
		changes[place.URI] = append(changes[place.URI], protocol.TextEdit{Range: place.Range, NewText: params.NewName})
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}

// survives tries a renaming. The new name must have just the uses of the old,
// and bring no new mistake.
func (found subject) survives(spans []diag.Span, name string) bool {
	texts, declaredAt := map[string]string{}, source.Offset(0)
	for rest := spans; len(rest) > 0; {
		var text strings.Builder
		f, end := rest[0].File, source.Offset(0)
		for ; len(rest) > 0 && rest[0].File == f; rest = rest[1:] {
			if text.WriteString(f.Text[end:rest[0].Start]); rest[0] == found.Declared {
				declaredAt = source.Offset(text.Len())
			}
			text.WriteString(name)
			end = rest[0].End
		}
		texts[found.absolute(f)] = text.String() + f.Text[end:]
	}
	path, before := found.absolute(found.Declared.File), found.mistakeCount()
	renamed, ok := found.snapshotWith(texts).subjectAt(path, positionOf(source.FromText("", "", texts[path]), declaredAt))
	return ok && len(renamed.uses()) == len(spans) && renamed.mistakeCount() <= before
}

// audience returns the units that could mention the subject.
func (found subject) audience() []*load.Package {
	if found.Kind == check.Local {
		return []*load.Package{found.unit}
	}
	return found.moduleUnits(found.unit)
}

func (found subject) mistakeCount() (n int) {
	for _, unit := range found.audience() {
		n += len(found.check(unit, nil, nil).Diagnostics)
	}
	return n
}
