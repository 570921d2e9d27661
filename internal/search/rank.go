package search

import (
	"cmp"
	"slices"
)

// A candidate is a tool that matches some of a query.
type candidate struct {
	tool  int
	score float32
}

// rank returns the tools that match a query, the best first.
func (x *Index) rank(q query) []candidate {
	scores := make([]float32, len(x.tools))
	best := make([]float32, len(x.tools))
	asked := make([]float32, len(x.stems)) // how surely the query holds each term
	for _, c := range q.concepts {
		clear(best)
		// Another word for a thing cannot tell more than the word that was used.
		ceiling := x.rarityOf(0)
		for i, r := range c.readings {
			postings := x.match(r.terms)
			rarity := min(ceiling, x.rarityOf(len(postings)))
			if i == 0 && r.certainty == 1 {
				ceiling = rarity * P.ceiling
			}
			for _, p := range postings {
				best[p.tool] = max(best[p.tool], r.certainty*rarity*p.strength)
			}
			for _, t := range r.terms {
				asked[t] = max(asked[t], r.certainty)
			}
		}
		for tool, score := range best {
			scores[tool] += c.weight * score
		}
	}
	var candidates []candidate
	for tool, score := range scores {
		if score > 0 {
			candidates = append(candidates, candidate{tool, score * x.aptness(tool, q, asked)})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.tool-b.tool) })
	return candidates
}

// match returns the tools that have all the terms, each as strongly as its weakest.
func (x *Index) match(terms []term) []posting {
	postings := x.postings[terms[0]]
	for _, t := range terms[1:] {
		var both []posting
		others := x.postings[t]
		for _, p := range postings {
			for len(others) > 0 && others[0].tool < p.tool {
				others = others[1:]
			}
			if len(others) > 0 && others[0].tool == p.tool {
				both = append(both, posting{p.tool, min(p.strength, others[0].strength)})
			}
		}
		postings = both
	}
	return postings
}

// A coverage is how much of a field's meaning a query accounts for.
type coverage struct{ asked, total float32 }

func (c coverage) share() float32 { return c.asked / max(c.total, 0.01) }

// aptness scales a tool's score by what its matching words cannot show:
// whether it does what was asked, and how much it is about that was not.
func (x *Index) aptness(tool int, q query, asked []float32) float32 {
	p := &x.profiles[tool]
	var covered [inName]coverage
	for _, o := range p.terms[:p.title] {
		for f := range inName {
			if o.in(f) {
				covered[f].total += x.rarity[o.term]
				covered[f].asked += x.rarity[o.term] * asked[o.term]
			}
		}
	}
	detour := (covered[inPath].total - covered[inPath].asked) / x.rarityOf(1)
	aptness := (1 + P.subject*covered[inSubject].share()) * (1 + P.headline*covered[inHeadline].share()) / (1 + P.detour*detour)
	if fit := fit(q.asks, p.does); q.guessed {
		aptness *= 1 - P.guess*(1-fit)
	} else {
		aptness *= fit
	}
	if q.personal && p.personal {
		aptness *= P.personal
	}
	if x.tools[tool].Deprecated {
		aptness *= 0.7
	}
	return aptness
}
