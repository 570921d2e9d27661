// Package search finds the tools that answer a request in plain words, offline and with no model.
package search

import (
	"cmp"
	"slices"
	"sync"

	"github.com/skillet/skillet/skillspec"
)

// An Index searches a fixed list of tools. It is safe for concurrent use.
type Index struct {
	tools       []skillspec.Summary
	collections func() map[collection]*skillspec.Summary
}

// A Hit is a tool that matches a query.
type Hit struct {
	Tool  *skillspec.Summary
	Needs []Need
}

// New indexes tools. It keeps the slice, which must not change afterwards.
func New(tools []skillspec.Summary) *Index {
	return &Index{tools, sync.OnceValue(func() map[collection]*skillspec.Summary { return collections(tools) })}
}

// Search returns at most limit tools, the best first. An empty query gives the first tools.
func (x *Index) Search(query string, limit int) []Hit {
	wanted := map[string]bool{}
	for word := range words(query) {
		wanted[stem(fold(word))] = true
	}
	var hits []Hit
	score := map[*skillspec.Summary]int{}
	for i := range x.tools {
		tool := &x.tools[i]
		headline, _ := splitDescription(tool.Description)
		for word := range words(tool.Name + " " + headline) {
			if wanted[stem(fold(word))] {
				score[tool]++
			}
		}
		if score[tool] > 0 || len(wanted) == 0 {
			hits = append(hits, Hit{Tool: tool})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(score[b.Tool], score[a.Tool]) })
	hits = hits[:max(0, min(limit, len(hits)))]
	for i := range hits {
		hits[i].Needs = x.needs(hits[i].Tool)
	}
	return hits
}
