/** The host's messages, as far as the plugin looks into them. */

import { hash } from "node:crypto";

export interface Part {
  type: string;
  text?: string;
  [field: string]: unknown;
}

export interface Message {
  role: string;
  content?: string | Part[];
  summary?: string;
  timestamp?: number;
  [field: string]: unknown;
}

/** One token for 2.5 bytes of UTF-8 overcounts prose, code and CJK alike. */
const BYTES_PER_TOKEN = 2.5;
const IMAGE_TOKENS = 1600;
const MESSAGE_TOKENS = 8;
/** An entry past this size is clipped, so that it always fits into a call. */
const MAX_ENTRY_CHARS = 4_000_000;
const NESTED_CALL = "openclaw.nested-tool.v1";

/** Reports whether the transcript feed carries messages of this role. */
export function inFeed({ role }: Message): boolean {
  return role === "user" || role === "assistant" || role === "toolResult";
}

export function textOf({ content, summary }: Pick<Message, "content" | "summary">): string {
  if (!Array.isArray(content)) return content ?? summary ?? "";
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

/** Gives the texts of a message that the host passes through its text transforms, in the host's order. */
export function textsOf({ content = "" }: Message): string[] {
  const strings = (value: unknown): string[] => {
    if (typeof value === "string") return value ? [value] : [];
    return value && typeof value === "object" ? Object.values(value).flatMap(strings) : [];
  };
  return strings(Array.isArray(content) ? content.map((part) => part.text ?? part.arguments) : content);
}

/** Tells an answer of the model from those in other sessions. The host's edits to its view leave this as it is. */
export function fingerprint(answer: Message): string {
  return hash("sha256", `${answer.timestamp} ${answer.responseId} ${textOf(answer).trim()}`);
}

/** Makes a user-side message. It has no timestamp, which the host would print into it. */
export function say(text: string): Message {
  return { role: "user", content: [{ type: "text", text }] };
}

/** Estimates tokens on the high side, for when the sidecar cannot count them. */
export function estimateText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function estimate(message: Message): number {
  if (!Array.isArray(message.content)) {
    return MESSAGE_TOKENS + estimateText(message.content ?? JSON.stringify(message));
  }
  let tokens = MESSAGE_TOKENS;
  for (const part of message.content) {
    tokens += part.type === "image" ? IMAGE_TOKENS : estimateText(part.text ?? JSON.stringify(part));
  }
  return tokens;
}

export function estimateAll(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimate(message), 0);
}

/**
 * Gives the message as the sidecar takes it: JSON, less `details` and the bytes of images. A call that a script made
 * under Code Mode keeps its `details`, which are all that it has. The host bounds their size.
 */
export function encode(message: Message): string {
  const content = Array.isArray(message.content)
    ? message.content.map((part) => (part.type === "image" ? { type: "image", mimeType: part.mimeType } : part))
    : message.content;
  const lean = { ...message, content, details: message.customType === NESTED_CALL ? message.details : undefined };
  let json = JSON.stringify(lean);
  for (let limit = MAX_ENTRY_CHARS / 4; json.length > MAX_ENTRY_CHARS && limit >= 1; limit = Math.floor(limit / 4)) {
    json = JSON.stringify(lean, (_key, value: unknown) => clip(value, limit));
  }
  return json;
}

function clip(value: unknown, limit: number): unknown {
  if (Array.isArray(value)) return value.slice(0, limit);
  return typeof value === "string" && value.length > limit ? `${value.slice(0, limit)} [clipped]` : value;
}
