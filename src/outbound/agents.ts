// Opens and pools connections, each to an address that the guard allows.
import { createHash } from "node:crypto";
import { isIP, type LookupFunction, type Socket } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import { Agent, buildConnector } from "undici";
import { toJson } from "../base/json.ts";
import type { ClientCertificate } from "../engine/http/proofs.ts";
import { type Exemption, mayConnect, withoutBrackets } from "./guard.ts";
import { Names } from "./names.ts";

const CONNECT_TIMEOUT_MS = 30_000;
/** How many client certificates a worker keeps connections for. The one that was used longest ago makes room. */
const MAX_IDENTITIES = 200;

/** One for the process, as its threads are. */
const names = new Names();

export class RefusedAddress extends Error {
  constructor(host: string) {
    super(`${host} is a private, loopback or reserved address. The operator can allow it with WEIR_OUTBOUND_ALLOW.`);
  }
}

/** No connection was made, so the server has surely not acted. */
export class Unreachable extends Error {}

/** Node leaves a socket open after a TLS alert, and undici would then report only that the server hung up. */
const endingOnAlert = (socket: Socket) =>
  socket.on("error", (error) => codeOf(error).includes("_ALERT_") && socket.destroy(error));

/** The socket connects to the very addresses that were checked, so a name cannot change its meaning in between. */
function guardedConnector(exemptions: readonly Exemption[], secureContext?: SecureContext): buildConnector.connector {
  return (options, callback) => {
    const host = withoutBrackets(options.hostname);
    const port = Number(options.port) || (options.protocol === "https:" ? 443 : 80);
    if (isIP(host) && !mayConnect(exemptions, host, host, port)) return callback(new RefusedAddress(host), null);
    const guardedLookup: LookupFunction = (name, wanted, done) =>
      void names.lookUp(name, wanted).then(
        (found) => {
          const allowed = found.filter(({ address }) => mayConnect(exemptions, host, address, port));
          done(allowed.length === 0 ? new RefusedAddress(host) : null, allowed);
        },
        (error) => done(error, []),
      );
    const connect = buildConnector({
      secureContext,
      lookup: guardedLookup,
      autoSelectFamily: true,
      timeout: CONNECT_TIMEOUT_MS,
    });
    connect(options, (error, socket) => {
      if (error === null) callback(null, endingOnAlert(socket));
      else callback(error instanceof RefusedAddress ? error : new Unreachable(codeOf(error)), null);
    });
  };
}

export const codeOf = (error: unknown) =>
  String(error instanceof Error ? ("code" in error ? error.code : error.message) : error);

function secureContextOf({ certificate, key, ca }: ClientCertificate): SecureContext {
  const secureContext = createSecureContext({ cert: certificate, key });
  // The `ca` option would replace the public authorities, but a partner's tokens often come from a public server.
  // This adds to a copy of them that only this context uses.
  if (ca !== undefined) secureContext.context.addCACert(ca);
  return secureContext;
}

/** A server knows a client by its connection, so each certificate of each scope has connections of its own. */
export class Agents {
  readonly #exemptions: readonly Exemption[];
  readonly #plain: Agent;
  readonly #byIdentity: LRUCache<string, Agent>;

  constructor(exemptions: readonly Exemption[], maxIdentities = MAX_IDENTITIES) {
    this.#exemptions = exemptions;
    this.#plain = this.#open();
    // Closing lets the agent's requests finish first.
    this.#byIdentity = new LRUCache({ max: maxIdentities, dispose: (agent) => agent.close(() => undefined) });
  }

  for(given: ClientCertificate | undefined): Agent {
    if (given === undefined) return this.#plain;
    const identity = createHash("sha256").update(toJson(given)).digest("base64");
    const agent = this.#byIdentity.get(identity) ?? this.#open(secureContextOf(given));
    this.#byIdentity.set(identity, agent);
    return agent;
  }

  async close(): Promise<void> {
    await Promise.all([this.#plain, ...this.#byIdentity.values()].map((agent) => agent.destroy()));
  }

  #open(secureContext?: SecureContext): Agent {
    // Each request has a deadline of its own, so the agent sets none.
    return new Agent({ connect: guardedConnector(this.#exemptions, secureContext), headersTimeout: 0, bodyTimeout: 0 });
  }
}
