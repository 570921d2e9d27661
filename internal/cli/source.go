package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/internal/expand"
	"github.com/skillet/skillet/internal/nearest"
	"github.com/skillet/skillet/internal/rest"
	"github.com/skillet/skillet/internal/selector"
	"github.com/skillet/skillet/openapi2mcp"
	"github.com/skillet/skillet/skillspec"
)

// sourceFlags say how to read a source, reach its server and pick among its tools.
type sourceFlags struct {
	api                openapi2mcp.Options
	headers, variables []string
	tls                rest.TLSFiles
	include, exclude   []string
	readOnly           bool
}

func (f *sourceFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.api.BaseURL, "base-url", "", "send calls to this `URL`, in place of the document's servers")
	flags.StringArrayVar(&f.variables, "server-var", nil, "set a variable of the document's server URL, as `name=value`")
	flags.StringArrayVar(&f.api.Overlays, "overlay", nil, "apply an OpenAPI Overlay `FILE` to the document")
	flags.BoolVar(&f.api.AllowExternalRefs, "allow-external-refs", false, "follow references out of the document's folder or origin")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send a header with each call, as `'Name: ${VAR}'`")
	flags.StringVar(&f.tls.CA, "ca-file", "", "also trust the certificate authorities in this PEM `FILE`")
	flags.StringVar(&f.tls.Cert, "client-cert", "", "show the client certificate in this PEM `FILE`")
	flags.StringVar(&f.tls.Key, "client-key", "", "read the client certificate's key from this PEM `FILE`")
	durationFlag(command, &f.api.Timeout, "timeout", rest.DefaultTimeout, "the longest a call may take, retries included")
	flags.IntVar(&f.api.Concurrency, "concurrency", rest.DefaultConcurrency, "the most calls in flight at once")
	flags.BoolVar(&f.api.Mock, "mock", false, "answer from the document's examples and schemas, with no network")
	flags.BoolVar(&f.api.OutputSchemas, "output-schemas", false, "give tools an output schema")
	flags.StringSliceVar(&f.include, "include", nil, "offer only tools that match a `SELECTOR`: a name glob, tag:T, method:M, path:/p/** or class:read")
	flags.StringSliceVar(&f.exclude, "exclude", nil, "leave out tools that match a `SELECTOR`")
	flags.BoolVar(&f.readOnly, "read-only", false, "offer only tools that change nothing")
}

func (f *sourceFlags) filter() (selector.Filter, error) {
	include, err := selector.ParseList(f.include)
	if err != nil {
		return selector.Filter{}, usageError{err}
	}
	exclude, err := selector.ParseList(f.exclude)
	if err != nil {
		return selector.Filter{}, usageError{err}
	}
	return selector.Filter{Include: include, Exclude: exclude, ReadOnly: f.readOnly}, nil
}

func (f *sourceFlags) options() (openapi2mcp.Options, error) {
	options := f.api
	if options.Concurrency <= 0 {
		return options, usagef("--concurrency must be more than zero")
	}
	var err error
	if options.Header, err = expand.Header(f.headers, os.Getenv); err != nil {
		return options, err
	}
	options.ServerVariables = map[string]string{}
	for _, setting := range f.variables {
		name, value, found := strings.Cut(setting, "=")
		if !found {
			return options, usagef("--server-var takes name=value, not %q", setting)
		}
		options.ServerVariables[name] = value
	}
	if cache, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(cache, "skillet")
	}
	transport := rest.NewTransport(options.Concurrency)
	transport.TLSClientConfig, err = f.tls.Config()
	options.Transport = transport
	return options, err
}

// A source is an opened SOURCE argument.
type source struct {
	skillspec.Toolset // as the filter leaves it
	api               *openapi2mcp.API
	filter            selector.Filter
	mock              bool
}

func (s *source) Unwrap() skillspec.Toolset { return s.Toolset }

func (f *sourceFlags) open(command *cobra.Command, location string) (*source, error) {
	filter, err := f.filter()
	if err != nil {
		return nil, err
	}
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	defer showProgress(command.ErrOrStderr(), "Reading "+filepath.Base(maskWord(location)))()
	api, err := openapi2mcp.Load(command.Context(), location, options)
	if err != nil {
		return nil, err
	}
	return &source{filter.Apply(api), api, filter, options.Mock}, nil
}

// warnings reads the whole source, and lists what its user should know.
func (s *source) warnings(ctx context.Context) []string {
	const most = 20
	var lines []string
	for _, finding := range s.api.Findings() {
		if finding.Severity != skillspec.Info {
			lines = append(lines, finding.String())
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("warning: and %d more", len(lines)-most))
	}
	all, _ := s.api.Tools(ctx)
	for _, idle := range append(s.filter.Include.Idle(all), s.filter.Exclude.Idle(all)...) {
		lines = append(lines, fmt.Sprintf("warning: the selector %q matches no tool%s", idle, selectorHint(idle.String(), all)))
	}
	offered, _ := s.Tools(ctx)
	if len(offered) == 0 {
		lines = append(lines, "warning: there are no tools to offer")
	}
	if api, ok := skillspec.As[*rest.API](s); ok && !s.mock {
		for _, variables := range api.MissingCredentials(offered) {
			lines = append(lines, "warning: some calls will lack a credential; set "+variables)
		}
	}
	return lines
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
