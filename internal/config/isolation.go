package config

// Isolation confines a server that is started as a command.
type Isolation struct{}

func (*Isolation) keys(*File) keys { return keys{} }
