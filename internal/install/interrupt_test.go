package install

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillet/skillet/internal/agents"
	"github.com/skillet/skillet/mcp2skill"
	"github.com/skillet/skillet/skillspec"
)

// A command plans what one run of the program would.
type command func(*Plan) error

// exporting gives the skill s to Claude Code, whose config has an entry of that name, and to Codex, which has no config.
func exporting(version, transport string, asSkill bool) command {
	skill := &Skill{
		Name: "s", Source: skillspec.Source{Transport: transport, Command: version},
		Files: []mcp2skill.File{{Path: "SKILL.md", Data: []byte(version)}, {Path: "references/" + version + ".md", Data: []byte(version)}},
	}
	return func(p *Plan) error {
		for _, id := range []string{"claude-code", "codex"} {
			if err := p.Install(skill, agents.Project, Target{agent(id), asSkill, true}); err != nil {
				return err
			}
		}
		return nil
	}
}

func agent(id string) agents.Agent {
	return agents.All()[slices.IndexFunc(agents.All(), func(a agents.Agent) bool { return a.ID == id })]
}

func removing(p *Plan) error { return p.Remove("s", agents.Project) }

// run does at most so many of a command's actions, and reports whether those were all.
func run(t *testing.T, c command, force bool, most int) bool {
	t.Helper()
	plan, err := Begin(t.Context(), Options{Force: force})
	must(t, err)
	defer plan.Close()
	if must(t, c(plan)); len(plan.Conflicts) > 0 {
		t.Fatal(plan.Conflicts)
	}
	actions := plan.actions()
	for _, action := range actions[:min(most, len(actions))] {
		must(t, action())
	}
	return most >= len(actions)
}

// snapshot returns the files below the working folder, and its folders with a final slash.
func snapshot(t *testing.T) tree {
	t.Helper()
	all := tree{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			all[name+"/"] = nil
		} else if err == nil {
			all[name], err = os.ReadFile(name)
		}
		return err
	}))
	return all
}

func (t tree) filesOf(path string) string {
	part := maps.Clone(t)
	maps.DeleteFunc(part, func(name string, _ []byte) bool {
		return !strings.HasPrefix(name, path) || strings.HasSuffix(name, "/")
	})
	return part.listing()
}

func TestARunThatIsCutShortIsFinishedByTheNext(t *testing.T) {
	const all = 1 << 20
	for name, test := range map[string]struct{ earlier, cut command }{
		"first export":  {nil, exporting("one", skillspec.Stdio, true)},
		"second export": {exporting("one", skillspec.OpenAPI, false), exporting("two", skillspec.Stdio, true)},
		"removal":       {exporting("one", skillspec.OpenAPI, true), removing},
	} {
		t.Run(name, func(t *testing.T) {
			var original tree
			start := func() {
				inProject(t)
				must(t, os.WriteFile(".mcp.json", []byte(`{"mcpServers": { "s": {"command": "theirs"} }}`), 0o600))
				if original = snapshot(t); test.earlier != nil {
					run(t, test.earlier, true, all)
				}
			}
			start()
			before := snapshot(t)
			run(t, test.cut, true, all)
			after := snapshot(t)
			var last tree
			for most, done := 0, false; !done; most++ {
				start()
				done = run(t, test.cut, true, most)
				now := snapshot(t)
				if maps.EqualFunc(now, last, bytes.Equal) {
					continue
				}
				last = now
				for _, path := range []string{".mcp.json", ".codex/config.toml", ".claude/skills/s/", ".agents/skills/s/", ".skillet/servers/s/"} {
					if got := now.filesOf(path); got != before.filesOf(path) && got != after.filesOf(path) {
						t.Errorf("after %d actions, %s is neither old nor new:\n%s", most, path, got)
					}
				}
				if run(t, test.cut, test.earlier == nil, all); snapshot(t).listing() != after.listing() {
					t.Fatalf("after %d actions and another run:\n%swant\n%s", most, snapshot(t).listing(), after.listing())
				}
				if run(t, removing, false, all); snapshot(t).listing() != original.listing() {
					t.Fatalf("after %d actions, another run and a removal:\n%s", most, snapshot(t).listing())
				}
			}
		})
	}
}

func TestACopyStaysForTheAgentThatComesToNeedIt(t *testing.T) {
	inProject(t)
	skill := &Skill{Name: "s", Source: skillspec.Source{Transport: skillspec.OpenAPI}, Files: []mcp2skill.File{{Path: "SKILL.md", Data: []byte("new")}}}
	plan, err := Begin(t.Context(), Options{})
	must(t, err)
	defer plan.Close()
	must(t, plan.Install(skill, agents.Project, Target{agent("claude-code"), true, true}))
	must(t, plan.Install(skill, agents.Project, Target{agent("codex"), false, true}))
	must(t, plan.Apply())
	expectFiles(t, filepath.Join(".skillet", "servers"), map[string]string{"s/SKILL.md": "new"})
}
