package config

// Door says who may call over HTTP.
type Door struct{}

func (*Door) keys(*File) keys { return keys{} }
