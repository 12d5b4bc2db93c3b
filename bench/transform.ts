// How OpenClaw applies a text transform to a request: to each text and each string among a call's arguments, in order.

/** Gives messages as they are sent. What does not change stays the same object. */
export function transformed<T>(messages: T, { from, to }: { from: RegExp; to: string }): T {
  const walk = (value: unknown, keys?: string[]): unknown => {
    if (typeof value === "string") return value.replace(from, to);
    if (!value || typeof value !== "object") return value;
    let copy = value;
    for (const key of Array.isArray(value) || !keys ? Object.keys(value) : keys) {
      const before = Reflect.get(value, key);
      const after = walk(before, key === "arguments" ? undefined : keys);
      if (after === before) continue;
      if (copy === value) copy = Array.isArray(value) ? [...value] : { ...value };
      Reflect.set(copy, key, after);
    }
    return copy;
  };
  return walk(messages, ["text", "content", "arguments"]) as T;
}
