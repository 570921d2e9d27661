package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillet/skillet/internal/detail"
	"github.com/skillet/skillet/internal/exchange"
	"github.com/skillet/skillet/internal/jq"
	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/nearest"
	"github.com/skillet/skillet/internal/results"
	"github.com/skillet/skillet/internal/schema"
	"github.com/skillet/skillet/internal/shell"
	"github.com/skillet/skillet/internal/textfile"
	"github.com/skillet/skillet/skillspec"
)

type callCommand struct {
	source                 sourceFlags
	governor               governor
	output                 callOutput
	args, jq               string
	tool, resource, prompt string
	dryRun, noDaemon       bool
}

func newCall() *cobra.Command {
	var c callCommand
	command := &cobra.Command{
		Use:   "call SOURCE TOOL [name=value...]",
		Short: "Call one tool, read a resource or fetch a prompt",
		Long: `Call one tool, and print its result.

Each name=value is typed by the tool's schema. Give lists and objects as JSON, repeat a name to add
to a list, or write a.b=value for a member. name=@FILE reads a file, and @@ is a literal @.
Images and large results are saved to files, whose paths are printed. A tool's error exits 1.

An MCP server stays alive between calls, so it keeps its state; see "skillet daemon".` + sourceHelp,
		Example: `  skillet call openapi.yaml listBooks genre=poetry --jq '.[].title'
  skillet call openapi.yaml uploadCover bookId=42 image=@cover.png --dry-run
  skillet call .mcp.json#memory read_graph
  skillet call echo message=hello -- npx -y @modelcontextprotocol/server-everything`,
		RunE: c.run,
	}
	c.source.register(command)
	c.governor.register(command)
	flags := command.Flags()
	flags.StringVar(&c.args, "args", "", "the arguments as one `JSON` object, or @FILE, or - for stdin")
	flags.StringVar(&c.jq, "jq", "", "print only what this jq `EXPR` selects")
	flags.BoolVar(&c.output.json, "json", false, "print the whole result as MCP's JSON")
	flags.BoolVar(&c.output.full, "full", false, "print a large result too")
	flags.IntVar(&c.output.limit, "max-result-bytes", results.DefaultLimit, "save a result larger than `N` bytes to a file, and print its outline")
	flags.StringVar(&c.output.folder, "out", "", "save files in `DIR`, in place of a temporary folder")
	flags.BoolVar(&c.dryRun, "dry-run", false, "show the request, with secrets masked, and send nothing")
	flags.BoolVar(&c.noDaemon, "no-daemon", false, "start an MCP server for this call alone")
	flags.StringVar(&c.resource, "resource", "", "read the resource at `URI`, in place of calling a tool")
	flags.StringVar(&c.prompt, "prompt", "", "fetch the prompt `NAME`, in place of calling a tool")
	flags.StringVar(&c.tool, "tool", "", "the tool's `NAME`, for one that would pass for a flag")
	command.MarkFlagsMutuallyExclusive("resource", "prompt", "tool")
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
			return usagef("%v; a tool's arguments are written name=value, and a server's command goes last, after --", err)
		}
		return usageError{err}
	})
	return command
}

func (c *callCommand) run(command *cobra.Command, args []string) error {
	named, words, err := oneSource(command, args)
	if err != nil {
		return err
	}
	if c.tool+c.resource+c.prompt == "" {
		if len(words) == 0 {
			return usagef(`TOOL is missing; "skillet skill inspect SOURCE" lists them`)
		}
		c.tool, words = words[0], words[1:]
	} else if c.dryRun && c.tool == "" {
		return usagef("--dry-run is for tools")
	}
	if c.jq != "" {
		if c.output.filter, err = jq.Compile(c.jq); err != nil {
			return usageError{err}
		}
	}
	c.source.Daemon = !c.noDaemon
	defer c.governor.close(command)
	set, err := c.governor.open(command, &c.source, named)
	if err != nil {
		return err
	}
	defer set.Close()
	tools, err := c.governor.govern(set, "")
	if err != nil {
		return err
	}

	ctx, x := exchange.Open(command.Context())
	var fencer *results.Fencer
	if !c.output.json { // JSON has the fence inside it, so that it still parses.
		ctx, fencer = results.WithFencer(ctx)
	}
	c.output.attach(command, x)
	if isTerminal(command.InOrStdin()) && isTerminal(command.ErrOrStderr()) {
		x.Ask = askOnTerminal(command)
	}
	var result *skillspec.Result
	if c.tool != "" {
		result, err = c.callTool(ctx, command, tools, words)
	} else {
		result, err = c.fetch(ctx, tools, words)
	}
	if refused, ok := errors.AsType[*skillspec.ServerError](err); ok && refused.Data != nil && string(refused.Data) != "null" {
		return fmt.Errorf("%w: %.2000s", err, refused.Data)
	} else if err != nil {
		for _, failure := range set.Failures() { // A source that could not start may be the one that has the tool.
			if !strings.Contains(failure.Error(), err.Error()) {
				command.PrintErrln("warning:", printable(failure.Error()))
			}
		}
		return err
	}
	if err := fencer.Around(command.OutOrStdout(), func() error { return c.output.print(ctx, result) }); err != nil || !result.IsError {
		return err
	} else if x.Unreachable {
		return exitStatus(exitUnreachable)
	}
	return exitStatus(exitFailure)
}

