package agents

import (
	"reflect"
	"testing"
)

func TestEveryConfigIsKnownWhereItBelongs(t *testing.T) {
	for _, agent := range All() {
		for _, file := range agent.Files {
			path, err := file.Location()
			if err != nil {
				t.Fatal(err)
			}
			if format, root, known := ByPath(path); !known || root != "." || !reflect.DeepEqual(format, file.Format) {
				t.Errorf("%s of %s is read as %+v, in %s", path, agent.ID, format, root)
			}
		}
	}
}
