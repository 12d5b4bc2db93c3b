import { describe } from "node:test";
import { testSession } from "./session.ts";

describe("a long session on OpenAI chat completions", () => testSession("openai"));
