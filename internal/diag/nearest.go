package diag

import "strings"

// Nearest returns the candidate that name most plausibly misspells, or "".
// Ties go to the first in byte order, so the answer never depends on map order.
func Nearest(name string, candidates []string) string {
	best, bestDistance := "", (len(name)+1)/3+1
	for _, c := range candidates {
		if c == name || max(len(c)-len(name), len(name)-len(c)) > bestDistance {
			continue
		}
		d := distance(strings.ToLower(name), strings.ToLower(c))
		if d < bestDistance || d == bestDistance && c < best {
			best, bestDistance = c, d
		}
	}
	return best
}

// longestCompared bounds the quadratic cost of comparing two names.
const longestCompared = 64

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	if len(a) > longestCompared || len(b) > longestCompared {
		return len(a) + len(b)
	}
	var before, previous, row [longestCompared + 1]int
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		before, previous, row[0] = previous, row, i
		for j := 1; j <= len(b); j++ {
			replaced := previous[j-1]
			if a[i-1] != b[j-1] {
				replaced++
			}
			row[j] = min(replaced, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
