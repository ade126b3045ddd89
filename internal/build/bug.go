package build

import (
	"strings"

	"ww/internal/compile"
)

// DescribeBug returns a few lines about a fault in the toolchain: what it was
// compiling, and the innermost of its own functions that were running.
func DescribeBug(bug *compile.Bug) string {
	const shownFrames = 4
	text := "ww: " + strings.TrimSpace(bug.Error()) + "\n"
	// The frames above the last call of panic are those of the handlers.
	stack := string(bug.Stack)
	lines := strings.Split(stack[max(strings.LastIndex(stack, "\npanic("), 0):], "\n")
	for i, shown := 0, 0; i+1 < len(lines) && shown < shownFrames; i++ {
		if function, ok := strings.CutPrefix(lines[i], "ww/internal/"); ok {
			place, _, _ := strings.Cut(lines[i+1][strings.LastIndexByte(lines[i+1], '/')+1:], " ")
			text += "  in " + function[:max(strings.LastIndexByte(function, '('), 0)] + " (" + place + ")\n"
			shown++
		}
	}
	return text
}
