package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"ww/internal/diag"
	"ww/internal/doc"
	"ww/internal/format"
	"ww/internal/source"
	"ww/internal/syntax"
)

// maxSymbols is the most that a search of the workspace gives.
const maxSymbols = 1000

func (s *server) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	if v, ok := s.snapshot().view(pathOf(params.TextDocument.URI)); ok {
		return outline(v.tree), nil
	}
	return protocol.DocumentSymbolSlice{}, nil
}

func outline(f *syntax.File) protocol.DocumentSymbolSlice {
	symbols := protocol.DocumentSymbolSlice{}
	for _, decl := range f.Decls {
		for _, n := range f.Declared(decl) {
			if name, _ := f.DeclaredName(n); f.Kind(name) == syntax.Name {
				symbols = append(symbols, symbolOf(f, decl, n, name))
			}
		}
	}
	return symbols
}

func newSymbol(f *syntax.File, n, name syntax.Node, kind protocol.SymbolKind) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{Name: f.Text(name), Kind: kind, Range: rangeOf(f.Span(n)), SelectionRange: rangeOf(f.Span(name))}
}

func symbolOf(f *syntax.File, decl, n, name syntax.Node) protocol.DocumentSymbol {
	item, symbol := doc.ItemOf(f, decl, n), newSymbol(f, n, name, protocol.SymbolKindVariable)
	symbol.Detail = new(item.Headline())
	_, typ, _ := f.Binding(n)
	partKind := protocol.SymbolKindField
	switch {
	case item.Keyword == syntax.Fn:
		symbol.Kind = protocol.SymbolKindFunction
	case item.Keyword == syntax.Def:
		symbol.Kind = protocol.SymbolKindConstant
	case f.Kind(typ) == syntax.EnumType:
		symbol.Kind, partKind = protocol.SymbolKindEnum, protocol.SymbolKindEnumMember
	case item.Keyword == syntax.Type:
		symbol.Kind = protocol.SymbolKindStruct
	}
	if f.Kind(typ) == syntax.StructType || f.Kind(typ) == syntax.EnumType {
		for _, part := range f.List(typ) {
			if name := f.Operand(part); f.Kind(name) == syntax.Name {
				symbol.Children = append(symbol.Children, newSymbol(f, part, name, partKind))
			}
		}
	}
	return symbol
}

// Symbols searches the modules of the open files.
func (s *server) Symbols(_ context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	snapshot, trees := s.snapshot(), map[string]*syntax.File{}
	for path := range s.uris {
		if unit := snapshot.unitOf(path); unit != nil && trees[path] == nil {
			for _, unit := range snapshot.moduleUnits(unit) {
				for _, f := range unit.Files {
					trees[s.absolute(f.File)] = s.parse(f).tree
				}
			}
		}
	}
	found := protocol.SymbolInformationSlice{}
	for _, path := range slices.Sorted(maps.Keys(trees)) {
		for _, symbol := range outline(trees[path]) {
			if strings.Contains(strings.ToLower(symbol.Name), strings.ToLower(params.Query)) && len(found) < maxSymbols {
				found = append(found, protocol.SymbolInformation{
					BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbol.Kind, ContainerName: &trees[path].Package},
					Location:              protocol.Location{URI: s.uriOf(path), Range: symbol.SelectionRange},
				})
			}
		}
	}
	return found, nil
}

// Formatting replaces just the lines from the first that changes to the last, so that the cursor stays put.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	src := source.NewFile("", "", []byte(s.config.Unsaved[pathOf(params.TextDocument.URI)]))
	formatted, diags := format.Source(src)
	if len(diags) > 0 || string(formatted) == src.Text {
		return []protocol.TextEdit{}, nil
	}
	before, after := strings.SplitAfter(src.Text, "\n"), strings.SplitAfter(string(formatted), "\n")
	changed := diag.Span{File: src, End: source.Offset(len(src.Text))}
	for ; len(before) > 0 && len(after) > 0 && before[0] == after[0]; before, after = before[1:], after[1:] {
		changed.Start += source.Offset(len(before[0]))
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		changed.End -= source.Offset(len(before[len(before)-1]))
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return []protocol.TextEdit{{Range: rangeOf(changed), NewText: strings.Join(after, "")}}, nil
}
