// Every kind of step that the designer offers, in the order in which it offers them.
import { isObject, type Json, type JsonObject, objectIn } from "../../../../base/json.ts";
import { MICROSOFT_365_KINDS } from "./microsoft365.ts";
import { nameFor } from "./names.ts";
import type { StepKind } from "./step-kind.ts";

export { summaryOf } from "./summary.ts";
export type { StepKind };

type Entry = [label: string, description: string, starter: JsonObject, lists?: StepKind["lists"]];

const group = (title: string, entries: Record<string, Entry>): StepKind[] =>
  Object.entries(entries).map(([id, [label, description, starter, lists = []]]) => ({
    id,
    group: title,
    label,
    description,
    name: nameFor(label),
    starter,
    lists,
  }));

const call = (name: string, given: JsonObject = {}) => ({ call: name, with: given });
const STEPS = [{ path: ["do"], label: "Steps" }];

/** The language has no if and else, so a condition is a `switch` and two groups, of which the first skips the second. */
const CONDITION: JsonObject = {
  do: [
    { check: { switch: [{ yes: { when: "", then: "ifYes" } }, { no: { then: "ifNo" } }] } },
    { ifYes: { do: [], then: "exit" } },
    { ifNo: { do: [] } },
  ],
};

const CONDITION_IN_WORDS = "Takes one way if something is true, and another if not.";

const FAILURE = { type: "https://serverlessworkflow.io/spec/1.0.0/errors/runtime", status: 500 };

export const STEP_KINDS: readonly StepKind[] = [
  ...group("Approvals and mail", {
    approval: ["Ask for approval", "Asks people to approve or reject, and waits for them.", call("approval")],
    task: ["Assign a task", "Gives people a piece of work, and waits until it is done.", call("task")],
    email: ["Send an email", "Sends an email, with attachments if you like.", call("email")],
  }),
  ...group("Control", {
    condition: ["Condition", CONDITION_IN_WORDS, CONDITION, STEPS],
    switch: ["Switch", "Goes to one of several steps.", { switch: [{ otherwise: { then: "continue" } }] }],
    for: ["Apply to each", "Repeats steps for each item of a list.", { for: { each: "item" }, do: [] }, STEPS],
    fork: [
      "Run in parallel",
      "Runs several branches at the same time.",
      { fork: { branches: [{ branch1: { do: [] } }, { branch2: { do: [] } }] } },
      [{ path: ["fork", "branches"], label: "Branches" }],
    ],
    try: [
      "Try and catch",
      "Tries steps again, or runs others, if they fail.",
      { try: [], catch: { do: [] } },
      [
        { path: ["try"], label: "Try" },
        { path: ["catch", "do"], label: "If it fails" },
      ],
    ],
    do: ["Group", "Keeps steps together, so that they can be moved or skipped as one.", { do: [] }, STEPS],
    wait: ["Wait", "Pauses for a while, or until a time.", { wait: { hours: 1 } }],
    workflow: ["Run a workflow", "Starts another workflow, and can wait for it.", { run: { workflow: {} } }],
    raise: ["Fail", "Stops with an error, unless a Try around it catches it.", { raise: { error: FAILURE } }],
  }),
  ...group("Data and files", {
    set: ["Set values", "Names values or works them out, for later steps to use.", { set: {} }],
    log: ["Write to the history", "Adds a note to the run's history.", call("log")],
    file: ["Make a file", "Makes a file from text or data.", call("file")],
    "file.read": ["Read a file", "Reads a file as text, JSON or CSV.", call("file", { read: "" })],
  }),
  ...group("Web and events", {
    http: ["HTTP request", "Calls a web address.", call("http", { method: "get" })],
    respond: ["Respond to the request", "Answers the web request that started the workflow.", call("respond")],
    listen: [
      "Wait for an event",
      "Pauses until an event or a callback arrives.",
      { listen: { to: { one: { with: { type: "" } } } } },
      [{ path: ["foreach", "do"], label: "For each event" }],
    ],
    emit: ["Send an event", "Tells other workflows that something happened.", { emit: { event: { with: {} } } }],
  }),
  ...MICROSOFT_365_KINDS,
  ...group("Advanced", {
    openapi: ["Call an API", "Calls an operation that an OpenAPI document describes.", call("openapi")],
    script: ["Run a script", "Runs JavaScript.", { run: { script: { language: "js", code: "" } } }],
    function: ["Call a function", "Runs a function that this workflow defines.", { call: "" }],
  }),
];

/** A condition as an import writes it: the first group has the `if`, and skips the second. It is not offered. */
const IMPORTED_CONDITION = group("Control", {
  importedCondition: [
    "Condition",
    CONDITION_IN_WORDS,
    { do: [{ ifYes: { if: "", do: [], then: "exit" } }, { ifNo: { do: [] } }] },
    STEPS,
  ],
});

const BY_ID = new Map([...STEP_KINDS, ...IMPORTED_CONDITION].map((kind) => [kind.id, kind]));

/** `for` comes before `do`, since a loop has both. */
const KEYS = ["for", "fork", "try", "set", "switch", "raise", "wait", "emit", "listen", "do"];

function groupIdOf({ do: steps }: JsonObject): string {
  const [first, ...rest] = Array.isArray(steps) ? steps.filter(isObject) : [];
  const hasCheck = isObject(first?.check) && Array.isArray(first.check.switch) && first.check.switch.length === 2;
  const others = rest.flatMap(Object.keys).join();
  if (hasCheck && others === "ifYes,ifNo") return "condition";
  const hasIf = isObject(first?.ifYes) && "if" in first.ifYes && first.ifYes.then === "exit";
  return hasIf && others === "ifNo" ? "importedCondition" : "do";
}

function idOf(task: JsonObject): string | undefined {
  if ("call" in task) {
    const name = String(task.call).replace(/:1\.0\.0@default$/, "");
    const given = objectIn(task.with);
    const id = "read" in given ? `${name}.read` : `${name}.${given.operation}`;
    return [id, name].find((each) => BY_ID.get(each)?.starter.call === name) ?? "function";
  }
  if ("run" in task) return isObject(task.run) && "script" in task.run ? "script" : "workflow";
  const key = KEYS.find((each) => each in task);
  return key === "do" ? groupIdOf(task) : key;
}

const UNKNOWN: StepKind = {
  id: "unknown",
  group: "Advanced",
  label: "Unknown step",
  description: "Weir does not know this kind of step. Correct it in the YAML, or delete it.",
  name: "step",
  starter: {},
  lists: [],
};

export const kindOf = (task: Json | undefined): StepKind => (isObject(task) && BY_ID.get(idOf(task) ?? "")) || UNKNOWN;
