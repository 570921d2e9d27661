package skillspec

// About is what a source of tools says of itself. Any of it may be empty.
type About struct {
	Name, Title, Version, Description string

	// Instructions tell a model how to use the tools together.
	Instructions string
}

// AboutOf asks the first toolset, among tools and those it wraps, that has a method About() About.
func AboutOf(tools Toolset) About {
	if described, ok := As[interface{ About() About }](tools); ok {
		return described.About()
	}
	return About{}
}
