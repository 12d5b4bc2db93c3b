// The host provides these modules at run time, without types. sdk.ts types what we use of them.
declare module "openclaw/plugin-sdk/*";
