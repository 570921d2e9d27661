package drift

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/schema"
)

// A comparison finds the changes of one pair, and the pairs below it.
type comparison struct {
	graph *graph
	pair  *pair
	seen  map[any]bool // The branches of a union repeat what stands beside it.
}

func (c *comparison) note(step string, k kind, format string, args ...any) {
	if local := (localChange{step, change{k, fmt.Sprintf(format, args...)}}); !c.seen[local] {
		c.seen[local], c.pair.changes = true, append(c.pair.changes, local)
	}
}

func (c *comparison) descend(step string, old, now []jsontree.Node) {
	below := c.graph.pair(c.pair.old.library.term(old...), c.pair.now.library.term(now...))
	if e := (edge{step, below}); below != nil && !c.seen[e] {
		c.seen[e], c.pair.edges, below.parents = true, append(c.pair.edges, e), append(below.parents, c.pair)
	}
}

func (c *comparison) run() {
	old, now := c.pair.old.shapes(), c.pair.now.shapes()
	lost := cover(old, now, c.compareShapes)
	if len(now) == 0 && len(old) > 0 {
		c.note("", argumentNarrowed, "is no longer accepted")
	} else if len(lost) > 0 {
		c.note("", argumentNarrowed, "no longer accepts %s", listed(lost))
	}
	if gained := cover(now, old, func(_, _ *shape, _ schema.Types) {}); len(gained) > 0 {
		c.note("", argumentWidened, "now also accepts %s", listed(gained))
	}
}

// cover finds, for each type of each shape, the counterpart that takes those values. It names the values that have none.
func cover(shapes, others []*shape, matched func(s, counterpart *shape, types schema.Types)) (uncovered []string) {
	byBranch, byValue := map[string]*shape{}, map[string]*shape{}
	var open []*shape
	for _, other := range others {
		byBranch[other.branch] = other
		for text := range other.values {
			byValue[text] = cmp.Or(byValue[text], other)
		}
		if other.values == nil {
			open = append(open, other)
		}
	}
	var missing, partly schema.Types
	for _, s := range shapes {
		twin := byBranch[s.branch]
		met := map[*shape]schema.Types{}
		var order []*shape
		meet := func(counterpart *shape, types schema.Types) {
			if met[counterpart] == 0 {
				order = append(order, counterpart)
			}
			met[counterpart] |= types
		}
		for _, text := range slices.Sorted(maps.Keys(s.values)) {
			value := s.values[text]
			if twin != nil && twin.values[text].Exists() {
				meet(twin, typeOf(value))
			} else if byValue[text] != nil {
				meet(byValue[text], typeOf(value))
			} else if i := slices.IndexFunc(open, func(other *shape) bool { return other.admits(value) }); i >= 0 {
				meet(open[i], typeOf(value))
			} else {
				uncovered = append(uncovered, value.Compact())
			}
		}
		for t := schema.TypeObject; t <= schema.TypeNull && s.values == nil; t <<= 1 {
			switch {
			case s.types&t == 0:
			case twin != nil && twin.values == nil && twin.types&t != 0:
				meet(twin, t)
			case t == schema.TypeNull && byValue["null"] != nil, t == schema.TypeBoolean && byValue["true"] != nil && byValue["false"] != nil:
			case !slices.ContainsFunc(open, func(other *shape) bool { return other.types&t != 0 }):
				missing |= t
				if i := slices.IndexFunc(others, func(other *shape) bool { return other.types&t != 0 }); i >= 0 {
					partly |= t
					meet(others[i], t)
				}
			default:
				if nearest, unlike := s.nearest(open, t); unlike && len(shapes) > 1 {
					uncovered = append(uncovered, s.label())
				} else {
					meet(nearest, t)
				}
			}
		}
		if len(order) == 0 && len(shapes) == 1 && len(others) == 1 { // Their descriptions can still be compared.
			meet(others[0], 0)
		}
		for _, counterpart := range order {
			matched(s, counterpart, met[counterpart])
		}
	}
	return append(typeWords(missing, partly, slices.Sorted(maps.Keys(byValue))), uncovered...)
}

// typeWords names types. Of those that are partly covered, only the given values are.
func typeWords(types, partly schema.Types, values []string) (words []string) {
	whole := types &^ partly
	for i, word := range []string{"an object", "an array", "a string", "an integer", "a fraction", "a boolean", "null"} {
		switch t := schema.Types(1 << i); {
		case whole&t == 0, t == schema.TypeInteger && whole&schema.TypeNumber != 0:
		case t == schema.TypeNumber && whole&schema.TypeInteger != 0:
			words = append(words, "a number")
		default:
			words = append(words, word)
		}
	}
	if partly != 0 {
		words = append(words, "values other than "+listed(values))
	}
	return words
}

// nearest picks the likeliest counterpart of a type. It is unlike if it has none of the properties, or another tag.
func (s *shape) nearest(others []*shape, t schema.Types) (best *shape, unlike bool) {
	const otherTag = 1 << 20
	least := math.MaxInt
	for _, other := range others {
		if other.types&t == 0 {
			continue
		}
		trial := comparison{pair: &pair{}, seen: map[any]bool{}}
		trial.compareLimits(s, other, t)
		distance, shared := 0, 0
		for _, local := range trial.pair.changes {
			if local.kind == argumentNarrowed {
				distance += 4
			}
		}
		if s.description != other.description {
			distance++
		}
		if t == schema.TypeArray && rawOf(s.all("items")) != rawOf(other.all("items")) {
			distance += 2 + 4*s.itemsApart(other)
		}
		for name := range other.required {
			if !s.required[name] {
				distance += 4
			}
		}
		for name, own := range s.properties {
			theirs := other.properties[name]
			if theirs == nil {
				distance += 4
				continue
			}
			if shared++; rawOf(own) != rawOf(theirs) {
				distance++
				if tag := s.library.term(own...).tag(); tag != "" && !slices.Contains([]string{"", tag}, other.library.term(theirs...).tag()) {
					distance += otherTag
				}
			}
		}
		if distance += len(other.names) - shared; distance < least {
			best, least, unlike = other, distance, distance >= otherTag || shared == 0 && len(s.names) > 0 && len(other.names) > 0
		}
	}
	return best, unlike
}

