package openapi2mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillet/skillet/internal/jsontree"
	"github.com/skillet/skillet/internal/rest"
	"github.com/skillet/skillet/internal/schema"
	"github.com/skillet/skillet/internal/textfile"
)

const (
	maxFiles    = 20_000 // that one document may refer to; together they are held to textfile.MaxSize
	maxRefChain = 64

	allowAdvice = "pass --allow-external-refs if you trust it"
)

// A resolver follows references, and reads the files that they name. It is safe for concurrent use.
type resolver struct {
	ctx     context.Context // Operations are read long after Load has returned.
	root    jsontree.Node
	options *Options

	targets sync.Map // reference -> jsontree.Node
	anchors sync.Map // root of a file -> map[string]jsontree.Node

	loading sync.Mutex
	files   map[string]loadedFile
	size    int
}

type reference struct {
	file jsontree.Node
	text string
}

type loadedFile struct {
	root jsontree.Node
	err  error
}

func newResolver(ctx context.Context, root jsontree.Node, options *Options) *resolver {
	location := root.File()
	if !isURL(location) {
		location = filepath.Clean(location)
	}
	return &resolver{ctx: context.WithoutCancel(ctx), root: root, options: options, files: map[string]loadedFile{location: {root: root}}}
}

// follow returns the object that a Reference Object stands for, and any other node as it is.
// Its error is a [*schema.BrokenRef].
func (r *resolver) follow(node jsontree.Node) (jsontree.Node, error) {
	for range maxRefChain {
		ref := node.Get("$ref")
		if ref.Kind() != jsontree.String && ref.Kind() != jsontree.Null {
			return node, nil
		}
		var err error
		if node, err = r.resolve(ref); err != nil {
			return node, &schema.BrokenRef{At: ref, Err: err}
		}
	}
	return jsontree.Node{}, &schema.BrokenRef{At: node, Err: errors.New("its references go round in a circle")}
}

// resolve returns the target of a reference, given the value of its $ref.
func (r *resolver) resolve(ref jsontree.Node) (jsontree.Node, error) {
	if ref.Kind() == jsontree.Null {
		return jsontree.Node{}, errors.New("$ref is empty; in YAML, put quotes around a value that starts with #")
	}
	key := reference{ref.Root(), ref.Text()}
	if target, ok := r.targets.Load(key); ok {
		return target.(jsontree.Node), nil
	}
	address, fragment, _ := strings.Cut(key.text, "#")
	file := key.file
	if address != "" {
		var err error
		if file = r.anchor(key.file, address); !file.Exists() {
			if file, err = r.load(ref.File(), address); err != nil {
				return file, fmt.Errorf("$ref %q cannot be read: %w", key.text, err)
			}
		}
	}
	target := file.Pointer(unescape(fragment))
	if !target.Exists() {
		target = file.Pointer(fragment)
	}
	if !target.Exists() && !strings.Contains(fragment, "/") {
		target = r.anchor(file, "#"+fragment)
	}
	if target.Exists() {
		r.targets.Store(key, target)
		return target, nil
	}
	if target = enclosed(ref, unescape(fragment)); address != "" || !target.Exists() {
		return jsontree.Node{}, fmt.Errorf("$ref %q leads nowhere", key.text)
	}
	return target, nil
}

func unescape(text string) string {
	if unescaped, err := url.PathUnescape(text); err == nil {
		return unescaped
	}
	return text
}

// enclosed follows a pointer such as /$defs/x from the nearest schema around ref that has it.
// That is what it means under an $id, and what a schema that was pasted into a document meant.
func enclosed(ref jsontree.Node, pointer string) (target jsontree.Node) {
	if !strings.HasPrefix(pointer, "/$defs/") && !strings.HasPrefix(pointer, "/definitions/") {
		return target
	}
	for node := ref.Root(); node != ref && node.Exists(); node = childAround(node, ref) {
		if found := node.Pointer(pointer); found.Exists() {
			target = found
		}
	}
	return target
}

