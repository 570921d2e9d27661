package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/skillet/skillet/internal/naming"
	"github.com/skillet/skillet/internal/nearest"
	"github.com/skillet/skillet/internal/rest"
	"github.com/skillet/skillet/internal/selector"
	"github.com/skillet/skillet/internal/source"
	"github.com/skillet/skillet/internal/textfile"
	"github.com/skillet/skillet/skillspec"
)

// sourceHelp ends the help of each command that takes a SOURCE.
const sourceHelp = `

A SOURCE is an OpenAPI document (a file or a URL), an MCP server's URL, skillet.yaml or an
agent's MCP config (FILE#name picks one server), a skill's folder, or a saved tool list.
In its place, "-- command args...", last on the line, starts an MCP server over stdio.`

// sourceFlags say how to read sources, reach their servers and pick among their tools.
type sourceFlags struct {
	source.Options
	headers, variables []string
	include, exclude   []string
}

func (f *sourceFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Name, "name", "", "call the source `NAME`, in place of its own title")
	flags.StringVar(&f.API.BaseURL, "base-url", "", "send an API's calls to this `URL`, in place of the document's servers")
	flags.StringArrayVar(&f.variables, "server-var", nil, "set a variable of the document's server URL, as `name=value`")
	flags.StringArrayVar(&f.API.Overlays, "overlay", nil, "apply an OpenAPI Overlay `FILE` to the document")
	flags.BoolVar(&f.API.AllowExternalRefs, "allow-external-refs", false, "follow references out of the document's folder or origin")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send a header with each call, as `'Name: ${VAR}'`")
	registerTLS(command, &f.TLS)
	flags.StringArrayVar(&f.Roots, "root", nil, "tell an MCP server that it may work in `DIR`")
	durationFlag(command, &f.API.Timeout, "timeout", rest.DefaultTimeout, "the longest a call may take, retries included")
	flags.BoolVar(&f.API.OutputSchemas, "output-schemas", false, "give an API's tools an output schema")
	flags.StringSliceVar(&f.include, "include", nil, "take only tools that match a `SELECTOR`: a name glob, tag:T, method:M, path:/p/** or class:read")
	flags.StringSliceVar(&f.exclude, "exclude", nil, "leave out tools that match a `SELECTOR`")
	flags.BoolVar(&f.Filter.ReadOnly, "read-only", false, "take only tools that change nothing")
	flags.BoolVar(&f.API.Mock, "mock", false, "answer an API's calls from its examples and schemas, with no network")
}

func registerTLS(command *cobra.Command, files *rest.TLSFiles) {
	flags := command.Flags()
	flags.StringVar(&files.CA, "ca-file", "", "also trust the certificate authorities in this PEM `FILE`")
	flags.StringVar(&files.Cert, "client-cert", "", "show the client certificate in this PEM `FILE`")
	flags.StringVar(&files.Key, "client-key", "", "read the client certificate's key from this PEM `FILE`")
}

func (f *sourceFlags) options(command *cobra.Command) (source.Options, error) {
	options := f.Options
	include, includeErr := selector.ParseList(f.include)
	exclude, excludeErr := selector.ParseList(f.exclude)
	if err := cmp.Or(includeErr, excludeErr); err != nil {
		return options, usageError{err}
	}
	options.Filter.Include, options.Filter.Exclude = include, exclude
	if naming.Tool(f.Name) != f.Name {
		return options, usagef("--name may hold only letters, digits, - and _")
	}
	for _, root := range f.Roots {
		if _, err := os.Stat(root); err != nil {
			return options, usagef("--root %v", textfile.Named(root, err))
		}
	}
	if !command.Flags().Changed("timeout") { // A config entry may have its own.
		options.API.Timeout = 0
	}
	options.Headers, options.API.ServerVariables = map[string]string{}, map[string]string{}
	for _, line := range f.headers {
		name, value, found := strings.Cut(line, ":")
		if name = http.CanonicalHeaderKey(strings.TrimSpace(name)); !found || !httpguts.ValidHeaderFieldName(name) {
			return options, usagef(`--header takes "Name: value"`)
		}
		options.Headers[name] = strings.TrimPrefix(options.Headers[name]+", "+strings.TrimSpace(value), ", ")
	}
	for _, setting := range f.variables {
		name, value, found := strings.Cut(setting, "=")
		if !found {
			return options, usagef("--server-var takes name=value, not %q", setting)
		}
		options.API.ServerVariables[name] = value
	}
	if cache, err := os.UserCacheDir(); err == nil {
		options.API.CacheDir = filepath.Join(cache, "skillet")
	}
	return options, nil
}

