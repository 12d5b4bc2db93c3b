import { describe } from "node:test";
import { testSession } from "./session.ts";

describe("a long session on Anthropic messages", () => testSession("anthropic"));
