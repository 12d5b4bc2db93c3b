package main

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
)

// An example is one labelled line of the training text.
type example struct {
	text  string
	class int
	// language is the name of the file up to its first hyphen or dot.
	language string
}

// readExamples reads every .tsv file of a folder. A line is a label, a tab and
// a text in which \n stands for a line break. Blank lines and lines that begin
// with # are skipped. The order of files and lines does not affect the result.
func readExamples(folder fs.FS) (people, assistants []example, err error) {
	names, err := fs.Glob(folder, "*.tsv")
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, nil, err
		}
		language := name[:strings.IndexAny(name, "-.")]
		for i, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' {
				continue
			}
			label, text, ok := strings.Cut(line, "\t")
			if !ok {
				return nil, nil, fmt.Errorf("%s:%d: want a label, a tab and a text", name, i+1)
			}
			text = strings.ReplaceAll(text, `\n`, "\n")
			if class, ok := person.classes[label]; ok {
				people = append(people, example{text, class, language})
			} else if class, ok := assistant.classes[label]; ok {
				assistants = append(assistants, example{text, class, language})
			} else {
				return nil, nil, fmt.Errorf("%s:%d: unknown label %q", name, i+1, label)
			}
		}
	}
	if len(people) == 0 || len(assistants) == 0 {
		return nil, nil, errors.New("found no training text for one of the speakers; run this from the root of the repository")
	}
	slices.SortFunc(people, byText)
	slices.SortFunc(assistants, byText)
	return people, assistants, nil
}

func byText(a, b example) int { return cmp.Or(cmp.Compare(a.text, b.text), a.class-b.class) }

// parts is how many parts the examples are divided into. Part 0 is held out for
// the report, and the others are the folds of the cross-validation.
const parts = 6

// split separates one part from the rest. An example's part depends on its text
// alone, so adding lines moves no other line.
func split(examples []example, part uint32) (rest, chosen []example) {
	for _, e := range examples {
		if crc32.ChecksumIEEE([]byte(e.text))%parts == part {
			chosen = append(chosen, e)
		} else {
			rest = append(rest, e)
		}
	}
	return rest, chosen
}