// itemsApart counts the types and the properties that the items of s have, and those of other lack.
func (s *shape) itemsApart(other *shape) (count int) {
	theirs := other.library.term(other.all("items")...).shapes()
	for _, own := range s.library.term(s.all("items")...).shapes() {
		if !slices.ContainsFunc(theirs, func(item *shape) bool { return own.types&^item.types == 0 }) {
			count++
		}
		for _, name := range own.names {
			if !slices.ContainsFunc(theirs, func(item *shape) bool { return item.properties[name] != nil }) {
				count++
			}
		}
	}
	return count
}

func rawOf(nodes []jsontree.Node) (text string) {
	for _, node := range nodes {
		text += node.Raw()
	}
	return text
}

// tag returns the only value of a term, by which the branches of a union are told apart, or "".
func (t *term) tag() string {
	if shapes := t.shapes(); len(shapes) == 1 && len(shapes[0].values) == 1 {
		return slices.Collect(maps.Keys(shapes[0].values))[0]
	}
	return ""
}

// label names a branch of a union that is an object.
func (s *shape) label() string {
	for _, name := range s.names {
		if tag := s.library.term(s.properties[name]...).tag(); tag != "" {
			return fmt.Sprintf("an object whose %s is %s", name, tag)
		}
	}
	return "an object with " + listed(s.names)
}

// compareShapes compares what two shapes say of values of the given types.
func (c *comparison) compareShapes(old, now *shape, types schema.Types) {
	if edit := reworded(old.description, now.description); edit != "" {
		c.note("", descriptionChanged, "has a changed description: %s", edit)
	}
	if title := now.literal("title").Text(); title != "" { // Many servers drop the titles that their generators write.
		if edit := reworded(old.literal("title").Text(), title); edit != "" {
			c.note("", descriptionChanged, "has a changed title: %s", edit)
		}
	}
	for _, keyword := range []string{"default", "format"} {
		if was, is := old.literal(keyword), now.literal(keyword); canonical(was) != canonical(is) && (keyword == "default" || types&^schema.TypeNull != 0) {
			c.note("", argumentChanged, "has a changed %s: %s, which was %s", keyword, shown(is), shown(was))
		}
	}
	if old.values != nil {
		if refused := old.refusedBy(now, types); len(refused) > 0 {
			c.note("", argumentNarrowed, "no longer accepts %s", listed(refused))
		}
	} else if now.values == nil {
		c.compareLimits(old, now, types)
	}
	if types&schema.TypeObject != 0 {
		c.compareObjects(old, now)
	}
	if types&schema.TypeArray != 0 {
		c.compareArrays(old, now)
	}
	for _, keyword := range []string{"then", "else"} {
		if was, is := old.all(keyword), now.all(keyword); was != nil && is != nil {
			c.descend("", was, is)
		}
	}
}

func shown(value jsontree.Node) string {
	if !value.Exists() {
		return "none"
	}
	return spelled(value.Compact())
}

func (c *comparison) compareObjects(old, now *shape) {
	for _, name := range old.names {
		if now.properties[name] == nil {
			c.note("."+name, argumentRemoved, "was removed; keep accepting it until callers have moved")
		} else {
			c.descend("."+name, old.properties[name], now.properties[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.required)) {
		if !old.required[name] && old.properties[name] == nil && now.properties[name] != nil {
			c.note("."+name, argumentRequired, "is new and required; make it optional")
		} else if !old.required[name] {
			c.note("."+name, argumentRequired, "is now required; keep it optional")
		}
	}
	for _, name := range now.names {
		if old.properties[name] == nil && !now.required[name] {
			c.note("."+name, argumentAdded, "is new%s", described(now.properties[name][0].Get("description").Text()))
		} else if old.required[name] && !now.required[name] {
			c.note("."+name, argumentWidened, "is no longer required")
		}
	}
	for _, keyword := range []string{"additionalProperties", "unevaluatedProperties"} {
		// An object that lists its properties and is silent about others never offered them.
		if was, is := old.all(keyword), now.all(keyword); was != nil || old.properties == nil {
			c.descend(".*", was, is)
		}
	}
	c.descend(".<name>", old.all("propertyNames"), now.all("propertyNames"))
	was, is := old.literal("patternProperties"), now.literal("patternProperties")
	for pattern, property := range was.Members() {
		if later := is.Get(pattern); later.Exists() {
			c.descend("./"+pattern+"/", []jsontree.Node{property}, []jsontree.Node{later})
		} else {
			c.descend("./"+pattern+"/", []jsontree.Node{property}, now.all("additionalProperties"))
		}
	}
}

func (c *comparison) compareArrays(old, now *shape) {
	item := func(s *shape, i int) []jsontree.Node {
		if placed := s.literal("prefixItems").At(i); placed.Exists() {
			return []jsontree.Node{placed}
		}
		return s.all("items")
	}
	for i := range max(old.literal("prefixItems").Len(), now.literal("prefixItems").Len()) {
		c.descend(fmt.Sprintf("[%d]", i), item(old, i), item(now, i))
	}
	c.descend("[]", old.all("items"), now.all("items"))
}
