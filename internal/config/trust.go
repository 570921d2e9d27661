package config

// Trust says how far a source is believed.
type Trust struct{}

func (*Trust) keys(*File) keys { return keys{} }
