import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Names } from "../../src/outbound/names.ts";

/** A name server that knows one address of `healthy.test`, never answers about `silent`, and knows no other name. */
async function startNameServer() {
  const socket = createSocket("udp4").on("message", (query, { port, address }) => {
    if (query.includes("silent")) return;
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const isKnown = query.includes("healthy") && question.readUInt16BE(question.length - 4) === 1;
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(isKnown), 0, 0, 0, 0];
    const answer = isKnown ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1] : [];
    socket.send(Buffer.from([...header, ...question, ...answer]), port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  const resolver = new Resolver({ timeout: 500, tries: 1 });
  resolver.setServers([`127.0.0.1:${socket.address().port}`]);
  return resolver;
}

test("names whose servers are silent take one of the system's lookups, and hold up no other name", async () => {
  const asked = [];
  let giveUp = () => undefined;
  const system = (name) => {
    asked.push(name);
    if (name === "in-hosts-file") return Promise.resolve([{ address: "127.0.0.2", family: 4 }]);
    return new Promise((_resolve, reject) => {
      giveUp = () => reject(Object.assign(new Error(), { code: "EAI_AGAIN" }));
    });
  };
  const names = new Names(system, await startNameServer());
  const [first, ...others] = [1, 2, 3].map((n) => names.lookUp(`silent${n}.test`, {}).catch(({ code }) => code));
  const local = names.lookUp("in-hosts-file", {});

  expect(await names.lookUp("healthy.test", {})).toEqual([{ address: "127.0.0.1", family: 4 }]);
  expect(await Promise.all(others)).toEqual(["ETIMEOUT", "ETIMEOUT"]);
  giveUp();
  expect([await first, await local]).toEqual(["EAI_AGAIN", [{ address: "127.0.0.2", family: 4 }]]);
  expect(asked).toEqual(["silent1.test", "in-hosts-file"]);
});
