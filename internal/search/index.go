package search

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/skillet/skillet/skillspec"
)

// A field is a part of a tool's summary.
type field uint8

const (
	inSubject field = iota // the last fixed segment of the path, or without a path the name
	inPath                 // the path's other fixed segments
	inHeadline
	inName
	inTags
	inArguments
	inValues
	inDescription
	fieldCount
)

// A term numbers a stem.
type term int32

// An occurrence says that a tool has a term.
type occurrence struct {
	term   term
	fields uint8 // a bit for each field
}

func (o occurrence) in(f field) bool { return o.fields&(1<<f) != 0 }

// A profile is a tool as ranking sees it.
type profile struct {
	terms    []occurrence
	length   [fieldCount]uint16
	title    uint16 // how many of terms come from the subject, path and headline, which are read first
	does     action
	personal bool // it is about the caller
}

// A posting says how strongly a term marks a tool, from 0 to 1.
type posting struct {
	tool     int32
	strength float32
}

// A vocabulary numbers stems.
type vocabulary struct {
	terms map[string]term
	stems []string
}

func (v *vocabulary) add(stem string) term {
	t, ok := v.terms[stem]
	if !ok {
		t = term(len(v.stems))
		v.terms[stem], v.stems = t, append(v.stems, stem)
	}
	return t
}

// A reader makes the profiles of a share of the tools. Its terms are its own until [Index.adopt].
type reader struct {
	vocabulary
	lexicon  *lexicon
	profiles []profile

	written map[string]term   // each word as written; none for one that is not searched for
	labels  map[string][]term // arguments, values, tags and path segments, which tools mostly share
	verbs   []action          // by term
	place   []int             // by term: where in found it was last put

	found   []occurrence // in the current tool
	current *profile
}

const none term = -1

func (r *reader) termOf(word string) term {
	t, ok := r.written[word]
	if ok {
		return t
	}
	t = none
	if folded := fold(word); len(folded) <= maxWord && !r.lexicon.stop[folded] {
		if t = r.add(stem(folded)); int(t) == len(r.place) {
			r.place, r.verbs = append(r.place, 0), append(r.verbs, r.lexicon.verbs[r.stems[t]])
		}
	}
	r.written[word] = t
	return t
}

func (r *reader) note(f field, t term) {
	if r.current.length[f] < math.MaxUint16 {
		r.current.length[f]++
	}
	if i := r.place[t]; i < len(r.found) && r.found[i].term == t {
		r.found[i].fields |= 1 << f
		return
	}
	r.place[t] = len(r.found)
	r.found = append(r.found, occurrence{t, 1 << f})
}

// readText notes the words of text, and returns what a verb among its first few says.
func (r *reader) readText(f field, text string, few uint16) (verb action) {
	for word := range words(text) {
		if t := r.termOf(word); t != none {
			if verb == 0 && r.current.length[f] < few {
				verb = r.verbs[t]
			}
			r.note(f, t)
		}
	}
	return verb
}

func (r *reader) readLabels(f field, labels ...string) {
	for _, label := range labels {
		terms, ok := r.labels[label]
		if !ok {
			for word := range words(label) {
				if t := r.termOf(word); t != none {
					terms = append(terms, t)
				}
			}
			r.labels[label] = terms
		}
		for _, t := range terms {
			r.note(f, t)
		}
	}
}

func (r *reader) readPath(path string) {
	f := inSubject
	for path = strings.TrimSuffix(path, ".json"); path != ""; {
		slash := strings.LastIndexByte(path, '/')
		segment := path[slash+1:]
		path = path[:max(0, slash)]
		segment, _, _ = strings.Cut(segment, "(")
		if segment == "" || segment[0] == '{' && segment[len(segment)-1] == '}' {
			continue
		}
		r.readLabels(f, segment)
		if segment[0] != '$' { // OData's $ref and $value are aspects of the segment before them
			f = inPath
		}
		r.current.personal = r.current.personal || segment == "me" || segment == "my" || segment == "self"
	}
}

