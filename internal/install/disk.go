package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A change is the passage of one file or folder from what is there to what should be.
// All changes are staged before any is committed, so a full disk stops a plan while nothing has changed.
type change interface {
	// where returns the path as the user knows it, and the place that its symlinks lead to.
	where() spot

	// verb is "create", "update" or "delete", or empty if there is nothing to do.
	verb() string

	// stage prepares the new state beside the old, and commit puts it in place in one step.
	stage() error
	commit() error
}

type spot struct{ path, real string }

func (s spot) where() spot { return s }

// staging has a fixed name, so that what a killed process left is cleared by the next.
func (s spot) staging() string {
	return filepath.Join(filepath.Dir(s.real), "."+filepath.Base(s.real)+".skillet-new")
}

// aside is where a folder stands in the midst of [spot.swapByRenames].
func (s spot) aside() string { return strings.TrimSuffix(s.staging(), "new") + "old" }

// locate follows symlinks, even one whose target does not exist yet.
func locate(path string) (spot, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return spot{}, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(absolute) == absolute {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return spot{path, resolved}, err
	}
	parent, err := locate(filepath.Dir(absolute))
	if err != nil {
		return spot{}, err
	}
	resolved = filepath.Join(parent.real, filepath.Base(absolute))
	target, notLink := os.Readlink(resolved)
	if notLink != nil {
		return spot{path, resolved}, nil // Nothing is there.
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent.real, target)
	}
	led, err := locate(target)
	return spot{path, led.real}, err
}

// missingParents returns the folders above path that do not exist, the outermost first.
func missingParents(path string) []string {
	var missing []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		missing = append(missing, dir)
	}
	slices.Reverse(missing)
	return missing
}

func verbFor(was, will bool) string {
	switch {
	case !was:
		return "create"
	case !will:
		return "delete"
	}
	return "update"
}

// A fileChange replaces a file. Nil content is an absent file.
type fileChange struct {
	spot
	before, after []byte

	// private keeps a new file from other users.
	private bool

	// show returns content as a diff may show it.
	show func([]byte) string
}

func readFile(at spot) (*fileChange, error) {
	c := &fileChange{spot: at, show: verbatim}
	var err error
	c.before, err = c.current()
	c.after = c.before
	return c, err
}

func (c *fileChange) current() ([]byte, error) {
	if info, err := os.Stat(c.real); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", c.path)
	}
	return os.ReadFile(c.real)
}

// replace leaves alone a file that differs only in its line ends.
func (c *fileChange) replace(data []byte) {
	if c.after = data; data != nil && c.before != nil && digest(data) == digest(c.before) {
		c.after = c.before
	}
}

func (c *fileChange) verb() string {
	if (c.before == nil) == (c.after == nil) && bytes.Equal(c.before, c.after) {
		return ""
	}
	return verbFor(c.before != nil, c.after != nil)
}

func (c *fileChange) diff() string { return unified(c.path, c.before, c.after, c.show) }

func (c *fileChange) stage() error {
	if c.after == nil {
		return nil
	}
	return writeLike(c.staging(), c.after, c.real, c.private)
}

// unmoved reports a file that another program, such as a running agent, has written since it was read.
func (c *fileChange) unmoved() error {
	now, err := c.current()
	if err == nil && !bytes.Equal(now, c.before) {
		return fmt.Errorf("%s was changed by another program just now; run the command again", c.path)
	}
	return err
}

func (c *fileChange) commit() error {
	if c.after == nil {
		return os.Remove(c.real)
	}
	return os.Rename(c.staging(), c.real)
}

// writeLike creates a file with the mode of model, if that exists, and flushes it to the disk.
func writeLike(path string, data []byte, model string, private bool) error {
	mode := fs.FileMode(0o666)
	info, absent := os.Stat(model)
	if private || absent == nil {
		mode = 0o600
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && absent == nil {
		err = file.Chmod(info.Mode())
	}
	return cmp.Or(err, file.Sync(), file.Close())
}

// apply makes the changes, in order.
func apply(changes []change) error {
	var made []string
	defer func() { // Neither can be helped if it fails, and a folder that is in use must stay.
		for _, c := range changes {
			_ = os.RemoveAll(c.where().staging())
		}
		for _, dir := range slices.Backward(made) {
			_ = os.Remove(dir)
		}
	}()
	for _, c := range changes {
		at := c.where()
		made = append(made, missingParents(at.real)...)
		err := cmp.Or(os.MkdirAll(filepath.Dir(at.real), 0o777), os.RemoveAll(at.staging()))
		if err == nil {
			err = c.stage()
		}
		if err != nil {
			return fmt.Errorf("cannot write %s, so nothing was changed: %w", at.path, err)
		}
	}
	for _, c := range changes {
		if file, ok := c.(*fileChange); ok {
			if err := file.unmoved(); err != nil {
				return err
			}
		}
	}
	for _, c := range changes {
		if err := c.commit(); err != nil {
			return fmt.Errorf("cannot replace %s: %w", c.where().path, err)
		}
	}
	return nil
}

// swapByRenames exchanges a folder with its staged state where the system cannot do so in one step.
func (s spot) swapByRenames() error {
	staged, live, aside := s.staging(), s.real, s.aside()
	if err := cmp.Or(os.RemoveAll(aside), os.Rename(live, aside)); err != nil {
		return err
	}
	if err := os.Rename(staged, live); err != nil {
		return errors.Join(err, os.Rename(aside, live))
	}
	return os.Rename(aside, staged)
}