// sourceArguments are the sources that a command line names.
type sourceArguments struct {
	locations []string
	server    []string // the command after --
}

// allSources takes every argument for a source.
func allSources(command *cobra.Command, args []string) (sourceArguments, error) {
	named := sourceArguments{locations: args}
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		named = sourceArguments{args[:dash], args[dash:]}
	}
	if len(args) == 0 {
		return named, usagef("SOURCE is missing")
	}
	return named, nil
}

// oneSource takes the command after --, or else the first argument, and returns the other arguments.
func oneSource(command *cobra.Command, args []string) (named sourceArguments, others []string, err error) {
	if named, err = allSources(command, args); err != nil {
		return named, nil, err
	} else if len(named.server) > 0 {
		return sourceArguments{server: named.server}, named.locations, nil
	}
	return sourceArguments{locations: args[:1]}, args[1:], nil
}

// open returns a set that the caller must close.
func (f *sourceFlags) open(command *cobra.Command, named sourceArguments) (*source.Set, error) {
	options, err := f.options(command)
	if err != nil {
		return nil, err
	}
	doing := "Starting "
	if len(named.server) == 0 {
		doing = "Reading "
	}
	defer showProgress(command.ErrOrStderr(), doing+filepath.Base(maskWord(slices.Concat(named.server, named.locations)[0])))()
	return source.Open(command.Context(), named.locations, named.server, options)
}

// list returns all the tools of a set, which starts any servers that have not been yet.
func list(command *cobra.Command, set *source.Set) ([]skillspec.Summary, error) {
	defer showProgress(command.ErrOrStderr(), "Listing tools")()
	return set.Tools(command.Context())
}

// warnings reads every source in full, and lists what their user should know.
func (f *sourceFlags) warnings(ctx context.Context, set *source.Set) []string {
	const most = 20
	all, _ := set.Unfiltered.Tools(ctx)
	var lines []string
	for _, s := range set.Sources {
		for _, finding := range s.Findings() {
			if finding.Severity != skillspec.Info {
				lines = append(lines, finding.String())
			}
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("warning: and %d more", len(lines)-most))
	}
	for _, err := range set.Failures() {
		lines = append(lines, "warning: "+err.Error())
	}
	selectors, _ := selector.ParseList(slices.Concat(f.include, f.exclude)) // They were checked on opening.
	for _, idle := range selectors.Idle(all) {
		lines = append(lines, fmt.Sprintf("warning: the selector %q matches no tool%s", idle, selectorHint(idle.String(), all)))
	}
	if offered, err := set.Tools(ctx); err != nil && ctx.Err() == nil {
		lines = append(lines, "warning: "+err.Error())
	} else if len(offered) == 0 && err == nil {
		lines = append(lines, "warning: there are no tools")
	}
	return lines
}

// callWarnings lists what will go wrong when the tools of sources that are open are called.
func callWarnings(ctx context.Context, set *source.Set) []string {
	var lines []string
	for _, s := range set.Sources {
		api, isAPI := skillspec.As[*rest.API](s)
		switch {
		case s.Unwrap() == nil:
		case !isAPI && s.Mock:
			lines = append(lines, "warning: --mock is for APIs; calls to "+s.Name+" are real")
		case s.Unusable != nil:
			lines = append(lines, "warning: "+s.Unusable.Error())
		case isAPI && !s.Mock:
			var offered skillspec.Toolset = set
			if set.Prefixed {
				offered = s
			}
			tools, _ := offered.Tools(ctx)
			for _, variables := range api.MissingCredentials(tools) {
				lines = append(lines, "warning: some calls will lack a credential; set "+variables)
			}
		}
	}
	return lines
}

func printLines(command *cobra.Command, lines []string) {
	for _, line := range lines {
		command.PrintErrln(printable(line))
	}
}

// selectorHint suggests the name or tag that a selector was meant to be.
func selectorHint(text string, tools []skillspec.Summary) string {
	var known []string
	for i := range tools {
		known = append(known, tools[i].Name)
		for _, tag := range tools[i].Tags {
			known = append(known, "tag:"+tag)
		}
	}
	return nearest.Hint(text, known)
}
