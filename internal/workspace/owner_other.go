//go:build !unix

package workspace

import (
	"io/fs"
	"os"
)

func isHardLinked(fs.FileInfo) bool { return false }

func keepOwner(*os.File, fs.FileInfo) error { return nil }
