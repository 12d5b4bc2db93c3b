//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"syscall"
)

func isHardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// keepOwner gives f the owner of another file, which matters when root's cron runs us.
func keepOwner(f *os.File, of fs.FileInfo) error {
	stat := of.Sys().(*syscall.Stat_t)
	return f.Chown(int(stat.Uid), int(stat.Gid))
}
