// A plugin whose one tool gives a recorded call's recorded result, and runs nothing. It has the name and the form
// of tool search's wrapper, so an engine still sees which tool the recording used.
import { readFileSync } from "node:fs";

export default function register(api) {
  api.registerTool({
    name: "tool_call",
    label: "Recorded call",
    description: "Gives a recorded result.",
    parameters: {
      type: "object",
      properties: { id: { type: "string" }, args: { type: "object" }, n: { type: "integer" } },
    },
    async execute(_callId, { n }) {
      return { content: JSON.parse(readFileSync(api.pluginConfig.file, "utf8"))[n], details: {} };
    },
  });
}