func (r *reader) read(tool *skillspec.Summary, p *profile) {
	r.current, r.found = p, r.found[:0]
	source, name := splitName(tool.Name)
	headline, rest := splitDescription(tool.Description)
	if tool.Path == "" {
		r.readText(inSubject, name, 0)
	}
	r.readPath(tool.Path)
	var verb action
	for text := range prose(headline) {
		verb |= r.readText(inHeadline, text, 1)
	}
	p.title = uint16(min(len(r.found), math.MaxUint16))
	if named := r.readText(inName, name, math.MaxUint16); verb == 0 && !strings.HasPrefix(name, "Post") || tool.Method == "" && named != 0 {
		verb = named
	}
	r.readLabels(inTags, source)
	r.readLabels(inTags, tool.Tags...)
	r.readLabels(inArguments, tool.Arguments...)
	r.readLabels(inValues, tool.Values...)
	for text := range prose(rest) {
		r.readText(inDescription, text, 0)
	}
	p.terms, p.does = slices.Clone(r.found), actionOf(tool, verb)
	for _, caller := range []string{"uthenticated user", "urrent user", "urrent User", " your ", " my "} {
		p.personal = p.personal || strings.Contains(headline, caller)
	}
}

// build reads the tools on every core, and inverts what was read.
func (x *Index) build() {
	const leastShare = 256
	share := max(leastShare, len(x.tools)/runtime.GOMAXPROCS(0)+1)
	var readers []*reader
	var reading sync.WaitGroup
	for start := 0; start < len(x.tools); start += share {
		r := &reader{
			vocabulary: vocabulary{terms: map[string]term{}},
			lexicon:    x.lexicon,
			profiles:   x.profiles[start:min(start+share, len(x.tools))],
			written:    map[string]term{},
			labels:     map[string][]term{},
		}
		readers = append(readers, r)
		reading.Go(func() {
			for i := range r.profiles {
				r.read(&x.tools[start+i], &r.profiles[i])
			}
		})
	}
	reading.Wait()
	for _, r := range readers {
		x.adopt(r)
	}
	x.invert()
}

// adopt renumbers a reader's terms as the index's.
func (x *Index) adopt(r *reader) {
	renumbered := make([]term, len(r.stems))
	for t, stem := range r.stems {
		renumbered[t] = x.add(stem)
	}
	for _, p := range r.profiles {
		for i, o := range p.terms {
			p.terms[i].term = renumbered[o.term]
		}
	}
	for word, t := range r.written {
		if t != none {
			x.spellings[fold(word)] = renumbered[t]
		}
	}
}

// invert lists the tools of each term, with the part of BM25F that does not depend on the query.
func (x *Index) invert() {
	weights := [fieldCount]float32{
		inSubject: P.wSubject, inPath: P.wPath, inHeadline: P.wHeadline, inName: P.wName,
		inTags: P.wTags, inArguments: P.wArguments, inValues: P.wValues, inDescription: P.wDescription,
	}
	var total, having [fieldCount]float32
	counts := make([]int, len(x.stems))
	for _, p := range x.profiles {
		for f, length := range p.length {
			total[f] += float32(length)
			having[f] += float32(min(length, 1))
		}
		for _, o := range p.terms {
			counts[o.term]++
		}
	}
	x.postings, x.rarity = make([][]posting, len(counts)), make([]float32, len(counts))
	for t, count := range counts {
		x.postings[t], x.rarity[t] = make([]posting, 0, count), x.rarityOf(count)
	}
	for i, p := range x.profiles {
		var scaled [fieldCount]float32
		for f, length := range p.length {
			if length > 0 {
				scaled[f] = weights[f] / (1 - P.b + P.b*float32(length)*having[f]/total[f])
			}
		}
		for _, o := range p.terms {
			var frequency float32
			for f := range fieldCount {
				if o.in(f) {
					frequency += scaled[f]
				}
			}
			x.postings[o.term] = append(x.postings[o.term], posting{int32(i), frequency / (frequency + P.k)})
		}
	}
}

// rarityOf is BM25's inverse document frequency, with a floor:
// what most of an API is about still counts when a query names it.
func (x *Index) rarityOf(tools int) float32 {
	return P.floor + float32(math.Log(1+(float64(len(x.tools)-tools)+0.5)/(float64(tools)+0.5)))
}
