// Package report tells people what the engine holds, sends and costs. It changes no session.
//
// Each report is a function that gathers a value, such as [OverviewOf], [StatusOf],
// [Explain] and [Search.Run]. The JSON of those values is what the commands print,
// and so a contract. A [Style] writes them as text that is safe on a terminal,
// the Chat functions as Markdown for a chat, and the dashboard package as pages.
package report
