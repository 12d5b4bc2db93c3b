// Preloaded into every Node process of the rig. The config already turns off all that calls out; this refuses any
// TCP connection that would leave the machine anyway, with no need for root or a network namespace.
import { Socket } from "node:net";

const connect = Socket.prototype.connect;

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === "object" ? first.host : second;
  if (first?.path || typeof host !== "string" || ["127.0.0.1", "::1", "localhost"].includes(host)) {
    return connect.apply(this, args);
  }
  process.nextTick(() => this.destroy(new Error(`the rig allows no connection to ${host}`)));
  return this;
};
