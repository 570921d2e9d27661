package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxQueryBytes is how much of a query is read.
const maxQueryBytes = 512

// A query is a request as it was understood.
type query struct {
	concepts []concept
	asks     action
	guessed  bool // no verb or question says what is asked
	personal bool
}

// A concept is one word of a query, and the ways in which a tool might put it.
type concept struct {
	weight   float32
	readings []reading
}

// A reading matches the tools that have all its terms.
type reading struct {
	terms     []term
	certainty float32
}

// A token is a word of a query.
type token struct {
	word, stem string
	stop       bool
	concept
}

func (x *Index) understand(text string) query {
	var q query
	var tokens []token
	for word := range words(wholeWords(text, maxQueryBytes)) {
		if word = fold(word); len(word) <= maxWord {
			personal := slices.Contains([]string{"my", "me", "mine", "myself"}, word)
			q.personal = q.personal || personal || word == "i" && len(tokens) > 1
			tokens = append(tokens, token{word: word, stem: stem(word), stop: personal || x.lexicon.stop[word], concept: concept{weight: 1}})
		}
	}
	alone := len(tokens) == 1
	for i := range tokens {
		if t := &tokens[i]; !t.stop || alone {
			x.readWord(t, i == len(tokens)-1 && !strings.HasSuffix(text, " "))
		}
	}
	x.readPhrases(tokens)
	q.asks, q.guessed = x.intent(tokens)
	for _, t := range tokens {
		repeated := slices.ContainsFunc(q.concepts, func(c concept) bool {
			return slices.EqualFunc(c.readings, t.readings, func(a, b reading) bool { return slices.Equal(a.terms, b.terms) })
		})
		if len(t.readings) > 0 && !repeated {
			q.concepts = append(q.concepts, t.concept)
		}
	}
	return q
}

// offer adds a reading to a token if the tools have the words of the phrase.
func (x *Index) offer(t *token, phrase string, certainty float32) {
	var terms []term
	for stem := range strings.FieldsSeq(phrase) {
		if found, ok := x.terms[stem]; ok {
			terms = append(terms, found)
		} else {
			return
		}
	}
	t.readings = append(t.readings, reading{terms, certainty})
}

func (x *Index) offerSynonyms(t *token, phrase string, certainty float32) {
	for _, s := range x.lexicon.synonyms[phrase] {
		if s.exact {
			x.offer(t, s.phrase, certainty)
		} else {
			x.offer(t, s.phrase, certainty*P.synonym)
		}
	}
}

// readWord finds what one word may mean. An unfinished word may be the start of another.
func (x *Index) readWord(t *token, unfinished bool) {
	x.offer(t, t.stem, 1)
	known := len(t.readings) > 0
	if first, size := utf8.DecodeRuneInString(t.word); kindOf(first) == unspaced {
		if size == len(t.word) {
			t.weight = 0.3 // a character says less than a pair
		}
		return
	} else if kindOf(first) == digit {
		t.weight = 0.3 // more often an argument's value than a tool's word
	}
	x.offerSynonyms(t, t.stem, 1)
	for cut := 2; cut <= len(t.word)-3; cut++ {
		if head := t.word[:cut]; cut > 2 || !known {
			x.offer(t, stem(head)+" "+stem(t.word[cut:]), P.split)
		}
	}
	switch {
	case unfinished && !known && (len(t.readings) == 0 || len(t.word) < 4):
		x.offerCompletions(t, t.word, 0.8)
	case len(t.stem) >= 3 || unfinished:
		x.offerCompletions(t, t.stem, P.prefix)
	}
	if !known && x.lexicon.synonyms[t.stem] == nil && x.lexicon.verbs[t.stem] == 0 {
		if meant := x.respell(t.word); meant != "" {
			t.stem = stem(meant)
			x.offer(t, t.stem, P.typo)
			x.offerSynonyms(t, t.stem, P.typo)
		}
	}
}

// offerCompletions reads a token as the commonest words that begin with prefix.
func (x *Index) offerCompletions(t *token, prefix string, certainty float32) {
	const most = 12
	var terms []term
	for word, found := range x.spellings {
		if strings.HasPrefix(word, prefix) && x.stems[found] != t.stem {
			terms = append(terms, found)
		}
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Or(cmp.Compare(x.rarity[a], x.rarity[b]), cmp.Compare(a, b)) })
	terms = slices.Compact(terms)
	for i := range min(most, len(terms)) {
		t.readings = append(t.readings, reading{terms[i : i+1], certainty})
	}
}

