// Package workspace measures and shrinks the Markdown files of an agent's workspace.
package workspace