func childAround(parent, descendant jsontree.Node) jsontree.Node {
	for _, child := range parent.Members() {
		if child.Contains(descendant) {
			return child
		}
	}
	for _, child := range parent.Items() {
		if child.Contains(descendant) {
			return child
		}
	}
	return jsontree.Node{}
}

// anchor finds the schema in a file that has an $id, or "#" and an $anchor (JSON Schema 2020-12, section 8.2).
// An OpenAPI 3.2 document names itself in the same way, by $self.
func (r *resolver) anchor(file jsontree.Node, name string) jsontree.Node {
	table, ok := r.anchors.Load(file)
	if !ok {
		named := map[string]jsontree.Node{}
		for object := range file.Objects() {
			for key, value := range object.Members() {
				if (key == "$id" || key == "$self") && value.Kind() == jsontree.String {
					named[value.Text()] = object
				} else if (key == "$anchor" || key == "$dynamicAnchor") && value.Kind() == jsontree.String {
					named["#"+value.Text()] = object
				}
			}
		}
		table, _ = r.anchors.LoadOrStore(file, named)
	}
	return table.(map[string]jsontree.Node)[name]
}

// load returns the root of the file that an address names, seen from the file at base.
func (r *resolver) load(base, address string) (jsontree.Node, error) {
	location, remote, err := locate(base, address)
	if err != nil {
		return jsontree.Node{}, err
	}
	r.loading.Lock()
	defer r.loading.Unlock()
	file, known := r.files[location]
	if known {
		return file.root, file.err
	}
	if len(r.files) > maxFiles || r.size > textfile.MaxSize {
		return file.root, fmt.Errorf("the document refers to more than %d files or %d MiB", maxFiles, textfile.MaxSize>>20)
	}
	var text []byte
	name := location
	if remote != nil {
		text, name, file.err = r.readRemote(remote)
	} else {
		text, file.err = r.readLocal(location)
	}
	if r.size += len(text); file.err == nil {
		file.root, file.err = textfile.Parse(name, text, r.options.CacheDir)
	}
	r.files[location] = file
	return file.root, file.err
}

// locate resolves an address to a clean path, or to a URL and its text.
func locate(base, address string) (string, *url.URL, error) {
	if !isURL(base) && !isURL(address) {
		path := filepath.FromSlash(unescape(strings.TrimPrefix(address, "file://")))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(base), path)
		}
		return filepath.Clean(path), nil, nil
	}
	origin := &url.URL{}
	if isURL(base) {
		origin, _ = url.Parse(base) // It was made by public.
	}
	remote, err := origin.Parse(address)
	if err != nil {
		return "", nil, err
	}
	if !isURL(remote.String()) {
		return "", nil, errors.New("a document from a URL may refer only to http and https URLs")
	}
	return remote.String(), remote, nil
}

func (r *resolver) readRemote(address *url.URL) ([]byte, string, error) {
	home, err := url.Parse(r.root.File())
	if !r.options.AllowExternalRefs && (err != nil || !rest.SameOrigin(home, address)) {
		return nil, "", errors.New("it is on another origin; " + allowAdvice)
	}
	return fetch(r.ctx, address, r.options, r.options.AllowExternalRefs)
}

func (r *resolver) readLocal(path string) ([]byte, error) {
	if !r.options.AllowExternalRefs && !within(filepath.Dir(r.root.File()), path) {
		return nil, errors.New("it is outside the document's folder; " + allowAdvice)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return textfile.Read(path)
}

// within reports whether path lies in folder, once any symbolic links are followed.
func within(folder, path string) bool {
	relative, err := filepath.Rel(physical(folder), physical(path))
	return err == nil && filepath.IsLocal(relative)
}

// physical follows the links in as much of a path as exists, so that a missing file is reported as missing.
func physical(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(physical(parent), filepath.Base(path))
	}
	return path
}

func (r *resolver) localFiles() []string {
	r.loading.Lock()
	defer r.loading.Unlock()
	var paths []string
	for location := range r.files {
		if !isURL(location) {
			paths = append(paths, location)
		}
	}
	slices.Sort(paths)
	return paths
}
