// One view of a request in any API: the parts that a model reads, in order.
import { hash } from "node:crypto";

export type Api = "openai" | "anthropic";

/** A tool list, a block of text, a tool call or a tool result. */
export interface Part {
  role: string;
  text: string;
  /** Anthropic's cache_control marks this part. */
  breakpoint: boolean;
}

interface Block {
  text?: string;
  cache_control?: unknown;
}

type Content = string | Block[] | null | undefined;

export interface Body {
  model: string;
  tools?: Block[];
  system?: Content;
  messages?: { role: string; content: Content; tool_calls?: Block[] }[];
  /** The Responses API has these in place of `system` and `messages`. */
  instructions?: string;
  input?: { type?: string; role?: string; content?: Content }[];
  /** Codex names its thread in this. */
  prompt_cache_key?: string;
}

export function partsOf(body: Body): Part[] {
  const parts = (role: string, content: Content): Part[] =>
    (typeof content === "string" ? [{ text: content }] : (content ?? [])).map(({ cache_control, ...block }: Block) => ({
      role,
      text: block.text ?? JSON.stringify(block),
      breakpoint: cache_control !== undefined,
    }));
  return [
    ...parts("tools", body.tools),
    ...parts("system", body.system ?? body.instructions),
    ...(body.messages ?? []).flatMap((message) => [
      ...parts(message.role, message.content),
      ...parts(message.role, message.tool_calls),
    ]),
    ...(body.input ?? []).flatMap((item) =>
      item.role && item.content ? parts(item.role, item.content) : parts(item.type ?? "", JSON.stringify(item)),
    ),
  ];
}

/** The provider's measure: four characters to a token. */
export function countTokens(parts: Pick<Part, "text">[]): number {
  return parts.reduce((sum, { text }) => sum + Math.ceil(text.length / 4), 0);
}

/** Reports whether a part is the block that the host moves to the end of each request. */
export function isHostBlock({ text }: Part): boolean {
  return text.startsWith("<<<BEGIN_");
}

/** Signs thinking, and so binds it to the messages before it. */
export function signatureOf(before: Part[]): string {
  const messages = before.filter((part) => !["tools", "system"].includes(part.role) && !isHostBlock(part));
  return hash("sha256", JSON.stringify(messages.map(({ role, text }) => [role, text])), "base64");
}
