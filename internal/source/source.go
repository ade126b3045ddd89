// Package source holds the text of input files and turns byte offsets into
// the lines and columns that people read.
package source

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// MaxSize is the largest source file, in bytes.
const MaxSize = 1 << 30

// Offset is a byte offset into a File's Text.
type Offset uint32

// A File is one input file. It is immutable, so workers may share it.
type File struct {
	// Name is how outputs name the file: its path from its module's root.
	Name string
	// Path is how diagnostics name the file: a path that the user can open.
	Path string
	// Text has no byte-order mark, and LF for every CRLF.
	Text string
	// Embedded has the files that its @embeds name, by the path as written.
	Embedded map[string]*Embedded

	// lineStarts is found when first needed: a build reads many files that it does not parse.
	lineStarts func() []Offset
	origins    []origin
}

// An Embedded is the contents of a file that an @embed names, or why it cannot have them.
type Embedded struct {
	Data    []byte
	Problem string
}

// Equal reports whether two readings found the same.
func (e *Embedded) Equal(other *Embedded) bool {
	if e == nil || other == nil {
		return e == other
	}
	return e.Problem == other.Problem && bytes.Equal(e.Data, other.Data)
}

// An origin says that the line of Text at index is line number line of the
// file that the text was excerpted from.
type origin struct{ index, line int }

// NewFile returns the file with the given contents, at most MaxSize bytes.
func NewFile(name, path string, data []byte) *File { return FromSaved(name, path, string(data)) }

// FromSaved is NewFile for a string, which it copies only to change.
func FromSaved(name, path, saved string) *File {
	return FromText(name, path, strings.ReplaceAll(strings.TrimPrefix(saved, "\ufeff"), "\r\n", "\n"))
}

// FromText is like NewFile for text that has come from a File, and so must not
// lose a byte-order mark or a CR again.
func FromText(name, path, text string) *File {
	lineStarts := sync.OnceValue(func() []Offset { return findLines(text) })
	return &File{Name: name, Path: path, Text: text, lineStarts: lineStarts}
}

func findLines(text string) []Offset {
	starts := make([]Offset, 1, strings.Count(text, "\n")+1)
	for at := 0; ; {
		n := strings.IndexByte(text[at:], '\n')
		if n < 0 {
			return starts
		}
		at += n + 1
		starts = append(starts, Offset(at))
	}
}

// An Anchor ties the line that starts at Offset to its number in the original.
type Anchor struct {
	Offset Offset
	Line   int
}

// Anchored returns f as a file made of pieces of another, whose positions are
// reported as the original's. The anchors are in increasing order.
func (f *File) Anchored(anchors []Anchor) *File {
	excerpt := *f
	excerpt.origins = make([]origin, len(anchors))
	for i, a := range anchors {
		excerpt.origins[i] = origin{f.lineIndex(a.Offset), a.Line}
	}
	return &excerpt
}

// A Position is a place in a file. Lines and columns count from 1, and
// columns count characters.
type Position struct {
	Path         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Column) }

// Position returns where the offset is.
func (f *File) Position(at Offset) Position {
	c := f.Cursor()
	return Position{f.Path, c.Line(at), c.Column(at)}
}

// LineAt returns the text of the line that holds the offset, without its
// newline, and where that line starts.
func (f *File) LineAt(at Offset) (text string, start Offset) {
	start = f.lineStarts()[f.lineIndex(at)]
	text, _, _ = strings.Cut(f.Text[start:], "\n")
	return text, start
}

func (f *File) lineIndex(at Offset) int {
	i, exact := slices.BinarySearch(f.lineStarts(), at)
	if exact {
		return i
	}
	return i - 1
}

func (f *File) lineNumber(index int) int {
	i, exact := slices.BinarySearchFunc(f.origins, index, func(o origin, index int) int { return o.index - index })
	if !exact {
		i--
	}
	if i < 0 {
		return index + 1
	}
	return f.origins[i].line + index - f.origins[i].index
}

// A Cursor answers a run of nearby position queries, each in time proportional
// to its distance from the last, so that one very long line stays linear.
type Cursor struct {
	file        *File
	start, end  Offset // of the current line
	index, line int
	at          Offset // the last column query
	column      int
}

// Cursor returns a new cursor over the file.
func (f *File) Cursor() Cursor { return Cursor{file: f} }

// Line returns the number of the line that holds the offset.
func (c *Cursor) Line(at Offset) int {
	if at < c.start || at >= c.end {
		f := c.file
		starts := f.lineStarts()
		i := c.findLine(starts, at)
		c.start, c.end = starts[i], Offset(len(f.Text)+1)
		if i+1 < len(starts) {
			c.end = starts[i+1]
		}
		c.index, c.line, c.at, c.column = i, f.lineNumber(i), c.start, 1
	}
	return c.line
}

// findLine returns the index of the line that holds the offset, which is most often just ahead.
func (c *Cursor) findLine(starts []Offset, at Offset) int {
	const near = 8
	i := c.index
	if at < starts[i] || i+near >= len(starts) || at >= starts[i+near] {
		return c.file.lineIndex(at)
	}
	for at >= starts[i+1] {
		i++
	}
	return i
}

// Column returns the column of the offset.
func (c *Cursor) Column(at Offset) int {
	c.Line(at)
	if at >= c.at {
		c.column += utf8.RuneCountInString(c.file.Text[c.at:at])
	} else {
		c.column -= utf8.RuneCountInString(c.file.Text[at:c.at])
	}
	c.at = at
	return c.column
}
