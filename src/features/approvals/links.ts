// A link names one person's seat in one approval, and is signed, so it needs no account and no stored state.
import type { Keyring } from "../../storage/keyring.ts";
import { type ScopeId, scopeId } from "../../storage/store.ts";

export interface Seat {
  scope: ScopeId;
  approval: string;
  who: string;
}

export interface LinkNeeds {
  keyring: Keyring;
  publicUrl: string;
}

export function linkTo({ keyring, publicUrl }: LinkNeeds, { scope, approval, who }: Seat): string {
  const named = Buffer.from(`${scope} ${approval} ${who}`).toString("base64url");
  return `${publicUrl}/approve/${named}${keyring.sign(`approve ${named}`)}`;
}

export function seatOf(keyring: Keyring, token: string): Seat | undefined {
  const named = token.slice(0, -32);
  if (!keyring.isSigned(`approve ${named}`, token.slice(-32))) return undefined;
  const [scope, approval = "", ...who] = Buffer.from(named, "base64url").toString().split(" ");
  return { scope: scopeId.parse(scope), approval, who: who.join(" ") };
}

/** Opens the page behind a personal link with this outcome chosen. Nothing is answered until its form is sent. */
export const withOutcome = (link: string, outcome: string) => `${link}?${new URLSearchParams({ outcome })}`;
