import type { Approval, StoredFile } from "../../../client/index.ts";
import { inWords, sizeInWords } from "../../../features/approvals/forms/display.ts";
import { demandsOf, labelOf } from "../../../features/approvals/forms/outcomes.ts";
import { labelledData } from "../../../features/approvals/forms/values.ts";
import { renderMarkdown } from "../../../features/approvals/markdown.ts";
import { Answer } from "../parts/answer.tsx";
import { Badge, Pages, Time } from "../parts/display.tsx";
import { Action, Choice, Form, Input } from "../parts/forms.tsx";
import { Loaded, useLoad } from "../parts/loading.tsx";
import { addressOf, useAddress, useSession } from "../session.ts";

function Pairs({ of }: { of: readonly (readonly [string, string])[] }) {
  return (
    of.length > 0 && (
      <dl className="pairs">
        {of.map(([label, text]) => (
          <div key={`${label} ${text}`}>
            <dt>{label}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    )
  );
}

function Files({ approval: { scope, id }, files = [] }: { approval: Approval; files?: StoredFile[] }) {
  const { weir } = useSession();
  // A link cannot carry the key, so the file is fetched first.
  async function save({ id: file, name }: StoredFile) {
    const response = await weir.scope(scope).request("GET /approvals/{id}/files/{file}", { id, file });
    // Without its type, the file cannot be opened as a page of the console's origin.
    const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }
  return (
    files.length > 0 && (
      <div className="row">
        {files.map((file) => (
          <Action key={file.id} label={`Download ${file.name} (${sizeInWords(file.size)})`} act={() => save(file)} />
        ))}
      </div>
    )
  );
}

function Request({ approval }: { approval: Approval }) {
  const { scopeId, caller } = useSession();
  const { scope, instance, title, description, details, fields = [], link, requester, status, outcome } = approval;
  const { awaiting, delegated, claimedBy, createdAt, dueAt, decisions, undelivered } = approval;
  const waiting = awaiting.slice(0, 10).map((who) => {
    const seat = delegated.find(({ to }) => to === who)?.from;
    return seat ? `${who} for ${seat}` : who;
  });
  return (
    <>
      <h2>
        {title} {approval.kind === "task" && <Badge status="task" />} {status !== "open" && <Badge status={status} />}
      </h2>
      <p className="quiet">
        Asked <Time at={createdAt} />
        {requester && ` by ${requester}`}
        {scope !== scopeId && ` in ${scope}`}
        {dueAt && status === "open" && (
          <>
            , due <Time at={dueAt} />
          </>
        )}
        . {outcome && `Result: ${labelOf(approval, outcome)}. `}
        {status === "open" &&
          (claimedBy
            ? `Claimed by ${claimedBy}. `
            : `Waiting for ${waiting.join(", ")}${awaiting.length > 10 ? " and others" : ""}. `)}
        {caller.role !== "assignee" && <a href={addressOf([scope, "instances", instance])}>Open the instance</a>}
      </p>
      {undelivered.map(({ to, message, at }) => (
        <p key={`${to} ${at}`} className="mistake">
          The mail to {to} could not be delivered: {message}
        </p>
      ))}
      {description && <p className="typed">{description}</p>}
      <Pairs of={fields.map(({ label, value }) => [label, inWords(value)])} />
      {/* The renderer escapes all HTML in the text. */}
      {details && <div className="details" dangerouslySetInnerHTML={{ __html: renderMarkdown(details, 3) }} />}
      {link && (
        <p>
          <a href={link.url}>{link.label ?? "View the item"}</a>
        </p>
      )}
      <Files approval={approval} files={approval.files} />
      {decisions.slice(-10).map((given) => (
        <div key={given.by} className="earlier">
          <p className="typed">
            {given.by}
            {given.for && ` for ${given.for}`}: <b>{labelOf(approval, given.outcome)}</b> {given.comment}
          </p>
          <Pairs of={labelledData(demandsOf(approval, given.outcome).form, given.data)} />
          <Files approval={approval} files={given.files} />
        </div>
      ))}
    </>
  );
}

function Actions({ approval, done }: { approval: Approval; done(): void }) {
  const { weir, caller, isAdmin } = useSession();
  const { id, kind, awaiting, delegated, claimedBy } = approval;
  const scope = weir.scope(approval.scope);
  // Someone who has a delegate can still answer in person.
  const able = [...awaiting, ...delegated.map(({ from }) => from)];
  const own = able.filter((who) => who === caller.user?.toLowerCase() && caller.role !== "reader");
  const people = isAdmin ? [...new Set([...own, ...awaiting])] : own;
  if (people.length === 0) return null;
  const reassign = ({ from = "", to = "" }: Record<string, string>) =>
    scope.request("POST /approvals/{id}/reassign", { id, body: { from, to } }).then(done);
  const claiming = (action: "claim" | "release") => () =>
    scope.request(`POST /approvals/{id}/${action}`, { id, body: {} }).then(done);
  return (
    <>
      {kind === "task" && !claimedBy && own.length > 0 && <Action label="Claim" act={claiming("claim")} />}
      {claimedBy && <Action label="Release" act={claiming("release")} />}
      <Answer approval={approval} people={people} done={done} />
      <details>
        <summary>Reassign</summary>
        <Form action="Reassign" submit={reassign}>
          <Choice label="From" name="from" options={people} />
          <Input label="To" name="to" required />
        </Form>
      </details>
    </>
  );
}

export function Approvals() {
  const { scope, caller } = useSession();
  const { parts, query } = useAddress();
  const isAssignee = caller.role === "assignee";
  const assignee = query.all && !isAssignee ? undefined : caller.user;
  const page = useLoad(
    () =>
      scope.request("GET /approvals", {
        query: {
          status: query.closed ? undefined : "open",
          descendants: query.descendants ? "true" : undefined,
          assignee,
          cursor: query.cursor,
          limit: 20,
        },
      }),
    [query],
    10_000,
  );
  const toggle = (name: string, on: string, off: string) => (
    <a href={addressOf(parts, { ...query, cursor: undefined, [name]: query[name] ? undefined : "1" })}>
      {query[name] ? off : on}
    </a>
  );
  return (
    <>
      <h1>{assignee ? "My approvals" : query.closed ? "Approvals" : "Open approvals"}</h1>
      <p className="views">
        {caller.user && !isAssignee && toggle("all", "Show everyone's", "Show only mine")}
        {toggle("closed", "Include closed ones", "Show only open ones")}
        {toggle("descendants", "Include the scopes below", "Show only this scope")}
      </p>
      <Loaded from={page}>
        {({ items, cursor }) => (
          <>
            {items.length === 0 && <section className="quiet">Nothing is waiting for an answer.</section>}
            {items.map((approval) => (
              <section key={`${approval.scope} ${approval.id}`}>
                <Request approval={approval} />
                <Actions approval={approval} done={page.reload} />
              </section>
            ))}
            <Pages cursor={cursor} />
          </>
        )}
      </Loaded>
    </>
  );
}
