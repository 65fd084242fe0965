package data

import "strings"

// Nearest returns the candidate that is the fewest edits from a name, ignoring case.
func Nearest(name string, candidates []string) (best string) {
	const longest = 100 // runes that count, which bounds the time
	runesOf := func(text string) []rune {
		runes := []rune(strings.ToLower(text))
		return runes[:min(len(runes), longest)]
	}
	wanted, least := runesOf(name), 2*longest
	for _, candidate := range candidates {
		if edits := editDistance(wanted, runesOf(candidate)); edits < least {
			best, least = candidate, edits
		}
	}
	return best
}

// editDistance counts a replacement as a removal and an insertion, so that a name is
// nearer to a longer one that holds it than to another as short.
func editDistance(a, b []rune) int {
	common := make([]int, len(b)+1) // the longest subsequence shared with each prefix of b
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			next := max(common[j], common[j+1])
			if x == y {
				next = diagonal + 1
			}
			diagonal, common[j+1] = common[j+1], next
		}
	}
	return len(a) + len(b) - 2*common[len(b)]
}
