package config

// Supervision says how a source is kept in health and within limits.
type Supervision struct{}

func (*Supervision) keys(*File) keys { return keys{} }