// respell returns the tools' word that word is most likely a slip for, or "".
func (x *Index) respell(word string) string {
	if len(word) < 4 {
		return ""
	}
	allowed := 1 + min(1, len(word)/9)
	best, least := "", allowed+1
	for other, t := range x.spellings {
		if other[0] != word[0] && len(word) < 7 || max(len(other)-len(word), len(word)-len(other)) > allowed {
			continue
		}
		slips := slipsBetween(word, other)
		if slips <= allowed && (best == "" || cmp.Or(slips-least, cmp.Compare(x.rarity[t], x.rarity[x.spellings[best]]), cmp.Compare(other, best)) < 0) {
			best, least = other, slips
		}
	}
	return best
}

// slipsBetween is the edit distance, but counts two letters in the wrong order as one slip.
func slipsBetween(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(a, b)
}

// readPhrases finds what neighbouring words mean together.
func (x *Index) readPhrases(tokens []token) {
	for i := range tokens {
		for _, span := range spansAt(tokens, i) {
			var stems []string
			var joined string
			var bearers []*token
			for _, t := range span {
				stems, joined = append(stems, t.stem), joined+t.word
				if !t.stop {
					bearers = append(bearers, t)
				}
			}
			if len(bearers) == 0 {
				bearers = span[:1]
			}
			for _, t := range bearers {
				x.offerSynonyms(t, strings.Join(stems, " "), 1)
				if len(joined) > 3 {
					x.offer(t, stem(joined), P.join)
				}
			}
		}
	}
}

// spansAt returns the phrases that may start at tokens[i]: two or three
// neighbours, or a verb and a particle that its object has parted from it ("turn it off").
func spansAt(tokens []token, i int) (spans [][]*token) {
	for j := i + 1; j < min(len(tokens), i+5); j++ {
		if j == i+1 || slices.Contains([]string{"up", "down", "out", "off", "back"}, tokens[j].word) {
			spans = append(spans, []*token{&tokens[i], &tokens[j]})
		}
		if j == i+2 {
			spans = append(spans, []*token{&tokens[i], &tokens[i+1], &tokens[j]})
		}
	}
	return spans
}

// intent tells what a query asks for, from its form and its first word of substance.
// That word counts for less if it is a verb that the kind of tool already accounts for.
func (x *Index) intent(tokens []token) (asks action, guessed bool) {
	first := slices.IndexFunc(tokens, func(t token) bool { return !t.stop })
	if first < 0 {
		return reads, true
	}
	if isQuestion(tokens) {
		return reads, false
	}
	verb := &tokens[first]
	asks = x.lexicon.verbs[verb.stem]
	for _, span := range spansAt(tokens, first) {
		asks = cmp.Or(x.lexicon.verbs[span[0].stem+" "+span[1].stem], asks)
	}
	opening := first == 0 || !slices.Contains([]string{"my", "the", "all", "a", "our"}, tokens[first-1].word)
	inflected := verb.word != verb.stem && (isPlural(verb.word) || strings.HasSuffix(verb.word, "ed"))
	hasObject := first+1 < len(tokens) && slices.Contains([]string{"a", "an", "the", "this", "that", "my", "our", "it", "someone", "all"}, tokens[first+1].word)
	switch {
	case !opening || inflected && !hasObject:
		return numberOf(tokens[first:]), true
	case asks == 0 && hasObject && strings.HasPrefix(verb.word, "un"):
		return deletes | performs, false
	case asks == 0 && hasObject:
		return writes &^ deletes, true
	case asks == 0:
		return numberOf(tokens[first:]), true
	case asks&performs == 0:
		verb.weight = P.verb
	default:
		verb.weight = P.otherVerb
	}
	if asks == reads {
		asks = numberOf(tokens[first+1:])
	}
	return asks, false
}

// isQuestion tells "which orders are late", which reads, from "how do I cancel an order", which does not.
func isQuestion(tokens []token) bool {
	switch tokens[0].word {
	case "how":
		return len(tokens) > 1 && !slices.Contains([]string{"do", "to", "can", "should", "would"}, tokens[1].word)
	case "what", "which", "who", "whose", "when", "where", "why", "is", "are", "was", "were", "has", "have", "does", "do", "did", "am":
		return true
	}
	return false
}

// numberOf tells whether a noun phrase is about many things, or may be about one.
func numberOf(tokens []token) action {
	tokens = tokens[max(0, slices.IndexFunc(tokens, func(t token) bool { return !t.stop })):]
	for _, t := range tokens {
		if t.stop {
			break
		}
		if isPlural(t.word) && t.stem != "detail" {
			return lists
		}
	}
	return reads
}
