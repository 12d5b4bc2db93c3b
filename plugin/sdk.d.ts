// The host provides these at run time. openclaw.ts types what we use of them.
declare module "openclaw/plugin-sdk/*";
