// What people do in a workflow's test, and what the test can expect of their work.
import { z } from "zod";
import type { ScopeClient } from "../../client/index.ts";
import { json, jsonObject } from "../../language/model/parts.ts";
import { Failure } from "../output.ts";
import { uploadPath } from "../uploads.ts";

const by = z.string();

export const peopleSteps = [
  z.strictObject({
    decide: z.strictObject({
      by,
      outcome: z.string(),
      comment: z.string().optional(),
      data: json.optional(),
      /** Paths beside the test file. */
      files: z.array(z.string()).optional(),
    }),
  }),
  z.strictObject({ claim: z.strictObject({ by }) }),
  z.strictObject({ release: z.strictObject({ by }) }),
  z.strictObject({
    delegate: z.strictObject({
      user: z.string(),
      to: z.string(),
      from: z.string().optional(),
      until: z.string().optional(),
    }),
  }),
] as const;
type PeopleStep = z.infer<(typeof peopleSteps)[number]>;

export const isPeopleStep = (step: object): step is PeopleStep =>
  peopleSteps.some(({ shape }) => Object.keys(shape).every((name) => name in step));

/** Each by the fields that the API shows. */
export const expectedApprovals = z.array(jsonObject);

async function firstAwaiting(scope: ScopeClient, assignee: string): Promise<string> {
  const [approval] = await scope.all("GET /approvals", { query: { status: "open", assignee } });
  if (approval === undefined) throw new Failure("failed", `No open approval waits for ${assignee}.`);
  return approval.id;
}

/** `beside` turns a path of the test file's into one that can be opened. */
export async function actAsPerson(scope: ScopeClient, step: PeopleStep, beside: (path: string) => string) {
  if ("delegate" in step) {
    const { user, ...body } = step.delegate;
    await scope.request("PUT /delegations/{user}", { user, body });
  } else if ("claim" in step) {
    const id = await firstAwaiting(scope, step.claim.by);
    await scope.request("POST /approvals/{id}/claim", { id, body: step.claim });
  } else if ("release" in step) {
    const id = await firstAwaiting(scope, step.release.by);
    await scope.request("POST /approvals/{id}/release", { id, body: step.release });
  } else {
    const id = await firstAwaiting(scope, step.decide.by);
    const uploads = step.decide.files?.map((path) => uploadPath(scope, beside(path)));
    const body = { ...step.decide, files: uploads && (await Promise.all(uploads)) };
    await scope.request("POST /approvals/{id}/decisions", { id, body });
  }
}

/** The instance's approvals and tasks, in the order in which they opened. */
export async function approvalsOf(scope: ScopeClient, instance: string) {
  const all = await scope.all("GET /approvals", { query: { instance } });
  const numberOf = ({ id }: { id: string }) => Number(id.slice(id.lastIndexOf("~") + 1));
  return all.sort((a, b) => numberOf(a) - numberOf(b));
}
