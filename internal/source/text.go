package source

import "io/fs"

// ReadText returns a file of fsys as a build reads it: as UTF-8 with "\n" line ends.
func ReadText(fsys fs.FS, name string) (string, error) {
	f, err := newFileSet(fsys).read(location{name: name})
	if err != nil {
		return "", err
	}
	return f.Text, nil
}
