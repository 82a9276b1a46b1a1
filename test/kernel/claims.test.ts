import { expect, test } from "vitest";
import { takeAnswer } from "../../src/kernel/instance/answers.ts";
import { claimCalls } from "../../src/kernel/instance/claims.ts";
import { blankInstance } from "../../src/kernel/instance/create.ts";
import { Draft } from "../../src/kernel/instance/draft.ts";
import { resume } from "../../src/kernel/instance/lifecycle.ts";
import { DEFAULT_LIMITS } from "../../src/quota/limits.ts";

const result = { kind: "response", status: 200 };

function calling() {
  const call = { id: 4, frame: 2, need: { kind: "request", request: { method: "GET", url: "https://api.test/" } } };
  const instance = { ...blankInstance({ traits: {} }, "i", 0), status: "running", bookmarks: [call] };
  const draft = new Draft({ id: "s", limits: DEFAULT_LIMITS, treeLimits: [] }, instance, 0);
  const claim = (...answered) => {
    claimCalls(draft, { owner: "driver", untilRealMs: 0, admitted: [call], answered });
    return draft.instance.claims[0];
  };
  return { draft, claim };
}

test("an answer to a call that a resume gave up does not count for the same driver's next claim", () => {
  const { draft, claim } = calling();
  const first = claim();
  resume(draft, {});
  const second = claim();

  takeAnswer(draft, { claim: first, label: {}, atMs: 0, result });
  expect([draft.instance.claims, draft.instance.inbox]).toEqual([[second], []]);
});

test.each([
  ["came late", { result }, (draft) => resume(draft, {})],
  ["says that the request never left", { isUnsent: true }, () => undefined],
])("an answer that %s does not count for a claim in the step that takes it", (_name, outcome, meanwhile) => {
  const { draft, claim } = calling();
  const answer = { claim: claim(), label: {}, atMs: 0, ...outcome };
  meanwhile(draft);
  takeAnswer(draft, answer);
  const second = claim(answer.claim);

  takeAnswer(draft, answer);
  expect([second.epoch, draft.instance.claims, draft.instance.inbox]).toEqual([2, [second], []]);
});
