package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Location returns where the file is on this platform; a project's is relative to its root.
func (f File) Location() (string, error) { return f.In("") }

// In is [File.Location] for the project at root.
func (f File) In(root string) (string, error) {
	if runtime.GOOS == "windows" && f.Windows != "" {
		return locate(f.Windows, root)
	}
	return locate(f.Path, root)
}

// Config returns the file that a new entry belongs in: the first of the scope that exists, or else the preferred one.
// It reports false if the agent has none in that scope.
func (a Agent) Config(scope Scope, root string) (File, bool) {
	files := slices.DeleteFunc(slices.Clone(a.Files), func(file File) bool { return file.Scope != scope })
	if len(files) == 0 {
		return File{}, false
	}
	return files[max(0, slices.IndexFunc(files, func(file File) bool { return exists(file.In(root)) }))], true
}

// SkillsFolder returns where the agent prefers to find skills on this platform, or "" if it reads none from disk.
func (a Agent) SkillsFolder(scope Scope, root string) (string, error) {
	folders := a.ProjectSkills
	if scope == User {
		folders = a.UserSkills
	}
	if len(folders) == 0 {
		return "", nil
	}
	return locate(folders[0], root)
}

// Detect returns the agents that the project at root, or the user, already has.
func Detect(scope Scope, root string) []Agent {
	return slices.DeleteFunc(All(), func(agent Agent) bool {
		if file, ok := agent.Config(scope, root); ok && exists(file.In(root)) {
			return false
		}
		return !slices.ContainsFunc(agent.Signs, func(sign string) bool { return scopeOf(sign) == scope && exists(locate(sign, root)) })
	})
}

func scopeOf(path string) Scope {
	if strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "<app>/") {
		return User
	}
	return Project
}

// locate turns a path of the table into one of this platform.
func locate(path, root string) (string, error) {
	if scopeOf(path) == Project {
		return filepath.Join(root, path), nil
	}
	base, rest, _ := strings.Cut(path, "/")
	find := os.UserConfigDir
	if base == "~" {
		find = os.UserHomeDir
	}
	folder, err := find()
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return filepath.Join(folder, rest), nil
}

func exists(path string, err error) bool {
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}