func (c *callCommand) callTool(ctx context.Context, command *cobra.Command, tools skillspec.Toolset, words []string) (*skillspec.Result, error) {
	done := showProgress(command.ErrOrStderr(), "Starting the server")
	d, err := detail.Of(ctx, tools, c.tool)
	if done(); err != nil {
		return nil, err
	}
	if d.Operation == nil && c.source.API.Mock {
		return nil, usagef("--mock is for APIs, and %s would really be called; --dry-run sends nothing", c.tool)
	}
	arguments, err := c.arguments(command, d, words)
	if err != nil {
		return nil, err
	}
	// A schema that cannot be compiled leaves the judgement to its server.
	if validator, err := schema.NewValidator(d.Input); err == nil {
		checked, err := validator.Arguments(arguments)
		if invalid, ok := errors.AsType[*schema.Invalid](err); ok {
			return refusal(d, invalid), nil
		}
		arguments = []byte(checked.Raw())
	}

	x := exchange.From(ctx)
	var request string
	if x.DryRun = c.dryRun; c.dryRun {
		x.Sent = func(sent string) { request = sent }
	}
	result, err := tools.Call(ctx, c.tool, arguments)
	if err == nil && request != "" {
		c.output.filter, result = nil, skillspec.TextResult(request)
	}
	return result, err
}

// refusal explains invalid arguments, with an example in the form that a shell takes.
func refusal(d *detail.Detail, invalid *schema.Invalid) *skillspec.Result {
	example := jsontree.From(invalid.Example)
	if invalid.Example = nil; example.Len() == 0 || len(example.Raw()) > 600 {
		return skillspec.ErrorResult("%v", invalid)
	}
	return skillspec.ErrorResult("%v\nA valid call looks like: %s", invalid, shell.Join(d.Words(example)))
}

func (c *callCommand) arguments(command *cobra.Command, d *detail.Detail, words []string) ([]byte, error) {
	read := func(name string) ([]byte, error) {
		from := command.InOrStdin()
		if name != "-" {
			file, err := os.Open(name)
			if err != nil {
				return nil, textfile.Named(name, err)
			}
			defer file.Close()
			from = file
		}
		data, err := io.ReadAll(io.LimitReader(from, textfile.MaxSize+1))
		if len(data) > textfile.MaxSize {
			err = textfile.ErrTooLarge
		}
		return data, textfile.Named(name, err)
	}
	var base jsontree.Node
	if c.args != "" {
		name, text, err := "--args", []byte(c.args), error(nil)
		if strings.HasPrefix(c.args, "@") || c.args == "-" {
			name = strings.TrimPrefix(c.args, "@")
			if text, err = read(name); err == nil {
				text, err = textfile.Decode(bytes.NewReader(text), -1)
			}
		}
		if err == nil {
			base, err = textfile.Parse(name, text, "")
		}
		if err != nil {
			return nil, err
		} else if base.Kind() != jsontree.Object {
			return nil, usagef("--args must be a JSON object")
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "{") }) {
		return nil, usagef("put --args before a JSON object of arguments")
	}
	arguments, err := d.ParseWords(base, words, read)
	if err != nil {
		return nil, usageError{err}
	}
	return arguments, nil
}

// fetch reads a resource or gets a prompt, in the shape of a tool's result.
func (c *callCommand) fetch(ctx context.Context, tools skillspec.Toolset, words []string) (*skillspec.Result, error) {
	arguments := map[string]string{}
	for _, word := range words {
		name, value, found := strings.Cut(word, "=")
		if !found || c.prompt == "" {
			return nil, usagef("unexpected argument %q", word)
		}
		arguments[name] = value
	}
	var raw json.RawMessage
	err := fmt.Errorf("%s has no resources or prompts", skillspec.AboutOf(tools).Name)
	if resources, ok := skillspec.As[skillspec.Resources](tools); ok && c.resource != "" {
		raw, err = resources.ReadResource(ctx, c.resource)
	} else if prompts, ok := skillspec.As[skillspec.Prompts](tools); ok {
		listed, _ := prompts.Prompts(ctx) // Without a list, the server is the judge.
		if problem := promptProblem(listed, c.prompt, arguments); problem != "" {
			return skillspec.ErrorResult("Nothing was sent: %s", problem), nil
		}
		raw, err = prompts.GetPrompt(ctx, c.prompt, arguments)
	}
	if err != nil {
		return nil, err
	}
	c.output.raw = raw
	return detail.AsResult(raw)
}

// promptProblem checks a request against the listed prompts, and returns "" if it finds nothing wrong.
func promptProblem(listed []json.RawMessage, name string, arguments map[string]string) string {
	var names []string
	for _, entry := range listed {
		names = append(names, jsontree.From(entry).Get("name").Text())
	}
	if len(names) == 0 {
		return ""
	} else if !slices.Contains(names, name) {
		return fmt.Sprintf("there is no prompt %q%s", name, nearest.Hint(name, names))
	}
	var known, missing []string
	for _, argument := range jsontree.From(listed[slices.Index(names, name)]).Get("arguments").Items() {
		key := argument.Get("name").Text()
		known = append(known, key)
		if _, given := arguments[key]; !given && argument.Get("required").True() {
			missing = append(missing, key+"=…")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(known, key) {
			return fmt.Sprintf("%s has no argument %q%s", name, key, nearest.Hint(key, known))
		}
	}
	if missing != nil {
		return name + " needs " + strings.Join(missing, " ")
	}
	return ""
}
