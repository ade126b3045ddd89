package bind

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// expansionLimit stops macros that grow exponentially. It counts tokens, and is far above what large libraries need.
const expansionLimit = 20_000_000

// valistTag names the struct that stands for a va_list, which the parser would take for a pointer.
const valistTag = "__ww_valist"

const prelude = `
#define __builtin_va_list __builtin_va_list
typedef struct ` + valistTag + ` { void *words[%d / __SIZEOF_POINTER__]; } __builtin_va_list[1];
`

// A unit is a translation unit, parsed and indexed.
type unit struct {
	ast     *cc.AST
	headers *headerSet
	// macros holds those of the headers to bind, in source order.
	macros []*cc.Macro
	index
}

// parse reads the headers twice: once to learn the names of their macros, and again with a probe for each.
func parse(options Options) (*unit, error) {
	predefined, systemDirs, err := options.Compiler.Ask()
	if err != nil {
		return nil, err
	}
	if err := options.Compiler.CheckTarget(options.Target, predefined); err != nil {
		return nil, err
	}
	u := &unit{headers: newHeaderSet(options.IncludeDirs, systemDirs)}
	includes, err := u.headers.include(options.Headers)
	if err != nil {
		return nil, err
	}
	config, err := newConfig(options, predefined, u.headers)
	if err != nil {
		return nil, err
	}
	sources := []cc.Source{
		{Name: "<predefined>", Value: predefined + fmt.Sprintf(prelude, options.Target.ValistSize)},
		{Name: "<builtin>", Value: cc.Builtin},
		{Name: "<command line>", Value: defineLines(options.Defines) + includes},
	}
	if u.ast, err = translate(config, sources); err != nil {
		return nil, err
	}
	u.headers.findParts(filesWithContent(u.ast))
	u.index = newIndex(u.ast)
	u.macros = u.ownMacros()

	config.EvalAllMacros = true
	sources = append(sources, cc.Source{Name: "<probes>", Value: u.probes()})
	if u.ast, err = translate(config, sources); err != nil {
		return nil, err
	}
	u.index = newIndex(u.ast)
	return u, u.checkExpansions(config, sources)
}

// checkExpansions refuses headers whose macros ran into the limit, after which the parser silently evaluates no more.
func (u *unit) checkExpansions(config *cc.Config, sources []cc.Source) error {
	var uses strings.Builder
	isSuspect := false
	for _, macro := range u.macros {
		name := macro.Name.SrcStr()
		if probe := u.ast.Macros[textProbe+name]; probe != nil {
			_, isText := probe.Value().(cc.StringValue)
			isSuspect = isSuspect || !isText
			fmt.Fprintf(&uses, "%s %s%[1]s %[3]s%[1]s\n", name, valueProbe, textProbe)
		}
	}
	if !isSuspect {
		return nil
	}
	err := cc.Preprocess(config, append(sources, cc.Source{Name: "<uses>", Value: uses.String()}), io.Discard)
	if err != nil && strings.Contains(err.Error(), "limit") {
		return fmt.Errorf("expanding the macros of these headers takes more than the limit of %d steps", expansionLimit)
	}
	return nil
}

func newConfig(options Options, predefined string, headers *headerSet) (*cc.Config, error) {
	abi, err := cc.NewABI(options.Target.OS, options.Target.Arch)
	if err != nil {
		return nil, err
	}
	// The parser lacks these on some targets, and the compiler's own headers use them.
	abi.Types = maps.Clone(abi.Types)
	abi.Types[cc.Float16] = abi.Types[cc.Short]
	abi.Types[cc.BFloat16] = abi.Types[cc.Short]
	half := abi.Types[cc.Short]
	half.Size *= 2
	abi.Types[cc.ComplexFloat16] = half

	files := newReader(headers)
	config := &cc.Config{
		ABI:             abi,
		ABILayout:       true,
		Predefined:      predefined,
		FS:              files,
		PragmaHandler:   files.pragma,
		FSOnly:          true,
		IncludePaths:    slices.Concat([]string{""}, headers.dirs, []string{"/"}),
		SysIncludePaths: headers.dirs,
		Header:          true,
		ExpansionLimit:  expansionLimit,
	}
	return config, config.ApplyOptions()
}

func defineLines(defines []string) string {
	var lines strings.Builder
	for _, define := range defines {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		fmt.Fprintf(&lines, "#define %s %s\n", name, value)
	}
	return lines.String()
}

// translate makes an error of a panic too, since the parser meets any text at all.
func translate(config *cc.Config, sources []cc.Source) (ast *cc.AST, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case includeCycle:
			err = fmt.Errorf("%s includes itself without end: it needs an include guard", cause.path)
		default:
			err = fmt.Errorf("the C parser cannot read these headers: %v", cause)
		}
	}()
	if ast, err = cc.Translate(config, sources); err != nil {
		return nil, firstErrors(err)
	}
	return ast, nil
}

// firstErrors shortens the parser's report, and takes its own source positions out.
func firstErrors(err error) error {
	const most = 5
	lines := strings.Split(err.Error(), "\n")
	isAftermath := func(line string) bool { return strings.HasPrefix(line, "TODO") || strings.HasPrefix(line, "-:") }
	lines = append(lines[:1], slices.DeleteFunc(lines[1:], isAftermath)...)
	text := strings.Join(lines[:min(len(lines), most)], "\n")
	return errors.New(regexp.MustCompile(`(?m) \(\w+\.go:\d+:.*\)$`).ReplaceAllString(text, ""))
}

// filesWithContent returns the files that do more than include others and define empty macros.
func filesWithContent(ast *cc.AST) map[string]bool {
	files := map[string]bool{}
	for list := ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		files[list.ExternalDeclaration.Position().Filename] = true
	}
	for _, macro := range ast.Macros {
		if len(macro.ReplacementList()) > 0 {
			files[macro.Position().Filename] = true
		}
	}
	return files
}
